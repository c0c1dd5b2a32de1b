import { join, resolve } from "node:path";
import { userHome } from "../../settings/home.ts";
import { context, decision, permission, systemMessage } from "../answers.ts";
import { type Fields, fieldsOf, listOf, stringOf } from "../fields.ts";
import type { Advice, Harness, HookEvent } from "../harness.ts";
import { decodePayload } from "../payload.ts";
import { folderIn } from "./folders.ts";
import { tools, userWordsIn } from "./tools.ts";

const events: Harness["events"] = {
  UserPromptSubmit: "prompt",
  PreToolUse: "before",
  PostToolUse: "after",
  PostToolUseFailure: "after",
  // Editors do not fire this one, so it serves only for the calls that the other two miss.
  PostToolBatch: "after",
  Stop: "stop",
  SubagentStop: "stop",
};

export const qwen: Harness = {
  id: "qwen",
  name: "Qwen Code",
  clients: /qwen/i,
  events,
  decode(name, payload) {
    const event = decodePayload(events[name], name, withModelsIds(name, payload), tools);
    if (event?.type === "after") return event.calls.length > 0 ? event : undefined;
    if (event?.type !== "prompt") return event;
    // `prompt` is all the text on its way to the model, which after calls is mostly none. `submitted_prompt` is the
    // user's alone, but a prompt from the history, or typed in Vim mode, has none.
    const text = stringOf(payload["submitted_prompt"]) || userWordsIn(event.text);
    return text ? { ...event, text } : undefined;
  },
  encode: (event, advice) => ({ ...answerTo(event, advice), ...systemMessage(advice.notice) }),
  hearsBeforeCalls: false,
  noticesOnlyAtStop: true,
  folder: (env) => folderIn("QWEN_HOME", env) ?? resolve(join(userHome(env), ".qwen")),
  scratch: /\/\.qwen\/(?:plans|todos|memory|memories|projects\/[^/]+\/memory)(?:\/|$)/,
  variables: [],
  loadSetup: async () => (await import("./setup.ts")).setupOf(qwen),
  loadTranscriptFormat: async () => (await import("./transcript.ts")).format,
};

/** `tool_use_id` is made up for the hooks, while a batch and the transcript have the model's own id. */
function withModelsIds(name: string, payload: Fields): Fields {
  if (name !== "PostToolBatch")
    return { ...payload, tool_use_id: payload["tool_call_id"] ?? payload["tool_use_id"] };
  // Such as an edit that was found not to apply while its diff was being made.
  const neverStarted = listOf(payload["tool_calls"]).filter(
    (call) => fieldsOf(fieldsOf(call)["tool_response"])["execution_status"] === "not_started",
  );
  return { ...payload, tool_calls: neverStarted };
}

function answerTo({ type, name }: HookEvent, { hold, tell }: Advice): Fields {
  if (!hold) return type === "stop" ? decision("block", tell) : context(name, tell);
  const { reason, question } = hold;
  // It drops any context that comes with a question.
  const { additionalContext: _, ...verdict } = permission({
    reason,
    question: question && withAdvice(question, reason),
  });
  return { hookSpecificOutput: { hookEventName: name, ...verdict } };
}

/** Where nobody can be asked, the call is refused and the model gets the question as the reason. */
function withAdvice(question: string, reason: string): string {
  const asked = question.split("\n");
  const advice = reason.split("\n").filter((line) => !asked.includes(line));
  return advice.length > 0
    ? [question, "", "For the agent, if this does not run:", ...advice].join("\n")
    : question;
}
