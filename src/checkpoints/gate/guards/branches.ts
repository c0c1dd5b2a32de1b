import { findProject } from "../../../git/project.ts";
import type { Operation } from "../../../shell/operation.ts";
import { asGit, type GitCommand, treeChangeOf } from "../../../shell/programs/git.ts";
import { matchesWildcard } from "../../../shell/wildcard.ts";
import type { ExpandContext } from "../files/targets.ts";

/** Stands for whichever branch is checked out. */
export const CURRENT = "HEAD";
const EVERY = "*";

/** The branches that an operation works on, as far as the words of its script tell. For a push, those pushed to. */
export function branchesOf(operation: Operation, earlier: readonly Operation[]): string[] {
  const git = asGit(operation);
  const named = git?.subcommand === "push" ? pushedBy(git) : [CURRENT];
  const switched = earlier.map(switchedTo).findLast(Boolean) ?? CURRENT;
  return named.map((branch) => (branch === CURRENT ? switched : branch));
}

function pushedBy({ operands, has }: GitCommand): string[] {
  if (has("--all", "--branches", "--mirror")) return [EVERY];
  const refspecs = operands.slice(1);
  if (refspecs.length === 0) return has("--tags") ? [] : [CURRENT];
  return refspecs.map(({ text, unknown }) =>
    unknown || text === "@"
      ? CURRENT
      : text.slice(text.indexOf(":") + 1).replace(/^\+?(?:refs\/heads\/)?/, ""),
  );
}

function switchedTo(operation: Operation): string | undefined {
  const git = asGit(operation);
  if (!git || !/^(?:checkout|switch)$/.test(git.subcommand)) return undefined;
  const [created] = git.values("-b", "-B", "-c", "-C", "--create", "--orphan");
  return (created ?? (treeChangeOf(git) ? git.operands[0] : undefined))?.text;
}

export function isAmong(branch: string, globs: readonly string[]): boolean {
  return branch === EVERY || globs.some((glob) => matchesWildcard(branch, glob));
}

/** Empty outside a repository, and for a detached head. */
export async function readBranch(folder: string, { git, signal }: ExpandContext): Promise<string> {
  const root = findProject(folder)?.root;
  if (!root) return "";
  const { stdout } = await git(root, ["symbolic-ref", "--quiet", "HEAD"], { signal, allow: [1] });
  return stdout.toString().trim().replace("refs/heads/", "");
}
