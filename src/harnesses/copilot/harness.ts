import { join, resolve } from "node:path";
import { userHome } from "../../settings/home.ts";
import { fit, permission, systemMessage } from "../answers.ts";
import { type Fields, fieldsOf, stringOf } from "../fields.ts";
import type { Advice, Harness, HookEvent } from "../harness.ts";
import { decodePayload } from "../payload.ts";
import type { CallKind } from "../steps.ts";
import { FINISH_TOOL, tools } from "./tools.ts";

// Copilot CLI and VS Code read the same hook files, so one entry gets the payloads of both.

const events: Harness["events"] = {
  UserPromptSubmit: "prompt",
  PreToolUse: "before",
  PostToolUse: "after",
  PostToolUseFailure: "after",
  Stop: "stop",
  SubagentStop: "stop",
};

/** VS Code ignores matchers, and so asks about these too. */
const HARMLESS: readonly CallKind[] = ["read", "search", "poll"];

export const copilot: Harness = {
  id: "copilot",
  name: "Copilot",
  alias: "vscode",
  clients: /copilot|visual studio code/i,
  events,
  decode,
  // Claude Code gives no time, and keeps its transcripts elsewhere.
  sent: ({ timestamp, transcript_path: path }) =>
    typeof timestamp === "string" &&
    (!path || /[/\\](?:events|transcripts[/\\][^/\\]+)\.jsonl$/.test(stringOf(path))),
  encode(event, advice) {
    const answer = answerTo(event, advice);
    // The CLI reads the flat fields, and VS Code the nested ones.
    const nested = Object.keys(answer).length > 0 && { hookEventName: event.name, ...answer };
    return { ...answer, ...(nested && { hookSpecificOutput: nested }), ...systemMessage(advice.notice) };
  },
  // The CLI shows the user only a line of progress, which to VS Code would spoil the answer.
  preface: ({ systemMessage: message }, env) =>
    message && env["COPILOT_PROJECT_DIR"] ? { type: "progress", message } : undefined,
  hearsBeforeCalls: true,
  transcriptOf: (sessionId, env) =>
    env["COPILOT_PROJECT_DIR"] && /^[\w-]+$/.test(sessionId)
      ? join(copilot.folder(env), "session-state", sessionId, "events.jsonl")
      : undefined,
  folder: (env) => resolve(env["COPILOT_HOME"] || join(userHome(env), ".copilot")),
  scratch: /\/\.copilot\/session-state\/[^/]+\/(?:plan\.md$|(?:files|research)(?:\/|$))/,
  variables: ["COPILOT_HOME"],
  loadSetup: async () => (await import("./setup.ts")).setupOf(copilot),
  loadTranscriptFormat: async () => (await import("./transcript.ts")).format,
};

function decode(name: string, payload: Fields): HookEvent | undefined {
  const parent = stringOf(payload["parent_agent_id"]);
  // A subagent of the CLI has a session of its own. It fires Stop and then SubagentStop, which has its text.
  if (parent && name === "Stop") return undefined;
  const decoded = decodePayload(
    events[name],
    name,
    {
      ...payload,
      session_id: parent || payload["session_id"],
      // VS Code's transcript has the id without this ending.
      tool_use_id: stringOf(payload["tool_use_id"]).split("__vscode-")[0],
      tool_response: fieldsOf(payload["tool_result"])["text_result_for_llm"] ?? payload["tool_response"],
    },
    tools,
  );
  const event = decoded && { ...decoded, stamp: stringOf(payload["timestamp"]) };
  // Once that call has run, nothing that a stop's hook says will continue the turn.
  if (event && payload["tool_name"] === FINISH_TOOL) {
    if (event.type !== "before") return undefined;
    const { call, ...source } = event;
    return { ...source, type: "stop", message: stringOf(call.action.input["summary"]), continued: false };
  }
  if (event?.type === "before" && HARMLESS.includes(event.call.action.kind)) return undefined;
  if (event?.type === "prompt" && event.text.startsWith("<system_notification>")) return undefined;
  return event?.type === "stop" && name === "Stop" && !event.message
    ? { ...event, lacksMessage: true }
    : event;
}

function answerTo({ type, name }: HookEvent, { hold, tell }: Advice): Fields {
  if (hold) return permission(hold);
  if (!tell) return {};
  if (type === "stop" && name === "PreToolUse") return permission({ reason: tell });
  return type === "stop" ? { decision: "block", reason: fit(tell) } : { additionalContext: fit(tell) };
}
