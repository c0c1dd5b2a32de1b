import * as z from "zod";
import { renderTrailer } from "../app/review/trailer.ts";
import { usage } from "../app/tool.ts";
import { renderCritique } from "../review/critique/report.ts";
import { Critique } from "../review/critique/result.ts";
import { Citation, MODES, PHASES } from "../review/findings.ts";
import { ENGINES } from "../settings/sections/review.ts";
import { effort, nonBlank } from "./arguments.ts";

const repoPath = nonBlank.describe("Absolute.");

const name = nonBlank.trim().normalize();

const lineageKey = name.refine((key) => key.length <= 500, "must be at most 500 characters");

const reviewerArguments = {
  engine: z.enum(ENGINES).optional(),
  model: name.optional().describe("Any model spec; beats engine."),
  effort,
  web_search: z.boolean().optional(),
};

const Disposition = z.strictObject({
  proposal_audit: name.refine(
    (file) => /^.{1,1000}\.json$/.test(file),
    "must name a proposal's audit file, which ends in .json",
  ),
  status: z.enum(["applied", "partially-applied", "departed"]),
  departed_targets: z
    .object({})
    .catchall(
      name.refine((reason) => /^.{1,500}$/u.test(reason), "must be one line of at most 500 characters"),
    )
    .optional(),
});

const critiqueArguments = {
  repo_path: repoPath,
  round: z.int().min(1).optional().describe("Default: the next."),
  stakes: z.string().optional().describe("Real deployment, trust and scale. Nothing beyond it blocks."),
  focus: z.string().optional(),
  already_raised: z.array(z.string()).optional(),
  class_closure: z.boolean().optional().describe("False: one untracked review."),
  plan_text: z.string().optional(),
  plan_path: z.string().optional(),
  ...reviewerArguments,
  review_model_policy: z.enum(["tiered", "strongest"]).optional(),
  effort_by_model: z.object({}).catchall(effort.unwrap()).optional(),
  propose_patch: z.boolean().optional(),
  prior_proposal_disposition: Disposition.optional(),
};

const site = { class_id: z.string(), path: z.string(), line: z.int() };

export const BranchInput = z.strictObject({
  ...critiqueArguments,
  base_ref: z.string().optional().describe("Default: the default branch."),
  head_ref: z.string().optional(),
  include_uncommitted: z.boolean().optional().describe("Review the working tree against HEAD instead."),
  diff_intent: z.string().optional().describe("What the change should do; tested as a claim."),
  project_summary: z.string().optional(),
  lineage: lineageKey.optional().describe("History key. Default: base and branch."),
  exempt: z
    .array(z.strictObject({ ...site, line_text: z.string() }))
    .optional()
    .describe("Excuse harmless matches of a class."),
  unexempt: z.array(z.strictObject(site)).optional(),
  max_packet_chars: z.int().min(1).optional(),
  isolate: z.boolean().optional(),
  converge: z.boolean().optional(),
});

export const PlanInput = z.strictObject({
  ...critiqueArguments,
  lineage: lineageKey.optional().describe("Required when tracked: a key of yours, the same each round."),
  context: z.string().optional(),
  claim_verification: z.boolean().optional(),
});

/** The arguments of either critique. */
export type CritiqueInput = z.infer<typeof BranchInput> & z.infer<typeof PlanInput>;

/** The engine's result, with the two fields that Paranoia's callers read. */
export const CritiqueOutput = z.object({
  convergence: z.enum(["BLOCKED", "NOT-BLOCKED"]).optional().describe("Absent from a one-shot review."),
  ...Critique.shape,
  trailer: z.record(z.string(), z.string()),
  usage,
});
export type CritiqueOutput = z.infer<typeof CritiqueOutput>;

export function renderCritiqueOutput(result: CritiqueOutput): string {
  return `${renderCritique(result)}\n\n${renderTrailer(result.trailer)}`;
}

export const QueryInput = z.strictObject({
  question: nonBlank,
  repo_path: repoPath.optional(),
  files: z
    .array(z.strictObject({ path: z.string(), reason: z.string().optional() }))
    .optional()
    .describe("Where to start."),
  focus: z.string().optional(),
  ...reviewerArguments,
});

export const RebutInput = z.strictObject({
  repo_path: repoPath,
  session_ref: name,
  rebuttal: nonBlank,
  lineage: lineageKey.optional(),
  lineage_mode: z.enum(MODES).optional(),
  class_id: name.optional(),
  debt_id: name.optional().describe("The finding's id."),
  ...reviewerArguments,
});

const replyFields = {
  citations: z.array(Citation),
  notes: z.array(z.string()),
  engine: z.string(),
  model: z.string(),
  session_ref: z.string().optional().describe("For rebut."),
  audit: z.string().optional(),
  usage,
};

export const QueryOutput = z.object({
  answer: z.string(),
  confidence: z
    .enum(["high", "medium", "low"])
    .describe("The reviewer's own; never high without a citation."),
  unknowns: z.array(z.string()),
  ...replyFields,
});

export const RebutOutput = z.object({
  verdict: z.enum(["CONCEDE", "HOLD"]),
  reason: z.string(),
  next_step: z.string(),
  closed: z.string().optional().describe("The finding that the concession closed."),
  next_phase: z.enum(PHASES).optional(),
  ...replyFields,
});
