import * as z from "zod";
import { defineTool, usage } from "../app/tool.ts";
import { Count } from "../judging/count.ts";
import { caveat, effort, limitText, nonBlank, passCount, passes } from "./arguments.ts";

const place = z.string().max(4096).optional();
const line = z.int().optional();

/** Models send null for a field that they mean to leave out, and a manifest's entries hold nulls too. */
function withoutNulls(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null));
}

export const groundedVerify = defineTool({
  name: "grounded_verify",
  title: "Check a claim against the project's files",
  group: "judging",
  description:
    "Check a claim about the project's files before you state it. The server reads them itself; independent " +
    "judges must quote them, and each quote is checked. Returns the verdict, citations and missing evidence.",
  cue: "a claim about what the project's files say or do",
  annotations: { readOnlyHint: true, openWorldHint: true },
  input: z.strictObject({
    claim: nonBlank,
    locators: z
      .array(
        z.preprocess(
          withoutNulls,
          z.strictObject({ path: place, glob: place, start_line: line, end_line: line }),
        ),
      )
      .min(1)
      .describe(
        "Each is a path from the project root (with both lines, for a range) or a glob (!glob excludes).",
      ),
    count: z
      .preprocess(withoutNulls, Count)
      .optional()
      .describe("Settles the claim by counting over the located text, with no model."),
    passes,
    effort,
  }),
  output: z.object({
    verdict: z.enum(["supported", "refuted", "inconclusive"]),
    findings: z.array(z.string()).describe("Only those whose quote was found, each led by its place."),
    confidence: z
      .number()
      .describe("The share of judges who agree, or 1 for a count. It is not a probability."),
    passes: z.int().describe("Passes that finished; 0 with count."),
    dissent: z.array(z.string()).default([]).describe("The losing side's findings."),
    citations: z
      .array(z.object({ path: z.string(), start_line: z.int(), end_line: z.int(), quote: z.string() }))
      .default([]),
    missing_evidence: z.array(z.string()),
    manifest: z
      .array(
        z.object({
          path: z.string(),
          start_line: z.int().nullable(),
          end_line: z.int().nullable(),
          bytes: z.int(),
        }),
      )
      .describe("What was read. The lines are null for a whole file."),
    skipped: z.array(z.string()).describe("Files that a glob matched but that were not used, and why."),
    reason: z.string().optional().describe("Why it is inconclusive."),
    executed_form: z.string().optional().describe("The comparison that settled a count, such as 12 > 10."),
    engine_result: z.string().optional(),
    caveat,
    usage,
  }),
  needs: "root",
  async run(input, call) {
    limitText({ claim: input.claim }, call.settings);
    const request = { ...input, passes: passCount(input.passes, call.settings) };
    return (await import("../app/grounded-verify.ts")).verifyInFiles(request, call);
  },
});
