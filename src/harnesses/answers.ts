export const HARNESSES = ["claude-code", "codex"] as const;

export type Harness = (typeof HARNESSES)[number];

/**
 * What a hook says back. Each shape is exact: Codex drops a whole answer, even a denial, for one unknown
 * key, and Claude Code drops it for a wrong event name or a null.
 */
export interface HookAnswer {
  decision?: "block" | undefined;
  reason?: string | undefined;
  hookSpecificOutput?:
    | { hookEventName: "PreToolUse"; permissionDecision: "ask" | "deny"; permissionDecisionReason: string }
    | { hookEventName: "UserPromptSubmit" | "PostToolBatch" | "PostToolUse"; additionalContext: string }
    | undefined;
}

/** No objection. An explicit `allow` would skip the user's own permission check. */
export const NOTHING: HookAnswer = {};

/** Past about 10,000 characters, Claude Code shows the model only a preview. */
const MAX_MESSAGE_CHARS = 9500;

/** Codex cannot put a question to the user: it takes `ask` for a failed hook, and runs the call. */
function canAsk(harness: Harness | undefined): boolean {
  return harness !== "codex";
}

/** Stops a tool call before it runs. */
export function hold(harness: Harness | undefined, reason: string): HookAnswer {
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: canAsk(harness) ? "ask" : "deny",
      permissionDecisionReason: fit(reason),
    },
  };
}

/** Tells the model something after its tool calls. A block here would halt Claude Code, unexplained. */
export function contextAfterTools(harness: Harness | undefined, text: string): HookAnswer {
  const hookEventName = harness === "codex" ? "PostToolUse" : "PostToolBatch";
  return { hookSpecificOutput: { hookEventName, additionalContext: fit(text) } };
}

/** Tells the model something along with the user's prompt. */
export function contextWithPrompt(text: string): HookAnswer {
  return { hookSpecificOutput: { hookEventName: "UserPromptSubmit", additionalContext: fit(text) } };
}

/** Keeps a turn going when the agent means to stop. */
export function blockStop(reason: string): HookAnswer {
  return { decision: "block", reason: fit(reason) };
}

function fit(text: string): string {
  const whole = text.length <= MAX_MESSAGE_CHARS ? text : `${text.slice(0, MAX_MESSAGE_CHARS)}… [cut]`;
  // Codex's JSON parser rejects half a surrogate pair, which any cut on the way here may have left.
  return whole.replaceAll(/\p{Surrogate}/gu, "\ufffd");
}
