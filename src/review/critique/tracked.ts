import { claimTrailer } from "../claims/standing.ts";
import { explores } from "../hearing.ts";
import { proposalFor, proposalTrailer } from "../proposal/offer.ts";
import { isCustom, routeFor } from "../reviewers.ts";
import { keepSession, looseConcessions } from "../sessions.ts";
import { openLedger } from "../tracking/ledger.ts";
import { newLineage } from "../tracking/lineage.ts";
import { type Terms, withClaims } from "../tracking/machine.ts";
import { createScanner } from "../tracking/scanner.ts";
import { trailerFields } from "../trailer.ts";
import {
  type Commission,
  checkClaims,
  type Means,
  notReviewed,
  provenance,
  routingOf,
  sessionOf,
  withClaimsTold,
} from "./commission.ts";
import { marksOf } from "./edits.ts";
import { unfinished } from "./failure.ts";
import type { Critique } from "./result.ts";
import { filesAtIssue, holdRound, openRound, type Settled } from "./round.ts";
import { convergenceOf, standingOf, stateTrailer } from "./standing.ts";
import { artifactOf, dossierOf } from "./subject.ts";
import { derivedKey, refuseSlippedBase } from "./target.ts";

/** One round of a lineage, from its saved state to its result. */
export async function trackedRound(commission: Commission, means: Means): Promise<Critique> {
  const { project, options, reviewer, tuning } = commission;
  const { mode, snapshot, plan } = commission.subject;
  const { hearing, store, home, git, signal } = means;
  const key = options.lineage ?? (await derivedKey(snapshot, options));
  using ledger = openLedger(store, home, { project: project.id, key });
  const scanner = createScanner(git, () => snapshot.checkout(), signal);
  const before = (await ledger.load(mode)) ?? newLineage(mode);
  if (commission.target.kind === "branch") await refuseSlippedBase(snapshot, before, key);
  const opened = await openRound(before, termsOf(commission), scanner, snapshot);
  const claims = await checkClaims(before.claims, commission, means);
  if (claims) await ledger.saveMidway({ ...before, claims });
  const round = claims ? withClaims(opened, claims) : opened;
  const claimPasses = hearing.passes.length;

  const { state } = round;
  const route = routeFor(reviewer, tuning, state.phase === "correction");
  const routing = { "REVIEW-ROUTING": routingOf(state.phase, route, commission) };
  const subject = { ...commission.subject, plan: state.contract ?? plan };
  const exploring = route.models.every((_, seat) => explores(route, seat));
  const dossier = await dossierOf(subject, exploring, filesAtIssue(state));
  const loose = await looseConcessions(store, { project: project.id, key });
  const settled = state.phase === "clear" ? undefined : await hold();
  const outcome = {
    round,
    after: settled?.after ?? state,
    unread: settled?.unread ?? [],
    withheld: notReviewed(dossier, []).length > 0,
    uncommittedOnly: Boolean(options.include_uncommitted),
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
  const proposal = await proposalFor(occasion, means);
  await ledger.save(outcome.after);

  async function hold(): Promise<Settled> {
    means.progress(`Round ${state.round}: ${state.phase}`);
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
    not_reviewed: notReviewed(dossier, outcome.unread),
    ...withClaimsTold(claims, [...commission.notes, ...standing.notes]),
    proposal,
    session_ref:
      settled && (await keepSession(store, sessionOf(told, settled.heard, standing.findings, key))),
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
