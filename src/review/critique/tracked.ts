import { InputError } from "../../errors.ts";
import { sha256 } from "../../hash.ts";
import { canExplore } from "../reviewer-client.ts";
import { isCustom, routeFor } from "../reviewers.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { artifactOf, buildReviewContext, type ReviewContext } from "../subject.ts";
import { newLineage } from "../tracking/lineage.ts";
import { openLineageStore } from "../tracking/lineage-store.ts";
import { createScanner } from "../tracking/scanner.ts";
import { type Exchange, listSessions, trySaveSession, unboundConcessions } from "../tracking/sessions.ts";
import { type RoundOptions, withClaims } from "../tracking/transitions.ts";
import { findSmallEdit, fingerprintsOf } from "./edits.ts";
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
import { filesAtIssue, openRound, type RoundResult, runRound } from "./round.ts";
import { roundStatus } from "./status.ts";
import { deriveLineageKey, refuseMovedBase } from "./target.ts";

/** One round of a lineage, from its saved state to its result. */
export async function runTrackedRound(request: ReviewRequest, deps: ReviewDeps): Promise<FinishedReview> {
  const { project, options, reviewer, routeOptions } = request;
  const { mode, snapshot, plan } = request.subject;
  const { client, store, home, git, signal } = deps;
  const key = options.lineage ?? (await deriveLineageKey(snapshot, options));
  using lineageStore = openLineageStore(store, home, { project: project.id, key });
  const scanner = createScanner(git, () => snapshot.checkout(), signal);
  const before = (await lineageStore.load(mode)) ?? newLineage(mode);
  if (request.target.kind === "branch") await refuseMovedBase(snapshot, before, key);
  const sessions = await listSessions(store, { project: project.id, key });
  const loose = unboundConcessions(sessions);
  const edit = await findSmallEdit(before, request.subject);
  const opened = await openRound(before, termsOf(request, loose, edit !== undefined), scanner, snapshot);
  const claims = await checkClaims(before.claims, request, deps);
  if (claims) await lineageStore.saveMidway({ ...before, claims });
  const round = claims ? withClaims(opened, claims) : opened;
  const claimPasses = client.passes.length;

  const { state } = round;
  const route = routeFor(reviewer, routeOptions, state.phase === "correction");
  const subject = { ...request.subject, plan: state.contract ?? plan };
  const exploring = route.models.every((_, seat) => canExplore(route, seat));
  const reviewContext = await buildReviewContext(subject, exploring, filesAtIssue(state));
  const settled = round.reads === "nothing" ? undefined : await hold();
  const outcome = {
    round,
    after: settled?.after ?? state,
    unread: settled?.unread ?? [],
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
  await lineageStore.save(outcome.after);

  async function hold(): Promise<RoundResult> {
    deps.progress(`Round ${state.round}: ${state.phase}`);
    const narrow = round.reads === "the edit" && mode === "branch" && edit && (await tryContextOf(edit));
    const input = { round, reviewContext: narrow || reviewContext, ofEdit: Boolean(narrow) };
    try {
      return await runRound({ ...input, route, lab: reviewer.lab, loose }, client, scanner, lineageStore);
    } catch (error) {
      throw asUnfinished(error, state.phase, route);
    }
  }

  /** An edit may have nothing to show, as when a picture is replaced. The whole change is read then. */
  function tryContextOf(edited: Snapshot): Promise<ReviewContext | undefined> {
    return buildReviewContext({ ...subject, snapshot: edited }, exploring).catch((error: unknown) => {
      if (error instanceof InputError) return undefined;
      throw error;
    });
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

function termsOf(request: ReviewRequest, loose: readonly Exchange[], smallEdit: boolean): RoundOptions {
  const { subject, options, reviewer, routeOptions } = request;
  const { models, effort } = routeFor(reviewer, routeOptions, true);
  return {
    round: options.round,
    artifact: artifactOf(subject),
    marks: fingerprintsOf(subject),
    briefing: sha256(JSON.stringify([models.map(({ name }) => name), effort, subject.remarks, loose])),
    smallEdit,
    stakes: options.stakes?.trim() || undefined,
    contract: subject.mode === "branch" ? subject.plan : undefined,
    custom: isCustom(reviewer, routeOptions),
    exempt: options.exempt ?? [],
    unexempt: options.unexempt ?? [],
  };
}
