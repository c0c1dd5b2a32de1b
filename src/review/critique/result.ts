import * as z from "zod";
import { ReportedClaim } from "../claims/register.ts";
import { Finding, PHASES } from "../findings.ts";
import { Proposal } from "../proposal/result.ts";

/** What both critiques return. The report is rendered from this alone. */
export const Critique = z.object({
  verdict: z
    .enum(["accepted", "blocked", "final-due", "undecided"])
    .optional()
    .describe("Absent from a one-shot review. Undecided: no blocker was found, but see next_step."),
  next_step: z.string(),
  reviewed: z.string(),
  phase: z.enum([...PHASES, "unchanged", "one-shot"]).describe("What this call ran."),
  next_phase: z.enum(PHASES).optional(),
  lineage: z.string().optional(),
  round: z.int().optional(),
  strengths: z.array(z.string()),
  findings: z
    .array(
      Finding.extend({
        id: z.string(),
        class_id: z.string().optional(),
        as_of_round: z.int().optional().describe("It was not re-examined, so its lines may have moved."),
      }),
    )
    .describe("Open findings, gravest first."),
  closed: z
    .array(z.object({ id: z.string(), title: z.string(), reason: z.string() }))
    .describe("In this round."),
  classes: z
    .array(
      z.object({
        id: z.string(),
        severity: Finding.shape.severity,
        status: z.string(),
        invariant: z.string(),
        pattern: z.string().optional(),
        matches: z.array(z.object({ path: z.string(), line: z.int(), line_text: z.string() })).optional(),
        members: z.array(z.string()).optional(),
      }),
    )
    .describe("Those not closed."),
  claims: z
    .array(ReportedClaim)
    .optional()
    .describe("A plan's external claims. All but the supported block."),
  proposal: Proposal.optional(),
  not_reviewed: z.array(z.string()).describe("Files that nobody read, and why."),
  notes: z.array(z.string()),
  engine: z.string(),
  model: z.string(),
  session_ref: z.string().optional().describe("For rebut."),
  audit: z.string().optional().describe("A JSON file with everything, uncut."),
});
export type Critique = z.infer<typeof Critique>;
