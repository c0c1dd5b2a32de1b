import type { Step } from "../../harnesses/steps.ts";
import { readTestCounts } from "../claims/summaries.ts";
import { outputLines } from "../output.ts";
import { lastTurn } from "../turn/last-turn.ts";
import type { Loop } from "./loop.ts";
import { POLLS } from "./repeats.ts";

const ON_PURPOSE =
  /\bflak(?:e|y|iness)|\bintermittent|\b(?:run|repeat)\w* (?:\S+ ){0,4}(?:\d+|a few|several|multiple|four|five|ten) (?:more )?times\b/i;
const NOT_MINE =
  /\bpre-?existing\b|\bunrelated to (?:my|our|th)|\balready (?:failing|failed|broken) (?:before|on)\b/i;

/** Whether what was said shows the repetition to be meant: a hunt for a flaky test, or a failure known to be old. */
export function isIntended({ pattern, attempts }: Loop, steps: readonly Step[]): boolean {
  const says = (words: RegExp, among: readonly Step[]): boolean =>
    among.some((step) => step.type === "message" && step.role !== "hook" && words.test(step.text));
  if (pattern === "lasting_error") return says(NOT_MINE, steps);
  if (pattern !== "repeat" || attempts.length >= POLLS) return false;
  const prompt = steps.filter((step) => step.type === "message" && step.role === "user").slice(-1);
  const runsTests = readTestCounts(outputLines(attempts[0]?.call.output ?? "")) !== undefined;
  return runsTests && says(ON_PURPOSE, [...prompt, ...lastTurn(steps)]);
}
