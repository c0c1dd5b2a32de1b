import { join } from "node:path";
import { groupBy } from "../../lists.ts";
import type { LoggedAction } from "../../snapshots/action-log.ts";
import type { Change, Changes, Span } from "../../snapshots/changes.ts";
import { listDropped } from "../../snapshots/history.ts";
import type { Snapshots } from "../../snapshots/snapshots.ts";
import { isWithin } from "../gate/files/known-folders.ts";
import { findOverlaps, type Overlap, pairRuns, type Run, speakerOf, whoseChange } from "./overlaps.ts";

const ACTIONS_AT_ONCE = 100;

/** An action whose snapshots are still kept. */
export interface PastAction extends LoggedAction {
  root: string;
  span: Span;
  /** No hook saw it end, so its span may hold someone else's later work. */
  unsure: boolean;
  /** False for a path whose change within its span cannot be its own. `readChanges` rules out more. */
  owns: (path: string) => boolean;
  /** What other agents were doing during its span. */
  overlaps: () => Overlap[];
}

export interface ActionChanges extends Changes {
  action: PastAction;
  /** The paths of those files that another agent's action, which ran at the same time, may have changed. */
  shared: ReadonlySet<string>;
}

/**
 * The actions in a root, latest first. One that has no end runs to its agent's next action, or else to the
 * snapshot that `present` takes, given the one before it.
 */
export async function readTimeline(
  snapshots: Snapshots,
  root: string,
  present?: (before: string) => Promise<string | undefined>,
): Promise<PastAction[]> {
  const logged = snapshots.logOf(root).read();
  const kept = snapshots.listKept(root);
  const undos = logged.filter(({ isUndo }) => isUndo);
  const nextOf = new Map<string, LoggedAction>();
  const runs = logged.toReversed().flatMap((action): Run[] => {
    const { before, end } = action;
    const next = nextOf.get(speakerOf(action));
    nextOf.set(speakerOf(action), action);
    const unsure = !end || end.late === true;
    const [after, until] =
      unsure && next && next.time < (end?.time ?? Infinity)
        ? [next.before, next.time]
        : [end?.after, end?.time ?? Infinity];
    return kept.has(before) && (!after || kept.has(after)) ? [{ action, after, until, unsure }] : [];
  });
  const pairs = pairRuns(runs);
  const timeline: PastAction[] = [];
  for (const run of runs) {
    const { action, unsure } = run;
    const { before, end, only } = action;
    const after = run.after ?? (await present?.(before));
    if (!after) continue;
    const span = { from: before, to: after };
    const ranUndo =
      /\bundo\b/.test(action.label) &&
      undos.some(({ time }) => action.time < time && time < (end?.time ?? Infinity));
    const added = {
      root,
      span,
      unsure,
      isUndo: action.isUndo ?? ranUndo,
      owns: (path: string) => only?.includes(path) ?? true,
      overlaps: () => findOverlaps(run, span, pairs.get(run) ?? []),
    };
    // A copy of each action would take longer than reading the log.
    timeline.push(Object.assign(action, added));
  }
  return timeline;
}

/** What each of these actions changed, in their order. It compares no more snapshots than are asked for. */
export async function* readChanges(
  snapshots: Snapshots,
  actions: readonly PastAction[],
  signal: AbortSignal,
): AsyncGenerator<ActionChanges> {
  const rest = actions.filter(({ span }) => span.from !== span.to);
  while (rest.length > 0) {
    const otherRoot = rest.findIndex(({ root }) => root !== rest[0]?.root);
    const some = rest.splice(0, Math.min(ACTIONS_AT_ONCE, otherRoot < 0 ? Infinity : otherRoot));
    const overlaps = some.map((action) => action.overlaps());
    const all = [...some, ...overlaps.flat()];
    const found = await snapshots.findChanges(
      all.map(({ span }) => span),
      signal,
    );
    const changesIn = new Map(all.map((one, at) => [one, found[at]]));
    for (const [at, action] of some.entries()) {
      const { files, repositories } = ownChanges(action, changesIn.get(action));
      const seen = groupBy(
        (overlaps[at] ?? []).flatMap((overlap) =>
          (changesIn.get(overlap)?.files ?? []).map((change) => ({ ...overlap, change })),
        ),
        ({ change }) => change.key,
      );
      const shared = new Set<string>();
      const own = files.filter((change) => {
        const rivals = seen.get(change.key);
        const whose = rivals ? whoseChange(change, action, rivals) : "own";
        if (whose === "shared") shared.add(change.path);
        return whose !== "other";
      });
      yield { action, files: own, repositories, shared };
    }
  }
}

/** The user may work while a command waits for approval, and a held one may never have run. */
function ownChanges(
  { owns, targets = [], exact, held, unsure }: PastAction,
  { files, repositories }: Changes = { files: [], repositories: [] },
): Changes {
  const isTarget = ({ path }: Change): boolean => targets.some((target) => isWithin(path, target));
  // If no target changed, it did not run, or not where it was thought to.
  const ranAsRead = files.some(isTarget);
  if (held && unsure && !ranAsRead) return { files: [], repositories: [] };
  // A deletion always counts, since no loss may go untold for a misread command.
  const mayBeOwn = (change: Change): boolean => !(exact && ranAsRead) || !change.after || isTarget(change);
  return {
    files: files.filter((change) => owns(change.path) && mayBeOwn(change)),
    repositories: repositories.filter(({ path }) => owns(join(path, ".git"))),
  };
}

/** What an action dropped from repositories that still exist. `path` is the work tree's. */
export function droppedBy({ repositories }: Changes): { path: string; what: string }[] {
  return repositories.flatMap(({ path, before, after }) =>
    before && after ? listDropped(before, after).map((what) => ({ path, what })) : [],
  );
}

/** The files that an action changed, and the `.git` of each repository that it deleted. */
export function pathsOf({ files, repositories }: Changes): string[] {
  const gone = repositories.filter(({ after }) => !after);
  return [...files.map(({ path }) => path), ...gone.map(({ path }) => join(path, ".git"))];
}
