import { auditClaims } from "../review/claims/audit.ts";
import type { Register } from "../review/claims/register.ts";
import type { Hearing } from "../review/hearing.ts";
import { routeFor } from "../review/reviewers.ts";
import type { Commission } from "./review-round.ts";
import type { Call } from "./tool.ts";
import { captureOf, searchOf } from "./web.ts";

/** A plan's register after this call's check of its external claims. A branch has none. */
export async function checkClaims(
  saved: Register,
  { subject, options, reviewer, tuning }: Commission,
  hearing: Hearing,
  { runtime, settings, signal, progress }: Call,
): Promise<Register | undefined> {
  const { mode, plan, snapshot } = subject;
  if (mode !== "plan" || plan === undefined) return undefined;
  if (options.claim_verification === false || options.web_search === false) return { ...saved, audit: "off" };
  progress("Checking external claims");
  return auditClaims(saved, {
    plan,
    route: routeFor(reviewer, tuning),
    hearing,
    workspace: () => snapshot.checkout(),
    web: {
      capture: async (url, wish) => (await captureOf(runtime))(url, wish),
      search: await searchOf(runtime),
      concurrency: settings.RESEARCH_CONCURRENCY,
      signal,
    },
  });
}
