import { dirname } from "node:path/posix";
import { INSTRUCTION_FILES } from "../../harnesses/instruction-files.ts";
import type { ConfigFiles } from "../checks/candidates/files.ts";
import { type Block, blocksOf } from "./markdown.ts";

/** A file in which a project tells agents how to work. */
export interface Instructions {
  /** From the root. */
  path: string;
  /** The subfolder that it is about, or "" for the whole project. */
  folder: string;
  /** The files that its front matter limits it to. */
  globs: string[];
  blocks: Block[];
}

const IN_RULES_FOLDER = /(?:^|\/)\.(?:cursor|claude)\/rules\/.+\.mdc?$/;
/** What is in these was written for another project. */
const OTHERS = /(?:^|\/)(?:node_modules|vendor|third[_-]party|fixtures|testdata|templates?)\//;

/** Those among a project's files, the root's first. */
export function findInstructions(paths: readonly string[]): string[] {
  return paths
    .filter((path) => (hasUsualName(path) || IN_RULES_FOLDER.test(path)) && !OTHERS.test(path))
    .sort((a, b) => folderOf(a).length - folderOf(b).length || a.split("/").length - b.split("/").length);
}

/** Undefined if it cannot be read, or unless `isNamed`, if agents get it only when they ask. */
export function readInstructions(
  files: ConfigFiles,
  path: string,
  isNamed: boolean,
): Instructions | undefined {
  const text = files.read(path);
  if (typeof text !== "string") return undefined;
  const front = /^---\n([^]*?)\n---\n/.exec(text)?.[1] ?? "";
  const isAlways = /^alwaysApply: *true/m.test(front);
  const globs = isAlways ? [] : globsIn(front);
  if (!isNamed && /^alwaysApply: *false/m.test(front) && globs.length === 0) return undefined;
  return {
    path,
    folder: isNamed && !hasUsualName(path) ? "" : folderOf(path),
    globs,
    blocks: blocksOf(text),
  };
}

function hasUsualName(path: string): boolean {
  return INSTRUCTION_FILES.some((name) => `/${path}`.endsWith(`/${name}`));
}

function folderOf(path: string): string {
  return dirname(
    path.replace(/(?<=^|\/)\.(?:cursor|claude|gemini|qwen|github(?=\/copilot-))\/.*/, "file"),
  ).replace(/^\.$/, "");
}

/** Cursor writes globs bare, with commas between, which is not YAML. */
function globsIn(front: string): string[] {
  const value = /^(?:globs|paths):(.*(?:\n +-.*)*)/m.exec(front)?.[1] ?? "";
  return (value.replace(/^ *\[|\] *$/g, "").match(/(?:\{[^{}]*\}|[^\s,"'])+/g) ?? []).filter(
    (glob) => glob !== "-",
  );
}
