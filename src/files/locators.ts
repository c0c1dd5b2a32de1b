import { readlink, realpath, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { codeOf, InputError, messageOf } from "../errors.ts";
import type { Git } from "../git/git.ts";
import { isFile, isFolder, pathWithin } from "../paths.ts";
import { secretByName } from "../secrets/secret-files.ts";
import type { Extent, Target, Unreadable } from "./file-text.ts";
import { type Glob, parseGlob, walkGlob } from "./globs.ts";
import { listNotCheckedOut } from "./ignore-rules.ts";
import { listSkipped, type Skip } from "./skipped.ts";

/** As callers write it. */
export interface Locator {
  path?: string | undefined;
  glob?: string | undefined;
  start_line?: number | undefined;
  end_line?: number | undefined;
}

export interface Scope {
  /** A real path. */
  root: string;
  maxFiles: number;
  git: Git;
  signal: AbortSignal;
}

/** What was read, and what a glob matched but had to leave out. */
export interface Inventory {
  manifest: { path: string; start_line: number | null; end_line: number | null; bytes: number }[];
  skipped: Skip[];
}

const REFUSALS: Record<Unreadable, string> = {
  empty: "is empty",
  binary: "is a picture or the like, and only text can be read",
  "not UTF-8": "is not UTF-8 text, nor UTF-16 with a byte order mark",
  "in Git LFS": "is only a pointer to a file in Git LFS. Fetch it with `git lfs pull`",
};

/**
 * Calls `read` once for each file or range that the locators select, with overlaps merged so that no line
 * is read twice. A named file that cannot be used fails the whole call; a glob's is listed as skipped.
 */
export async function readLocated(
  locators: readonly Locator[],
  scope: Scope,
  read: (target: Target) => Promise<Extent | Unreadable>,
  maxRead = scope.maxFiles,
): Promise<Inventory> {
  const { root, maxFiles } = scope;
  const limit = `the limit (GROUNDED_VERIFY_MAX_LOCATORS) is ${maxFiles}`;
  if (locators.length > maxFiles) throw new InputError(`There are ${locators.length} locators; ${limit}.`);
  locators.forEach(checkShape);

  const entries: { index: number; entry: Inventory["manifest"][number] }[] = [];
  const skipped: Skip[] = [];
  const links = new Set<string>();
  const outcomes = new Map<string, Skip["why"] | "read">();

  async function admit(target: Target, index: number): Promise<Unreadable | "read"> {
    const { path } = target;
    const extent = await explained(path, () => read(target));
    if (typeof extent === "string") return extent;
    const { start_line = null, end_line = null } = extent.range ?? {};
    entries.push({ index, entry: { path, start_line, end_line, bytes: extent.bytes } });
    if (entries.length > maxRead) {
      throw new InputError(
        `${locators[index]?.glob ?? path} selects too many files; ${limit}. Select fewer.`,
      );
    }
    return "read";
  }

  async function expand(text: string, glob: Glob, index: number): Promise<boolean> {
    let usable = false;
    for await (const path of walkGlob(glob, scope, (link) => links.add(link))) {
      if (isUnwanted(path)) continue;
      const realPath = join(root, path);
      let outcome = outcomes.get(realPath);
      if (!outcome) {
        outcome = secretByName(realPath)
          ? "secret"
          : await admit({ path, realPath, range: undefined }, index);
        outcomes.set(realPath, outcome);
        if (outcome !== "read") skipped.push({ path, why: outcome });
      }
      if (outcome === "read") usable = true;
    }
    return usable;
  }

  const globs = locators.map(({ glob }) => (glob ? parseGlob(glob, root) : undefined));
  const unwanted = globs.flatMap((glob) => (glob?.negated ? [glob] : []));
  const isUnwanted = (path: string): boolean => unwanted.some((other) => other.matches(path));
  // With nothing to subtract from, negated globs subtract from everything.
  if (unwanted.length === locators.length) globs[0] = parseGlob("**", root);
  const named: (Target | undefined)[] = [];
  for (const locator of locators) {
    named.push(locator.path ? await resolveTarget(locator.path, locator, root) : undefined);
  }

  // Globs go first, since a whole file makes its ranges needless. The manifest keeps the caller's order.
  for (const [index, glob] of globs.entries()) {
    if (!glob || glob.negated) continue;
    const text = locators[index]?.glob ?? "";
    const before = skipped.length;
    const usable = await explained(`The glob ${text}`, () => expand(text, glob, index));
    if (!usable) throw noMatch(text, root, skipped.slice(before));
  }
  const remaining = named.flatMap((one) => (one && outcomes.get(one.realPath) !== "read" ? [one] : []));
  for (const target of merged(remaining)) {
    const outcome = await admit(target, named.indexOf(target));
    if (outcome !== "read") throw new InputError(`${target.path} ${REFUSALS[outcome]}.`);
  }

  const wanted = globs.flatMap((glob) => (glob && !glob.negated ? [glob] : []));
  const seen = new Set([
    ...outcomes.keys(),
    ...remaining.flatMap(({ realPath, range }) => (range ? [] : realPath)),
  ]);
  const passedOver = wanted.length > 0 ? await listPassedOver(wanted, links, seen, scope) : [];
  for (const skip of passedOver) if (!isUnwanted(skip.path)) skipped.push(skip);

  const manifest = entries.toSorted((a, b) => a.index - b.index).map(({ entry }) => entry);
  return { manifest, skipped };
}

/** What the globs match, though it is no file in their folders: behind a link and not `seen`, or left in git. */
async function listPassedOver(
  globs: readonly Glob[],
  links: ReadonlySet<string>,
  seen: ReadonlySet<string>,
  scope: Scope,
): Promise<Skip[]> {
  const { git, root, signal } = scope;
  const matches = (path: string): boolean => globs.some((glob) => glob.matches(path));
  const absent = await listNotCheckedOut(git, root, signal);
  const hides = async (path: string): Promise<boolean> => {
    const link = join(root, path);
    if (isFile(link)) return matches(path) && !seen.has(await realpath(link));
    if (!isFolder(link))
      return (
        matches(path) && absent.includes(pathWithin(root, resolve(dirname(link), await readlink(link))) ?? "")
      );
    const mayEnter = (folder: string): boolean => globs.some((glob) => glob.mayEnter(folder));
    if (!mayEnter(path)) return false;
    const target = await realpath(link);
    if (pathWithin(root, target) === undefined) return true;
    const inside = {
      matches: (file: string) => matches(`${path}/${file}`),
      mayEnter: (folder: string) => mayEnter(`${path}/${folder}`),
    };
    for await (const file of walkGlob(inside, { ...scope, root: target }))
      if (!seen.has(join(target, file))) return true;
    return false;
  };
  const skipped: Skip[] = [];
  for (const path of links) if (await hides(path)) skipped.push({ path, why: "link" });
  return [...skipped, ...absent.filter(matches).map((path): Skip => ({ path, why: "not checked out" }))];
}

function checkShape({ path, glob, start_line: start, end_line: end }: Locator, index: number): void {
  const refuse = (problem: string): never => {
    throw new InputError(`locators[${index}] ${problem}.`);
  };
  if (!path === !glob) refuse("needs exactly one of path and glob");
  if (start === undefined && end === undefined) return;
  if (!path) refuse("has a line range, which needs a path and not a glob");
  if (start === undefined || end === undefined) refuse("needs both start_line and end_line, or neither");
  else if (start < 1 || end < start)
    refuse(`has lines ${start} to ${end}; count from 1, with the start first`);
}

async function resolveTarget(
  written: string,
  { start_line, end_line }: Locator,
  root: string,
): Promise<Target> {
  const given = resolve(root, written);
  const outside = new InputError(`${written} is outside the root, ${root}.`);
  const realPath = await explained(written, () => realpath(given)).catch((error: unknown) => {
    throw pathWithin(root, given) === undefined ? outside : error;
  });
  const real = pathWithin(root, realPath);
  if (real === undefined) throw outside;
  const secret = secretByName(given) ?? secretByName(realPath);
  if (secret) throw new InputError(`${written} is ${secret}, which may hold secrets and is never read.`);
  const stats = await explained(written, () => stat(realPath));
  if (stats.isDirectory())
    throw new InputError(`${written} is a folder. Use a glob: ${real && `${real}/`}**`);
  if (!stats.isFile()) throw new InputError(`${written} is not a regular file.`);
  const range = start_line && end_line ? { start_line, end_line } : undefined;
  return { path: pathWithin(root, given) ?? real, realPath, range };
}

/** In the order in which files were first named, with each file's ranges ascending and apart. */
function merged(targets: readonly Target[]): Target[] {
  return [...new Set(targets.map(({ realPath }) => realPath))].flatMap((file) => {
    const parts = targets.filter(({ realPath }) => realPath === file);
    const whole = parts.find(({ range }) => !range);
    if (whole) return [whole];
    const apart: Target[] = [];
    for (const part of parts.toSorted((a, b) => (a.range?.start_line ?? 0) - (b.range?.start_line ?? 0))) {
      const previous = apart.at(-1)?.range;
      if (previous && part.range && part.range.start_line <= previous.end_line) {
        previous.end_line = Math.max(previous.end_line, part.range.end_line);
      } else apart.push(part);
    }
    return apart;
  });
}

function noMatch(glob: string, root: string, skipped: readonly Skip[]): InputError {
  const examples = listSkipped(skipped.slice(0, 3));
  return new InputError(
    examples.length > 0
      ? `The glob ${glob} matches only files that cannot be used, such as ${examples.join(", ")}.`
      : `The glob ${glob} matches no file under ${root}. Only ** crosses folders (src/**, **/*.ts), and a literal [ is written [[]. ` +
          "Globs skip symlinks and what git ignores; name such a file by path.",
  );
}

/** Turns the file system's complaints into ones that name the locator. */
async function explained<T>(subject: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const code = codeOf(error);
    if (code === undefined) throw error;
    const missing = code === "ENOENT" || code === "ENOTDIR";
    const problem = missing ? `does not exist. ${adviceOn(subject)}` : `cannot be read: ${messageOf(error)}`;
    throw new InputError(`${subject} ${problem}.`, { cause: error });
  }
}

function adviceOn(missing: string): string {
  if (/(:|#L)\d+(-L?\d+)?$/.test(missing)) return "Give the lines as start_line and end_line";
  return /[*?{]/.test(missing) ? "Give a pattern as glob, not as path" : "Paths start at the root";
}
