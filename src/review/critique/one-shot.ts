import { someOf } from "../../text.ts";
import { NO_CLAIMS } from "../claims/register.ts";
import { claimAdvice, claimTrailer } from "../claims/status.ts";
import { blocks } from "../findings.ts";
import { reviewOnce } from "../one-pass.ts";
import { canExplore } from "../reviewer-client.ts";
import { routeFor } from "../reviewers.ts";
import { buildReviewContext } from "../subject.ts";
import { findingSchema } from "../tracking/reply.ts";
import { trySaveSession } from "../tracking/sessions.ts";
import { trailerFields } from "../trailer.ts";
import { unfinishedReviewError } from "./failure.ts";
import { proposalTrailer, unavailable } from "./propose-patch.ts";
import {
  checkClaims,
  notReviewed,
  provenance,
  type ReviewDeps,
  type ReviewRequest,
  routingOf,
  sessionOf,
  withClaimResults,
} from "./request.ts";
import type { Critique } from "./result.ts";

/** From this round on, small points would only keep an untracked review going. */
const BLOCKERS_ONLY_FROM = 3;

/** One review that keeps no state. */
export async function runOneShot(request: ReviewRequest, deps: ReviewDeps): Promise<Critique> {
  const { client, store } = deps;
  const { subject, options, reviewer, routeOptions } = request;
  const route = routeFor(reviewer, routeOptions);
  const reviewContext = await buildReviewContext(subject, canExplore(route));
  const routing = { "REVIEW-ROUTING": routingOf("one-shot", route, request) };
  const claims = await checkClaims(NO_CLAIMS, request, deps);
  const terms = {
    schema: findingSchema(subject.mode),
    stakes: options.stakes,
    blockersOnly: (options.round ?? 1) >= BLOCKERS_ONLY_FROM,
  };
  const response = await reviewOnce(reviewContext, terms, route, client).catch((error: unknown) => {
    throw unfinishedReviewError(error, client, false, routing);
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
  return {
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
    trailer: trailerFields({
      ...routing,
      STAKES: options.stakes?.trim() ? undefined : "unstated",
      ...(claims && claimTrailer(claims)),
      ...proposalTrailer(proposal, options),
      "REVIEW-ATTEMPTS": String(client.passes.length),
    }),
  };
}
