import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { Minimatch } from "minimatch";
import { InputError } from "../errors.ts";
import type { Git } from "../git/git.ts";
import { slashed } from "../paths.ts";
import { type IgnoreRules, ignoreRulesAt, listTrackedIgnored } from "./ignore-rules.ts";

export interface Glob {
  /** It began with `!`, so it names files to leave out. */
  negated: boolean;
  matches(path: string): boolean;
  /** Whether anything below this folder could match. */
  mayEnter(folder: string): boolean;
}

/** Reads a pattern over paths below `root`, which may also be written with the root in front. */
export function parseGlob(text: string, root: string): Glob {
  // `!(a|b)` is an extglob, and not a negation.
  const negated = /^!(?!\()/.test(text);
  const written = slashed(negated ? text.slice(1) : text);
  const base = slashed(join(root, "/"));
  const pattern = written.startsWith(base) ? written.slice(base.length) : written;
  const parts = pattern.split("/").filter((part) => part !== ".");
  if (isAbsolute(pattern) || parts.includes("..")) {
    throw new InputError(
      `The glob ${text} must stay inside the root, ${root}: make it relative, with no "..".`,
    );
  }
  const matcher = new Minimatch(parts.join("/").normalize("NFC"), {
    dot: true,
    nonegate: true,
    nocomment: true,
  });
  // macOS tools often store an accent apart from its letter.
  const matches = (path: string): boolean => matcher.match(path.normalize("NFC"));
  return {
    negated,
    // To leave out a folder is to leave out all that it holds.
    matches: negated ? (path) => [...foldersOf(path), path].some(matches) : matches,
    mayEnter: (folder) => matcher.match(folder.normalize("NFC"), true),
  };
}

/**
 * The regular files that match, as sorted paths from the root. It lists only folders that could hold a
 * match, and only as far as it is read. It passes over `.git` and what git ignores, and follows no
 * symlink: one that matches, or could hold a match, is handed to `onLink`.
 */
export async function* walkGlob(
  glob: Pick<Glob, "matches" | "mayEnter">,
  { root, git, signal }: { root: string; git: Git; signal: AbortSignal },
  onLink?: (path: string) => void,
): AsyncGenerator<string> {
  const tracked = new Set(
    (await listTrackedIgnored(git, root, signal)).flatMap((path) => [...foldersOf(path), path]),
  );

  /** An ignored folder has no `rules`, and is entered only for the tracked files in it. */
  async function* walk(prefix: string, rules: IgnoreRules | undefined): AsyncGenerator<string> {
    signal.throwIfAborted();
    const entries = await readdir(join(root, prefix), { withFileTypes: true });
    for (const entry of entries.toSorted((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1))) {
      const { name } = entry;
      const path = prefix + name;
      if (name === ".git") continue;
      const isWanted = (): boolean => rules !== undefined && !rules.ignores(name, entry.isDirectory());
      const isMatch = (): boolean => glob.matches(path) && (tracked.has(path) || isWanted());
      if (entry.isFile() && isMatch()) yield path;
      if (entry.isSymbolicLink() && (isMatch() || (glob.mayEnter(path) && isWanted()))) onLink?.(path);
      if (!entry.isDirectory() || !glob.mayEnter(path)) continue;
      if (isWanted()) yield* walk(`${path}/`, await rules?.enter(name));
      else if (tracked.has(`${path}/`)) yield* walk(`${path}/`, undefined);
    }
  }
  yield* walk("", await ignoreRulesAt(root));
}

/** For `a/b/c`, `a/` and `a/b/`. */
function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
}

function sortKey(entry: Dirent): string {
  return entry.isDirectory() ? `${entry.name}/` : entry.name;
}
