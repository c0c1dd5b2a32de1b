import { checkWithoutModel, explainingWhy } from "../check/direct.ts";
import { judgeClaim, type Verification } from "../judging/verify.ts";
import type { Effort } from "../settings/sections/models.ts";
import { matcherOf } from "./check.ts";
import { panelFor } from "./panels.ts";
import type { Call } from "./tool.ts";

const HAS_WORDS = /(?<![\p{L}\d])\p{L}{2}/u;

interface VerifyRequest {
  claim: string;
  context: string | undefined;
  passes: number;
  effort: Effort | undefined;
}

/** Has the exact engine settle a claim if it can, and otherwise the judges. */
export async function verifyClaim(
  { effort, ...question }: VerifyRequest,
  call: Call,
): Promise<Verification & { formal_form?: string }> {
  const { claim, context } = question;
  // No solver is given, since a letter here is as likely to be a variable in someone's code as an unknown.
  const exact = await checkWithoutModel(
    { claim, context },
    { matcher: () => matcherOf(call.runtime), signal: call.signal },
  );
  const unjudged = { passes: 0, votes: [], dissent: [], missing_evidence: [] };
  if (exact.status === "decided") {
    const verdict = exact.holds ? "supported" : "refuted";
    return {
      verdict,
      findings: [exact.explanation],
      confidence: 1,
      ...unjudged,
      formal_form: exact.formalForm ?? claim,
    };
  }
  const panel = await panelFor(call, "VERIFY", effort);
  // Why the engine could not read a sentence is of no interest.
  if (exact.status === "computed" || (exact.status === "unread" && HAS_WORDS.test(claim)))
    return judgeClaim(panel, question);
  if (exact.status === "open" && panel.models.length === 0) {
    const findings = [exact.reason, "No model is configured to read the context."];
    return { verdict: "inconclusive", findings, confidence: 0, ...unjudged };
  }
  const plain = exact.status === "open" ? exact.plain : exact;
  const calculation =
    plain.status === "decided" ? `${plain.formalForm} is ${plain.holds}. ${plain.explanation}` : undefined;
  return explainingWhy(exact.reason, () => judgeClaim(panel, { ...question, calculation }));
}
