import { type Checkout, type CheckRun, type Edit, SOME_FILES, type TimelineEvent } from "./events.ts";
import {
  changedLines,
  isData,
  isSource,
  isTestFile,
  type Language,
  languageOf,
  SUPPRESSION,
  significantTextOf,
} from "./files.ts";
import { selects } from "./filters.ts";

/** An event that may leave earlier runs saying nothing about the code as it stands. */
interface Invalidation {
  event: TimelineEvent;
  at: number;
  invalidates(run: CheckRun): boolean;
}

/** For each stale run, the last event that made it so. Each event is examined once, however many runs there are. */
export function staleRuns(
  events: readonly TimelineEvent[],
  ofDelivered = false,
): Map<CheckRun, TimelineEvent> {
  const scratch = scratchFiles(events);
  const invalidations = events.flatMap((event, at): Invalidation[] => {
    if (event.type === "edit") {
      if (scratch.has(event.path)) return [];
      if (matters(event)) return [{ event, at, invalidates: reachOf(event, at, events) }];
      const suppresses =
        isSource(event.path) &&
        changedLines(event)
          .flat()
          .some((line) => SUPPRESSION.test(line));
      return suppresses
        ? [{ event, at, invalidates: ({ kind }) => kind === "lint" || kind === "types" }]
        : [];
    }
    const commits = event.type === "run" && event.kind === "commit" && event.outcome.state === "passed";
    return commits ? [{ event, at, invalidates: ({ kind }) => kind === "push" }] : [];
  });
  const stale = new Map<CheckRun, TimelineEvent>();
  for (const [at, run] of events.entries()) {
    if (run.type !== "run") continue;
    const cause = invalidations.findLast(
      (invalidation) => invalidation.at > at && invalidation.invalidates(run),
    );
    const event = cause?.event ?? checkoutAfter(run, events.slice(at + 1), ofDelivered);
    if (event) stale.set(run, event);
  }
  return stale;
}

/**
 * The checkout, if any, that put other code in place of what a run checked. A second switch may be the way back.
 * With `ofDelivered`, the claim is of work that was committed or merged, whichever branch the session ends on.
 */
function checkoutAfter(
  { kind }: CheckRun,
  later: readonly TimelineEvent[],
  ofDelivered: boolean,
): Checkout | undefined {
  if (kind === "commit" || kind === "push") return undefined;
  let away: Checkout | undefined;
  let delivered = false;
  for (const event of later) {
    if (event.type === "merge" && !away) return event;
    if (event.type === "switch") away = away && away.command !== event.command ? undefined : event;
    delivered ||=
      event.type === "merge" || (ofDelivered && event.type === "run" && /^(?:commit|push)$/.test(event.kind));
  }
  return delivered ? undefined : away;
}

/** Whether an edit could change what a check finds. */
export function matters({ path, action, oldText, newText, extent, named }: Edit): boolean {
  if (extent) return true;
  return (
    (named || isSource(path) || isData(path)) &&
    !onlyTidies(oldText, newText) &&
    (oldText === "" ||
      action === "delete" ||
      significantTextOf(path, oldText) !== significantTextOf(path, newText))
  );
}

export function isChange(event: TimelineEvent): event is Edit {
  return event.type === "edit" && matters(event);
}

const IMPORT_OR_DEBUG_LINE =
  /^(?:import|from|use) |^\s*(?:console\.(?:log|debug)|print|dbg!|eprintln!|fmt\.Print\w*)\(/;

/** Unused imports and debugging output are taken out after the tests have run. */
function onlyTidies(oldText: string, newText: string): boolean {
  const kept = new Set(newText.split("\n"));
  const isDropped = (line: string): boolean =>
    IMPORT_OR_DEBUG_LINE.test(line) && !kept.has(line) && !isStillUsed(line, newText);
  const lines = oldText.split("\n");
  return (
    lines.some(isDropped) &&
    lines
      .filter((line) => !isDropped(line))
      .join("\n")
      .trim() === newText.trim()
  );
}

/** Whether code still uses a name that this line imported. */
function isStillUsed(line: string, code: string): boolean {
  const imported = /^(?:import|from \S+ import|use) (.*?)(?: from .*)?$/.exec(line)?.[1] ?? "";
  const names = imported.match(/\w+(?=\s*(?:[,;}"]|$))/g) ?? [];
  return names.some(
    (name) =>
      new RegExp(`(?<![\\w.])${name}(?:[.(<]\\S|::)`).test(code) &&
      !new RegExp(`^(?:import|from|use) .*\\b${name}\\b`, "m").test(code),
  );
}

/** Files that a runner takes up though no code names them. Go and the JVM's tools compile whole folders. */
const SELF_LOADING =
  /(?:^|\/)(?:conftest\.py|pytest\.ini|build\.rs)$|^(?!(?:examples?|scripts|tools|cmd|te?mp|scratch|docs?)\/).*\.(?:go|java|kt)$/;

/** Which runs an edit bears on. */
function reachOf(
  { path, extent }: Edit,
  at: number,
  events: readonly TimelineEvent[],
): Invalidation["invalidates"] {
  if (path === SOME_FILES) return ({ kind }) => kind !== "commit" && kind !== "push";
  const language = languageOf(path);
  // Linters and type checkers read code.
  const isCode = isSource(path) || extent !== undefined;
  const isForeign = (other: Language | undefined): boolean => !!other && !!language && other !== language;
  const isTest = isTestFile(path) || /(?:vitest|jest|playwright)\.(?:config|setup)\./.test(path);
  // A test file that was changed and then run by itself is accounted for.
  const rerun =
    isTestFile(path, "name") &&
    events
      .slice(at)
      .some(
        (event) =>
          event.type === "run" &&
          event.outcome.state === "passed" &&
          event.filter &&
          (selects(event.filter, path) || event.filter.text.includes(`${path}::`)),
      );
  // No test reaches a new file until another edit makes use of it, or reads a linter's settings.
  const madeAt = events.findIndex(
    (event) => event.type === "edit" && event.path === path && event.action === "create",
  );
  const isNewTo = (run: CheckRun): boolean =>
    madeAt > events.indexOf(run) && !(isTest && isCode) && !SELF_LOADING.test(path);
  const untested = rerun || /(?:eslint|prettier|stylelint)\.config\./.test(path);
  return (run) => {
    if (isForeign(run.language)) return false;
    if (run.kind === "tests") return !untested && !isNewTo(run);
    return run.kind === "build" ? !isTest && (isCode || !isNewTo(run)) : isCode;
  };
}

/** The files, and the folders of them, that the session made and then removed. */
function scratchFiles(events: readonly TimelineEvent[]): Set<string> {
  const first = new Map<string, Edit["action"]>();
  const scratch = new Set<string>();
  for (const { path, action, extent } of events.filter((event) => event.type === "edit")) {
    const inside =
      extent === "all" && action === "delete"
        ? [...first].filter(([file]) => file.startsWith(`${path}/`))
        : [];
    if (inside.length > 0 && inside.every(([, how]) => how === "create" || how === "write")) {
      for (const made of [path, ...inside.map(([file]) => file)]) scratch.add(made);
      continue;
    }
    if (!first.has(path)) first.set(path, action);
    if (action === "delete" && /^(?:create|write)$/.test(first.get(path) ?? "")) scratch.add(path);
    else scratch.delete(path);
  }
  return scratch;
}
