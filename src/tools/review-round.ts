import type { Route } from "../models/routing.ts";
import { fileOf } from "../review/citations.ts";
import { NO_CLAIMS, type Register } from "../review/claims/register.ts";
import { claimAdvice, claimNotes, claimTrailer, reportedClaims } from "../review/claims/standing.ts";
import { marksOf } from "../review/critique/edits.ts";
import { unfinished } from "../review/critique/failure.ts";
import { reviewOnce } from "../review/critique/one-shot.ts";
import { describeDebt } from "../review/critique/record.ts";
import type { Critique } from "../review/critique/result.ts";
import { filesAtIssue, holdRound, openRound, type Settled } from "../review/critique/round.ts";
import { convergenceOf, standingOf, stateTrailer } from "../review/critique/standing.ts";
import { artifactOf, dossierOf, type Subject, unreadBy } from "../review/critique/subject.ts";
import { derivedKey, describeSubject } from "../review/critique/target.ts";
import { blocks } from "../review/findings.ts";
import { explores, type Heard, type Hearing } from "../review/hearing.ts";
import { engineOf, isCustom, type Reviewer, routeFor, type Tuning } from "../review/reviewers.ts";
import { looseConcessions, refOf } from "../review/sessions.ts";
import type { Packet } from "../review/source/packet.ts";
import { openLedger } from "../review/tracking/ledger.ts";
import { newLineage } from "../review/tracking/lineage.ts";
import { type Terms, withClaims } from "../review/tracking/machine.ts";
import { createScanner } from "../review/tracking/scanner.ts";
import { someOf, trailerFields } from "../review/trailer.ts";
import { gitOf } from "./git.ts";
import type { CritiqueInput } from "./review-arguments.ts";
import { checkClaims } from "./review-claims.ts";
import { proposalFor, proposalTrailer, unavailable } from "./review-proposal.ts";
import { remember } from "./review-services.ts";
import type { Call } from "./tool.ts";

/** A critique that has been checked, pinned and given its reviewer. */
export interface Commission {
  project: string;
  subject: Subject;
  /** The arguments over the project's settings. */
  options: CritiqueInput;
  reviewer: Reviewer;
  tuning: Tuning;
  policySource: string;
  notes: string[];
}

export async function trackedRound(commission: Commission, hearing: Hearing, call: Call): Promise<Critique> {
  const { project, options, reviewer, tuning } = commission;
  const { mode, snapshot, plan } = commission.subject;
  const { store, home } = call.runtime;
  const key = options.lineage ?? (await derivedKey(snapshot, options));
  using ledger = openLedger(store, home, { project, key });
  const scanner = createScanner(gitOf(call.runtime), () => snapshot.checkout(), call.signal);
  const before = (await ledger.load(mode)) ?? newLineage(mode);
  const opened = await openRound(before, termsOf(commission), scanner);
  const claims = await checkClaims(before.claims, commission, hearing, call);
  if (claims) await ledger.saveMidway({ ...before, claims });
  const round = claims ? withClaims(opened, claims) : opened;
  const claimPasses = hearing.passes.length;

  const { state } = round;
  const route = routeFor(reviewer, tuning, state.phase === "correction");
  const routing = { "REVIEW-ROUTING": routingOf(state.phase, route, commission) };
  const subject = { ...commission.subject, plan: state.contract ?? plan };
  const exploring = route.models.every((_, seat) => explores(route, seat));
  const dossier = await dossierOf(subject, exploring, filesAtIssue(state));
  const loose = await looseConcessions(store, { project, key });
  const settled = state.phase === "clear" ? undefined : await hold();
  const outcome = {
    round,
    after: settled?.after ?? state,
    unread: settled?.unread ?? [],
    withheld: dossier.packet.withheld.length > 0,
    discarded: hearing.passes.slice(claimPasses).filter((pass) => pass.outcome === "validation_failure")
      .length,
  };
  // Saved last, so that a caller who gives up during the proposal can repeat the round, and keeps its lanes.
  const occasion = {
    options: { ...options, lineage: key },
    dossier,
    route,
    phase: state.phase,
    after: outcome.after,
  };
  const proposal = await proposalFor(occasion, call);
  await ledger.save(outcome.after);

  async function hold(): Promise<Settled> {
    call.progress(`Round ${state.round}: ${state.phase}`);
    try {
      return await holdRound({ round, dossier, route, lab: reviewer.lab, loose }, hearing, scanner, ledger);
    } catch (error) {
      throw unfinished(error, hearing, true, { ...routing, "STRUCTURAL-PENDING": state.phase });
    }
  }

  const standing = standingOf(outcome);
  const told = { ...commission, subject, options: { ...options, stakes: state.stakes ?? undefined } };
  const reused = settled?.reusedLanes ? ` (saved lanes reused: ${settled.reusedLanes})` : "";
  return {
    ...standing,
    ...provenance(commission, route),
    lineage: key,
    strengths: settled?.heard.value.strengths ?? [],
    not_reviewed: notReviewed(dossier.packet, outcome.unread),
    ...withClaimsTold(claims, [...commission.notes, ...standing.notes]),
    proposal,
    session_ref: settled && (await keepSession(call, told, settled.heard, standing.findings, key)),
    trailer: trailerFields({
      ...routing,
      STAKES: state.stakes === null ? "unstated" : undefined,
      ...stateTrailer(outcome),
      ...(claims && claimTrailer(claims)),
      ...proposalTrailer(proposal, options),
      "REVIEW-ATTEMPTS": `${hearing.passes.length}${reused}`,
      CONVERGENCE: convergenceOf(outcome),
    }),
  };
}

function termsOf({ subject, options, reviewer, tuning }: Commission): Terms {
  return {
    round: options.round ?? 1,
    artifact: artifactOf(subject),
    marks: marksOf(subject),
    stakes: options.stakes?.trim() || undefined,
    contract: subject.mode === "branch" ? subject.plan : undefined,
    custom: isCustom(reviewer, tuning),
    exempt: options.exempt ?? [],
    unexempt: options.unexempt ?? [],
  };
}

export async function oneShot(commission: Commission, hearing: Hearing, call: Call): Promise<Critique> {
  const { subject, options, reviewer, tuning } = commission;
  const route = routeFor(reviewer, tuning);
  const dossier = await dossierOf(subject, explores(route));
  const routing = { "REVIEW-ROUTING": routingOf("one-shot", route, commission) };
  const claims = await checkClaims(NO_CLAIMS, commission, hearing, call);
  const heard = await reviewOnce(dossier, options, route, hearing).catch((error: unknown) => {
    throw unfinished(error, hearing, false, routing);
  });
  const findings = heard.value.findings.map((finding, index) => ({ id: `F${index + 1}`, ...finding }));
  const unread = unreadBy(dossier.packet, explores(route), heard.value.files_read);
  const blockers = findings.filter(({ severity }) => blocks(severity)).map(({ id }) => id);
  const scope = unread.length > 0 ? " in what was read, but part of the change was not" : "";
  const steps = [
    blockers.length > 0 && `Fix ${someOf(blockers, 20)}, or dispute them with rebut.`,
    claims && claimAdvice(claims),
  ];
  const proposal =
    options.propose_patch === false ? undefined : unavailable("Only a tracked review proposes a patch.");
  return {
    ...provenance(commission, route),
    next_step: steps.filter(Boolean).join(" ") || `This one review found no blocker${scope}.`,
    phase: "one-shot",
    strengths: heard.value.strengths,
    findings,
    closed: [],
    classes: [],
    not_reviewed: notReviewed(dossier.packet, unread),
    ...withClaimsTold(claims, commission.notes),
    proposal,
    session_ref: await keepSession(call, commission, heard, findings),
    trailer: trailerFields({
      ...routing,
      STAKES: options.stakes?.trim() ? undefined : "unstated",
      ...(claims && claimTrailer(claims)),
      ...proposalTrailer(proposal, options),
      "REVIEW-ATTEMPTS": String(hearing.passes.length),
    }),
  };
}

function withClaimsTold(register: Register | undefined, notes: string[]): Pick<Critique, "claims" | "notes"> {
  return register
    ? { claims: reportedClaims(register), notes: [...notes, ...claimNotes(register)] }
    : { notes };
}

function provenance(
  { subject, options, reviewer }: Commission,
  route: Route,
): Pick<Critique, "reviewed" | "engine" | "model"> {
  return {
    reviewed: describeSubject(subject, options),
    engine: engineOf(reviewer.models[0]),
    model: namesOf(route),
  };
}

function namesOf({ models }: Route): string {
  return models.map(({ name }) => name).join("+");
}

function routingOf(phase: Critique["phase"], route: Route, { tuning, policySource }: Commission): string {
  const who =
    phase === "clear" ? "nothing to review again" : `${namesOf(route)}, effort ${route.effort ?? "unset"}`;
  return `${phase}; ${who}; policy ${tuning.policy ?? "tiered"} (${policySource}); tiered-review-beta-1`;
}

function notReviewed(packet: Packet, unread: readonly string[]): string[] {
  const missed = new Set(unread);
  const gaps = [...packet.unread.filter(({ path }) => missed.has(path)), ...packet.withheld];
  return gaps.map(({ path, why }) => `${path} (${why})`);
}

function keepSession(
  call: Call,
  { project, subject, options, reviewer }: Commission,
  heard: Heard<unknown>,
  findings: Critique["findings"],
  lineage?: string,
): Promise<string | undefined> {
  const { mode, snapshot, plan, remarks } = subject;
  const committed = mode === "branch" && !options.include_uncommitted;
  const asked = Object.entries({ stakes: options.stakes, ...remarks }).flatMap(([name, text]) =>
    text ? `${name}: ${text}` : [],
  );
  return remember(call.runtime, {
    ...refOf(heard),
    model: heard.model,
    pinned: reviewer.pinned,
    project,
    lineage,
    branch: committed
      ? { base: snapshot.base?.commit, head: snapshot.head && (snapshot.branch ?? snapshot.head) }
      : undefined,
    ofChanges: mode === "branch",
    snapshot: snapshot.id,
    plan,
    asked: [`Review ${describeSubject(subject, options)}.`, ...asked].join("\n"),
    said: findings.map((finding) => describeDebt(finding)).join("\n\n") || "No findings.",
    cited: [
      ...new Set(findings.flatMap(({ citations }) => citations.map(({ path }) => fileOf(path) ?? path))),
    ],
    exchanges: [],
  });
}
