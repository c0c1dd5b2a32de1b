import type { Git, GitOptions, GitResult } from "../../git/git.ts";
import type { SourceStore } from "../../snapshots/source.ts";

/** Git, tied to one repository and to the call's signal. */
export type BoundGit = (args: readonly string[], options?: Partial<GitOptions>) => Promise<GitResult>;

/** A repository of our own that borrows the user's objects, so that nothing is ever written to theirs. */
export interface ScratchRepo {
  /** For indexes and other files of the moment. */
  folder: string;
  /** Where Git LFS keeps the files of the user's repository that it has fetched. */
  lfsObjects: string | undefined;
  /** Knows neither the user's configuration nor the attributes in their files. */
  git: BoundGit;
  signal: AbortSignal;
}

/** Larger files are never diffed or put in a prompt. */
export const MAX_FILE_BYTES = 2 * 1024 * 1024;

export function bindGit(git: Git, cwd: string, fixed: GitOptions): BoundGit {
  return (args, options) => git(cwd, args, { ...fixed, ...options, env: { ...fixed.env, ...options?.env } });
}

export function scratchRepoOf(
  { store, lfsObjects }: SourceStore,
  folder: string,
  signal: AbortSignal,
): ScratchRepo {
  const git: BoundGit = (args, options) => store.run([...args], { signal, ...options }, folder);
  return { folder, lfsObjects, git, signal };
}

/** The one line that a command printed. */
export function lineOf({ stdout }: GitResult): string {
  return stdout.toString().replace(/\n$/, "");
}

/** What a command printed with `-z`. */
export function fieldsOf({ stdout }: GitResult): string[] {
  return stdout.toString().split("\0").slice(0, -1);
}
