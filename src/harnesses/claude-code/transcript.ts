import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Fields, fieldsOf, listOf, stringOf, tagged, textOf } from "../fields.ts";
import type { TranscriptFormat } from "../harness.ts";
import { findFileEndingIn, namesIn, startedIn } from "../session-files.ts";
import { StepList } from "../step-list.ts";
import type { CallResult } from "../steps.ts";
import { readNotification, readResult, tools } from "./tools.ts";

/** A longer folder name is cut, and given a hash. */
const MAX_SLUG = 200;
/** The model of a reply that Claude Code wrote itself. */
const SYNTHETIC = "<synthetic>";

export const format: TranscriptFormat = {
  wrote: (record) =>
    Boolean(
      (record["sessionId"] && record["type"]) ||
        record["leafUuid"] ||
        (fieldsOf(record["message"])["content"] && !record["role"]),
    ),
  isHeader: () => false,
  sessionsOf: (record) => [record["sessionId"]],
  modelOf(record) {
    const { model } = fieldsOf(record["message"]);
    return model === SYNTHETIC ? undefined : model;
  },
  createReader,

  async findSessions(root, folder, signal) {
    const projects = join(folder, "projects");
    const slug = root.replaceAll(/[^a-zA-Z0-9]/g, "-").slice(0, MAX_SLUG);
    const paths: string[] = [];
    for (const project of (await namesIn(projects)).filter((name) => name.startsWith(slug))) {
      const names = (await namesIn(join(projects, project))).filter((name) => !name.startsWith("agent-"));
      paths.push(...names.map((name) => join(projects, project, name)));
    }
    // A slug is ambiguous: `app/old` and `app-old` share one.
    return startedIn(root, paths, (record) => stringOf(record["cwd"]), signal);
  },

  async findSubagent(parent, agentId) {
    const name = `agent-${agentId}.jsonl`;
    const own = join(dirname(parent), basename(parent, ".jsonl"), "subagents");
    // Subagents' own subagents lie beside them, as all subagents did in version 2.0.
    return (
      [join(own, name), join(dirname(parent), name)].find(existsSync) ?? findFileEndingIn(own, name, true)
    );
  },
};

function createReader(list: StepList): (record: Fields) => void {
  let reply: unknown;
  /** Versions before 2.0.28 write a subagent's records into its parent's file. */
  let inline: { list: StepList; read: (record: Fields) => void } | undefined;
  /** How each background job ended, by the id of the call that started it. */
  const endings = new Map<string, CallResult>();

  function assistant(record: Fields, message: Fields): void {
    if (message["id"] === undefined || message["id"] !== reply) list.startBatch();
    reply = message["id"];
    if (record["isApiErrorMessage"] || message["model"] === SYNTHETIC) return;
    list.say("assistant", textOf(message["content"]));
    for (const block of listOf(message["content"]).map(fieldsOf)) {
      const id = stringOf(block["id"]);
      if (block["type"] !== "tool_use" || (id && list.find(id))) continue;
      list.add(
        id,
        tools.readAction(stringOf(block["name"]), block["input"], stringOf(record["cwd"]) || undefined),
      );
    }
  }

  function user(record: Fields, content: unknown): void {
    const results = listOf(content)
      .map(fieldsOf)
      .filter((block) => block["type"] === "tool_result");
    for (const block of results) settle(record, block);
    if (results.length > 0 || record["isCompactSummary"]) return;
    const text = textOf(content);
    const ending = readNotification(text);
    if (ending) jobEnded(ending, tagged(text, "tool-use-id") ?? "");
    else if (/^(?:Subagent)?Stop hook feedback:/.test(text)) list.say("hook", text.replace(/^.*\n/, ""));
    else if (text.startsWith("[Request interrupted")) list.say("user", text, { interrupts: true });
    else if (!record["isMeta"] && !/^<(?:local-command|bash-std)/.test(text)) list.say("user", text);
  }

  function settle(record: Fields, block: Fields): void {
    const call = list.find(stringOf(block["tool_use_id"]));
    if (!call) return;
    const result = readResult(
      call,
      block["content"],
      block["is_error"] === true,
      fieldsOf(record["toolUseResult"]),
    );
    if (record["toolDenialKind"]) result.status = "denied";
    if (call.kind === "subagent" && inline && !result.agentId) call.steps = inline.list.take(0);
    const start = call.kind === "read" ? list.job(result.polled ?? "") : undefined;
    // A transcript has every notice, so a job with none is still running.
    const { status, exitCode } = start ? (endings.get(start.id) ?? { status: "running" }) : result;
    list.settle(call, { ...result, status, exitCode });
  }

  function jobEnded(ending: CallResult, callId: string): void {
    const { polled = "", ...result } = ending;
    const start = list.job(polled) ?? list.find(callId);
    if (start) endings.set(start.id, result);
    list.settle(list.notice(`notice-${polled}`, start), result);
  }

  function attachment(attached: Fields): void {
    if (attached["type"] === "hook_additional_context") list.say("hook", textOf(attached["content"]));
    if (attached["type"] === "queued_command") user(attached, attached["prompt"]);
  }

  return (record) => {
    if (record["isSidechain"] === true && !record["agentId"]) {
      const own = inline?.list ?? new StepList();
      inline ??= { list: own, read: createReader(own) };
      own.time = list.time;
      inline.read({ ...record, isSidechain: false });
      return;
    }
    const message = fieldsOf(record["message"]);
    const type = record["type"] ?? message["role"];
    if (type === "assistant") assistant(record, message);
    else if (type === "user") user(record, message["content"]);
    else if (type === "attachment") attachment(fieldsOf(record["attachment"]));
  };
}
