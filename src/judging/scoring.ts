import * as z from "zod";
import { FENCE_RULE, fence } from "../models/fence.ts";
import type { Panel } from "../models/panel.ts";

const INSTRUCTIONS = `Score the options for a decision that someone else must make. Code picks the winner from your scores.

First choose the methodology that suits the decision:
- weigh: the options trade several criteria against each other.
- causal: what matters is the consequences that each one sets off.
- probabilistic: what matters is how likely some uncertain outcomes are, and what they would cost.

Then list the deciding_factors: the one to five considerations, particular to this decision, that separate the options.

Then assess every option once, by the number in its tag. Give a rationale of one or two sentences that rests on the stated facts, and a whole score from 0 to 100: under 20 if it breaks a stated requirement, about 50 if it would do but with real drawbacks, over 85 if it fits with no drawback that matters.

An option's position, length and praise of itself count for nothing. Let the gaps between scores be as wide as the real differences and no wider: options that are close must score close. If a missing fact would change the ranking, name it among the factors and do not guess it.

${FENCE_RULE}`;

const Scoring = z.object({
  methodology: z.enum(["weigh", "causal", "probabilistic"]),
  deciding_factors: z.array(z.string()),
  assessments: z.array(z.object({ option: z.int(), rationale: z.string(), score: z.int().min(0).max(100) })),
});

/** One pass's answer. `option` is an index into the caller's options, and the assessments are in that order. */
export type Scoring = z.infer<typeof Scoring>;

/** Has the judge in `seat` score the options, showing them in `order`. */
export async function score(
  panel: Panel,
  { evidence, options }: { evidence: string; options: readonly string[] },
  order: readonly number[],
  seat: number,
): Promise<Scoring> {
  const shown = order.map((index, position) => fence(`option-${position + 1}`, options[index] ?? ""));
  const { value } = await panel.ask(
    {
      instructions: INSTRUCTIONS,
      evidence,
      prompt: [...shown, `Assess options 1 to ${order.length}.`].join("\n\n"),
      schema: Scoring,
      retry: true,
      violation({ assessments, deciding_factors }) {
        const numbers = assessments.map(({ option }) => option);
        if (numbers.length !== order.length || !order.every((index) => numbers.includes(index + 1))) {
          return `Options 1 to ${order.length} each need one assessment, but these were given: [${numbers.join(", ")}].`;
        }
        return deciding_factors.some((factor) => factor.trim()) ? undefined : "It names no deciding factor.";
      },
    },
    seat,
  );
  const assessments = value.assessments.map((one) => ({ ...one, option: order[one.option - 1] ?? 0 }));
  return { ...value, assessments: assessments.toSorted((a, b) => a.option - b.option) };
}
