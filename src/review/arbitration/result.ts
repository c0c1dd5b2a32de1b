import * as z from "zod";
import { AUTHORITIES, OUTCOMES, RISKS } from "./constants.ts";

export const ShownVote = z.object({
  model: z.string(),
  choice: z.string(),
  first_choice: z.string().optional().describe("Present after a second round."),
  rationale: z.string(),
  risk: z.enum(RISKS),
  risk_reason: z.string(),
  authority: z.enum(AUTHORITIES),
  better_option: z.string().optional(),
  substantiated: z.boolean(),
  problems: z.array(z.string()),
  citations: z.array(
    z.object({ place: z.string(), url: z.string().optional(), quote: z.string(), decisive: z.boolean() }),
  ),
});
export type ShownVote = z.infer<typeof ShownVote>;

export const Arbitration = z.object({
  outcome: z.enum(OUTCOMES).describe("FAILED is an error result, with the same trailer."),
  selected: z.string().nullable().describe("The option's id, only if CONVERGED."),
  reason: z.string(),
  next_step: z.string(),
  subject: z.string().optional(),
  votes: z.array(ShownVote),
  reworded: z.array(z.object({ field: z.string(), text: z.string() })).describe("What cleaning changed."),
  retained_ref: z.string().optional(),
  notes: z.array(z.string()),
});
export type Arbitration = z.infer<typeof Arbitration>;
