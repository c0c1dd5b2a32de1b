import { join } from "node:path";
import { groupBy } from "../../lists.ts";
import type { LoggedAction } from "../../snapshots/action-log.ts";
import type { Change, Changes, Span } from "../../snapshots/changes.ts";
import { listDropped } from "../../snapshots/history.ts";
import type { Snapshots } from "../../snapshots/snapshots.ts";
import { isWithin } from "../gate/files/known-folders.ts";

const ACTIONS_AT_ONCE = 100;

/** An action whose snapshots are still kept. */
export interface PastAction extends LoggedAction {
  root: string;
  span: Span;
  /** No hook saw it end, so its span may hold someone else's later work. */
  unsure: boolean;
  /** False for a path whose change within its span cannot be its own. `readChanges` rules out more. */
  owns: (path: string) => boolean;
  /** The actions of other sessions that began and ended within its span, latest first. */
  meanwhile: () => PastAction[];
}

export interface ActionChanges extends Changes {
  action: PastAction;
}

/**
 * The actions in a root, latest first. One that has no end runs to its session's next action, or else to the
 * snapshot that `present` takes, given the one before it.
 */
export async function readTimeline(
  snapshots: Snapshots,
  root: string,
  present?: (before: string) => Promise<string | undefined>,
): Promise<PastAction[]> {
  const logged = snapshots.logOf(root).read();
  const fileTools = logged.filter(({ only, end, held }) => only && (end || !held));
  const undos = logged.filter(({ isUndo }) => isUndo);
  const nextIn = new Map<string | undefined, LoggedAction>();
  const timeline: PastAction[] = [];
  for (const action of logged.toReversed()) {
    const { before, end, session } = action;
    const next = nextIn.get(session);
    nextIn.set(session, action);
    if (!snapshots.has(before)) continue;
    const unsure = !end || end.late === true;
    const isNextSooner = unsure && session && next && next.time < (end?.time ?? Infinity);
    const after = isNextSooner ? next.before : (end?.after ?? (await present?.(before)));
    if (!after || !snapshots.has(after)) continue;
    const until = isNextSooner ? next.time : (end?.time ?? Infinity);
    const isInside = (other: PastAction): boolean =>
      other.session !== session &&
      !other.unsure &&
      other.time > action.time &&
      (other.end?.time ?? 0) < until;
    const ranUndo =
      /\bundo\b/.test(action.label) &&
      undos.some(({ time }) => action.time < time && time < (end?.time ?? Infinity));
    timeline.push({
      ...action,
      root,
      span: { from: before, to: after },
      unsure,
      isUndo: action.isUndo ?? ranUndo,
      owns: ownerOf(action, fileTools),
      meanwhile: () => timeline.filter(isInside),
    });
  }
  return timeline;
}

/** While a command runs, another agent may edit files of its own. */
function ownerOf({ only, time, end }: LoggedAction, fileTools: readonly LoggedAction[]): PastAction["owns"] {
  if (only) return (path) => only.includes(path);
  let others: Set<string> | undefined;
  const overlaps = (other: LoggedAction): boolean =>
    other.time < (end?.time ?? time) && (other.end?.time ?? other.time) > time && !other.end?.late;
  return (path) =>
    !(others ??= new Set(fileTools.filter(overlaps).flatMap((other) => other.only ?? []))).has(path);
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
    const inner = some.map(({ meanwhile }) => meanwhile());
    const all = [...new Set([...some, ...inner.flat()])];
    const found = await snapshots.findChanges(
      all.map(({ span }) => span),
      signal,
    );
    const own = new Map(all.map((action, at) => [action, ownChanges(action, found[at])]));
    for (const [at, action] of some.entries()) {
      const { files = [], repositories = [] } = own.get(action) ?? {};
      const others = groupBy(
        inner[at]?.flatMap((other) => own.get(other)?.files ?? []) ?? [],
        ({ key }) => key,
      );
      const isAnothers = ({ key, before, after }: Change): boolean => {
        const theirs = others.get(key);
        return (
          !!theirs && theirs.at(-1)?.before?.blob === before?.blob && theirs[0]?.after?.blob === after?.blob
        );
      };
      yield { action, files: files.filter((change) => !isAnothers(change)), repositories };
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
