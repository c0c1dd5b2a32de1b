import type { Fields } from "./fields.ts";
import type { Advice } from "./harness.ts";

// The pieces of hook answers that several harnesses share. Each shape is exact: one harness drops a whole
// answer, even a denial, for an unknown key, and another for a wrong event name or a null.

/** How every message that continues a turn begins. Some harnesses hand it back to us as a prompt. */
export const CONTINUE_OPENING = "Backsight: check this before you finish.";

/** For a harness that records a hold as it does any error of a tool. */
export function isHold(error: string): boolean {
  return error.startsWith("Backsight held this");
}

/** Past about 10,000 characters, harnesses show the model only a preview. */
const MAX_MESSAGE_CHARS = 9500;

/** Adds `text` to the model's context. */
export function context(hookEventName: string, text: string | undefined): Fields {
  return text ? { hookSpecificOutput: { hookEventName, additionalContext: fit(text) } } : {};
}

export function decision(verdict: "block" | "deny", reason: string | undefined): Fields {
  return reason ? { decision: verdict, reason: fit(reason) } : {};
}

/** A hold, for a harness that can put its question to the user. */
export function permission({ reason, question }: NonNullable<Advice["hold"]>): Fields {
  if (!question) return { permissionDecision: "deny", permissionDecisionReason: fit(reason) };
  return {
    permissionDecision: "ask",
    permissionDecisionReason: fit(question),
    // The model gets this whatever the user answers, and in a headless run, where a question is a denial.
    additionalContext: fit(`If that call ran, the user approved it. If it did not:\n${reason}`),
  };
}

/** Shows `text` to the user. */
export function systemMessage(text: string | undefined): Fields {
  return text ? { systemMessage: fit(text) } : {};
}

export function fit(text: string): string {
  const whole = text.length <= MAX_MESSAGE_CHARS ? text : `${text.slice(0, MAX_MESSAGE_CHARS)}… [cut]`;
  // A strict JSON parser rejects half a surrogate pair, which any cut on the way here may have left.
  return whole.replaceAll(/\p{Surrogate}/gu, "\ufffd");
}
