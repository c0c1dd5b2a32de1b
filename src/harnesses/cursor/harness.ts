import { join, resolve } from "node:path";
import { userHome } from "../../settings/home.ts";
import { fit } from "../answers.ts";
import { type Fields, listOf, numberOf, stringOf } from "../fields.ts";
import type { Advice, EventSource, Harness, HookCall, HookEvent } from "../harness.ts";
import { readAction, readResult } from "./tools.ts";

const events: Harness["events"] = {
  beforeSubmitPrompt: "prompt",
  beforeShellExecution: "before",
  beforeMCPExecution: "before",
  preToolUse: "before",
  postToolUse: "after",
  postToolUseFailure: "after",
  afterMCPExecution: "after",
  stop: "stop",
  afterAgentResponse: "stop",
};

export const cursor: Harness = {
  id: "cursor",
  name: "Cursor",
  clients: /cursor/i,
  events,
  decode,
  sent: (payload) => "cursor_version" in payload,
  encode,
  hearsBeforeCalls: false,
  folder: (env) => resolve(join(userHome(env), ".cursor")),
  scratch: /\/\.cursor\/(?:plans|projects\/[^/]+\/(?:agent-notes|agent-tools|terminals))(?:\/|$)/,
  variables: [],
  loadSetup: async () => (await import("./setup.ts")).setupOf(cursor),
  loadTranscriptFormat: async () => (await import("./transcript.ts")).format,
};

function decode(name: string, payload: Fields): HookEvent | undefined {
  // The user's hooks run in ~/.cursor, and most events name no folder. On Windows a root reads "/c:/work".
  const root = stringOf(listOf(payload["workspace_roots"])[0]).replace(/^\/(?=[a-z]:)/i, "") || undefined;
  // The transcript is left out: it has neither ids nor results, so it would add to the journal only doubles.
  const source: EventSource = {
    name,
    sessionId: stringOf(payload["conversation_id"]),
    cwd: root ?? (stringOf(payload["cwd"]) || undefined),
    model: stringOf(payload["model_id"] || payload["model"]) || undefined,
    stamp: stringOf(payload["generation_id"]),
  };
  switch (events[name]) {
    case "prompt":
      return { ...source, type: "prompt", text: stringOf(payload["prompt"]) };
    case "before": {
      // Elsewhere it takes a question and runs the call, and a command in its sandbox runs with no prompt.
      const canAsk = name !== "preToolUse" && payload["sandbox"] !== true;
      return { ...source, type: "before", call: callIn(name, payload, source.cwd), canAsk };
    }
    case "after": {
      const call = callIn(name, payload, source.cwd);
      const calls = [{ ...call, result: readResult(call.action, payload) }];
      return { ...source, type: "after", calls, unheard: name === "afterMCPExecution" };
    }
    case "stop": {
      const continued = (numberOf(payload["loop_count"]) ?? 0) > 0;
      const stop = { ...source, type: "stop", message: stringOf(payload["text"]), continued } as const;
      if (name === "afterAgentResponse") return { ...stop, replyOnly: true };
      // A turn that the user ended is not to be continued.
      return payload["status"] === "completed" ? { ...stop, lacksMessage: true } : undefined;
    }
    case undefined:
      return undefined;
  }
}

function callIn(name: string, payload: Fields, root: string | undefined): HookCall {
  const { tool_name: tool, tool_input: input, mcp_server_name: server, command, cwd } = payload;
  const action =
    name === "beforeShellExecution"
      ? readAction("Shell", { command, cwd }, root)
      : name.endsWith("MCPExecution")
        ? readAction(`mcp__${stringOf(server)}__${stringOf(tool)}`, input, root)
        : readAction(stringOf(tool), input, root);
  // A command has no id before it runs, so it is known by its words throughout.
  return { id: action.tool === "Shell" ? "" : stringOf(payload["tool_use_id"]), action };
}

/** It has no way to tell the user alone, so a notice is dropped. */
function encode(event: HookEvent, { hold, tell }: Advice): Fields {
  if (hold) {
    const question = event.type === "before" && event.canAsk ? hold.question : undefined;
    return {
      permission: question ? "ask" : "deny",
      // Some versions give the model only this one of the two.
      user_message: fit(question ?? hold.reason),
      agent_message: fit(hold.reason),
    };
  }
  if (!tell || event.type === "before") return {};
  return { [event.type === "stop" ? "followup_message" : "additional_context"]: fit(tell) };
}
