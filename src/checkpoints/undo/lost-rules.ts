import { basename, dirname } from "node:path";
import type { Git } from "../../git/git.ts";
import type { Action } from "../../harnesses/steps.ts";
import { isFolder } from "../../paths.ts";
import { CONFIG_FILE } from "../../settings/project-file.ts";
import { planOf } from "../../shell/action.ts";
import { asGit, treeChangeOf } from "../../shell/programs/git.ts";
import type { Changes } from "../../snapshots/changes.ts";
import type { Snapshots } from "../../snapshots/snapshots.ts";
import type { Ended } from "./recorder.ts";

export interface LostRules {
  path: string;
  rules: string[];
}

/** The rules that `calls` took out of the project's files, where the gate could not see it coming. */
export async function findUnforeseenWeakenings(
  { action, root }: Ended,
  { files, calls }: Pick<Changes, "files"> & { calls: readonly Action[] },
  { snapshots, git, signal }: { snapshots: Snapshots; git: Git; signal: AbortSignal },
): Promise<LostRules[]> {
  const wasApproved = (path: string): boolean => Boolean(action.held && action.targets?.includes(path));
  const changed = files.filter(
    ({ path, before }) => before && basename(path) === CONFIG_FILE && !wasApproved(path),
  );
  if (changed.length === 0) return [];
  // Another commit may have other rules, and going there relaxes nothing.
  const gits = calls.flatMap((call) =>
    planOf(call).operations.flatMap((operation) => asGit(operation) ?? []),
  );
  if (gits.some(treeChangeOf)) return [];
  const isAsCommitted = async (path: string): Promise<boolean> =>
    !gits.some(({ subcommand }) => subcommand === "commit") &&
    (await git(root, ["status", "--porcelain", "--", `:(literal)${path}`], { signal, allow: [128] })).stdout
      .length === 0;

  const { findLostRules } = await import("../gate/guards/weakening.ts");
  const lost: LostRules[] = [];
  for (const { path, before, after } of changed) {
    const blobs = await snapshots.readBlobs(
      action.before,
      [before?.blob ?? [], after?.blob ?? []].flat(),
      signal,
    );
    const textOf = (blob = ""): string => new TextDecoder().decode(blobs.get(blob));
    const rules = await findLostRules(textOf(before?.blob), textOf(after?.blob), signal);
    // Rules that go with their whole folder have nothing left to guard.
    if (rules.length > 0 && isFolder(dirname(path)) && !(await isAsCommitted(path)))
      lost.push({ path, rules });
  }
  return lost;
}
