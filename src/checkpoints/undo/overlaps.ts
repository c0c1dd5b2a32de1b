// Snapshots show what changed while an action ran, and not who changed it. This tells agents' doings apart.
import type { LoggedAction } from "../../snapshots/action-log.ts";
import type { Change, Span } from "../../snapshots/changes.ts";
import { isWithin } from "../gate/files/known-folders.ts";

/** An action with no end is taken to have been refused or killed by then. If it ends after all, all its time counts. */
const MAX_UNSEEN_MS = 120_000;

/** An action, and how far its snapshots reach. */
export interface Run {
  action: LoggedAction;
  /** The snapshot after it and its time, where there is one. */
  after: string | undefined;
  until: number;
  /** No hook saw it end. */
  unsure: boolean;
}

/** Another action that was running during some of one's span. */
export interface Overlap {
  other: Run;
  /** That part of the span. */
  span: Span;
  /** The other began and ended within it. */
  isInside: boolean;
  /** The other began before it, and ended after it. */
  isAround: boolean;
}

export function speakerOf({ id, session, agent = "" }: LoggedAction): string {
  return session === undefined ? id : `${session} ${agent}`;
}

const startOf = ({ action }: Run): number => action.began ?? action.time;

/** For each run, the others that share some time with it. It takes one pass, however long the log. */
export function pairRuns(runs: readonly Run[]): Map<Run, Run[]> {
  const pairs = new Map<Run, Run[]>();
  let open: Run[] = [];
  for (const run of runs.toSorted((a, b) => startOf(a) - startOf(b))) {
    open = open.filter(({ until }) => until > startOf(run));
    pairs.set(run, [...open]);
    for (const other of open) pairs.get(other)?.push(run);
    open.push(run);
  }
  return pairs;
}

/** Those of `others` that can have changed a file within `span`, which is that of `run`. */
export function findOverlaps(run: Run, span: Span, others: readonly Run[]): Overlap[] {
  const { action, until } = run;
  return others.flatMap((other) => {
    const { time, before, only, overBy = Infinity } = other.action;
    const ended = other.unsure ? Math.min(other.until, overBy, time + MAX_UNSEEN_MS) : other.until;
    const isOwn = speakerOf(other.action) === speakerOf(action);
    if ((isOwn && !only) || time >= until || ended <= (isOwn ? action.time : startOf(run))) return [];
    if (!other.unsure && before === other.after) return [];
    const [startsLater, endsSooner] = [time > action.time, other.until < until];
    return {
      other,
      span: { from: startsLater ? before : span.from, to: (endsSooner && other.after) || span.to },
      isInside: startsLater && endsSooner && !other.unsure,
      isAround: !startsLater && !endsSooner,
    };
  });
}

const mayNotHaveRun = ({ unsure, action }: Run): boolean => unsure && action.held === true;

const [CANNOT, MAY, NAMES] = [0, 1, 2];

/** How strongly an action's own text points to it as what changed a file. */
function claimOn(path: string, { only, targets, exact }: LoggedAction): number {
  if (only) return only.includes(path) ? NAMES : CANNOT;
  if (targets?.some((target) => isWithin(path, target))) return NAMES;
  return exact ? CANNOT : MAY;
}

/**
 * Whose doing a change in an action's span is. `seen` has each overlap in which that file changed, and how. It is
 * `shared` where that cannot be told, or where both changed it.
 */
export function whoseChange(
  { path, before, after }: Change,
  action: LoggedAction,
  seen: readonly (Overlap & { change: Change })[],
): "own" | "other" | "shared" {
  const own = claimOn(path, action);
  // A held action is mostly refused, so it casts no doubt on one that names the file and was seen to run.
  const heldMustBeat = action.end && !action.end.late ? Math.max(own, MAY) : MAY;
  const rivals = seen
    .map((overlap) => ({ ...overlap, claim: claimOn(path, overlap.other.action) }))
    .filter(({ claim, other }) => claim > (mayNotHaveRun(other) ? heldMustBeat : CANNOT));
  const likelier = rivals.filter(({ other, claim, isInside, isAround }) => {
    if (mayNotHaveRun(other)) return false;
    // One that names the file may have been waiting for approval all the while.
    return own === CANNOT || (claim > own ? !isAround : claim === own && isInside);
  });
  const startsAlike = ({ change }: { change: Change }): boolean => change.before?.blob === before?.blob;
  const endsAlike = ({ change }: { change: Change }): boolean => change.after?.blob === after?.blob;
  if (likelier.some(startsAlike) && likelier.some(endsAlike)) return "other";
  return rivals.some((one) => one.claim >= own || !startsAlike(one) || !endsAlike(one)) ? "shared" : "own";
}
