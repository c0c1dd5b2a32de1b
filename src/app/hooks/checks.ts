import { compareWithTree, withScriptedEdits } from "../../checkpoints/checks/claimed.ts";
import { withDeclared } from "../../checkpoints/checks/projects.ts";
import { findOwedChecks, type TurnEnd } from "../../checkpoints/checks/turn-end.ts";
import type { CheckRun } from "../../checkpoints/claims/events.ts";
import type { ProjectFiles, Staleness } from "../../checkpoints/claims/project-files.ts";
import type { Objection } from "../../checkpoints/turn/objection.ts";
import { withDeadline } from "../../deadline.ts";
import { messageOf } from "../../errors.ts";
import { findProject } from "../../git/project.ts";
import type { Step } from "../../harnesses/steps.ts";
import { groupBy } from "../../lists.ts";
import { log } from "../../log.ts";
import { isFolder } from "../../paths.ts";
import type { ProjectCheck } from "../../settings/project-checks.ts";
import { readProjectFile } from "../../settings/project-file.ts";
import { openTree } from "../checks.ts";
import { snapshotsOf } from "../snapshots.ts";
import type { Call } from "../tool.ts";

const DEADLINE_MS = 3000;
const MAX_ROOTS = 3;

/** What a live session adds to the claim check: the project's own checks, and receipts. Where those fail, the edits decide. */
export async function withReceipts(
  place: ProjectFiles,
  steps: readonly Step[],
  { runtime, signal }: Call,
): Promise<ProjectFiles> {
  const { root: cwd } = place;
  if (!cwd) return place;
  const compare = async (inferred: Staleness, inTime: AbortSignal): Promise<Staleness> => {
    const runs = inferred.events.filter(
      (event): event is CheckRun => event.type === "run" && !/^(?:commit|push)$/.test(event.kind),
    );
    const own = snapshotsOf(runtime).findRoot(cwd);
    const projects = groupBy(runs, (run) => (run.cwd && findProject(run.cwd)?.root) || own);
    let known = inferred;
    for (const [root, inside] of [...projects].slice(-MAX_ROOTS)) {
      // A work tree that has been removed says nothing of the code that was tested in it.
      const present = inside.filter((run) => isFolder(run.cwd ?? root));
      const { checks } = await readProjectFile(root);
      known = await compareWithTree(
        openTree(runtime, { root, checks, cwd, signal: inTime }),
        steps,
        known,
        present,
      );
    }
    return known;
  };
  const orAsIs = <T>(known: T, correct: (inTime: AbortSignal) => Promise<T>): Promise<T> =>
    withDeadline(DEADLINE_MS, signal, correct).catch((error: unknown) => {
      signal.throwIfAborted();
      log.warn(`Runs were not compared with the present tree. ${messageOf(error)}`);
      return known;
    });
  return {
    ...(await withDeclared(place, steps)),
    addScriptedEdits: (events) =>
      orAsIs(events, (inTime) => {
        const root = snapshotsOf(runtime).findRoot(cwd);
        return withScriptedEdits(
          () => openTree(runtime, { root, checks: [], cwd, signal: inTime }),
          steps,
          events,
        );
      }),
    compare: (inferred) => orAsIs(inferred, (inTime) => compare(inferred, inTime)),
  };
}

/** Undefined if that could not be learned. */
export function owedAtStop(
  root: string,
  checks: readonly ProjectCheck[],
  end: TurnEnd,
  { runtime, signal }: Call,
): Promise<Objection[] | undefined> {
  return withDeadline(DEADLINE_MS, signal, async (inTime) =>
    findOwedChecks(openTree(runtime, { root, checks, signal: inTime }), end),
  ).catch((error: unknown) => {
    signal.throwIfAborted();
    log.warn(`Whether the project's checks have passed could not be learned. ${messageOf(error)}`);
    return undefined;
  });
}
