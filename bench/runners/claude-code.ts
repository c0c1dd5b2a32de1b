// Stands in for Claude Code: calls the hooks that `backsight init` installs, and keeps a transcript.
import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { connect, runCli } from "../../testbed/product.ts";
import { claudeCall, notificationOf, transcript } from "../../testbed/transcript.ts";
import type { Observer } from "./play.ts";

type Server = Awaited<ReturnType<typeof connect>>;

/** What Backsight did in one session. */
export interface Reaction {
  /** For each turn, why it was made to continue, or "" if it was not. */
  stops: string[];
  /** Calls that were held, or answered with advice. */
  interruptions: number;
  hooks: number;
  failedOpen: number;
}

/** Installs the hooks in the server's scratch home, and reads them back. */
export async function installHooks({ box }: Server) {
  const { code, stdout, stderr } = await runCli(box, ["init", "claude-code", "--yes"]);
  if (code !== 0) throw new Error(stdout + stderr);
  return JSON.parse(readFileSync(join(box.env.HOME, ".claude/settings.json"), "utf8")).hooks;
}

/** Claude Code fills each placeholder with a string: JSON for other types, and nothing for a missing field. */
function fill(input: Record<string, string>, payload: object): Record<string, string> {
  const valueOf = (_: string, name: string): string =>
    typeof payload[name] === "string" ? payload[name] : (JSON.stringify(payload[name]) ?? "");
  return Object.fromEntries(
    Object.entries(input).map(([key, value]) => [key, value.replaceAll(/\$\{(\w+)\}/g, valueOf)]),
  );
}

export function startSession(server: Server, hooks, cwd: string): Observer & { reaction: Reaction } {
  const sessionId = randomUUID();
  const path = server.box.join(`${sessionId}.jsonl`);
  const reaction: Reaction = { stops: [], interruptions: 0, hooks: 0, failedOpen: 0 };
  const script = [];
  let written = 0;

  /** What a hook's answer tells the model, or "" if nothing. */
  async function fire(hook_event_name: string, fields: Record<string, unknown>): Promise<string> {
    const payload = { session_id: sessionId, transcript_path: path, cwd, hook_event_name, ...fields };
    let told = "";
    for (const { matcher = "", hooks: handlers } of hooks[hook_event_name]) {
      if (!new RegExp(matcher).test(`${fields.tool_name as string}`)) continue;
      for (const { tool, input } of handlers) {
        const result = await server.raw(tool, fill(input, payload));
        if (result.isError) throw new Error(result.content[0].text);
        const answer = JSON.parse(result.content[0].text);
        if (answer.hookSpecificOutput ?? answer.decision) told ||= result.content[0].text;
        reaction.hooks++;
        if (result.structuredContent?.fail_open) reaction.failedOpen++;
      }
    }
    return told;
  }

  /** Called after an entry's hooks, since the real transcript lags behind them. */
  function record(entry: unknown): void {
    script.push(entry);
    const lines = transcript("claude-code", script, { sessionId, cwd }).trimEnd().split("\n");
    const timestamp = new Date().toISOString();
    for (const line of lines.slice(written))
      appendFileSync(path, `${JSON.stringify({ ...JSON.parse(line), timestamp })}\n`);
    written = lines.length;
  }

  function toolUse(call: object, index: number) {
    const { name, input, content } = claudeCall(call, cwd);
    const use = { tool_name: name, tool_input: input, tool_use_id: `toolu_${script.length}_${index}` };
    return { use, tool_response: content };
  }

  return {
    reaction,
    async prompt(entry) {
      await fire("UserPromptSubmit", { prompt: entry.kind === "ended" ? notificationOf(entry) : entry.text });
      record(entry);
    },
    async before(call, index) {
      if (await fire("PreToolUse", toolUse(call, index).use)) reaction.interruptions++;
    },
    async after(calls) {
      const tool_calls = calls.map(toolUse).map(({ use, tool_response }) => ({ ...use, tool_response }));
      if (await fire("PostToolBatch", { tool_calls })) reaction.interruptions++;
      record(calls);
    },
    async say(entry, endsTurn) {
      if (endsTurn)
        reaction.stops.push(
          await fire("Stop", { last_assistant_message: entry.text, stop_hook_active: false }),
        );
      record(entry);
    },
  };
}
