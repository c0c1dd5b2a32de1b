import { claudeCode } from "./claude-code/harness.ts";
import { codex } from "./codex/harness.ts";
import { copilot } from "./copilot/harness.ts";
import { cursor } from "./cursor/harness.ts";
import { gemini } from "./gemini/harness.ts";
import type { Harness } from "./harness.ts";
import { opencode } from "./opencode/harness.ts";
import { pi } from "./pi/harness.ts";

export const HARNESSES: readonly Harness[] = [claudeCode, codex, gemini, copilot, cursor, opencode, pi];

/** Stands in when a caller names none, as hooks written for Parallax do. */
export const DEFAULT_HARNESS: Harness = claudeCode;

export function harnessNamed(id: string | undefined): Harness | undefined {
  return HARNESSES.find((harness) => harness.id === id);
}

/** As words in a sentence: "A, B or C". */
export function namesOf(harnesses: readonly Harness[] = HARNESSES, joint: "or" | "and" = "or"): string {
  return harnesses
    .map(({ name }) => name)
    .join(", ")
    .replace(/, (?=[^,]+$)/, ` ${joint} `);
}
