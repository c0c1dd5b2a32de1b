import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathWithin } from "../../paths.ts";
import { CONTINUE_OPENING } from "../answers.ts";
import { type Fields, fieldsOf, listOf, stringOf, textOf } from "../fields.ts";
import type { TranscriptFormat } from "../harness.ts";
import { findFileEndingIn, namesIn } from "../session-files.ts";
import type { StepList } from "../step-list.ts";
import { readResult, tools } from "./tools.ts";

const isHeader = (record: Fields): boolean => Boolean(record["sessionId"] && record["projectHash"]);

export const format: TranscriptFormat = {
  wrote: (record) => isHeader(record) || record["type"] === "gemini" || "$set" in record,
  isHeader,
  // A subagent's file names its own session, not the one that its hooks do.
  sessionsOf: (record) => (record["kind"] === "subagent" ? [] : [record["sessionId"]]),
  modelOf: (record) => record["model"],
  createReader,

  async findSessions(root, folder) {
    const found: string[] = [];
    for (const name of await namesIn(join(folder, "tmp"))) {
      const [marker, chats] = [
        join(folder, "tmp", name, ".project_root"),
        join(folder, "tmp", name, "chats"),
      ];
      if (!existsSync(marker) || pathWithin(root, (await readFile(marker, "utf8")).trim()) === undefined)
        continue;
      for (const file of await namesIn(chats))
        if (/^session-.*\.jsonl$/.test(file)) found.push(join(chats, file));
    }
    return found;
  },

  findSubagent: (parent, agentId) => findFileEndingIn(dirname(parent), `${agentId}.jsonl`, true),
};

/** A reply is written again whenever one of its calls moves on, each time under the same id. */
function createReader(list: StepList): (record: Fields) => void {
  let cwd: string | undefined;
  let reply: unknown;
  let said = false;

  function user(text: string): void {
    if (text.startsWith("<session_context>"))
      cwd = /\*\*Workspace Directories:\*\*\s+- (.+)/.exec(text)?.[1] ?? cwd;
    else if (text) list.say(text.startsWith(CONTINUE_OPENING) ? "hook" : "user", withoutHookContext(text));
  }

  function model(record: Fields): void {
    if (record["id"] !== reply) {
      list.startBatch();
      [reply, said] = [record["id"], false];
    }
    const text = textOf(record["content"]);
    if (text && !said) list.say("assistant", text);
    said ||= text !== "";
    for (const call of listOf(record["toolCalls"])) called(fieldsOf(call));
  }

  function called({ id, name, args, status, result, resultDisplay, agentId }: Fields): void {
    const call =
      list.find(stringOf(id)) ?? list.add(stringOf(id), tools.readAction(stringOf(name), args, cwd));
    if (status === "cancelled") list.settle(call, { status: "denied", output: "" });
    if (status !== "success" && status !== "error") return;
    const { output, error } = fieldsOf(fieldsOf(fieldsOf(listOf(result)[0])["functionResponse"])["response"]);
    const text = withoutHookContext(stringOf(error ?? output));
    list.settle(call, {
      ...readResult(call, text, status === "error", resultDisplay),
      agentId: stringOf(agentId),
    });
  }

  return (record) => {
    if (record["type"] === "user") user(textOf(record["content"]));
    else if (record["type"] === "gemini") model(record);
  };
}

function withoutHookContext(text: string): string {
  const start = text.endsWith("</hook_context>") ? text.lastIndexOf("<hook_context>") : -1;
  return start < 0 ? text : text.slice(0, start).trimEnd();
}
