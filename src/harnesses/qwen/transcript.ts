import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Fields, fieldsOf, listOf, stringOf, textOf } from "../fields.ts";
import type { TranscriptFormat } from "../harness.ts";
import { namesIn, startedIn } from "../session-files.ts";
import type { StepList } from "../step-list.ts";
import { folderIn } from "./folders.ts";
import { readNotifications, readResult, tools, userWordsIn } from "./tools.ts";

const partsOf = (record: Fields): Fields[] => listOf(fieldsOf(record["message"])["parts"]).map(fieldsOf);

export const format: TranscriptFormat = {
  wrote: (record) =>
    Boolean(record["sessionId"] && (record["systemPayload"] || fieldsOf(record["message"])["parts"])),
  isHeader: () => false,
  sessionsOf: (record) => [record["sessionId"]],
  modelOf(record, agentId) {
    if (!agentId) return record["model"];
    // A subagent's own file does not say.
    const request = fieldsOf(fieldsOf(record["systemPayload"])["uiEvent"]);
    return request["subagent_id"] === agentId && request["model"];
  },
  createReader,

  async findSessions(root, folder, signal, env = {}) {
    const projects = join(folderIn("QWEN_RUNTIME_DIR", env) ?? folder, "projects");
    // On Windows it is in lower case.
    const slug = root.replaceAll(/[^a-zA-Z0-9]/g, "-").toLowerCase();
    const paths: string[] = [];
    for (const project of await namesIn(projects)) {
      const chats = join(projects, project, "chats");
      if (project.toLowerCase().startsWith(slug))
        paths.push(...(await namesIn(chats, true)).map((name) => join(chats, name)));
    }
    return startedIn(root, paths, (record) => stringOf(record["cwd"]), signal);
  },

  async findSubagent(parent, agentId) {
    const own = join(dirname(parent), "..", "subagents", basename(parent, ".jsonl"));
    // Subagents' own subagents lie beside them.
    return [own, dirname(parent)].map((folder) => join(folder, `agent-${agentId}.jsonl`)).find(existsSync);
  },
};

function createReader(list: StepList): (record: Fields) => void {
  function user(record: Fields): void {
    const text = textOf(partsOf(record));
    for (const { polled = "", ...result } of readNotifications(text))
      list.settle(list.notice(`notice-${polled}`, list.job(polled)), result);
    const words = userWordsIn(text);
    if (words && record["subtype"] !== "notification") list.say("user", words);
    list.say("hook", stringOf(fieldsOf(record["systemPayload"])["hookContext"]));
  }

  function assistant(record: Fields): void {
    const parts = partsOf(record);
    list.startBatch();
    list.say("assistant", textOf(parts.filter((part) => !part["thought"])));
    for (const { functionCall } of parts.filter((part) => part["functionCall"])) {
      const { id, name, args } = fieldsOf(functionCall);
      list.add(stringOf(id), tools.readAction(stringOf(name), args, stringOf(record["cwd"]) || undefined));
    }
  }

  function result(record: Fields): void {
    const { callId, status, errorType, resultDisplay: display } = fieldsOf(record["toolCallResult"]);
    for (const { functionResponse } of partsOf(record).filter((part) => part["functionResponse"])) {
      const { id = callId, response } = fieldsOf(functionResponse);
      const call = list.find(stringOf(id));
      if (!call) continue;
      const { output, error } = fieldsOf(response);
      const text = stringOf(error ?? output);
      const type = stringOf(fieldsOf(display)["subagentName"]);
      list.settle(call, {
        agentId: type && `${type}-${call.id}`,
        ...readResult(call, { text, status: status ?? (error ? "error" : "success"), errorType, display }),
      });
    }
  }

  return (record) => {
    if (record["type"] === "user") user(record);
    else if (record["type"] === "assistant") assistant(record);
    else if (record["type"] === "tool_result") result(record);
  };
}
