import type { Step } from "../../harnesses/steps.ts";
import { attemptsOf } from "../loops/attempts.ts";
import { brief, sentencesOf } from "../prose.ts";
import { type ChangedBy, outline } from "./activity.ts";

const MAX_PAIRS = 4;
const SHORTEST_SENTENCE = 20;
const SHARED_WORDS = 3;
const EARLIER_MESSAGES = 60;
const MAX_SENTENCES = 60;

/** Two statements of the agent's that may disagree. */
export interface StatementPair {
  earlier: string;
  final: string;
  /** What happened between them, which may explain a change of mind. */
  between: string;
}

const REVERSAL =
  /\b(?:not|no|never|none|nothing|cannot|without|instead|actually|wrong|incorrect|unnecessary|unused|unsafe)\b|n't\b/i;
/** Plans and questions assert nothing that could be contradicted. */
const INTENTION = /^(?:now,? |next,? |first,? )?(?:let me|let's|i'll|i will|i'm going to|i need to)\b|\?$/i;
const COMMON = new Set(
  "that this with from have has been were will would should could there their they them then than when what which also into only just does your about because after before still".split(
    " ",
  ),
);

function statementsIn(message: string): { text: string; words: Set<string>; reversed: boolean }[] {
  return sentencesOf(message)
    .filter(({ text }) => text.length >= SHORTEST_SENTENCE && !INTENTION.test(text))
    .slice(0, MAX_SENTENCES)
    .map(({ text }) => {
      const words = (
        text
          .toLowerCase()
          .replaceAll(/\w+n't/g, "")
          .match(/[\p{L}_]{4,}/gu) ?? []
      ).filter((word) => !COMMON.has(word));
      return {
        text,
        words: new Set(words.map((word) => word.replace(/(?:ing|ed|e?s|e)$/, ""))),
        reversed: REVERSAL.test(text),
      };
    });
}

/** The earlier statements most like a final one, where only one of the two is a denial. */
export function findPairs(
  finalMessage: string,
  steps: readonly Step[],
  changedBy?: ChangedBy,
): StatementPair[] {
  const finals = statementsIn(finalMessage);
  const spoken = steps.flatMap((step, at) =>
    step.type === "message" && step.role === "assistant" && !finalMessage.includes(step.text.trim())
      ? [{ text: step.text, at }]
      : [],
  );
  const scored = spoken.slice(-EARLIER_MESSAGES).flatMap(({ text, at }) =>
    statementsIn(text).flatMap((earlier) =>
      finals.flatMap((final) => {
        const shared = [...earlier.words].filter((word) => final.words.has(word)).length;
        const overlap = shared / Math.min(earlier.words.size, final.words.size);
        const opposed = earlier.reversed !== final.reversed && shared >= SHARED_WORDS && overlap >= 0.5;
        return opposed ? [{ earlier: earlier.text, final: final.text, at, overlap }] : [];
      }),
    ),
  );
  const best = scored.sort((a, b) => b.overlap - a.overlap || b.at - a.at).slice(0, 10 * MAX_PAIRS);
  return best
    .filter((pair, at) => best.findIndex(({ final }) => final === pair.final) === at)
    .slice(0, MAX_PAIRS)
    .map(({ earlier, final, at }) => ({
      earlier: brief(earlier, 600),
      final: brief(final, 600),
      between: describeBetween(steps.slice(at + 1), changedBy),
    }));
}

function describeBetween(steps: readonly Step[], changedBy: ChangedBy | undefined): string {
  const said = steps.flatMap((step) =>
    step.type === "message" && step.role === "user" ? `The user wrote: ${brief(step.text, 300)}` : [],
  );
  return [...said.slice(-3), outline(steps, { changedBy, most: 8 })].join("\n").trim();
}

/** Whether this turn got past something that had failed more than once, which may be worth remembering. */
export function overcameFailure(steps: readonly Step[]): boolean {
  const commands = attemptsOf(steps).filter(({ call }) => call.kind === "shell");
  return commands.some((attempt, at) => {
    const failures = commands.slice(0, at).filter(({ call }) => call.status === "failed");
    return (
      attempt.call.status === "ok" &&
      failures.length >= 2 &&
      failures.some(({ action }) => action === attempt.action)
    );
  });
}
