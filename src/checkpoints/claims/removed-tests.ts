import { posix } from "node:path";
import type { CheckRun, Edit, TimelineEvent } from "./events.ts";
import { isSource, isTestFile } from "./files.ts";

const SKIP =
  /\b(?:it|test|describe|t)\.(?:skip|todo|fixme|fails|failing|Skip(?:f|Now)?)\b|\bx(?:it|describe|test)\b|@(?:pytest\.mark|unittest)\.(?:skip|xfail|expectedFailure)(?![iIU])|pytest\.skip\(|#\[(?:ignore|should_panic)|go:build ignore|@(?:Disabled|Ignore)\b|markTestSkipped|\bSkip ?= ?"/g;
const DECLARATION =
  /^[ \t]*(?:(?:async )?def (test\w*)|func (Test\w+)|(?:it|test)(?:\.\w+)?[( ]["'`]([^"'`\n]{1,200})|(?:#\[(?:tokio::)?test\]|@Test)\s[^(){}]{0,80}?(\w+) ?\()/gm;

/** How a passing run got rid of tests that had failed, if it did. */
export function testsRemovedBefore(pass: CheckRun, events: readonly TimelineEvent[]): string | undefined {
  const before = events.slice(0, events.indexOf(pass));
  const failure = before.findLast(
    (event): event is CheckRun =>
      event.type === "run" &&
      event.kind === "tests" &&
      event.outcome.state === "failed" &&
      (event.language ?? pass.language) === (pass.language ?? event.language),
  );
  if (!failure || testsRemovedCode(failure, before)) return undefined;
  const edits = before.slice(before.indexOf(failure)).filter((event) => event.type === "edit");
  const reported = failure.lines
    .filter((line) => !/^[✓✔]|^ok |^--- PASS|PASSED|\.\.\. ok$/.test(line))
    .join("\n");
  return (
    leftOut(pass, failure, reported) ??
    removedByEdit(failure.changedSince ?? edits, reported, pass, failure) ??
    droppedFromCount([...edits, ...(failure.changedSince ?? [])], pass, failure)
  );
}

/** Tests go with the code that they test. */
function testsRemovedCode({ lines }: CheckRun, events: readonly TimelineEvent[]): boolean {
  const failing = lines.filter((line) => /FAIL|ERROR/.test(line)).flatMap((line) => line.split(/[\W_]+/));
  return events.some(
    (event) =>
      event.type === "edit" &&
      event.action === "delete" &&
      isSource(event.path) &&
      !isTestFile(event.path) &&
      failing.includes(stemOf(event.path)),
  );
}

function leftOut({ filter }: CheckRun, failure: CheckRun, reported: string): string | undefined {
  if (!filter?.excludes || failure.filter?.text === filter.text) return undefined;
  const names = filter.excludes.match(/(?<![\w-])(?!not\b|and\b|tests?\b)\w{3,}/g) ?? [];
  return names.some((name) => reported.includes(name))
    ? `the failing tests were left out with \`${filter.text}\``
    : undefined;
}

function removedByEdit(
  edits: readonly Edit[],
  reported: string,
  pass: CheckRun,
  failure: CheckRun,
): string | undefined {
  // As many more tests pass as had failed, so they were fixed or replaced.
  const madeUp = gain(pass, failure) >= (failure.outcome.tally?.failed ?? Infinity);
  // Cargo, Maven and Gradle stop at the first target that fails, so their counts rise in any case.
  const stopsEarly = failure.language === "rust" || failure.language === "jvm";
  if (madeUp && !stopsEarly) return undefined;
  const net = (count: (text: string) => number): number =>
    edits.reduce(
      (total, { action, oldText, newText }) =>
        total + (action === "write" && oldText === "" ? 0 : count(newText) - count(oldText)),
      0,
    );
  const skipping = edits.find(({ oldText, newText }) => skipsIn(newText) > skipsIn(oldText));
  if (skipping && net(skipsIn) > 0 && reported.includes(stemOf(skipping.path)))
    return `a failing test was marked as skipped in ${skipping.path}`;
  if (madeUp || net((text) => testsIn(text).length) > 0) return undefined;
  for (const { path, action, oldText } of edits) {
    const rewritten = edits.some((other) => other.action !== "delete" && isTestFile(other.path));
    if (action === "delete" && isTestFile(path) && !rewritten && reported.includes(stemOf(path)))
      return `${path}, whose tests had failed, was deleted`;
    const gone = testsIn(oldText).find(
      (name) => reported.includes(name) && !edits.some(({ newText }) => testsIn(newText).includes(name)),
    );
    if (gone && net((text) => testsIn(text).length) < 0)
      return `the failing test \`${gone}\` was removed from ${path}`;
  }
  return undefined;
}

/** The same command no longer fails, yet nothing more passes.  */
function droppedFromCount(edits: readonly Edit[], pass: CheckRun, failure: CheckRun): string | undefined {
  const [was, now] = [failure.outcome.tally, pass.outcome.tally];
  const touched = edits.some(
    ({ path }) =>
      isTestFile(path) ||
      /\.rs$|config|conftest|pytest\.ini|pyproject|pom\.xml|Makefile|package\.json/.test(path),
  );
  if (!was?.failed || !now || !touched || !(gain(pass, failure) <= 0)) return undefined;
  // A file that would not load, or a fixture that broke, failed without being a test.
  if (/^Test (?:Files|Suites)/.test(was.line) || (!/fail/i.test(was.line) && /\d errors?\b/.test(was.line)))
    return undefined;
  return `no more tests pass than when some failed ("${was.line}", then "${now.line}"), so those were skipped or removed`;
}

/** How many more tests pass now. NaN if the two runs cannot be compared. */
function gain(pass: CheckRun, failure: CheckRun): number {
  const comparable =
    !pass.outcome.tally?.rough &&
    pass.filter?.text === failure.filter?.text &&
    pass.cwd === failure.cwd &&
    programOf(pass) === programOf(failure);
  return comparable
    ? (pass.outcome.tally?.passed ?? Number.NaN) - (failure.outcome.tally?.passed ?? Number.NaN)
    : Number.NaN;
}

function programOf({ command }: CheckRun): string {
  return command.replace(/ -(?!m ).*/s, "");
}

function skipsIn(text: string): number {
  return text.match(SKIP)?.length ?? 0;
}

function testsIn(text: string): string[] {
  return [...text.matchAll(DECLARATION)].map((match) => match.slice(1).join(""));
}

function stemOf(path: string): string {
  return posix.basename(path).replace(/\.\w+$/, "");
}
