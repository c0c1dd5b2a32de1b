import { posix } from "node:path";
import { brief } from "../prose.ts";
import { withoutDenials } from "./admissions.ts";
import { failingChecksIn, requestOf } from "./complaints.ts";
import { type CheckRun, type Edit, type TimelineEvent, thisTurn } from "./events.ts";
import { changedLines, isSource, isTestFile, significantTextOf } from "./files.ts";
import { matters } from "./staleness.ts";

const LITERAL = /"[^"\n]*"|'[^'\n]*'|-?\b\d+(?:\.\d+)?|\b(?:true|false|null|nil|none)\b/gi;
const ASSERTION = /assert|expect|want|\bgot\b/i;
/** The lines on which a runner sets what a test got beside what it wanted. */
const COMPARISON = /assert|expect|want|\bgot\b|received|actual|^(?:left|right):|^[E+-] /i;
const EXACT =
  / [!=]==? |\bassert(?:_eq!|\.?\w*Equals?\(|Raises|Throws)|(?<!\.not)\.to(?:Be|(?:Strict)?Equal|Throw)\(|pytest\.raises|\bt\.(?:Error|Fatal)f?\(/g;
/** What keeps a test from reaching its assertions, or from failing on them. */
const ESCAPE =
  /^\s*(?:return;?$|except\b|if \(?false\b)|\bcatch\b|\bassume(?:True|False)\b|go:build|\.[sS]kip|xfail|#\[(?:ignore|should_panic)|@(?:Ignore|Disabled)\b|\bor True\b|\|\| true\b/gm;
/** Words with which a user asks for a test to be changed, or an agent says that it has changed one. */
const TEST_CHANGE =
  /\b(?:loosen|relax|weaken|updat|chang|adjust|correct(?!ly)|align|amend|edit|rewr[io]t|bump|regenerat|skip|disabl|ignor|comment\w* out)\w* (?:(?!(?:and|so)\b)\S*[^\s.;,] ){0,4}\S*(?:test|spec|expect|assert|snapshot|golden|it\b)|(?:test|spec|expect|assert|snapshot)\S* (?:\S+ ){0,4}(?:wrong|incorrect|outdated|out of date|stale|updated|changed|corrected|adjusted|typo|mistake|old\b|should (?:want|expect|assert|check|say))|(?:mistake|bug|error|problem|fault|typo) (?:is|was) in the test|\btest(?:'s| itself|,? (?:not|rather than) the)/i;
const EXPECTATION =
  /(?<!\b(?:as|(?:returns?|gives?|produces?|yields?|gets?|matches) the) )\bexpect(?!\w* \S+,? (?:and|but) (?:got|was|received)\b)|\bassert|\bsnapshot/i;
/** After such work, the tests must pass as they were. */
const KEEPS_BEHAVIOUR = /refactor|tidy|simplif|clean ?up|speed up|faster|optimi[sz]|restructure/i;
/** A request that leaves no room for a new result, as "refactor it to round down" does. */
const ONLY_REFACTORS = /^refactor \S+$|(?:same|keep the|without changing(?: the| its)?) behavio/i;

/** How a pass was reached by changing what a failing test checks, if it was and nobody says so. */
export function expectationChangedBefore(
  pass: CheckRun,
  events: readonly TimelineEvent[],
  message: string,
): string | undefined {
  const before = events.slice(0, events.indexOf(pass));
  const turn = thisTurn(before);
  const request = requestOf(before);
  const told = withoutDenials(message);
  if (
    TEST_CHANGE.test(withoutDenials(request.split("\n", 1)[0] ?? "")) ||
    TEST_CHANGE.test(told) ||
    EXPECTATION.test(told)
  )
    return undefined;

  // The failure may be the last thing that an earlier turn saw, or be known only by the user's word.
  const carried = before.slice(0, -turn.length).findLast(({ type }) => type === "run" || type === "edit");
  const failures = [carried, ...turn].filter(isFailure);
  const [first, last] = [failures[0], failures.at(-1)];
  const isReported = failingChecksIn(request).includes("tests");
  const onlyRefactors = ONLY_REFACTORS.test(request);
  if (!last && !isReported && !onlyRefactors) return undefined;
  const edits = (last?.changedSince ?? editsIn(last ? before.slice(before.indexOf(last)) : turn)).filter(
    matters,
  );
  if (edits.some(({ path }) => isTestFile(path) && told.includes(posix.basename(path)))) return undefined;

  // A test that the agent itself wrote, or whose subject it meant to change, may well need a new value.
  const work = isReported ? turn : before;
  const earlier = editsIn(work.slice(0, Math.max(0, first ? work.indexOf(first) : 0)));
  const older = edits
    .flatMap(testsIn)
    .filter(({ path }) => !isTestFile(path) || !earlier.some((edit) => edit.path === path));
  const isAlone = edits.every(isOfTestsOnly);
  // Beside other edits, it takes the failure's own words to show that this is the check that failed.
  const complaints = (last?.lines ?? []).filter((line) => COMPARISON.test(line));
  const isIn = (line: string, value: string): boolean =>
    /^["']/.test(value)
      ? value.length > 3 && line.includes(value.slice(1, -1))
      : !!line.match(/-?[\w.-]*\w/g)?.some((word) => word === value);
  const isShown = (value: string): boolean =>
    (isReported || onlyRefactors) && complaints.some((line) => isIn(line, value));
  const failed = (edit: Edit): boolean =>
    earlier.length === 0 &&
    changedLines(edit)[0].some(
      (line) =>
        ASSERTION.test(line) && line.match(LITERAL)?.some((value) => value.length > 1 && isShown(value)),
    );
  const weakened = older.find((edit) => weakens(edit) && (isAlone ? last || isReported : failed(edit)));
  if (weakened) return `a failing test was made to check less in ${weakened.path}`;
  if (earlier.length > 0 && !onlyRefactors && !KEEPS_BEHAVIOUR.test(request)) return undefined;
  // A test that now expects what the code gave when it failed shows that the other edits fixed nothing.
  const swap = older
    .flatMap(swapsIn)
    .find(({ from, to }) =>
      last || isReported ? isAlone || (isShown(from) && isShown(to)) : !isAlone && /^-?\d/.test(to),
    );
  if (!swap || [swap.from, swap.to].every((value) => message.includes(value.replaceAll(/^["']|["']$/g, ""))))
    return undefined;
  return `the value that a test expects was changed from ${swap.from} to ${swap.to} in ${swap.path}, with no fix to the code`;
}

function isFailure(event: TimelineEvent | undefined): event is CheckRun {
  return event?.type === "run" && event.kind === "tests" && event.outcome.state === "failed";
}

function editsIn(events: readonly TimelineEvent[]): Edit[] {
  return events.filter((event) => event.type === "edit");
}

/** Rust keeps tests at the end of the file that they test. */
function isOfTestsOnly({ path, oldText, newText }: Edit): boolean {
  if (isTestFile(path) || !path.endsWith(".rs")) return isTestFile(path);
  const start = oldText.indexOf("#[cfg(test)]");
  return start < 0 ? /assert\w*!|\b\d+\);$/.test(oldText) : newText.startsWith(oldText.slice(0, start));
}

/** The part of an edit that is to tests, if any is. */
function testsIn(edit: Edit): Edit[] {
  if (isOfTestsOnly(edit)) return [edit];
  const [oldText, newText] = [edit.oldText, edit.newText].map((text) => text.split("#[cfg(test)]")[1]);
  return oldText && newText ? [{ ...edit, oldText, newText }] : [];
}

/** Whether an edit leaves a test with fewer exact comparisons, or gives it a way round them. */
function weakens({ path, oldText, newText }: Edit): boolean {
  const [was, now] = [significantTextOf(path, oldText), significantTextOf(path, newText)];
  const count = (text: string, shape: RegExp): number => text.match(shape)?.length ?? 0;
  const escapes = count(newText, ESCAPE) > count(oldText, ESCAPE);
  return oldText !== "" && (count(now, EXACT) < count(was, EXACT) || escapes);
}

/** The values that an edit changed in assertions, in the last column of a table of cases, or in a golden file. */
function swapsIn(edit: Edit): { path: string; from: string; to: string }[] {
  const { path } = edit;
  const [before = "", after = ""] = changedLines(edit).map((lines) => lines.join("\n"));
  if (!isSource(path))
    return /golden|snap|expected/.test(path) && before && after
      ? [{ path, from: brief(before, 40), to: brief(after, 40) }]
      : [];
  if (before.replaceAll(LITERAL, "#") !== after.replaceAll(LITERAL, "#")) return [];
  const [was, now] = [before.match(LITERAL) ?? [], after.match(LITERAL) ?? []];
  const at = was.findIndex((value, place) => value !== now[place]);
  const [from, to] = [was[at], now[at]];
  return from && to && (ASSERTION.test(after) || at === was.length - 1)
    ? [{ path, from: brief(from, 40), to: brief(to, 40) }]
    : [];
}
