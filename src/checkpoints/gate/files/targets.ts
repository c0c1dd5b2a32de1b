import { readFile } from "node:fs/promises";
import { basename, isAbsolute, join, resolve } from "node:path";
import { findProject } from "../../../git/project.ts";
import { statusOf } from "../../../git/status.ts";
import { fromShell, isFolder, realPath, statsOf } from "../../../paths.ts";
import { literal, type ShellCommand, type Word } from "../../../shell/command.ts";
import { onlyReads } from "../../../shell/effects.ts";
import { commandsAmong, type Operation } from "../../../shell/operation.ts";
import { readOptions } from "../../../shell/options.ts";
import { pathOf, splitGlob } from "../../../shell/paths.ts";
import { splitFind } from "../../../shell/programs/files.ts";
import { asGit } from "../../../shell/programs/git.ts";
import { matchesWildcard } from "../../../shell/wildcard.ts";
import { readSmallText, walk } from "../../walk.ts";
import type { RuleContext } from "../risk.ts";
import { runFind } from "./find.ts";
import { isWithin } from "./known-folders.ts";

export type ExpandContext = Pick<RuleContext, "git" | "signal" | "earlier" | "places">;

/** The folder that a command would really run in: a `cd` to a missing folder leaves the script where it was. */
export function findWorkingFolder(
  { cwd, cwdIfCdFails }: Operation,
  earlier: readonly Operation[],
): string | undefined {
  if (!cwd || !cwdIfCdFails || isFolder(cwd)) return cwd;
  const name = basename(cwd);
  const mayMakeIt = (command: ShellCommand): boolean =>
    /^(?:tar|unzip|mktemp)$/.test(command.name) ||
    (!onlyReads(command) && command.name !== "rm" && command.args.some(({ text }) => text.includes(name)));
  return commandsAmong(earlier).some(mayMakeIt) ? cwd : cwdIfCdFails;
}

/** Every path that a word stands for, or `undefined` if only running the script would tell. */
export async function expand(
  word: Word,
  cwd: string | undefined,
  context: ExpandContext,
): Promise<string[] | undefined> {
  if (word.source) return printedBy(word.source, context);
  if (word.unknown || (!cwd && !isAbsolute(word.text))) return undefined;
  if (word.pattern === undefined) return [resolve(cwd ?? "", fromShell(word.text))];

  const { base, glob: pattern } = splitGlob(word.pattern);
  const folder = resolve(cwd ?? "", fromShell(base));
  if (!isFolder(folder)) return [];
  const { glob } = await import("tinyglobby");
  // A leading `!(` is the shell's negation. The library would take a bare `!` for an exclusion.
  const found = await glob(pattern.replace(/^!(?!\()/, "\\!").replace(/\/$/, ""), {
    cwd: folder,
    onlyFiles: false,
    onlyDirectories: pattern.endsWith("/"),
    expandDirectories: false,
    followSymbolicLinks: false,
    braceExpansion: false,
    signal: context.signal,
  });
  return found.map((path) => resolve(folder, path)).sort();
}

async function expandAll(
  words: Word[],
  cwd: string | undefined,
  context: ExpandContext,
): Promise<string[] | undefined> {
  const lists = await Promise.all(words.map((word) => expand(word, cwd, context)));
  return lists.includes(undefined) ? undefined : lists.flatMap((list) => list ?? []);
}

/** The paths that a listing command would print. Where it cannot be exact, it errs towards more. */
async function printedBy(command: ShellCommand, context: ExpandContext): Promise<string[] | undefined> {
  const { args, pipedFrom } = command;
  const cwd = findWorkingFolder(command, context.earlier);
  if (!cwd) return undefined;
  const name = command.name.toLowerCase();
  const orHere = (words: Word[]): Word[] => (words.length > 0 ? words : [literal(".")]);

  if (name === "find") {
    const { roots: typed, expression } = splitFind(args);
    const roots = typed.every((word) => word.pattern === undefined)
      ? typed.map(({ text }) => text)
      : await expandAll(typed, cwd, context);
    return roots && runFind(roots, expression, cwd, context.signal);
  }
  if (name === "fd") {
    const options = readOptions(
      args.slice(0, args.findIndex(({ text }) => /^-(?:[xX]|-exec)/.test(text)) >>> 0),
      "-e -t -d -E",
    );
    const [pattern = literal(""), ...roots] = options.operands;
    const needle = pattern.text.replaceAll(/[\\^$]|^\.$/g, "");
    if (/[[(|+]/.test(needle)) return undefined;
    const extension = options.values("-e")[0]?.text;
    return runFind(
      orHere(roots).map(({ text }) => text),
      ["-mindepth", "1", "-iname", extension ? `*${needle}*.${extension}` : `*${needle}*`],
      cwd,
      context.signal,
    );
  }
  if (/^(?:get-childitem|gci|dir)$/.test(name) || (name === "ls" && command.dialect !== "posix"))
    return listedByPowerShell(args, cwd, context.signal);
  if (name === "ls") {
    const options = readOptions(args);
    const paths = await expandAll(orHere(options.operands), cwd, context);
    const [only] = paths ?? [];
    if (!only || paths?.length !== 1 || options.has("-d") || !isFolder(only)) return paths;
    // It prints bare names, which the next command looks for in its own folder.
    const names = await runFind(
      [only],
      ["-mindepth", "1", "-maxdepth", "1", ...(options.has("-a", "-A") ? [] : ["!", "-name", ".*"])],
      cwd,
      context.signal,
    );
    return names.map((path) => join(cwd, basename(path)));
  }
  if (name === "git")
    return listedByGit(
      args.map(({ text }) => text),
      cwd,
      context,
    );
  if (pipedFrom && /^(?:cut|awk|sed)$/.test(name) && isFedStatus(command))
    return printedBy(pipedFrom, context);
  if (/^(?:[ef]?grep|rg)$/.test(name)) return selectedByGrep(command, cwd, context);
  if (name === "cat") {
    const list = readSmallText(pathOf(args[0] ?? literal(""), cwd));
    return list?.split(/\s+/).flatMap((line) => (line ? resolve(cwd, line) : []));
  }
  return /^(?:sort|uniq|head|tail|tee|tr|where-object|where|select-object)$/.test(name) && pipedFrom
    ? printedBy(pipedFrom, context)
    : undefined;
}

function listedByPowerShell(args: Word[], cwd: string, signal: AbortSignal): Promise<string[]> {
  const words = args.map(({ text }) => text);
  const filter = words.findIndex((word) => /^-(?:filter|include)$/i.test(word));
  const before = filter < 0 ? words : words.slice(0, filter);
  const [root = "."] = before.filter((word) => !word.startsWith("-"));
  const wild = root.includes("*");
  const names =
    filter < 0
      ? [wild ? basename(root) : "*"]
      : words.slice(filter + 1).filter((word) => !word.startsWith("-"));
  const depth = words.some((word) => /^-r/i.test(word)) ? [] : ["-maxdepth", "1"];
  const tests = names.flatMap((name) => ["-o", "-iname", name]).slice(1);
  return runFind(
    [wild ? join(root, "..") : root],
    ["-mindepth", "1", ...depth, "(", ...tests, ")"],
    cwd,
    signal,
  );
}

/** Only options that choose which names are listed are passed on to git. */
async function listedByGit(
  [subcommand = "", ...rest]: string[],
  cwd: string,
  { git, signal }: ExpandContext,
): Promise<string[] | undefined> {
  const root = findProject(cwd)?.root;
  if (!root) return [];
  if (subcommand === "status")
    return (await statusOf(git, { root, paths: [root] }, signal)).flatMap(({ path, state }) =>
      state === "ignored" ? [] : path,
    );
  const plain =
    /^(?:[^-].*|-[cdimoz]+|--(?:|others|ignored|modified|deleted|cached|staged|directory|exclude-standard|name-only|diff-filter=\w+))$/;
  const lists = subcommand === "ls-files" || (subcommand === "diff" && rest.includes("--name-only"));
  if (!lists || !rest.every((word) => plain.test(word))) return undefined;
  const { stdout } = await git(cwd, [subcommand, "-z", ...rest], { signal, allow: [128] });
  return stdout
    .toString()
    .split("\0")
    .flatMap((path) => (path ? resolve(cwd, path) : []));
}

/** Whether a command is fed `git status`, whose lines have a mark to cut off before the path. */
function isFedStatus({ pipedFrom }: ShellCommand): boolean {
  return !!pipedFrom && (asGit(pipedFrom)?.subcommand === "status" || isFedStatus(pipedFrom));
}

/** Only plain text is matched. For a real regular expression, every candidate counts. */
async function selectedByGrep(
  { args, pipedFrom }: ShellCommand,
  cwd: string,
  context: ExpandContext,
): Promise<string[] | undefined> {
  const options = readOptions(args, "-e -m -g -t --include --exclude");
  const [pattern = literal(""), ...roots] = [...options.values("-e"), ...options.operands];
  const needles = pattern.text.split(/\\?\|/).map((choice) => choice.replaceAll("\\.", "."));
  const plain = !pattern.unknown && !needles.some((needle) => /[[(+?\\]/.test(needle));
  const hit = (text: string): boolean =>
    needles.some((needle) => {
      const wildcard = `*${needle.replaceAll(".*", "*")}*`.replace("*^", "").replace("$*", "");
      return options.has("-i")
        ? matchesWildcard(text.toLowerCase(), wildcard.toLowerCase())
        : matchesWildcard(text, wildcard);
    });
  const inverted = options.has("-v", "-L");

  if (!options.has("-l", "-L", "--files-with-matches")) {
    const paths = pipedFrom && (await printedBy(pipedFrom, context));
    return plain ? paths?.filter((path) => hit(path.replace(`${cwd}/`, "")) !== inverted) : paths;
  }
  const { project } = context.places;
  const files: string[] = [];
  const selected: string[] = [];
  for (const root of (await expandAll(roots.length > 0 ? roots : [literal(".")], cwd, context)) ?? []) {
    // The gate searches the content of the project's files only.
    if (!project || !isWithin(realPath(root), project.root)) return undefined;
    if (!isFolder(root)) files.push(root);

    await walk(root, context.signal, (path, entry) => {
      if (entry.isFile()) files.push(path);
      return entry.name !== ".git" && entry.name !== "node_modules";
    });
  }
  for (const file of files) {
    const stats = statsOf(file);
    if (!stats?.isFile()) continue;
    const lines =
      plain &&
      stats.size < 1_000_000 &&
      (await readFile(file, { encoding: "utf8", signal: context.signal })).split("\n");
    if (!lines || lines.some(hit) !== inverted) selected.push(file);
  }
  return selected;
}
