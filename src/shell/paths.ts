import { basename, isAbsolute, join, resolve } from "node:path";
import { fromShell, isFolder } from "../paths.ts";
import type { Word } from "./command.ts";
import type { Effect } from "./operation.ts";

/** The absolute path that a plain word names. */
export function pathOf(word: Word, cwd: string | undefined): string | undefined {
  if (word.pattern !== undefined || word.unknown) return undefined;
  return isAbsolute(word.text) ? resolve(fromShell(word.text)) : cwd && resolve(cwd, word.text);
}

/** The paths that an effect names without any search. A copy into a folder names a path inside it. */
export function namedPaths({ target, sources }: Effect, cwd: string | undefined): string[] {
  const path = pathOf(target, cwd);
  if (!path) return [];
  if (!sources || !(target.text.endsWith("/") || isFolder(path))) return [path];
  return sources.flatMap((source) => (source.pattern === undefined ? join(path, basename(source.text)) : []));
}

/** A glob as the folder that it starts in, which is empty or ends in a slash, and the rest. */
export function splitGlob(pattern: string): { base: string; glob: string } {
  const parts = pattern.split("/");
  const wild = Math.max(
    0,
    parts.findIndex((part) => /(?<!\\)[*?[(]/.test(part)),
  );
  const base = parts.slice(0, wild).map((part) => `${part.replaceAll(/\\(.)/g, "$1")}/`);
  return { base: base.join(""), glob: parts.slice(wild).join("/") };
}
