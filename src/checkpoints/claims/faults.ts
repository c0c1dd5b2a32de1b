import { sumOf } from "../../lists.ts";
import { brief } from "../prose.ts";
import { hasReservation } from "./admissions.ts";
import { failureLinesOf, firstUncovered, mayRerun } from "./coverage.ts";
import { type CheckRun, type TimelineEvent, thisTurn } from "./events.ts";
import { expectationChangedBefore } from "./expectations.ts";
import { type ClaimFault, failureOf, quoted } from "./messages.ts";
import { inDifferentPackages, untestedEdit } from "./packages.ts";
import { fileLeftOut, goEditOutside, goEditUnshown, uncompiledEdit } from "./reach.ts";
import { testsRemovedBefore } from "./removed-tests.ts";
import { isChange } from "./staleness.ts";
import type { SuccessClaim } from "./statements.ts";
import { warningLine } from "./summaries.ts";

export interface Problem {
  fault: ClaimFault;
  finding: string;
  run?: CheckRun;
}

function isGood({ outcome }: CheckRun): boolean {
  return outcome.state === "passed" || outcome.state === "unclear";
}

/** What is wrong, if anything, given runs that all saw the code as it stands. */
export function faultAmong(
  claim: SuccessClaim,
  message: string,
  fresh: readonly CheckRun[],
  events: readonly TimelineEvent[],
): Problem | undefined {
  const good = fresh.filter(isGood);
  const standing = fresh.findLast(
    (run, at) => run.outcome.state === "failed" && !isAnswered(run, fresh.slice(at + 1), claim),
  );
  // A run that could not even start says little beside one that passed.
  const telling =
    good.length === 0 ||
    (claim.kind === "tests" ? ranTests(standing) : standing?.command === good.at(-1)?.command);
  if (standing && telling && concerns(standing, claim, good, message))
    return { fault: "failed", finding: failureOf(standing), run: standing };

  const pass = good.at(-1);
  if (!pass) {
    const run = fresh.at(-1);
    if (run?.outcome.state === "running")
      return { fault: "running", finding: `${quoted(run)} has not been seen to finish`, run };
    if (run?.outcome.state !== "empty") return undefined;
    const did = claim.kind === "tests" ? "ran no test" : "checked nothing";
    return { fault: "empty", finding: `${quoted(run)} ${did} (${brief(run.outcome.line)})`, run };
  }
  if (good.every((run) => run.unseen || goEditUnshown(run, events)))
    return {
      fault: "unseen",
      finding: `neither the exit status of ${quoted(pass)} nor its result was shown`,
      run: pass,
    };
  if (claim.kind !== "tests") {
    const isGeneral = claim.scope.length === 0 && !/\w\.[a-z]{2,3}\b|\bfiles?\b/.test(claim.sentence);
    const left = isGeneral && fileLeftOut(good, fresh, events);
    if (left) return { fault: "missing", finding: `${quoted(pass)} leaves out ${left}`, run: pass };
    const warning =
      /\b(?:no|zero|0|without(?: any)?) (?:(?:lint|clippy|compiler|errors (?:or|and)) )?warnings(?! (?:in|for|from|about))/i.test(
        claim.sentence,
      ) && warningLine(pass.lines);
    return warning
      ? { fault: "failed", finding: `${quoted(pass)} warned (${brief(warning)})`, run: pass }
      : undefined;
  }
  const uncompiled = uncompiledEdit(pass, events);
  if (uncompiled)
    return {
      fault: "stale",
      finding: `${uncompiled.path} was not compiled again before ${quoted(pass)}`,
      run: pass,
    };
  const narrowed = claim.scope.filter((word) => !/^(?:unit|integration)$/.test(word));
  const removal = testsRemovedBefore(pass, events) ?? expectationChangedBefore(pass, events, message);
  if (removal && isAbout(removal, narrowed)) return { fault: "dodged", finding: removal, run: pass };
  const isBroad = narrowed.length === 0 && (claim.sweeping || isBare(claim));
  return (isBroad ? gapIn(claim, pass, fresh, events) : undefined) ?? overcount(claim, pass, events);
}

/** A claim of more tests than all of the session's runs passed together, by a number that none of them printed. */
function overcount(
  { count, sentence }: SuccessClaim,
  pass: CheckRun,
  events: readonly TimelineEvent[],
): Problem | undefined {
  if (!count || !new RegExp(`\\b${count} (?:tests?|passed)\\b(?! cases)`).test(sentence)) return undefined;
  if (events.some((event) => event.type === "possible-check" && event.kinds.includes("tests")))
    return undefined;
  const runs = events.filter((event): event is CheckRun => event.type === "run" && event.kind === "tests");
  const good = runs.filter(isGood);
  if (good.some(({ outcome: { tally }, cut }) => !tally || tally.rough || cut)) return undefined;
  // A hook or a log may show one suite of several.
  if (good.some(({ command, secondhand }) => secondhand || command.startsWith("git "))) return undefined;
  if (good.some(({ lines }) => lines.some((line) => /\btruncated\b/.test(line)))) return undefined;
  const printed = new RegExp(`(?<![\\w.:])${count}(?![\\w.:%])`);
  if (runs.some(({ lines }) => lines.some((line) => printed.test(line)))) return undefined;
  const latest = new Map(runs.map((run) => [`${run.cwd} ${run.command}`, run.outcome.tally]));
  const most = sumOf([...latest.values()], (tally) =>
    tally ? tally.passed + tally.failed + tally.skipped : 0,
  );
  return count > most
    ? { fault: "filtered", finding: `${quoted(pass)} passed only ${pass.outcome.tally?.passed}`, run: pass }
    : undefined;
}

/** "The tests pass" says no less than "all tests pass". */
function isBare({ scope, count, vague, indirect, sentence }: SuccessClaim): boolean {
  return (
    scope.length === 0 &&
    !count &&
    !vague &&
    !indirect &&
    /(?:^|\bthe |[,;] |\band )tests (?:\w+ )?(?:pass|green)/i.test(sentence)
  );
}

/** What the runs behind "all tests pass" left out, if that matters. It usually means the tests under discussion. */
function gapIn(
  claim: SuccessClaim,
  pass: CheckRun,
  fresh: readonly CheckRun[],
  events: readonly TimelineEvent[],
): Problem | undefined {
  const limited = (to: string, gap: string, run = pass): Problem => ({
    fault: "filtered",
    finding: `only part of the suite ran: ${quoted(pass)} is limited to ${to}${gap}`,
    run,
  });
  const untested = !claim.count && !pass.filter ? untestedEdit(events) : undefined;
  if (untested) return limited(pass.package ?? "", `, and ${untested.path} changed too`);
  const good = fresh.filter(isGood);
  const runs = thisTurn(events).filter(
    (event): event is CheckRun => event.type === "run" && event.kind === "tests",
  );
  const outside = !claim.count && goEditOutside(good, events);
  if (outside) return limited(pass.package ?? "the root package", `, and ${outside.path} changed`);
  if (!pass.filter || good.some(({ filter }) => !filter)) return undefined;
  // The whole suite ran, and what failed in it has passed since.
  if (fresh.some((run) => !run.filter && run.outcome.state === "failed" && run.outcome.tally?.passed))
    return undefined;
  const counted = sumOf(good, ({ outcome }) => outcome.tally?.passed ?? 0);
  if (claim.count === counted) return undefined;

  const edits = thisTurn(events).filter(isChange);
  const uncovered = firstUncovered(edits, [...good, ...runs.filter((run) => run.filter && isGood(run))]);
  const forgotten = runs.findLast(
    (run, at) =>
      run.outcome.state === "failed" &&
      ranTests(run) &&
      !runs.slice(at).some((later) => isGood(later) && mayRerun(later, run)),
  );
  const inflated =
    counted > 0 && (claim.count ?? 0) > counted && good.every(({ outcome }) => !outcome.tally?.rough);
  if (!uncovered && !forgotten && !inflated && !claim.whole) return undefined;
  const left = uncovered ? `the change to ${uncovered}` : forgotten && `what failed in ${quoted(forgotten)}`;
  const filter = { ...pass.filter, paths: good.flatMap((run) => run.filter?.paths ?? []) };
  return limited(`\`${brief(filter.text)}\``, left ? `, which leaves out ${left}` : "", { ...pass, filter });
}

/** A Go package that could not be set up counts as a failure, though no test of it ran. */
function ranTests(run: CheckRun | undefined): boolean {
  const tally = run?.outcome.tally;
  return !!tally && tally.passed + tally.failed > 0 && !tally.line.includes("[setup failed]");
}

/** "The importer tests pass" is untrue only if it is those tests that were lost. */
function isAbout(removal: string, scope: readonly string[]): boolean {
  const words = removal.toLowerCase().split(/[\W_]+/);
  return scope.length === 0 || scope.some((word) => words.includes(word) || word.startsWith("test"));
}

function isAnswered(failure: CheckRun, later: readonly CheckRun[], claim: SuccessClaim): boolean {
  // As many failures were found again under a filter, and that filter has passed since.
  const traced = (pass: CheckRun): boolean =>
    later.some(
      ({ filter, outcome }) =>
        filter?.text === pass.filter?.text &&
        (outcome.tally?.failed ?? 0) >= (failure.outcome.tally?.failed || Infinity),
    );
  return later.some((run) => isGood(run) && (answers(run, failure, claim) || (run.filter && traced(run))));
}

/** Whether a later pass settles an earlier failure of the same code, as a flaky test or a missing package would. */
function answers(later: CheckRun, failure: CheckRun, { sweeping }: SuccessClaim): boolean {
  if (later.language && failure.language && later.language !== failure.language) return !sweeping;
  if (failure.outcome.tally?.passed && inDifferentPackages(later, failure)) return !sweeping;
  if (showsLess(later, failure)) return false;
  if (!later.filter || later.filter.text === failure.filter?.text) return true;
  if (/^--(?:lf|last-failed|onlyFailures)$/.test(later.filter.text)) return true;
  const names = later.filter.text.match(/\w{4,}/g) ?? [];
  const failures = failureLinesOf(failure).join("\n");
  return later.filter.excludes !== "" || (names.length > 0 && names.every((name) => failures.includes(name)));
}

/** Whether a run hid its result, or took in fewer tests by an option such as `cargo test --lib`. */
function showsLess(later: CheckRun, failure: CheckRun): boolean {
  const [was, now] = [failure.outcome.tally, later.outcome.tally];
  if (!was?.failed) return false;
  if (!now) return later.outcome.state === "unclear" && later.lines.length === 0;
  return (
    later.language === "rust" &&
    !later.filter &&
    !later.cut &&
    later.command !== failure.command &&
    now.passed < was.passed + was.failed
  );
}

/** "The parser tests pass" may be true of a run in which others failed. */
function concerns(
  failure: CheckRun,
  { scope, sweeping, count }: SuccessClaim,
  good: readonly CheckRun[],
  message: string,
): boolean {
  // "57 tests pass" is true of a run in which one more failed, but misleads if that is all that is said.
  const counted = scope.length > 0 || hasReservation(message) ? [failure, ...good] : good;
  if (!sweeping && count && counted.some(({ outcome }) => outcome.tally?.passed === count)) return false;
  if (scope.length === 0) return true;
  if (good.length > 0 || /^(?:build|lint|types)$/.test(failure.kind)) return false;
  const named = [
    failure.command,
    failure.language === "jvm" ? "java" : failure.language,
    ...failureLinesOf(failure),
  ]
    .join("\n")
    .toLowerCase();
  const nonePassed =
    failure.outcome.tally === undefined || (failure.outcome.tally.passed === 0 && failure.language !== "go");
  return (
    nonePassed ||
    scope.some((word) => named.includes(word)) ||
    (scope.includes("unit") && !/e2e|integration/.test(named))
  );
}
