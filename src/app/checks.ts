import { declare } from "../checkpoints/checks/declared.ts";
import { PresentTree, type TreeDeps } from "../checkpoints/checks/tree.ts";
import { pathWithin } from "../paths.ts";
import type { ProjectCheck } from "../settings/project-checks.ts";
import { gitOf } from "./git.ts";
import { journalOf } from "./journal.ts";
import type { Runtime } from "./runtime.ts";
import { snapshotsOf } from "./snapshots.ts";

/** Of the time that a hook gives to checks. */
const SNAPSHOT_MS = 2000;

export interface TreeRequest extends Pick<TreeDeps, "known"> {
  root: string;
  checks: readonly ProjectCheck[];
  /** The session's folder, if it may be in another project. */
  cwd?: string;
  signal: AbortSignal;
  snapshotMs?: number;
}

export function openTree(
  runtime: Runtime,
  { root, checks, cwd = root, signal, snapshotMs = SNAPSHOT_MS, known }: TreeRequest,
): PresentTree {
  const snapshots = snapshotsOf(runtime);
  const own = snapshots.findRoot(cwd);
  const snapshotRoot = pathWithin(own, root) === undefined ? root : own;
  const deps = {
    snapshots,
    journal: journalOf(runtime),
    git: gitOf(runtime),
    signal,
    snapshotRoot,
    snapshotMs,
    known,
  };
  return new PresentTree(deps, root, declare(checks, root));
}
