import type { ModelSpec } from "../../models/spec.ts";
import { critique } from "../../review/critique/critique.ts";
import type { Mode } from "../../review/findings.ts";
import { chooseReviewer } from "../../review/reviewers.ts";
import { limitText } from "../../tools/arguments.ts";
import { type CritiqueInput, CritiqueOutput } from "../../tools/review-arguments.ts";
import { gitOf } from "../git.ts";
import type { Call } from "../tool.ts";
import { resolveCritiqueArgs } from "./critique-arguments.ts";
import { type CallFacts, critiqueTrailer, withFailureTrailer } from "./critique-trailer.ts";
import { fitResult } from "./fit.ts";
import { audited, auditOf, listAvailableReviewers, reviewerClientFor, webFor } from "./services.ts";

/** `specs`, if there are any, are the reviewers, whatever `input` says. */
export async function runCritique(
  mode: Mode,
  input: CritiqueInput,
  call: Call,
  specs?: readonly ModelSpec[],
): Promise<CritiqueOutput> {
  const { runtime, settings, progress, signal } = call;
  const result = await audited(call, { tool: `critique_${mode}`, input }, async (openClient) => {
    const args = await resolveCritiqueArgs(mode, input, gitOf(runtime), signal);
    const { options, subject, projectModel, routeOptions, policySource, tracked } = args;
    limitText({ ...subject.remarks, stakes: options.stakes }, settings);
    const reviewer = await chooseReviewer(
      { ...input, specs, projectModel },
      await listAvailableReviewers(call),
    );
    const client = openClient(options.web_search);
    const facts = (): CallFacts => ({
      tracked,
      stakes: options.stakes,
      policy: `${routeOptions.policy ?? "tiered"} (${policySource})`,
      prior: input.prior_proposal_disposition,
      attempts: client.passes.length,
    });
    const review = await critique(args, reviewer, {
      client,
      drafting: reviewerClientFor(call, false),
      web: () => webFor(call),
      git: gitOf(runtime),
      store: runtime.store,
      home: runtime.home,
      keptIn: call.keptIn,
      audit: auditOf(runtime),
      progress,
      signal,
    }).catch((error: unknown) => {
      throw withFailureTrailer(error, facts());
    });
    const { verdict } = review.result;
    const convergence = verdict && (verdict === "accepted" ? ("NOT-BLOCKED" as const) : ("BLOCKED" as const));
    return { convergence, ...review.result, trailer: critiqueTrailer(review, facts()) };
  });
  call.note({ phase: result.phase, convergence: result.convergence ?? null });
  return call.inShell ? result : fitResult(CritiqueOutput, result, result.audit);
}
