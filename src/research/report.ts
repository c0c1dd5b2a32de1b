import * as z from "zod";

export const DEPTHS = ["quick", "standard", "deep"] as const;

const sources = z.array(z.string());

export const Finding = z.object({
  claim: z.string(),
  support: z
    .enum(["confirmed", "unverified", "contested"])
    .describe(
      "confirmed: two or more sites say it. unverified: one does. contested: sources or judges differ.",
    ),
  confidence: z.number(),
  sources,
  quotes: z
    .array(z.object({ source: z.string(), quote: z.string() }))
    .describe("Each was found in the page's text."),
});
export type Finding = z.infer<typeof Finding>;

const Disagreement = z.object({
  claim: z.string(),
  positions: z.array(z.object({ stance: z.string(), sources })),
});
export type Disagreement = z.infer<typeof Disagreement>;

export const Report = z.object({
  answer: z.string().describe("Cites as [s1]. Empty when there is no evidence."),
  confidence: z.number().describe("The mean over the findings. It is not a probability."),
  refutation_rate: z.number(),
  coverage: z.number().describe("The share of sub-questions with no gap."),
  sub_question_status: z.array(z.object({ sub_question: z.string(), settled: z.boolean() })),
  key_findings: z.array(Finding),
  disagreements: z.array(Disagreement),
  gaps: z.array(z.string()),
  sources: z.array(
    z.object({
      id: z.string(),
      url: z.string(),
      title: z.string(),
      fetched_at: z.string(),
      credibility: z.number(),
    }),
  ),
  unfetched: z.array(z.string()).describe("The first few pages that could not be had, and why."),
  caveat: z.string().optional().describe("Present when one model cast every vote."),
  stats: z.object({
    angles: z.int(),
    searches: z.int(),
    sources_found: z.int(),
    sources_fetched: z.int(),
    claims_extracted: z.int(),
    claims_unquoted: z.int(),
    claims_after_dedup: z.int(),
    claims_verified: z.int(),
    claims_dropped: z.int(),
    failed_steps: z.int(),
    tokens: z.int(),
    elapsed_ms: z.int(),
    stopped_early: z.boolean(),
    stop_reason: z.enum(["budget", "deadline", "grounding", "malformedsynthesis"]).nullable(),
  }),
});
export type Report = z.infer<typeof Report>;
