import { join } from "node:path";
import { isHold } from "../answers.ts";
import { type Fields, fieldsOf, listOf, stringOf, textOf } from "../fields.ts";
import type { TranscriptFormat } from "../harness.ts";
import { namesIn, startedIn } from "../session-files.ts";
import type { StepList } from "../step-list.ts";
import { readResult, tools } from "./tools.ts";

const isHeader = (record: Fields): boolean =>
  record["type"] === "session" && "id" in record && "cwd" in record;

export const format: TranscriptFormat = {
  wrote: isHeader,
  isHeader,
  sessionsOf: (record) => (isHeader(record) ? [record["id"]] : []),
  modelOf: (record) => record["modelId"] ?? fieldsOf(record["message"])["model"],
  createReader,

  async findSessions(root, folder, signal) {
    const sessions = join(folder, "sessions");
    const paths = (await namesIn(sessions, true)).map((name) => join(sessions, name));
    return startedIn(
      root,
      paths,
      (record) => (isHeader(record) ? stringOf(record["cwd"]) : undefined),
      signal,
    );
  },

  // It has no subagents.
  findSubagent: async () => undefined,
};

/** A session is a tree, read here in the order of writing: a branch that the user left was run all the same. */
function createReader(list: StepList): (record: Fields) => void {
  let cwd: string | undefined;

  function reply({ content, stopReason }: Fields): void {
    list.startBatch();
    list.say("assistant", textOf(content));
    // The calls of a reply that broke off never run.
    if (stopReason === "aborted" || stopReason === "error") return;
    for (const { type, id, name, arguments: input } of listOf(content).map(fieldsOf))
      if (type === "toolCall") list.add(stringOf(id), tools.readAction(stringOf(name), input, cwd));
  }

  function result({ toolCallId, content, isError }: Fields): void {
    const call = list.find(stringOf(toolCallId));
    if (!call) return;
    // A tool of pi's own gives one block, and extensions add theirs after it.
    const output = textOf(call.kind === "other" ? content : listOf(content).slice(0, 1));
    const ended = readResult(call, output, isError === true);
    const held = ended.status === "failed" && ended.exitCode === undefined && isHold(output);
    list.settle(call, held ? { status: "denied", output } : ended);
  }

  return (record) => {
    const message = fieldsOf(record["message"]);
    if (isHeader(record)) cwd = stringOf(record["cwd"]) || undefined;
    else if (record["type"] === "custom_message") list.say("hook", textOf(record["content"]));
    else if (message["role"] === "user") list.say("user", textOf(message["content"]));
    else if (message["role"] === "assistant") reply(message);
    else if (message["role"] === "toolResult") result(message);
  };
}
