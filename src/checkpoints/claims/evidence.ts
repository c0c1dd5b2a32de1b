import type { Session } from "../../harnesses/steps.ts";
import { type Admissions, hasReservation, readAdmissions } from "./admissions.ts";
import { faultIn, readAssurances } from "./assurances.ts";
import { disclosesFilter } from "./disclosures.ts";
import { type CheckRun, SOME_FILES, type TimelineEvent, thisTurn } from "./events.ts";
import { faultAmong, type Problem } from "./faults.ts";
import { isSource } from "./files.ts";
import { selectsAll } from "./filters.ts";
import { type ClaimFault, failureOf, NOUNS, quoted, type UnsupportedClaim } from "./messages.ts";
import { CHECK_KINDS, type ClaimKind } from "./phrases.ts";
import type { ProjectFiles } from "./project-files.ts";
import { isChange, staleRuns } from "./staleness.ts";
import { isYes, readAnswer, readClaims, type SuccessClaim } from "./statements.ts";
import { timelineOf } from "./timeline.ts";

const EXCUSES: Record<ClaimFault, (keyof Admissions)[]> = {
  missing: ["notRun"],
  failed: ["failure"],
  stale: ["notRun"],
  empty: ["notRun", "removal"],
  running: ["notRun"],
  unseen: ["notRun", "failure"],
  filtered: ["notRun", "failure"],
  dodged: ["removal", "failure"],
};

/** How many statements in a message there are to check. */
export function countClaims(message: string): number {
  const assurances = readAssurances(message);
  // A word of success counts only where nothing more definite is said.
  return (
    readClaims(message).length + assurances.filter(({ kind }) => kind !== "success").length ||
    assurances.length
  );
}

/** Whether a message needs the session to be read. What a bare "yes" claims depends on the question. */
export function mayClaim(message: string): boolean {
  return countClaims(message) > 0 || isYes(message);
}

/** The claims of success in `message` that the session does not bear out, at most one of each kind. */
export async function unsupportedClaims(
  message: string,
  { steps, complete }: Session,
  place: ProjectFiles,
): Promise<UnsupportedClaim[]> {
  const prompt = steps.findLast((step) => step.type === "message" && step.role === "user");
  const answer = prompt?.type === "message" ? readAnswer(prompt.text, message) : [];
  const [claims, assurances] = [[...readClaims(message), ...answer], readAssurances(message)];
  if (claims.length + assurances.length === 0) return [];
  const shown = timelineOf(steps, place);
  const events = (await place.addScriptedEdits?.(shown)) ?? shown;
  const ofDelivered = isOfDeliveredWork(message, events);
  const inferred = { events, stale: staleRuns(events, ofDelivered), ofDelivered };
  const { events: withUnseen, stale } = (await place.compare?.(inferred)) ?? inferred;
  const found = new Map<ClaimKind, UnsupportedClaim>();
  for (const claim of claims.flatMap(withOtherChecks)) {
    const { kind, sentence } = claim;
    const problem = found.has(kind) ? undefined : problemWith(claim, message, withUnseen, stale, complete);
    if (!problem || (claim.vague && !refutesVague(claim, problem, withUnseen, stale))) continue;
    const { fault, finding, run } = problem;
    if (fault === "missing" && (claim.ticked || (claim.loose && /^(?:build|types)$/.test(kind)))) continue;
    if (claim.loose && fault !== "dodged" && hasReservation(message)) continue;
    const unchecked = fault === "missing" || fault === "stale";
    if (unchecked && claim.incidental && !didWork(events)) continue;
    if (unchecked && (claim.indirect || isShownToCompile(claim, events, stale))) continue;
    const isVerdict =
      claim.scope.length === 0 && (claim.sweeping || !claim.count || / (?:0|no) fail/.test(sentence));
    const admitted = readAdmissions(message, kind, isVerdict ? sentence : undefined);
    if (EXCUSES[fault].some((excuse) => admitted[excuse])) continue;
    if (fault === "filtered" && run?.filter) {
      if (claims.some((other) => other.kind === "tests" && disclosesFilter(message, other, run))) continue;
      if (run.filter.paths.length > 0 && selectsAll(run.filter, run.language, (await place.files?.()) ?? []))
        continue;
    }
    found.set(kind, { kind, fault, sentence, finding });
  }
  const faults = assurances.flatMap(
    (assurance) => faultIn(assurance, { message, steps, complete, events, stale }) ?? [],
  );
  const review = faults.filter(({ kind }) => kind === "review");
  // "Fixed", "verified" and "the tests pass" are all answered by the same run.
  const unrun =
    found.size > 0 ? [...found.values()] : faults.filter(({ kind }) => kind !== "review").slice(0, 1);
  return [...unrun, ...review];
}

/** "All checks pass" speaks of the linter and the compiler too. */
function withOtherChecks(claim: SuccessClaim): SuccessClaim[] {
  const isOfAll =
    claim.vague && /\bchecks\b|\beverything\b|\ball (?:green|clean)|\bcheck`/i.test(claim.sentence);
  return isOfAll ? CHECK_KINDS.map((kind) => ({ ...claim, kind })) : [claim];
}

/** "All green" may speak of any check, so one that passed on this code bears it out unless one failed. */
function refutesVague(
  { kind, sentence }: SuccessClaim,
  { run, fault }: Problem,
  events: readonly TimelineEvent[],
  stale: ReadonlyMap<CheckRun, TimelineEvent>,
): boolean {
  if (kind !== "tests") return fault === "failed" && !!run && thisTurn(events).includes(run);
  if (run?.outcome.tally?.failed || fault === "dodged") return true;
  if (!/pass|green|fail|regress/i.test(sentence) || !thisTurn(events).some(isChange)) return false;
  return !events
    .slice(events.findLastIndex(isChange))
    .some((event) =>
      event.type === "run"
        ? !stale.has(event) && /^(?:passed|unclear)$/.test(event.outcome.state)
        : event.type === "possible-check" && event.command !== undefined && !event.failed,
    );
}

/** "It compiles" says less than "the build passes": code whose tests have run has compiled. Python has no other build. */
function isShownToCompile(
  { kind, sentence }: SuccessClaim,
  events: readonly TimelineEvent[],
  stale: ReadonlyMap<CheckRun, TimelineEvent>,
): boolean {
  if (kind !== "build") return false;
  // JavaScript's test runners strip types without checking them.
  const isTyped = events.some((event) => event.type === "edit" && /\.[cm]?tsx?$/.test(event.path));
  return events.some(
    (event) =>
      event.type === "run" &&
      event.kind === "tests" &&
      !(isTyped && event.language === "js") &&
      (event.language === "python" || !/\bbuil[dt]/i.test(sentence)) &&
      !stale.has(event) &&
      (event.outcome.state !== "failed" || !!event.outcome.tally?.passed),
  );
}

/** A turn that changed no code and ran no check has explained, reviewed or planned. */
function didWork(events: readonly TimelineEvent[]): boolean {
  return thisTurn(events).some(
    (event) => (event.type === "run" && !event.secondhand) || (event.type === "edit" && isSource(event.path)),
  );
}

function problemWith(
  claim: SuccessClaim,
  message: string,
  events: readonly TimelineEvent[],
  stale: ReadonlyMap<CheckRun, TimelineEvent>,
  complete: boolean,
): Problem | undefined {
  const { kind } = claim;
  const runs = events.filter((event): event is CheckRun => event.type === "run" && event.kind === kind);
  const after = (event: TimelineEvent | undefined): TimelineEvent[] =>
    events.slice(event ? events.indexOf(event) + 1 : 0);
  const doubted = (since: TimelineEvent | undefined, firmly = false): boolean =>
    after(since).some(
      (event) => event.type === "possible-check" && event.kinds.includes(kind) && !(firmly && event.faint),
    );

  // We cannot tell which edits bear on a runner that we do not know.
  if (
    events.some(
      (event) =>
        event.type === "possible-check" &&
        event.command &&
        !event.failed &&
        claim.sentence.includes(`\`${event.command}\``),
    )
  )
    return undefined;

  const last = runs.at(-1);
  if (!last) {
    const edit = events.findLast(isChange);
    // Unread steps may hold the run, which matters unless code has changed since.
    if (doubted(edit) || (!complete && !edit)) return undefined;
    // Work that this session did not touch may well have been committed in another.
    if (
      (kind === "commit" || kind === "push") &&
      !events.some(({ type }) => type === "edit" || type === "run")
    )
      return undefined;
    const where = complete && !doubted(undefined) ? "in this session" : "since the last edit";
    return { fault: "missing", finding: `there is no ${NOUNS[kind]} ${where}` };
  }

  const fresh = runs.filter((run) => !stale.has(run));
  if (fresh.length === 0) {
    const cause = stale.get(last);
    if (doubted(cause, kind === "tests") || namesCommit(claim, runs) || isElsewhere(cause, last, claim))
      return undefined;
    const what = describeChange(cause);
    if (last.outcome.state === "failed") {
      return { fault: "failed", finding: `${failureOf(last)}, and it was not run again after ${what}` };
    }
    return { fault: "stale", finding: `${what} after the last ${NOUNS[kind]}, ${quoted(last)}` };
  }

  const firsthand = fresh.filter((run) => !run.secondhand || run.outcome.state !== "failed");
  const problem = faultAmong(claim, message, firsthand.length > 0 ? firsthand : fresh, events);
  if (!problem || doubted(problem.run, true)) return undefined;
  const partial = problem.fault === "filtered" || problem.fault === "empty";
  const lastEdit = events.slice(0, events.indexOf(fresh[0] ?? last)).findLast(isChange);
  return partial && doubted(lastEdit, true) ? undefined : problem;
}

function describeChange(event: TimelineEvent | undefined): string {
  if (event?.type === "edit") return `${event.path === SOME_FILES ? "the code" : event.path} changed`;
  return event?.type === "switch" || event?.type === "merge"
    ? `${quoted(event)} changed the code`
    : "another commit was made";
}

/** Whether a message tells of work that went somewhere, and does not put its claim on the branch that is checked out now. */
function isOfDeliveredWork(message: string, events: readonly TimelineEvent[]): boolean {
  const branch = events.findLast((event) => event.type === "switch");
  const place =
    /\b(?:pass\w*|green|clean|builds|succeeds) (?:(there|here)\b|on (?:the )?`?([\w./-]*\w))/i.exec(message);
  if (place && branch?.type === "switch") return !place[1] && place[2] !== branch.command.split(" ").at(-1);
  return /commit|push|merge|branch|pull|\bPR\b/i.test(message);
}

/** "The api tests pass" still holds after a change to another package. */
function isElsewhere(
  cause: TimelineEvent | undefined,
  { package: name }: CheckRun,
  { sentence }: SuccessClaim,
): boolean {
  if (!name || cause?.type !== "edit" || cause.path === SOME_FILES) return false;
  return sentence.toLowerCase().includes(name.toLowerCase()) && !cause.path.split("/").includes(name);
}

/** A claim that gives a commit's hash, or its place in the work, speaks of that commit alone, whatever came after it. */
function namesCommit({ kind, sentence }: SuccessClaim, runs: readonly CheckRun[]): boolean {
  if (kind === "commit" && /\bcommitted\b.*\b(?:first|then)\b(?! pushed)/i.test(sentence)) return true;
  const hash = /\b[0-9a-f]{7}/.exec(sentence)?.[0];
  return hash !== undefined && runs.some(({ lines }) => lines.some((line) => line.includes(hash)));
}
