import { actionOf } from "./actions.ts";
import type { Harness } from "./answers.ts";
import { claudeOutcome, noteCreation } from "./claude-code.ts";
import { noteCreations } from "./codex.ts";
import { framedOutcome } from "./codex-output.ts";
import { isFields, parseJson, stringOf, textOf } from "./json.ts";
import { settle } from "./step-list.ts";
import type { Step, ToolCall } from "./steps.ts";

export interface HookCalls {
  /** A hook's `tool_calls`: one batch of `{tool_name, tool_input, tool_use_id, tool_response}`, or its JSON. */
  toolCalls: unknown;
  harness?: Harness | undefined;
  cwd?: string | undefined;
}

/** The steps, with the calls and results that a hook has seen and the transcript does not have yet. */
export function withHookCalls(steps: readonly Step[], { toolCalls, harness, cwd }: HookCalls): Step[] {
  const entries = [typeof toolCalls === "string" ? parseJson(toolCalls) : toolCalls].flat().filter(isFields);
  const merged = [...steps];
  const known = new Map(
    merged.flatMap((step, at) => (step.type === "call" && step.id ? [[step.id, { step, at }]] : [])),
  );
  const sibling = entries.map((entry) => known.get(stringOf(entry["tool_use_id"]))).find(Boolean);
  const batch = sibling?.step.batch ?? (merged.findLast((step) => step.type === "call")?.batch ?? 0) + 1;

  for (const entry of entries) {
    const id = stringOf(entry["tool_use_id"]);
    const found = known.get(id);
    if (found ? found.step.status !== "pending" : !stringOf(entry["tool_name"])) continue;
    const action = actionOf(stringOf(entry["tool_name"]), entry["tool_input"], cwd);
    const call: ToolCall = found
      ? structuredClone(found.step)
      : { type: "call", id, batch, ...action, status: "pending", output: "", time: Date.now() };
    const given = entry["tool_response"];
    const response = isFields(given) ? textOf(given["content"]) || JSON.stringify(given) : textOf(given);
    if (harness === "codex") {
      const framed = call.kind === "shell" ? undefined : framedOutcome(response);
      settle(call, framed ?? { status: "unknown", output: response });
      noteCreations(call);
    } else {
      settle(call, claudeOutcome(call, response));
      noteCreation(call);
    }
    merged[found?.at ?? merged.length] = call;
  }
  return merged;
}
