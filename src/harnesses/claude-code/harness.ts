import { join, resolve } from "node:path";
import { userHome } from "../../settings/home.ts";
import { context, permission, systemMessage } from "../answers.ts";
import type { Fields } from "../fields.ts";
import type { Advice, Harness, HookEvent } from "../harness.ts";
import { decodePayload } from "../payload.ts";
import { NOTICE } from "../step-list.ts";
import { readNotification, tools } from "./tools.ts";

const events: Harness["events"] = {
  UserPromptSubmit: "prompt",
  PreToolUse: "before",
  // A refused edit fires only this one of the three.
  PostToolBatch: "after",
  PostToolUse: "after",
  PostToolUseFailure: "after",
  Stop: "stop",
  SubagentStop: "stop",
};

export const claudeCode: Harness = {
  id: "claude-code",
  name: "Claude Code",
  clients: /claude/i,
  lab: "anthropic",
  events,
  decode(name, payload) {
    const event = decodePayload(events[name], name, payload, tools);
    // Word that a background job has ended comes as a prompt.
    const result = event?.type === "prompt" && readNotification(event.text);
    if (!event || !result) return event;
    return { ...event, type: "after", calls: [{ id: `notice-${result.polled}`, action: NOTICE, result }] };
  },
  encode: (event, advice) => ({ ...answerTo(event, advice), ...systemMessage(advice.notice) }),
  hearsBeforeCalls: true,
  folder: (env) => resolve(env["CLAUDE_CONFIG_DIR"] || join(userHome(env), ".claude")),
  scratch:
    /\/\.claude(?:-[\w-]+)?\/(?:plans|todos|tasks|memory|memories|agent-memory(?:-local)?|scratch(?:pad)?|te?mp|projects\/[^/]+\/memory)(?:\/|$)/,
  variables: ["CLAUDE_PROJECT_DIR"],
  loadSetup: async () => (await import("./setup.ts")).setupOf(claudeCode),
  loadTranscriptFormat: async () => (await import("./transcript.ts")).format,
};

/** Context continues a turn as a block does, but is not shown as a hook's error. After calls, a block would halt the agent. */
function answerTo(event: HookEvent, { hold, tell }: Advice): Fields {
  if (!hold) return context(event.type === "stop" && event.agentId ? "SubagentStop" : event.name, tell);
  return { hookSpecificOutput: { hookEventName: event.name, ...permission(hold) } };
}
