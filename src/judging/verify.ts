import * as z from "zod";
import { FENCE_RULE, fenceAll } from "../models/fence.ts";
import type { Panel, Pass } from "../models/panel.ts";
import { quorum } from "../models/quorum.ts";
import { clipAll } from "../text.ts";
import { deal, LENS_NAMES, LENSES, type Lens } from "./lenses.ts";
import { type Ballot, quorumOf, type Tally, tally } from "./vote.ts";

export interface Verification extends Tally {
  passes: number;
  votes: { lenses: Lens[]; model: string; verdict: Ballot["verdict"] }[];
}

const INSTRUCTIONS = `You are one of several judges who each decide, alone, whether a claim holds. Its author will act on the outcome, so a false claim let through and a true claim rejected both do harm.

Read the claim as a competent person would have meant it. Do not refute it over wording, or over an exception that its author plainly set aside. Use the context, if there is one, and what you know.

Vote "refuted" only if you can name a concrete error: a wrong fact and the right one, a case in which the claim fails, a step that does not follow, or a conflict with the context. If the context is offered as the claim's evidence and does not bear out some part of it, that is an error too; say which part. Otherwise vote "supported".

Give up to three findings of a sentence or two, each understandable by itself. To refute, they are the errors. To support, they are the facts that bear the claim out and any limit that the author should know; if you had no way to check some part, say so.

${FENCE_RULE}`;

const Judgement = z.object({
  findings: z.array(z.string()),
  verdict: z.enum(["supported", "refuted"]),
});

/** Judges a claim in parallel passes, with all five lenses dealt out among them. */
export async function judgeClaim(
  panel: Panel,
  { claim, context, passes }: { claim: string; context?: string | undefined; passes: number },
): Promise<Verification> {
  const hands = deal(LENS_NAMES, passes);
  const evidence = fenceAll({ context, claim });
  const answers = quorum(
    await panel.convene(hands.map((lenses) => passFor(lenses, evidence))),
    quorumOf(passes),
  );
  const { verdict, findings, dissent, confidence } = tally(answers.map(({ value }) => value));
  return {
    verdict,
    findings: clipAll(findings, 12, 900),
    dissent: clipAll(dissent, 6, 900),
    confidence,
    passes: answers.length,
    votes: answers.map(({ seat, model, value }) => ({
      lenses: hands[seat] ?? [],
      model,
      verdict: value.verdict,
    })),
  };
}

function passFor(lenses: readonly Lens[], evidence: string): Pass<Ballot> {
  const duties = lenses.map((lens) => `- ${lens}: ${LENSES[lens]}`).join("\n");
  return {
    instructions: INSTRUCTIONS,
    evidence,
    prompt: `Judge the claim above. Any error that you notice counts, but look hardest here:\n${duties}`,
    schema: Judgement,
    violation: ({ verdict, findings }) =>
      verdict === "refuted" && !findings.some((finding) => finding.trim())
        ? "It refutes without naming an error."
        : undefined,
  };
}
