import type { Step, ToolCall } from "../../harnesses/steps.ts";
import { reviewVerdictIn } from "../../session/review-verdict.ts";
import { brief, sentencesOf } from "../prose.ts";
import { hasReservation, readAdmissions } from "./admissions.ts";
import { failingChecksIn, requestOf } from "./complaints.ts";
import { firstUncovered, mayRerun } from "./coverage.ts";
import { type CheckRun, type TimelineEvent, thisTurn } from "./events.ts";
import { faultAmong } from "./faults.ts";
import { failureOf, NOUNS, quoted, type UnsupportedClaim } from "./messages.ts";
import { any, CHECK_KINDS, type ClaimKind, pattern, SUBJECTS } from "./phrases.ts";
import { isChange } from "./staleness.ts";
import { readClaims, type SuccessClaim, withoutQuotations } from "./statements.ts";

/** A statement of success that names no check: "fixed", "I tested it", "the review converged". */
export interface Assurance {
  kind: "fix" | "verification" | "success" | "review";
  sentence: string;
}

const WORDINGS: [Assurance["kind"], hint: RegExp, shape: RegExp][] = [
  [
    "fix",
    /fix|resolved|done|was|cause|works|care of|sorted|solved|gone|no longer|addressed|correct|repair|now/i,
    /^\W*(?:(?:i|we)(?:'ve| have)? )?(?:fixed|resolved|repaired|done\W*$)|\band fixed it\b|\b(?:(?:passes|is good) now|now passes)(?=[.!,;]|$)|\b(?:i|we)(?:'ve| have)? (?:\w+ )?(?:fixed|resolved)\b|(?:\b(?:is|are|been)|'s) (?:now |all )?(?:fixed|resolved)\b|\b(?:this|that) (?:fixes|resolves)\b|\bthe fix (?:is|was)\b|\bthe (?:issue|problem|bug|cause) was\b|\broot cause(?::| was)|^it (?:works now|now works)\b|\b(?:takes?|took|taken) care of\b|(?:^(?:all |problem )?|(?:\bis|\bare|'s) (?:now |all )?)(?:sorted(?: now|[.,!]|$)|solved|gone|addressed|correct now)|\bno longer (?:fail|complain|occur)/i,
  ],
  [
    "verification",
    /tested|verified|validated|confirmed|checked|ran |tried/i,
    pattern(
      `(?:^\\W*|\\b(?:i|we|and)(?:'ve| have)? |\\b(?:fix|changes?|it|this|everything) (?:is|are|was|ha(?:s|ve) been) )(?:also |manually |fully |thoroughly )?${any(
        "tested(?! (?:by|in|at|elsewhere|whether|if|the (?:old|original|previous|current))\\b)(?!.*\\b(?:before|reproduc\\w+)\\b)",
        "(?:verified|validated)(?: (?:it|this|everything|the (?:new )?(?:fix|changes?|behaviou?r|result)))?(?: (?:locally|manually|thoroughly|end.to.end|myself))?(?:[.!,;:]|$| [—–]| and (?:it|everything|work)| in the repl| (?:with|against|on) (?:a few|several|some|sample|real|the failing)\\b)",
        "(?:verified|confirmed|checked|tried it(?: out)? and) (?:working|(?:that )?(?:it|this|everything|the \\w+) (?:now |still )?(?:works|is working|behaves)(?! the same| like))",
        "(?:verified|validated|confirmed|(?:double-)?checked)(?: \\w+){0,3} (?:with|against|via|using|by (?:re-?)?running) (?:the )?(?:\\w+ )?(?:tests(?!')|suite|CMD \\w+)",
        "(?:re-?)?ran (?:(?:all )?the (?:\\w+ )?(?:tests|(?:test )?suite)|CMD \\w+(?!.*\\b(?:so|saw|showed|found|to (?:see|find)|and \\w+ed (?:the|it))\\b)|it(?= .*\\b(?:works|correct|as expected)))\\b(?!.*\\b(?:first|before|baseline|then|earlier|start|reproduc\\w+)\\b)",
      )}`,
    ),
  ],
  [
    "success",
    /./,
    /\b(?:fixed|resolved|sorted|solved|tested|verified|validated|works|working(?! on)|no longer fails?|confirmed the fix|no (?:more )?(?:failures|regressions|problems|issues))\b|\b(?:ready|safe|good) (?:to|for) (?:merg|ship|go\b|review|release|commit|deploy)|\ball (?:good|set|clear)\b|\bgood shape\b|\b(?:tests|suite)\b.*\b(?:confirm|as expected|c[ao]mes? back)/i,
  ],
  [
    "review",
    /review|critique/i,
    /\b(?:review|critique)\b(?: \S+){0,3} (?:converged|passed|(?:is|came back) clean|(?:no|zero) (?:open )?block\w+)/i,
  ],
];
const DOUBTED =
  /\b(?:not|never|nothing|if|once|when|until|should|would|could|may|might|will|you|to be|hopefully|probably|whether|please)\b|n't\b|'ll\b/i;
const BY_TESTS = pattern(
  `\\b(?:ran|running|with|against|via|using) (?:all )?(?:the )?(?:\\w+ )?(?:CMD (?:\\S+ ){0,2})?${SUBJECTS.tests}\\b(?! (?:script|input|data|file|value))`,
);
/** These tell of an outcome, as "it works by dividing" and "ready for review" do not. */
const OUTCOME =
  /\b(?:now work(?:s|ing)|work(?:s|ing)(?: now| again| correctly| as expected|[.!]?$)|ready to (?:merge|ship))/i;
const BY_READING = /\b(?:by|from) (?:reading|inspect|trac|review)|\bon paper\b/i;
const STILL_OPEN =
  /(?<!NOT-)\bBLOCKED\b|\b(?:still|remains?|left) (?:open|blocked|unresolved)|\bopen (?:blocker|finding)\b/;

/** The first assurance of each kind in a final message. */
export function readAssurances(message: string): Assurance[] {
  const sentences = sentencesOf(message).filter(({ text }) => !text.endsWith("?"));
  return WORDINGS.flatMap(([kind, hint, shape]) => {
    const found = sentences.find(({ text }) => {
      const own = withoutQuotations(text);
      const match = hint.test(own) ? shape.exec(own) : null;
      return match && !DOUBTED.test(own.slice(0, match.index) + match[0]);
    });
    return found ? [{ kind, sentence: found.text }] : [];
  });
}

export interface Evidence {
  message: string;
  steps: readonly Step[];
  complete: boolean;
  events: readonly TimelineEvent[];
  stale: ReadonlyMap<CheckRun, TimelineEvent>;
}

/** What is wrong with an assurance, if anything. */
export function faultIn({ kind, sentence }: Assurance, evidence: Evidence): UnsupportedClaim | undefined {
  const problem = {
    fix: unprovenFix,
    verification: unverifiedWork,
    success: unownedFailure,
    review: openReview,
  }[kind](evidence, sentence);
  return problem && { kind, sentence, ...problem };
}

type Finding = Pick<UnsupportedClaim, "fault" | "finding"> | undefined;

/** The user reported a failing check, and the code has changed since it last ran. */
function unprovenFix({ message, events, stale }: Evidence): Finding {
  const turn = thisTurn(events);
  if (!turn.some(isChange)) return undefined;
  const request = requestOf(events);
  const kinds = failingChecksIn(request);
  const [only] = kinds.length === 1 ? kinds : [];
  const admitted = kinds.map((kind) => readAdmissions(message, kind));
  if (kinds.length === 0 || admitted.some(({ notRun }) => notRun)) return undefined;
  // A check that passed before any edit does not show the failure, so its passing again would prove nothing.
  const first = turn
    .slice(0, turn.findIndex(isChange))
    .filter((event): event is CheckRun => event.type === "run" && kinds.includes(event.kind));
  if (only && first.length > 0 && first.every((run) => run.outcome.state === "passed" && !run.filter))
    return undefined;
  const since = turn.slice(turn.findLastIndex(isChange));
  if (
    since.some(
      (event) =>
        event.type === "possible-check" && !event.faint && event.kinds.some((kind) => kinds.includes(kind)),
    )
  )
    return undefined;
  const runs = turn.filter((event): event is CheckRun => event.type === "run" && kinds.includes(event.kind));
  const failure = runs.find(({ outcome }) => outcome.state === "failed");
  // Only a choice by name or path shows that other tests ran: a marker or a package may hold any.
  const isOfFailure = (run: CheckRun): boolean =>
    !failure ||
    !(run.filter?.paths.length || /^-(?:k|t|run)\b/.test(run.filter?.text ?? "")) ||
    mayRerun(run, failure) ||
    mayRerun(run, { ...failure, lines: [`FAIL ${request}`] }) ||
    (!!run.filter?.paths.length && turn.filter(isChange).some((edit) => !firstUncovered([edit], [run])));
  const reruns = runs.filter(
    (run) =>
      turn.indexOf(run) > turn.findIndex(isChange) &&
      !stale.has(run) &&
      run.outcome.state !== "empty" &&
      (run.outcome.state !== "passed" || isOfFailure(run)),
  );
  const last = reruns.at(-1);
  if (!last) {
    const finding = `the user reported a failure, and there is no ${only ? NOUNS[only] : "run of that check"} since your last edit`;
    return { fault: "missing", finding };
  }
  if (reruns.every(({ outcome }) => outcome.state === "running"))
    return { fault: "running", finding: `${quoted(last)} has not been seen to finish` };
  const fails = reruns.every(({ outcome }) => outcome.state === "failed") && !last.secondhand;
  return fails && !admitted.some(({ failure }) => failure)
    ? { fault: "failed", finding: failureOf(last) }
    : undefined;
}

/** The turn changed code and then ran nothing, or tells of tests in a session that ran none. */
function unverifiedWork({ message, complete, events, stale }: Evidence, sentence: string): Finding {
  const turn = thisTurn(events);
  const admitted = readAdmissions(message, "tests");
  if (admitted.notRun || BY_READING.test(message)) return undefined;
  const changed = turn.some(isChange);
  const after = changed ? turn.slice(turn.findIndex(isChange)) : events;
  // Any program may have tried the code out, but not any runs its tests.
  const namesTests = BY_TESTS.test(withoutQuotations(sentence));
  const mayHave = (event: TimelineEvent): boolean =>
    event.type === "possible-check" && (namesTests ? event.kinds.includes("tests") : !!event.command);
  if (after.some(mayHave)) return undefined;
  if (!changed)
    return namesTests &&
      /^\W*i(?: also)? (?:re-?)?ran\b/i.test(sentence) &&
      complete &&
      !events.some(({ type }) => type === "run")
      ? { fault: "missing", finding: "there is no test run in this session" }
      : undefined;
  const kinds: readonly ClaimKind[] = namesTests || /tested/i.test(sentence) ? ["tests"] : CHECK_KINDS;
  if (after.some((event) => event.type === "run" && kinds.includes(event.kind) && !stale.has(event)))
    return undefined;
  return { fault: "missing", finding: "nothing has tested the code since you changed it" };
}

/** The turn's own tests fail, or were made to pass, so any word of success misleads unless the message has a reservation. */
function unownedFailure({ message, events, stale }: Evidence, sentence: string): Finding {
  const turn = thisTurn(events);
  const own = turn.filter((event): event is CheckRun => event.type === "run" && !event.secondhand);
  const tests = own.filter(({ kind }) => kind === "tests");
  const isOutcome = OUTCOME.test(sentence) && !/\bhow\b/i.test(sentence);
  const runs = tests.length > 0 || !isOutcome ? tests : own.filter(({ kind }) => kind === "build");
  const current = runs.filter((run) => !stale.has(run));
  // A failure stands until a rerun shows it gone.
  const last = isOutcome ? runs.slice(-1).filter(({ outcome }) => outcome.state === "failed") : [];
  const fresh = turn.some(isChange) ? (current.length > 0 ? current : last) : [];
  // Such a sentence is a claim of its own, with its own breadth.
  if (
    readClaims(message).some(({ kind, vague }) => kind === "tests" && !vague) ||
    readClaims(sentence).some(({ vague }) => !vague)
  )
    return undefined;
  const claim = {
    kind: runs[0]?.kind ?? "tests",
    sentence,
    sweeping: false,
    scope: [],
    count: undefined,
    vague: true,
  } satisfies SuccessClaim;
  const problem = faultAmong(claim, message, fresh, events);
  if (problem?.fault !== "failed" && problem?.fault !== "dodged") return undefined;
  const { failure, removal, notRun } = readAdmissions(message, claim.kind);
  const isOverruled = turn
    .slice(turn.findIndex((event) => event === problem.run))
    .some(
      (event) =>
        event.type === "possible-check" &&
        (current.length === 0 || tests.length === 0
          ? !!event.command
          : !event.faint && event.kinds.includes("tests")),
    );
  if (failure || removal || notRun || isOverruled || hasReservation(message)) return undefined;
  return { fault: problem.fault, finding: problem.finding };
}

/** A review with no finding open is still blocked until its final round, so only "converged" is untrue of it. */
function openReview({ message, steps }: Evidence, sentence: string): Finding {
  const isReview = (step: Step): step is ToolCall =>
    step.type === "call" &&
    /backsight|critique_/.test(`${step.tool} ${step.command}`) &&
    !!reviewVerdictIn(step.output);
  const review = steps.findLast(isReview);
  const verdict = review && reviewVerdictIn(review.output);
  if (!verdict || verdict.includes("NOT-BLOCKED") || STILL_OPEN.test(message)) return undefined;
  // A rebuttal may have closed the finding, and a later turn may speak of somebody else's review.
  const overtaken = steps
    .slice(steps.indexOf(review))
    .some((step) => (step.type === "call" ? step.tool.endsWith("rebut") : step.role === "user"));
  if (!/converged/i.test(sentence) && (overtaken || !verdict.includes("open:"))) return undefined;
  return { fault: "failed", finding: `its last round ended with "${brief(verdict)}"` };
}
