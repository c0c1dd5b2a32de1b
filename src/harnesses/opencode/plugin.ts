import { isMainThread } from "node:worker_threads";
import type { Advice, HookEvent } from "../harness.ts";
import { createRunner, type PluginData } from "../plugins/runner.ts";
import type { Hooks, Host, MessageInfo, Part, Reply } from "./plugin-api.ts";

// The plugin that opencode loads. It forwards events to `backsight hook opencode`, and applies the answers.
//
// opencode has no stop hook, and once it is idle `opencode run` exits and a subagent has reported. The last
// moment at which a turn can be kept going is the end of a text, when nobody knows yet whether a call follows.
// So each text is sent as a tentative stop, and an objection is queued as a message. Before the next request,
// that message either becomes the real stop or, if a call did follow, is hidden from the model.

declare const BACKSIGHT: PluginData;

interface Session {
  /** The session that the user began, which for a subagent is another. */
  root: string;
  prompt?: MessageInfo;
  reply?: MessageInfo;
  /** The latest text, and the message that it is in. */
  said?: { messageID: string; text: string };
  /** The replies that last made a call, were objected to, and were sent as a real stop. */
  called?: string;
  objected?: string;
  stopped?: string;
  continued: boolean;
  /** What the model is told with its next result. */
  owed: string[];
  /** The calls that we refused. */
  held: Set<string | undefined>;
  /** The stops that opencode does not wait for, with those of its subagents. */
  stopping?: Promise<unknown>;
}

export async function Backsight({ client, directory }: Host): Promise<Hooks> {
  const runner = createRunner(BACKSIGHT);
  const sessions = new Map<string, Session>();
  /** By a call's part, what is added to its error. A failed call has no hook that could add it for good. */
  const failures = new Map<string, Promise<string | undefined> | undefined>();
  let closing = false;

  async function sessionOf(id: string): Promise<Session> {
    const known = sessions.get(id);
    if (known) return known;
    const parent = (await client.session.get({ path: { id } }).catch(() => undefined))?.data?.parentID;
    const root = parent ? (await sessionOf(parent)).root : id;
    const session = sessions.get(id) ?? { root, continued: false, owed: [], held: new Set() };
    sessions.set(id, session);
    return session;
  }

  async function send(type: HookEvent["type"], name: string, id: string, fields: object): Promise<Advice> {
    const { root, prompt } = await sessionOf(id);
    const advice = await runner.send(type, {
      hook_event_name: name,
      session_id: root,
      agent_id: root === id ? undefined : id,
      cwd: directory,
      model: prompt?.model?.modelID,
      ...fields,
    });
    if (advice.notice) notify(advice.notice);
    return advice;
  }

  function notify(message: string): void {
    // Under the terminal UI, plugins run in a worker.
    if (isMainThread) process.stderr.write(`${message}\n`);
    toast(message);
  }

  function toast(message: string): void {
    client.tui.showToast({ body: { message, variant: "warning", duration: 20_000 } }).catch(() => {});
  }

  async function sendResult(name: string, id: string, fields: object): Promise<string | undefined> {
    const session = await sessionOf(id);
    await session.stopping;
    const { tell } = await send("after", name, id, fields);
    return [...session.owed.splice(0), ...(tell ? [tell] : [])].join("\n\n") || undefined;
  }

  function sendStop(name: string, id: string, { said, continued }: Session, reply: string): Promise<Advice> {
    const text = said?.messageID === reply ? said.text : "";
    return send("stop", name, id, { last_assistant_message: text, stop_hook_active: continued });
  }

  /** Adds a message that the user does not see. It has the prompt's settings, which would else be reset. */
  async function object(
    id: string,
    { prompt }: Session,
    reply: string,
    text: string,
    noReply: boolean,
  ): Promise<void> {
    const { agent, model, variant = model?.variant, system, format, tools } = prompt ?? {};
    const parts = [{ type: "text", text, synthetic: true, metadata: { backsight: reply } }];
    const request = { path: { id }, body: { agent, model, variant, system, format, tools, noReply, parts } };
    await (noReply ? client.session.prompt(request) : client.session.promptAsync(request)).catch(() => {});
  }

  async function atIdle(id: string, session: Session): Promise<void> {
    const { reply } = session;
    if (!reply || reply.error || reply.summary || session.stopped === reply.id) return;
    session.stopped = reply.id;
    const { tell } = await sendStop("session.idle", id, session, reply.id);
    // Only the watchdog can object this late.
    if (!tell || session.continued || session.root !== id) return;
    if (closing) notify(tell);
    else await object(id, session, reply.id, tell, false);
  }

  async function settleObjection(objection: Part, reply: Reply | undefined): Promise<void> {
    if (!reply || reply.info.error || reply.parts.some(({ type }) => type === "tool")) {
      objection.ignored = true;
      return;
    }
    const session = await sessionOf(objection.sessionID);
    if (session.objected !== reply.info.id || session.continued) return;
    if (session.stopped !== reply.info.id) {
      const { tell } = await sendStop("session.idle", objection.sessionID, session, reply.info.id);
      objection.text = tell ?? objection.text;
    }
    session.stopped = reply.info.id;
    session.continued = true;
  }

  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await sessionOf(sessionID);
      session.prompt = message;
      // This or another copy of the plugin may be the one that objects.
      session.objected = parts[0]?.metadata?.backsight ?? session.objected;
      const typed = parts.filter(({ synthetic }) => !synthetic);
      if (typed.length === 0) return;
      await session.stopping;
      Object.assign(session, { continued: false, objected: undefined, reply: undefined });
      const prompt = typed.flatMap(({ text }) => text ?? []).join("\n");
      const { tell } = await send("prompt", "chat.message", sessionID, { prompt });
      // Parts are kept in the order of their ids.
      const id = `${parts.at(-1)?.id}b`;
      if (tell)
        parts.push({ id, sessionID, messageID: message.id, type: "text", text: tell, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      if (BACKSIGHT.harmless.includes(tool)) return;
      const [session, call] = [await sessionOf(sessionID), callOf(tool, callID, args)];
      const { hold, tell } = await send("before", "tool.execute.before", sessionID, call);
      if (tell) session.owed.push(tell);
      if (!hold) return;
      session.held.add(callID);
      // A plugin has no way to ask, and the terminal UI does not show why a call failed.
      if (hold.question) toast(hold.question);
      throw new Error(hold.reason);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      if (!result) return;
      const { output, metadata, content } = result;
      const { exit, exists, sessionId } = metadata ?? {};
      const text = output ?? content?.flatMap((block) => block.text ?? []).join("\n");
      const tool_response = { output: text, metadata: { exit, exists, sessionId } };
      const tell = await sendResult("tool.execute.after", sessionID, {
        ...callOf(tool, callID, args),
        tool_response,
      });
      // An MCP server's result is still a list of blocks.
      if (tell && Array.isArray(content)) content.push({ type: "text", text: tell });
      else if (tell) result.output = `${output}\n\n<backsight>\n${tell}\n</backsight>`;
    },

    async "experimental.text.complete"({ sessionID, messageID }, { text }) {
      const session = await sessionOf(sessionID);
      const { said, reply, continued, called, objected } = session;
      session.said = { messageID, text: said?.messageID === messageID ? `${said.text}\n${text}` : text };
      if (continued || [called, objected].includes(messageID) || reply?.summary || !text.trim()) return;
      const { tell } = await sendStop("experimental.text.complete", sessionID, session, messageID);
      if (tell) await object(sessionID, session, messageID, tell, true);
    },

    async "experimental.chat.messages.transform"(_input, { messages }) {
      for (const part of messages.flatMap(({ parts }) => parts)) {
        const added = part.state?.status === "error" && (await failures.get(part.id));
        if (part.state && added) part.state.error = `${part.state.error}\n\n${added}`;
        const about = part.metadata?.backsight;
        if (!about) continue;
        const reply = messages.find(({ info }) => info.id === about);
        await settleObjection(part, reply);
      }
    },

    async event({ event: { type, properties } }) {
      const { info, part, sessionID = info?.sessionID ?? part?.sessionID ?? "" } = properties ?? {};
      const session = sessions.get(sessionID);
      if (type === "session.deleted") sessions.delete(sessionID);
      if (!session) return;
      if (type === "message.updated" && info?.role === "assistant") session.reply = info;
      if (type === "session.idle") {
        const root = sessions.get(session.root) ?? session;
        root.stopping = Promise.allSettled([root.stopping, atIdle(sessionID, session)]).then(() => {});
      }
      if (type !== "message.part.updated" || !part?.state) return;
      session.called = part.messageID;
      if (part.state.status !== "error" || failures.has(part.id)) return;
      const fields = { ...callOf(part.tool, part.callID, part.state.input), error: part.state.error };
      failures.set(
        part.id,
        session.held.delete(part.callID) ? undefined : sendResult(type, sessionID, fields),
      );
    },

    async dispose() {
      closing = true;
      for (const { stopping } of sessions.values()) await stopping;
      await runner.settled();
    },
  };
}

function callOf(tool: string | undefined, id: string | undefined, input: unknown): object {
  return { tool_name: tool, tool_use_id: id, tool_input: input };
}
