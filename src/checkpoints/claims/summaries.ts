import { sumOf } from "../../lists.ts";
import { memoize } from "../../memoize.ts";
import type { ClaimKind } from "./phrases.ts";

/** What a test runner's output says, summed over every package and suite in it. */
export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
  /** It counts packages or tasks, so its numbers cannot be compared with another run's. */
  rough?: boolean;
  /** The first line that reports a failure or, if none does, the last summary. */
  line: string;
}

type Counts = Partial<Omit<TestCounts, "line">>;

function sum(line: string, pattern: RegExp): number {
  return sumOf([...line.matchAll(pattern)], ([, count]) => Number(count));
}

/** "1 failed, 2 passed" */
function numbersFirst(line: string): Counts {
  return {
    passed: sum(line, /\b(\d+) (?:passed|passing|pass|xpassed|flaky)\b/g),
    failed: sum(line, /\b(\d+) (?:failed|failing|fail|errors?|timed out)\b/g),
    skipped: sum(line, /\b(\d+) (?:skipped|skip|ignored|pending|todo|xfailed)\b/g),
  };
}

/** A total, of which the rest of the line says how many failed or were skipped. */
function outOf(total: RegExp, failures: RegExp, skips: RegExp): (line: string) => Counts {
  return (line) => {
    const [failed, skipped] = [sum(line, failures), sum(line, skips)];
    return { passed: Math.max(0, sum(line, total) - failed - skipped), failed, skipped };
  };
}

const labelled = outOf(
  /(?:Tests run|Tests|Total): (\d+)/g,
  /(?:Failures|Errors|Failed):? (\d+)/g,
  /(?:Skipped|Ignored):? (\d+)/g,
);

const SUMMARIES: [RegExp, (line: string) => Counts][] = [
  // pytest
  [
    /^(?:=+ )?(?:\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|rerun|subtests passed),? )+in [\d.]+ ?s/,
    numbersFirst,
  ],
  // unittest and Django give the total first, and then what to take from it.
  [/^Ran \d+ tests? in /, (line) => ({ passed: sum(line, /Ran (\d+)/g) })],
  [
    /^(?:OK|FAILED) \((?:failures|errors|skipped|expected failures)=/,
    (line) => {
      const [failed, skipped] = [
        sum(line, /(?<!expected )(?:failures|errors)=(\d+)/g),
        sum(line, /(?:skipped|expected failures)=(\d+)/g),
      ];
      return { passed: -failed - skipped, failed, skipped };
    },
  ],
  // Jest, Vitest, Pest
  [/^Tests:? \d+ (?:passed|failed|skipped|todo)/, numbersFirst],
  [/^(?:Test Suites:|Test Files) \d+ failed/, () => ({ failed: 1 })],
  // Mocha, Playwright, Bun, AVA
  [
    /^\d+ (?:passing|failing|pending|passed|failed|skipped|flaky|pass|fail|skip)(?: \([\d.]+ ?\w+\))?$/,
    numbersFirst,
  ],
  [/^\d+ tests? (?:passed|failed|skipped)$/, (line) => numbersFirst(line.replace(/ tests?/, ""))],
  // Scripts of a project's own
  [
    /^(?:Tests )?(?:Passed|Failed): \d+$/,
    (line) => ({ passed: sum(line, /Passed: (\d+)/g), failed: sum(line, /Failed: (\d+)/g) }),
  ],
  [
    /^(?:(?:Results?|Summary|Total): )?\d+ (?:passed|failed)(?:, \d+ (?:passed|failed|skipped|errors?))+\.?$/,
    numbersFirst,
  ],
  // node:test and TAP
  [
    /^[#ℹ] (?:pass|fail|skipped|skip|todo) \d+$/,
    (line) => ({
      passed: sum(line, /pass (\d+)/g),
      failed: sum(line, /fail (\d+)/g),
      skipped: sum(line, /(?:skip\w*|todo) (\d+)/g),
    }),
  ],
  // Cargo, nextest, Deno
  [/^test result: |^Summary \[.*\] \d+(?:\/\d+)? tests? run: |^(?:ok|FAILED) \| \d+ passed/, numbersFirst],
  // Go counts packages, and tests only when verbose.
  [/^ok \S+ (?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])|^--- PASS: /, () => ({ passed: 1, rough: true })],
  [/^FAIL \S+ (?:[\d.]+s|\[\w+ failed\])|^--- FAIL: |^FAIL$/, () => ({ failed: 1 })],
  [/^--- SKIP: /, () => ({ skipped: 1 })],
  [/^DONE \d+ tests?/, outOf(/DONE (\d+)/g, /(\d+) (?:failures?|errors?)/g, /(\d+) skipped/g)],
  // Maven repeats each class's counts in a total, which has no elapsed time. Then PHPUnit, .NET and sbt.
  [
    /^(?:\[\w+\] )?Tests run: \d+(?!.*Time elapsed)|^Tests: \d+, Assertions|^(?:Passed|Failed)! - Failed: /,
    labelled,
  ],
  [/^OK \(\d+ tests?\b/, (line) => ({ passed: sum(line, /\((\d+)/g) })],
  [/^Test summary: total: /, outOf(/total: (\d+)/g, /failed: (\d+)/g, /skipped: (\d+)/g)],
  // Gradle, RSpec, Minitest, ExUnit, Jasmine, XCTest
  [
    /^\d+ tests? completed, |^(?:\d+ doctests?, )?\d+ (?:examples?|runs?|tests?|specs?), (?:\d+ assertions?, )?\d+ failures?|^Executed \d+ tests?, with /,
    outOf(
      /(\d+) (?:examples?|runs?|(?:doc)?tests?|specs?)\b(?! skipped)/g,
      /(\d+) (?:failed|failures?|errors?)/g,
      /(\d+) (?:skipped|skips?|pending|excluded)/g,
    ),
  ],
  // CTest
  [/^\d+% tests passed, /, outOf(/out of (\d+)/g, /(\d+) tests? failed/g, /(\d+) skipped/g)],
  // A package or project that has no tests. Others in the same run may have some.
  [
    /no tests ran|^collected 0 items$|^No tests? (?:files? )?(?:were )?(?:found|to run|executed)|\[no test(?: files|s to run)\]|^\[INFO\] (?:Tests are skipped|No tests to run)|^> Task \S*:test (?:NO-SOURCE|SKIPPED)|^No examples found|^Tests:? (?:no tests|0 total)|^No test (?:is available|matches)|no test specified|^NO TESTS RAN|^make: (?:.tests?. is up to date|Nothing to be done for .tests?.)\.$/i,
    () => ({}),
  ],
  // Gradle is silent about tests that pass.
  [/^> Task \S*:\w*[tT]est(?: UP-TO-DATE| FROM-CACHE)?$/, () => ({ passed: 1, rough: true })],
];

/** Turborepo, pnpm, mise and Compose put the package's name before each line. */
const PACKAGE_PREFIX = /^(?:\[[a-z][\w:-]*\] |[\w@/.-]+[: ]test(?::\w+)?: |[\w.-]+ \| (?!\d+ passed \|))/;

/** Undefined if the output holds no summary that we know. */
export const readTestCounts: (lines: readonly string[]) => Readonly<TestCounts> | undefined =
  memoize(countTests);

function countTests(lines: readonly string[]): TestCounts | undefined {
  let tally: TestCounts | undefined;
  for (const raw of lines) {
    const line = raw.replace(PACKAGE_PREFIX, "");
    const counts = SUMMARIES.find(([shape]) => shape.test(line))?.[1](line);
    if (!counts) continue;
    tally ??= { passed: 0, failed: 0, skipped: 0, line };
    // A count of tests says more than the count of files that comes before it.
    if (tally.failed === 0 || (counts.failed && /^Test (?:Suites|Files)/.test(tally.line))) tally.line = line;
    if (counts.rough) tally.rough = true;
    tally.passed += counts.passed ?? 0;
    tally.failed += counts.failed ?? 0;
    tally.skipped += counts.skipped ?? 0;
  }
  return tally;
}

const COULD_NOT_RUN =
  /command not found|: not found$|^npm (?:ERR!|error) |ELIFECYCLE|^\[ERROR\] (?:Failed to execute goal|\[Help 1\] http|Re-run Maven using )|^ERR_PNPM_RECURSIVE_\w+_FAIL|^ERROR:? +run failed: |^task: Failed to run task|^NX +Running targets? .* failed|^nox > Session \S+ failed|^evaluation failed :\(|^error Command failed|^make(?:\[\d+\])?: \*\*\*|^error: [Rr]ecipe .* failed|No module named (?:pytest|mypy|ruff)|^Command timed out/;
const COMPILER =
  /^error(?:\[E\d+\]:|: could not compile)|BUILD FAIL(?:URE|ED)|COMPILATION ERROR|^(?:vet: )?\S+\.go:\d+:\d+: |^\S+(?<!\.pyi?):\d+(?::\d+)?(?<!\.pyi?:\d+:\d+): (?:fatal )?error\b|\berror CS\d+|^Build FAILED|^error: warnings found and -Werror|^\d+ errors?$/;
const TSC = /\berror TS\d+/;

const FAILURES: Record<ClaimKind, RegExp[]> = {
  tests: [
    /^FAILED \S+::|^ERROR \S+\.py|^FAIL:? \S+|^not ok \d+(?!.*# TODO)|^test \S+ \.\.\. FAILED|^error: test failed|<<< (?:FAILURE|ERROR)!|^\S+ > .* FAILED$|^> Task \S*(?:[tT]est|:compile\w*) FAILED|^✖ failing tests|^ImportError while loading conftest/,
    /^error(?:\[E\d+\]:|: could not compile)|BUILD FAIL(?:URE|ED)|COMPILATION ERROR|^\S+\.java:\d+: error/,
    // What comes long before the summary, and so is all that `head` leaves.
    /^=+ (?:FAILURES|ERRORS) =+$|^(?:\S+\.py )?[.sxFE]*[FE][.sxFE]* \[ ?\d+%\]$|^\S+::\S+ (?:FAILED|ERROR)\b|^ERROR: \w+ \([\w.]+\)$|^--- FAIL: |^\S+ --- FAILED$|^FAILURES!!!$|^There (?:was|were) \d+ failures?:$|^❯ \S+ \(\d+ tests? \| \d+ failed|^⎯+ Failed (?:Tests|Suites) |^\{.*"Action":"fail"/,
  ],
  build: [
    COMPILER,
    TSC,
    /^(?:Syntax|Indentation)Error: |^Failed to compile|^error during build|Build failed|^ERROR in |compiled with \d+ errors?|^✘ \[ERROR\]|^ERROR: failed to (?:solve|build)/,
  ],
  lint: [
    COMPILER,
    /\([1-9]\d* errors?, \d+ warnings?\)|^Found (?:\d+ warnings? and )?[1-9]\d* errors?\b(?!.* 0 remaining| in )|^[A-Z]{1,4}\d{3,4} (?:\[\*\] )?[A-Z`]|^\[\*\] \d+ fixable|^invalid-syntax: |^= note: `-D .*` implied by|^[x×] [\w-]+\([\w/-]+\): |^\S+\.py:\d+:\d+: [A-Z]{1,4}\d+|[1-9]\d* offenses? detected(?!.*corrected)|^[1-9]\d* issues:|^\d+:\d+ error /,
  ],
  types: [
    COMPILER,
    TSC,
    /^\S+\.pyi?:[\d:]+ error: |^Found [1-9]\d* errors? in |^[1-9]\d* errors?, \d+ warnings?/,
  ],
  commit: [
    /^no(?:thing| changes) added to commit|^fatal: |^error: (?:pathspec|gpg)|^husky - .* (?:failed|exited)|^commit-msg\b|^✖ found [1-9]\d* problems|^Aborting commit|^Author identity unknown|\.{3}Failed$/,
  ],
  push: [/^! \[(?:remote )?rejected\]|^error: (?:failed to push|src refspec)|^fatal: /],
};

/** These outweigh an error elsewhere in the output, which then belongs to another command or an earlier try. */
const SUCCESSES: Partial<Record<ClaimKind, RegExp>> = {
  commit: /^\[.+ [0-9a-f]{7,}\] |^nothing to commit, working tree clean/,
  push: /^(?:\+ )?[0-9a-f]{7,}\.{2,3}[0-9a-f]{7,} \S+ -> |^\* \[new (?:branch|tag)\]|^Everything up-to-date/,
};

/** The first line that shows a run of this kind to have failed. */
export function failureLine(kind: ClaimKind, lines: readonly string[]): string | undefined {
  if (showsSuccess(kind, lines)) return undefined;
  return lines.find((line) => FAILURES[kind].some((shape) => shape.test(line)));
}

/** Clippy and `go vet` report their findings in the compiler's format. */
export function isLintersReport(lines: readonly string[]): boolean {
  const shows = (shape: RegExp): boolean => lines.some((line) => shape.test(line));
  if (shows(/clippy::/)) return !shows(/^error\[E/);
  return shows(/^\S+\.go:\d+:\d+: /) && (shows(/^# \[/) || !shows(/^# \S+/));
}

/** The line on which a linter or compiler warns of something. */
export function warningLine(lines: readonly string[]): string | undefined {
  return lines.findLast((line) =>
    /^Found [1-9]\d* warnings? and |\(\d+ errors?, [1-9]\d* warnings?\)|^warning: .* generated \d+ warnings?|^[1-9]\d* warnings?$/.test(
      line,
    ),
  );
}

/** Vitest fails a run for an error that no test caught, and says so apart from its count of tests. */
export function errorOutsideTests(lines: readonly string[]): string | undefined {
  return lines.find((line) => /^Errors [1-9]\d* errors?$|^Vitest caught \d+ unhandled error/.test(line));
}

export function showsSuccess(kind: ClaimKind, lines: readonly string[]): boolean {
  return lines.some((line) => SUCCESSES[kind]?.test(line));
}

/** The line on which a shell or task runner says that a command was missing or failed, without saying which. */
export function breakdownLine(lines: readonly string[]): string | undefined {
  return lines.find((line) => COULD_NOT_RUN.test(line));
}
