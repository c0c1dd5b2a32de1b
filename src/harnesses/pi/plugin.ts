import type { Advice, HookEvent } from "../harness.ts";
import { createRunner, type PluginData } from "../plugins/runner.ts";

// The extension that pi loads. It forwards events to `backsight hook pi`, and applies the answers.

declare const BACKSIGHT: PluginData;

interface Block {
  type: string;
  text?: string;
}

interface Message {
  role: string;
  content?: string | Block[];
}

interface ToolCall {
  toolName: string;
  toolCallId: string;
  /** Set if a script made the call. */
  parentToolCallId?: string;
  input: unknown;
}

/** The parts of pi's API that are used. */
interface Events {
  before_agent_start: { prompt?: string };
  message_end: { message: Message };
  tool_call: ToolCall;
  tool_result: ToolCall & { content: Block[]; structuredContent?: unknown; isError: boolean };
  agent_before_settle: {
    outcome: string;
    continue: boolean;
    entries: { type: string; customType?: string }[];
    context: { contextMessages: Message[] };
  };
}

interface Context {
  cwd: string;
  hasUI: boolean;
  model?: { id: string };
  signal?: AbortSignal;
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined };
  ui: {
    confirm(title: string, message: string, options: { signal?: AbortSignal }): Promise<boolean>;
    notify(message: string, type: "warning"): void;
  };
}

interface Pi {
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], context: Context) => unknown,
  ): void;
}

const MARK = "backsight";

export default function backsight(pi: Pi): void {
  const runner = createRunner(BACKSIGHT);
  /** The prompt that began this run has been sent, and has yet to come by as a message. */
  let announced = false;
  let continued = false;
  /** What the model is told with its next result, since the event had no way to reach it. */
  const owed: string[] = [];

  async function send(
    type: HookEvent["type"],
    name: string,
    fields: object,
    context: Context,
  ): Promise<Advice> {
    const advice = await runner.send(type, {
      hook_event_name: name,
      session_id: context.sessionManager.getSessionId(),
      transcript_path: context.sessionManager.getSessionFile(),
      cwd: context.cwd,
      model: context.model?.id,
      ...fields,
    });
    if (advice.notice && context.hasUI) context.ui.notify(advice.notice, "warning");
    else if (advice.notice) process.stderr.write(`${advice.notice}\n`);
    return advice;
  }

  function sendPrompt(prompt: string, context: Context): Promise<Advice> {
    continued = false;
    return send("prompt", "before_agent_start", { prompt }, context);
  }

  pi.on("before_agent_start", async ({ prompt }, context) => {
    announced = prompt !== undefined;
    if (prompt === undefined) return undefined;
    const { tell } = await sendPrompt(prompt, context);
    return tell ? { message: note(tell) } : undefined;
  });

  // What the user types while the agent works joins the run with no event of its own.
  pi.on("message_end", async ({ message }, context) => {
    if (message.role !== "user") return;
    const { tell } = announced ? {} : await sendPrompt(textOf(message), context);
    announced = false;
    if (tell) owed.push(tell);
  });

  pi.on("tool_call", async (event, context) => {
    if (BACKSIGHT.harmless.includes(event.toolName)) return undefined;
    const { hold, tell } = await send("before", "tool_call", callOf(event), context);
    if (tell) owed.push(tell);
    if (!hold) return undefined;
    const { hasUI, ui, signal } = context;
    const approved = hold.question && hasUI && (await ui.confirm("Backsight", hold.question, { signal }));
    return approved ? undefined : { block: true, reason: hold.reason };
  });

  pi.on("tool_result", async (event, context) => {
    const { content, structuredContent, isError } = event;
    const tool_response = { content: content.filter(({ type }) => type === "text"), isError };
    const { tell } = await send("after", "tool_result", { ...callOf(event), tool_response }, context);
    if (tell) owed.push(tell);
    // A script's calls answer to the script, and only its own result reaches the model.
    if (owed.length === 0 || event.parentToolCallId) return undefined;
    return { content: [...content, { type: "text", text: owed.splice(0).join("\n\n") }], structuredContent };
  });

  pi.on("agent_before_settle", async (event, context) => {
    // A project's copy of this file may run beside the user's.
    continued ||= event.entries.some(({ customType }) => customType === MARK);
    if (event.continue || event.outcome !== "completed") return undefined;
    const reply = event.context.contextMessages.findLast(({ role }) => role === "assistant");
    const fields = { last_assistant_message: reply ? textOf(reply) : "", stop_hook_active: continued };
    const { tell } = await send("stop", "agent_before_settle", fields, context);
    if (!tell || continued) return undefined;
    continued = true;
    return { entries: [...event.entries, { type: "custom_message", ...note(tell) }], continue: true };
  });
}

function callOf({ toolName, toolCallId, input }: ToolCall): object {
  return { tool_name: toolName, tool_use_id: toolCallId, tool_input: input };
}

function note(content: string): object {
  return { customType: MARK, content, display: false };
}

function textOf({ content = "" }: Message): string {
  return typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n");
}
