import * as z from "zod";
import { defineTool, usage } from "../app/tool.ts";
import { LENS_NAMES, METHODS } from "../judging/lenses.ts";
import { VERDICTS } from "../judging/vote.ts";
import { caveat, effort, limitText, nonBlank, passCount, passes } from "./arguments.ts";

export const verify = defineTool({
  name: "verify",
  title: "Have judges examine a claim",
  group: "judging",
  description:
    "Have judges test a factual or technical claim before you rely on it: whole, in parts and by counter-case. They see only what " +
    "you pass. Returns the verdict, findings and dissent. For maths or logic use check; for what files say, grounded_verify.",
  cue: "a factual claim that you are about to rely on",
  annotations: { readOnlyHint: true, openWorldHint: true },
  input: z.strictObject({
    claim: nonBlank.describe("One self-contained statement."),
    context: z.string().optional().describe("Facts or evidence that the judges need."),
    passes,
    effort,
  }),
  output: z.object({
    verdict: z.enum(VERDICTS).describe("Inconclusive if the judges cannot tell, or disagree."),
    findings: z.array(z.string()).describe("From the winning side."),
    confidence: z.number().describe("The share of judges who agree. It is not a probability."),
    passes: z.int().describe("Passes that finished; 0 if no model was asked."),
    votes: z.array(
      z.object({
        method: z.enum(METHODS),
        lenses: z.array(z.enum(LENS_NAMES)),
        model: z.string(),
        verdict: z.enum(VERDICTS),
      }),
    ),
    dissent: z.array(z.string()).describe("The losing side's findings."),
    missing_evidence: z.array(z.string()).describe("What judges who could not tell would need."),
    formal_form: z.string().optional().describe("How the exact engine read the claim, if it did."),
    caveat,
    usage,
  }),
  async run({ claim, context, ...options }, call) {
    limitText({ claim, context }, call.settings);
    const request = {
      claim,
      context,
      passes: passCount(options.passes, call.settings),
      effort: options.effort,
    };
    return (await import("../app/verify.ts")).verifyClaim(request, call);
  },
});
