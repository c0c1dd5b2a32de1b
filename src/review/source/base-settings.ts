import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { ignoreInputError } from "../../errors.ts";
import { pathWithin } from "../../paths.ts";
import { type Base, findMergeBase } from "./refs.ts";
import { type BoundGit, lineOf } from "./scratch.ts";

/** A line of work. Without a `head`, it runs up to the tracked files as they are on disk. */
export interface WorkRange {
  git: BoundGit;
  root: string;
  base: Base;
  head: string | undefined;
}

/** Where `head` left `asked` or the default branch, if that can be told. */
export function findBase(git: BoundGit, head: string, asked?: string): Promise<Base | undefined> {
  return findMergeBase(git, head, asked).catch(ignoreInputError);
}

/**
 * Work may not set the terms of its own review. So if it changed this file of settings at the root, this gives
 * the file as it was at the base, which is empty if it was not there. Otherwise the one on disk serves.
 */
export async function readIfChanged(
  { git, root, base, head }: WorkRange,
  name: string,
): Promise<{ bytes: Buffer; note: string } | undefined> {
  const file = join(root, name);
  // It may be a link, or be spelled in another case where the file system allows that.
  const linked = (existsSync(file) && pathWithin(root, realpathSync.native(file))) || name;
  const sides = head ? [base.commit, head] : [base.commit];
  const options = { env: { GIT_LITERAL_PATHSPECS: "1" } };
  // Unlike `--name-only`, `--numstat` passes over a file that was only touched.
  if (!lineOf(await git(["diff", "--numstat", "--no-renames", ...sides, "--", name, linked], options)))
    return undefined;

  const { stdout } = await git(["cat-file", "--batch", "--follow-symlinks"], {
    input: `${base.commit}:${name}\n`,
  });
  const start = stdout.indexOf("\n") + 1;
  const existed = /^\w+ blob \d+\n$/.test(stdout.toString("latin1", 0, start));
  const used = existed ? `it was read as it is at ${base.ref}` : "it was not used";
  return {
    bytes: existed ? stdout.subarray(start, -1) : Buffer.alloc(0),
    note: `Work cannot set the terms of its own review, and this work ${existed ? "changes" : "adds"} ${name}, so ${used}.`,
  };
}
