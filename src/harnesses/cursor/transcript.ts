import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONTINUE_OPENING } from "../answers.ts";
import { type Fields, fieldsOf, isFields, listOf, stringOf, tagged, textOf } from "../fields.ts";
import type { TranscriptFormat } from "../harness.ts";
import { namesIn } from "../session-files.ts";
import type { StepList } from "../step-list.ts";
import { readAction } from "./tools.ts";

export const format: TranscriptFormat = {
  wrote: ({ role, message }) => typeof role === "string" && isFields(message),
  isHeader: () => false,
  sessionsOf: () => [],
  createReader,

  /** No record names its folder, and a longer name may be a sibling's, so only `root`'s own sessions are found. */
  async findSessions(root, folder) {
    const slug = (root.match(/[a-z\d]+/gi) ?? []).join("-").toLowerCase();
    const projects = (await namesIn(join(folder, "projects"))).filter((name) => name.toLowerCase() === slug);
    const found: string[] = [];
    for (const sessions of projects.map((name) => join(folder, "projects", name, "agent-transcripts"))) {
      for (const name of await namesIn(sessions))
        found.push(name.endsWith(".jsonl") ? join(sessions, name) : join(sessions, name, `${name}.jsonl`));
    }
    return found.filter((path) => existsSync(path));
  },

  findSubagent: async () => undefined,
};

/** It records no results. Every call stays pending, which shows neither a failure nor a loop. */
function createReader(list: StepList): (record: Fields) => void {
  let calls = 0;
  return ({ role, message }) => {
    const { content } = fieldsOf(message);
    const text = textOf(content);
    if (role === "user") {
      const prompt = tagged(text, "user_query") ?? text;
      list.say(prompt.startsWith(CONTINUE_OPENING) ? "hook" : "user", prompt);
    }
    if (role !== "assistant") return;
    list.startBatch();
    list.say("assistant", text.replaceAll("[REDACTED]", "").trim());
    for (const { type, name, input } of listOf(content).map(fieldsOf)) {
      if (type !== "tool_use") continue;
      const { server, toolName, arguments: args } = fieldsOf(input);
      const action =
        name === "CallMcpTool"
          ? readAction(`mcp__${stringOf(server)}__${stringOf(toolName)}`, args, undefined)
          : readAction(stringOf(name), input, undefined);
      list.add(`call-${++calls}`, action);
    }
  };
}
