import { claudeCode } from "./claude-code/harness.ts";
import { codex } from "./codex/harness.ts";
import { copilot } from "./copilot/harness.ts";
import { cursor } from "./cursor/harness.ts";
import { gemini } from "./gemini/harness.ts";
import type { Harness } from "./harness.ts";
import { opencode } from "./opencode/harness.ts";
import { pi } from "./pi/harness.ts";
import { qwen } from "./qwen/harness.ts";

export const HARNESSES: readonly Harness[] = [claudeCode, codex, gemini, copilot, cursor, qwen, opencode, pi];

/** Stands in when a caller names none, as hooks written for Parallax do. */
export const DEFAULT_HARNESS: Harness = claudeCode;

/** By its id, or as people type it: `claude`, `Gemini-CLI`, `qwen-code`, `cursor-agent`. */
export function harnessNamed(name: string | undefined): Harness | undefined {
  const bare = (text = ""): string => text.toLowerCase().replace(/[- ](?:code|cli|agent)$/, "");
  return HARNESSES.find(({ id, alias = id }) => [bare(id), alias].includes(bare(name)));
}

/** As words in a sentence: "A, B or C". */
export function namesOf(harnesses: readonly Harness[] = HARNESSES, joint: "or" | "and" = "or"): string {
  return harnesses
    .map(({ name }) => name)
    .join(", ")
    .replace(/, (?=[^,]+$)/, ` ${joint} `);
}
