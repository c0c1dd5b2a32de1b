import { sha256 } from "../../hash.ts";
import { canExplore } from "../reviewer-client.ts";
import { isCustom, routeFor } from "../reviewers.ts";
import { artifactOf, buildReviewContext, unreadBy } from "../subject.ts";
import { type Lineage, newLineage } from "../tracking/lineage.ts";
import { openLineageStore } from "../tracking/lineage-store.ts";
import { followMove } from "../tracking/moves.ts";
import { createScanner } from "../tracking/scanner.ts";
import { type Exchange, listSessions, trySaveSession, unboundConcessions } from "../tracking/sessions.ts";
import { type RoundOptions, withClaims } from "../tracking/transitions.ts";
import { buildEditContext, fingerprintsOf, isSmallEdit, tallyChangedLines } from "./edits.ts";
import { asUnfinished } from "./failure.ts";
import { proposePatch } from "./propose-patch.ts";
import {
  checkClaims,
  type FinishedReview,
  notReviewed,
  provenance,
  type ReviewDeps,
  type ReviewRequest,
  sessionOf,
  withClaimResults,
} from "./request.ts";
import { openRound, type RoundResult, runRound, sitesAtIssue } from "./round.ts";
import { roundStatus } from "./status.ts";
import { deriveLineageKey, describeSubject, refuseMovedBase } from "./target.ts";

/** One round of a lineage, from its saved state to its result. */
export async function runTrackedRound(request: ReviewRequest, deps: ReviewDeps): Promise<FinishedReview> {
  const { project, options, reviewer, routeOptions } = request;
  const { mode, snapshot, plan } = request.subject;
  const { client, store, home, git, signal } = deps;
  const key = options.lineage ?? (await deriveLineageKey(snapshot, options));
  await followMove(store, project.id);
  using lineageStore = openLineageStore(store, home, { project: project.id, key });
  const scanner = createScanner(git, () => snapshot.checkout(), signal);
  const before = (await lineageStore.load(mode)) ?? newLineage(mode);
  if (request.target.kind === "branch") await refuseMovedBase(snapshot, before, key);
  const sessions = await listSessions(store, { project: project.id, key });
  const loose = unboundConcessions(sessions);
  const opened = await openRound(before, await readTerms(request, before, loose), scanner, snapshot);
  const claims = await checkClaims(before.claims, request, deps);
  if (claims) await lineageStore.saveMidway({ ...before, claims });
  const round = claims ? withClaims(opened, claims) : opened;
  const claimPasses = client.passes.length;

  const { state } = round;
  const route = routeFor(reviewer, routeOptions, state.phase === "correction");
  const subject = { ...request.subject, plan: state.contract ?? plan };
  const exploring = route.models.every((_, seat) => canExplore(route, seat));
  const reviewContext = await buildReviewContext(subject, exploring, sitesAtIssue(state));
  const settled = round.reads === "nothing" ? undefined : await hold();
  // With no reviewer asked, what none could have opened is still unread.
  const paths = snapshot.changes.map(({ path }) => path);
  const unreadable = state.phase === "clear" ? [] : unreadBy(reviewContext, exploring, paths);
  const outcome = {
    round,
    after: settled?.after ?? state,
    unread: settled?.unread ?? unreadable,
    withheld: notReviewed(reviewContext, []).length > 0,
    uncommittedOnly: Boolean(options.include_uncommitted),
    discarded: client.passes.slice(claimPasses).filter((pass) => pass.outcome === "validation_failure")
      .length,
    reusedLanes: settled?.reusedLanes ?? 0,
  };
  const standing = roundStatus(outcome);
  // Saved last, so that a caller who gives up during the proposal can repeat the round, and keeps its lanes.
  const finished = {
    options: { ...options, lineage: key },
    reviewContext,
    route,
    phase: standing.phase,
    after: outcome.after,
  };
  const proposal = await proposePatch(finished, deps);
  await lineageStore.save({ ...outcome.after, reviewed: describeSubject(subject, options) });

  async function hold(): Promise<RoundResult> {
    deps.progress(`Round ${state.round}: ${state.phase}`);
    const edit = round.reads === "the edit" ? await buildEditContext(before, subject, exploring) : undefined;
    const input = { round, reviewContext: edit ?? reviewContext, ofEdit: edit !== undefined };
    try {
      return await runRound({ ...input, route, lab: reviewer.lab, loose }, client, scanner, lineageStore);
    } catch (error) {
      throw asUnfinished(error, state.phase, route);
    }
  }

  const told = { ...request, subject, options: { ...options, stakes: state.stakes ?? undefined } };
  const result = {
    ...standing,
    ...provenance(request, route),
    lineage: key,
    strengths: settled?.response.value.strengths ?? [],
    not_reviewed: notReviewed(reviewContext, outcome.unread),
    ...withClaimResults(claims, [...request.notes, ...standing.notes]),
    proposal,
    session_ref: settled
      ? await trySaveSession(store, sessionOf(told, settled.response, standing.findings, key))
      : sessions.at(-1)?.ref,
  };
  return { result, route, claims, outcome };
}

async function readTerms(
  request: ReviewRequest,
  before: Lineage,
  loose: readonly Exchange[],
): Promise<RoundOptions> {
  const { subject, options, reviewer, routeOptions } = request;
  const { models, effort } = routeFor(reviewer, routeOptions, true);
  const tally = await tallyChangedLines(subject);
  return {
    round: options.round,
    artifact: artifactOf(subject),
    marks: fingerprintsOf(subject),
    briefing: sha256(JSON.stringify([models.map(({ name }) => name), effort, subject.remarks, loose])),
    tally,
    smallEdit: isSmallEdit(before, subject, tally),
    stakes: options.stakes?.trim() || undefined,
    contract: subject.mode === "branch" ? subject.plan : undefined,
    custom: isCustom(reviewer, routeOptions),
    exempt: options.exempt ?? [],
    unexempt: options.unexempt ?? [],
  };
}
