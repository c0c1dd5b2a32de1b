import { SOME_FILES } from "../changes.ts";
import type { Edit, Event, Run } from "./events.ts";
import { isSource, isTestFile, type Language, languageOf, substanceOf } from "./files.ts";
import { selects } from "./filters.ts";

/** An event that may leave earlier runs saying nothing about the code as it stands. */
interface Spoiler {
  event: Event;
  at: number;
  spoils(run: Run): boolean;
}

/** For each stale run, the last event that made it so. Each event is examined once, however many runs there are. */
export function staleRuns(events: readonly Event[]): Map<Run, Event> {
  const scratch = scratchFiles(events);
  const spoilers = events.flatMap((event, at): Spoiler[] => {
    if (event.type === "edit") {
      return matters(event) && !scratch.has(event.path)
        ? [{ event, at, spoils: reachOf(event, events.slice(at)) }]
        : [];
    }
    const commits = event.type === "run" && event.kind === "commit" && event.outcome.state === "passed";
    return commits ? [{ event, at, spoils: ({ kind }) => kind === "push" }] : [];
  });
  const stale = new Map<Run, Event>();
  for (const [at, run] of events.entries()) {
    if (run.type !== "run") continue;
    const cause = spoilers.findLast((spoiler) => spoiler.at > at && spoiler.spoils(run));
    if (cause) stale.set(run, cause.event);
  }
  return stale;
}

/** Whether an edit could change what a check finds. */
export function matters({ path, action, oldText, newText }: Edit): boolean {
  if (path === SOME_FILES) return true;
  if (action === "create" && path.startsWith("scripts/") && !isTestFile(path)) return false;
  return (
    isSource(path) &&
    !onlyTidies(oldText, newText) &&
    (oldText === "" || action === "delete" || substanceOf(path, oldText) !== substanceOf(path, newText))
  );
}

const LITTER = /^(?:import|from|use) |^\s*(?:console\.(?:log|debug)|print|dbg!|eprintln!|fmt\.Print\w*)\(/;

/** Unused imports and debugging output are taken out after the tests have run. */
function onlyTidies(oldText: string, newText: string): boolean {
  const kept = new Set(newText.split("\n"));
  const isDropped = (line: string): boolean => LITTER.test(line) && !kept.has(line);
  const lines = oldText.split("\n");
  return (
    lines.some(isDropped) &&
    lines
      .filter((line) => !isDropped(line))
      .join("\n")
      .trim() === newText.trim()
  );
}

/** Which runs an edit bears on. */
function reachOf({ path, action }: Edit, later: readonly Event[]): Spoiler["spoils"] {
  if (path === SOME_FILES) return ({ kind }) => kind !== "commit" && kind !== "push";
  const language = languageOf(path);
  const isForeign = (other: Language | undefined): boolean => !!other && !!language && other !== language;
  const isTest = isTestFile(path) || /(?:vitest|jest|playwright)\.(?:config|setup)\./.test(path);
  // A test file that was changed and then run by itself is accounted for.
  const rerun =
    isTestFile(path, "name") &&
    later.some(
      (event) =>
        event.type === "run" &&
        event.outcome.state === "passed" &&
        event.filter &&
        (selects(event.filter, path) || event.filter.text.includes(`${path}::`)),
    );
  // No test reaches a new file until another edit makes use of it, or reads a linter's settings.
  const untested =
    rerun || (action === "create" && !isTest) || /(?:eslint|prettier|stylelint)\.config\./.test(path);
  return (run) =>
    !isForeign(run.language) && !(run.kind === "build" && isTest) && !(run.kind === "tests" && untested);
}

/** The files that the session made and then removed. */
function scratchFiles(events: readonly Event[]): Set<string> {
  const first = new Map<string, Edit["action"]>();
  const scratch = new Set<string>();
  for (const { path, action } of events.filter((event) => event.type === "edit")) {
    if (!first.has(path)) first.set(path, action);
    if (action === "delete" && /^(?:create|write)$/.test(first.get(path) ?? "")) scratch.add(path);
    else scratch.delete(path);
  }
  return scratch;
}
