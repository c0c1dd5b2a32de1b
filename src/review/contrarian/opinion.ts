import * as z from "zod";
import { Citation, Finding } from "../findings.ts";

export const CATEGORIES = ["exactitude", "missing", "premises", "alternatives"] as const;
export type Category = (typeof CATEGORIES)[number];

export const VERDICTS = ["ok", "warn", "fail"] as const;
export type OpinionVerdict = (typeof VERDICTS)[number];

/** Each judge files a finding under one of these, so that code can tell when different words mean one thing. */
export const TOPICS = [
  "boundary",
  "absent-value",
  "condition",
  "arithmetic",
  "time",
  "encoding",
  "concurrency",
  "error-handling",
  "resource-leak",
  "injection",
  "access-control",
  "secrets",
  "validation",
  "state",
  "data-loss",
  "contract",
  "performance",
  "tests",
  "design",
  "other",
] as const;

export const JudgeFinding = z.object({
  id: z.string().describe("Kept across reviews. Answer to it in REPORT.md."),
  severity: Finding.shape.severity,
  text: z.string(),
  topic: z.enum(TOPICS),
  place: Citation.nullable().describe("The quote has been found at these lines."),
});
export type JudgeFinding = z.infer<typeof JudgeFinding>;

const CompletedOpinion = z.object({
  model: z.string(),
  status: z.literal("done"),
  exactitude: z.object({ verdict: z.enum(VERDICTS), findings: z.array(JudgeFinding) }),
  missing: z.array(JudgeFinding),
  premises: z.array(JudgeFinding),
  alternatives: z.array(JudgeFinding),
  notes: z.array(z.string()),
  unread: z.array(z.string()).describe("Files in parts that this judge did not finish."),
});
export type CompletedOpinion = z.infer<typeof CompletedOpinion>;

/** One judge's review, or why there is none. */
export const Opinion = z.discriminatedUnion("status", [
  CompletedOpinion,
  z.object({ model: z.string(), status: z.literal("FAILED"), error: z.string() }),
]);
export type Opinion = z.infer<typeof Opinion>;

export const SecondOpinions = z.object({
  verdict: z
    .enum([...VERDICTS, "incomplete"])
    .describe("The worst verdict. Short of a fail, it is incomplete if a judge failed or code went unread."),
  scope: z.string(),
  convergence: z
    .array(
      z.object({
        judges: z.int(),
        of: z.int(),
        members: z.array(z.object({ model: z.string(), id: z.string() })),
      }),
    )
    .describe("Findings that several judges seem to share. It decides nothing."),
  reviews: z.array(Opinion),
  unread: z.array(z.string()).describe("Files that no judge was shown, and why."),
  notes: z.array(z.string()),
  report: z.string().nullable().describe("The file that the dialogue was added to."),
});
export type SecondOpinions = z.infer<typeof SecondOpinions>;

export function findingsIn(opinion: Opinion, category: Category): JudgeFinding[] {
  if (opinion.status === "FAILED") return [];
  return category === "exactitude" ? opinion.exactitude.findings : opinion[category];
}

export function allFindings(opinion: Opinion): (JudgeFinding & { category: Category })[] {
  return CATEGORIES.flatMap((category) =>
    findingsIn(opinion, category).map((point) => ({ ...point, category })),
  );
}

export function worst(verdicts: readonly OpinionVerdict[]): OpinionVerdict {
  return VERDICTS.findLast((verdict) => verdicts.includes(verdict)) ?? "ok";
}
