import { someOf } from "../../text.ts";
import { NO_CLAIMS } from "../claims/register.ts";
import { claimAdvice } from "../claims/status.ts";
import { blocks } from "../findings.ts";
import { reviewOnce } from "../one-pass.ts";
import { canExplore } from "../reviewer-client.ts";
import { routeFor } from "../reviewers.ts";
import { buildReviewContext } from "../subject.ts";
import { findingSchema } from "../tracking/reply.ts";
import { trySaveSession } from "../tracking/sessions.ts";
import { asUnfinished } from "./failure.ts";
import { unavailable } from "./propose-patch.ts";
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
import type { Critique } from "./result.ts";

/** One review that keeps no state. */
export async function runOneShot(request: ReviewRequest, deps: ReviewDeps): Promise<FinishedReview> {
  const { client, store } = deps;
  const { subject, options, reviewer, routeOptions, blockersOnly } = request;
  const route = routeFor(reviewer, routeOptions);
  const reviewContext = await buildReviewContext(subject, canExplore(route));
  const claims = await checkClaims(NO_CLAIMS, request, deps);
  const terms = { schema: findingSchema(subject.mode), stakes: options.stakes, blockersOnly };
  const response = await reviewOnce(reviewContext, terms, route, client).catch((error: unknown) => {
    throw asUnfinished(error, "one-shot", route);
  });
  const findings = response.value.findings.map((finding, index) => ({ id: `F${index + 1}`, ...finding }));
  const { unread } = response.value;
  const blockers = findings.filter(({ severity }) => blocks(severity)).map(({ id }) => id);
  const scope = unread.length > 0 ? " in what was read, but part of the change was not" : "";
  const steps = [
    blockers.length > 0 && `Fix ${someOf(blockers, 20)}, or dispute them with rebut.`,
    claims && claimAdvice(claims),
  ];
  const proposal =
    options.propose_patch === false ? undefined : unavailable("Only a tracked review proposes a patch.");
  const result: Critique = {
    ...provenance(request, route),
    next_step: steps.filter(Boolean).join(" ") || `This one review found no blocker${scope}.`,
    phase: "one-shot",
    strengths: response.value.strengths,
    findings,
    closed: [],
    classes: [],
    not_reviewed: notReviewed(reviewContext, unread),
    ...withClaimResults(claims, request.notes),
    proposal,
    session_ref: await trySaveSession(store, sessionOf(request, response, findings)),
  };
  return { result, route, claims };
}
