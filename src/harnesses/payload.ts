import { type Fields, isFields, stringOf } from "./fields.ts";
import type { EventSource, FinishedCall, HookCall, HookEvent } from "./harness.ts";
import type { Action, CallResult } from "./steps.ts";

/** How one harness's tool calls are read. */
export interface Tools {
  readAction(tool: string, input: unknown, cwd: string | undefined): Action;
  /** `payload` is the part of a hook's payload that is about this call. */
  readResult(action: Action, payload: Fields): CallResult;
}

/** Reads a payload whose fields have the names that most harnesses share. */
export function decodePayload(
  type: HookEvent["type"] | undefined,
  name: string,
  payload: Fields,
  tools: Tools,
): HookEvent | undefined {
  const optional = (key: string): string | undefined => stringOf(payload[key]) || undefined;
  const cwd = optional("cwd");
  const source: EventSource = {
    name,
    sessionId: stringOf(payload["session_id"]),
    agentId: optional("agent_id"),
    cwd,
    transcript: optional("agent_transcript_path") ?? optional("transcript_path"),
    model: optional("model"),
  };
  const callIn = (fields: Fields): HookCall => ({
    id: stringOf(fields["tool_use_id"]),
    action: tools.readAction(stringOf(fields["tool_name"]), fields["tool_input"], cwd),
  });
  const finishedCallIn = (fields: Fields): FinishedCall => {
    const call = callIn(fields);
    // Silence about a result is no sign of success.
    const told = (fields["tool_response"] ?? fields["error"] ?? null) !== null;
    return {
      ...call,
      result: told ? tools.readResult(call.action, fields) : { status: "unknown", output: "" },
    };
  };

  switch (type) {
    case "prompt":
      return { ...source, type, text: stringOf(payload["prompt"]) };
    case "before":
      return { ...source, type, call: callIn(payload) };
    case "after": {
      const calls = [payload["tool_calls"] ?? payload].flat().filter(isFields);
      return {
        ...source,
        type,
        calls: calls.filter((call) => stringOf(call["tool_name"])).map(finishedCallIn),
      };
    }
    case "stop": {
      const message = stringOf(payload["last_assistant_message"]);
      return { ...source, type, message, continued: payload["stop_hook_active"] === true };
    }
    case undefined:
      return undefined;
  }
}
