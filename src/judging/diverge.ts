import * as z from "zod";
import { FENCE_RULE, fenceAll } from "../models/fence.ts";
import type { Panel, Pass } from "../models/panel.ts";
import { quorum } from "../models/quorum.ts";
import { clip } from "../text.ts";
import { ANGLE_NAMES, ANGLES, type Angle } from "./angles.ts";

interface Perspective {
  lens: Angle;
  framing: string;
  implication: string;
}

export interface Divergence {
  perspectives: Perspective[];
  passes: number;
  missing_lenses?: Angle[];
}

const INSTRUCTIONS = `Someone has looked at a problem in one way for too long. Restate it through each lens that you are given, so that different solutions come into view. Others cover the remaining lenses, so keep to yours.

For each lens give:
- framing: the problem restated, in one or two sentences. It must change what counts as a solution; a paraphrase or a piece of advice is not a framing.
- implication: what they would do or check first if that framing were right, in one or two sentences.

Use the particulars of this problem: a framing that would fit any problem is of no use. Put a supposition as a supposition, and do not invent facts about their situation.

${FENCE_RULE}`;

const SAME_FRAMING = 0.8;
const MAX_PERSPECTIVES = 15;

/** Reframes a problem from all five angles, dealt out among the passes. */
export async function reframe(
  panel: Panel,
  { problem, context, passes }: { problem: string; context?: string | undefined; passes: number },
): Promise<Divergence> {
  const evidence = fenceAll({ context, problem });
  const hands = distribute(ANGLE_NAMES, passes);
  const answers = quorum(await panel.convene(hands.map((angles) => passFor(angles, evidence))), 1);
  const offered = answers.flatMap(({ value }) => value.perspectives);
  const missing = ANGLE_NAMES.filter((angle) => !offered.some(({ lens }) => lens === angle));
  const perspectives = distinct(offered)
    .slice(0, MAX_PERSPECTIVES)
    .toSorted((a, b) => ANGLE_NAMES.indexOf(a.lens) - ANGLE_NAMES.indexOf(b.lens))
    .map(({ lens, framing, implication }) => ({
      lens,
      framing: clip(framing, 800),
      implication: clip(implication, 800),
    }));
  return { perspectives, passes: answers.length, ...(missing.length > 0 && { missing_lenses: missing }) };
}

/** Deals the items round the passes like cards. Every item is in some hand, and no hand is empty. */
export function distribute<T>(items: readonly T[], passes: number): T[][] {
  return Array.from({ length: passes }, (_, seat) =>
    items.filter((_item, index) => index % passes === seat % items.length),
  );
}

function passFor(angles: readonly Angle[], evidence: string): Pass<{ perspectives: Perspective[] }> {
  const duties = angles.map((angle) => `- ${angle}: ${ANGLES[angle]}`).join("\n");
  return {
    instructions: INSTRUCTIONS,
    evidence,
    prompt: `Reframe the problem above, once for each of these lenses:\n${duties}`,
    // Every pass has the same schema, since a different one would spoil the providers' caches.
    schema: z.object({
      perspectives: z.array(
        z.object({ lens: z.enum(ANGLE_NAMES), framing: z.string(), implication: z.string() }),
      ),
    }),
    retry: true,
    violation({ perspectives }) {
      const filled = perspectives.filter(({ framing, implication }) => framing.trim() && implication.trim());
      const complete = angles.every((angle) => filled.some(({ lens }) => lens === angle));
      if (complete && perspectives.length === angles.length) return undefined;
      return `Give exactly one framing, with its implication, for each of: ${angles.join(", ")}.`;
    },
  };
}

/** Drops a framing whose words are nearly those of an earlier one (by Jaccard index). */
function distinct(perspectives: readonly Perspective[]): Perspective[] {
  const kept: { perspective: Perspective; words: Set<string> }[] = [];
  for (const perspective of perspectives) {
    const words = new Set(perspective.framing.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu));
    const repeats = kept.some((earlier) => {
      const shared = [...words].filter((word) => earlier.words.has(word)).length;
      return shared / (words.size + earlier.words.size - shared) >= SAME_FRAMING;
    });
    if (!repeats) kept.push({ perspective, words });
  }
  return kept.map(({ perspective }) => perspective);
}
