import { dirname, join } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { parseJson } from "../../json.ts";
import { changing } from "../actions.ts";
import { type Fields, fieldsOf, isFields, listOf, numberOf, stringOf, textOf } from "../fields.ts";
import type { TranscriptFormat } from "../harness.ts";
import { changesInHunks } from "../patch.ts";
import { findFileEndingIn, namesIn, startedIn } from "../session-files.ts";
import { exited, type StepList } from "../step-list.ts";
import type { Action, CallResult, CallStatus, FileChange, ToolCall } from "../steps.ts";
import { actionsInScript } from "./code-mode.ts";
import { framedResult, readOutput, thrownResult } from "./results.ts";
import { readAction } from "./tools.ts";

const metaOf = (record: Fields): Fields =>
  record["type"] === "session_meta" ? fieldsOf(record["payload"]) : {};

export const format: TranscriptFormat = {
  wrote: (record) =>
    Boolean(record["payload"] || record["record_type"] || record["call_id"] || record["type"] === "message"),
  // Only the first record says whose a transcript is, and where the session works.
  isHeader: (record) => record["type"] === "session_meta",
  sessionsOf: (record) => ["id", "session_id", "parent_thread_id"].map((key) => metaOf(record)[key]),
  modelOf: ({ type, payload }) =>
    (type === "turn_context" || type === "token_usage_record") && fieldsOf(payload)["model"],
  createReader,

  async findSessions(root, folder, signal) {
    const paths: string[] = [];
    for (const kept of [join(folder, "sessions"), join(folder, "archived_sessions")])
      for (const name of await namesIn(kept, true)) paths.push(join(kept, name));
    const folderIn = (record: Fields): string | undefined => {
      const { source, cwd } = metaOf(record);
      return isFields(source) && "subagent" in source ? undefined : stringOf(cwd ?? record["cwd"]);
    };
    return startedIn(root, paths, folderIn, signal);
  },

  async findSubagent(parent, agentId) {
    // Files are kept by local date, and a subagent's id is a UUID that starts with its time of birth.
    const born = new Date(Number.parseInt(agentId.replace("-", "").slice(0, 12), 16));
    const day = [born.getFullYear(), born.getMonth() + 1, born.getDate()].map((part) =>
      `${part}`.padStart(2, "0"),
    );
    return (
      (await findFileEndingIn(dirname(parent), `${agentId}.jsonl`)) ??
      findFileEndingIn(join(dirname(parent), "../../..", ...day), `${agentId}.jsonl`)
    );
  },
};

/** A code-mode call, whose JavaScript makes the real calls. */
interface Script {
  source: string;
  /** The commands and patches that it spells out, less those that have been recorded. */
  expected: Action[];
  polls: ToolCall[];
  recorded: number;
}

const ITEM_STATES = new Map<unknown, CallStatus>([
  ["completed", "ok"],
  ["failed", "failed"],
  ["declined", "denied"],
]);

/** A call can appear as the model's request, as its output and, in newer versions, as a completed item, which is the best. */
function createReader(list: StepList): (record: Fields) => void {
  const scripts = new Map<string, Script>();
  let cwd: string | undefined;
  let answered = true;

  function request(payload: Fields): void {
    if (answered) list.startBatch();
    answered = false;
    const id = stringOf(payload["call_id"] ?? payload["id"]);
    const name = stringOf(payload["name"]) || "local_shell";
    const input = payload["arguments"] ?? payload["input"] ?? payload["action"];
    if (name !== "exec" || typeof input !== "string") {
      const namespace = stringOf(payload["namespace"]);
      begin(id, readAction(namespace.startsWith("mcp__") ? `${namespace}__${name}` : name, input, cwd));
      return;
    }
    const actions = actionsInScript(input, cwd);
    const polls = actions
      .filter(({ kind }) => kind === "poll")
      .map((poll, at) => begin(`${id}-poll${at}`, poll));
    scripts.set(id, {
      source: input,
      expected: actions.filter(({ kind }) => kind !== "poll"),
      polls,
      recorded: 0,
    });
  }

  function begin(id: string, action: Action): ToolCall {
    const call = list.add(id, action);
    return action.kind === "poll"
      ? list.link(call, list.job(`${numberOf(action.input["session_id"])}`))
      : call;
  }

  function response(payload: Fields): void {
    answered = true;
    const id = stringOf(payload["call_id"]);
    const output = payload["output"];
    const script = scripts.get(id);
    scripts.delete(id);
    if (script) finishScript(id, script, textOf(output));
    const call = list.find(id);
    if (call?.status !== "pending") return;
    list.settle(call, readOutput(textOf(fieldsOf(output)["content"] ?? output), call));
    if (call.kind === "subagent") launched(call, fieldsOf(parseJson(call.output))["agent_id"]);
  }

  /** Records what the script did that left no item: calls that were denied, did not apply or still run. */
  function finishScript(id: string, script: Script, text: string): void {
    const [printed = "", error] = text
      .replace(/^Script .*\nWall time.*\nOutput:\n+/, "")
      .split(/^Script error:\n/m);
    const results = printed.split("\n").flatMap((line) => framedResult(line) ?? []);
    for (const poll of script.polls.filter(({ status }) => status === "pending")) {
      list.settle(poll, results.shift() ?? { status: "unknown", output: error ?? printed });
    }
    const unclaimed = results.filter(({ status }) => script.recorded === 0 || status === "running");
    for (const [at, action] of script.expected.entries()) {
      const result = action.kind === "shell" ? unclaimed.shift() : undefined;
      const outcome = result ?? (error === undefined ? undefined : thrownResult(error));
      if (!outcome) continue;
      script.recorded += 1;
      list.settle(list.add(`${id}-${at}`, action), outcome);
      if (!result) return;
    }
    if (script.recorded + script.polls.length > 0) return;
    const status = text.startsWith("Script running") ? "running" : "ok";
    const call = list.add(id, readAction("exec", { script: script.source }, cwd));
    list.settle(call, error === undefined ? { status, output: printed } : thrownResult(error));
  }

  /** Settles the call that an item reports on, which in code mode has no request of its own. */
  function complete(item: Fields, action: Action, outcome: CallResult): ToolCall {
    const id = stringOf(item["id"]);
    const call = list.find(id) ?? list.add(id, action);
    for (const script of scripts.values()) {
      script.recorded += 1;
      const at = script.expected.findIndex(
        ({ command, paths }) =>
          command === action.command && paths.every((path) => action.paths.includes(path)),
      );
      if (at >= 0) script.expected.splice(at, 1);
    }
    list.settle(call, outcome);
    return call;
  }

  function commandEnded(item: Fields): void {
    const exitCode = numberOf(item["exit_code"]);
    const output = stringOf(item["aggregated_output"]);
    const status = ITEM_STATES.get(item["status"]) ?? "unknown";
    const outcome =
      exitCode === undefined || status === "denied" ? { status, output } : exited(exitCode, output);
    const { command = "" } = readAction("exec_command", { cmd: item["command"] });
    const start = list.job(stringOf(item["process_id"]));
    if (!start || start.command !== command) {
      complete(item, readAction("exec_command", { cmd: command }, folderOf(item["cwd"]) ?? cwd), outcome);
      return;
    }
    const waiting = list.steps.findLast(
      (step): step is ToolCall => step.type === "call" && step.job === start.id && step.status === "pending",
    );
    const poll = waiting ?? list.notice(`notice-${start.id}`, start);
    // The hook reports this ending under the item's id, which in code mode no step has yet.
    if (item["id"] !== start.id) poll.id = stringOf(item["id"]);
    list.settle(poll, outcome);
  }

  function filesChanged(item: Fields): void {
    const changes = Object.entries(fieldsOf(item["changes"])).sort(([a], [b]) => (a < b ? -1 : 1));
    const input = { changes: Object.fromEntries(changes) };
    const action = changing(readAction("apply_patch", input, cwd), changes.flatMap(changesOfItem));
    const output = stringOf(item["stdout"]) + stringOf(item["stderr"]);
    const status = ITEM_STATES.get(item["status"]) ?? "unknown";
    const call = list.find(stringOf(item["id"]));
    if (call && action.changes.length > 0) call.changes = action.changes;
    complete(item, action, { status, output, created: status === "ok" });
  }

  function mcpCalled(item: Fields): void {
    const action = readAction(
      `mcp__${stringOf(item["server"])}__${stringOf(item["tool"])}`,
      item["arguments"],
      cwd,
    );
    const output =
      textOf(fieldsOf(item["result"])["content"]) || stringOf(fieldsOf(item["error"])["message"]);
    complete(item, action, { status: ITEM_STATES.get(item["status"]) ?? "unknown", output });
  }

  function launched(call: ToolCall, agent: unknown): void {
    if (!stringOf(agent)) return;
    list.settle(call, { status: "running", output: "", agentId: stringOf(agent), jobId: stringOf(agent) });
  }

  function subagentActed(item: Fields): void {
    const agent = item["agent_thread_id"] ?? listOf(item["receiver_thread_ids"])[0];
    const id = stringOf(item["id"]);
    if (item["kind"] === "completed") {
      list.settle(list.notice(id, list.job(stringOf(agent))), { status: "ok", output: "" });
    } else if (item["kind"] === "started" || item["tool"] === "spawn_agent") {
      launched(complete(item, readAction("spawn_agent", {}, cwd), { status: "failed", output: "" }), agent);
    }
  }

  function prompted(text: string): void {
    const last = list.steps.at(-1);
    // Some versions record a prompt both as an event and as an item.
    if (!(last?.type === "message" && last.role === "user" && last.text === text)) list.say("user", text);
  }

  const items = new Map<unknown, (item: Fields) => void>([
    ["CommandExecution", commandEnded],
    ["FileChange", filesChanged],
    ["McpToolCall", mcpCalled],
    ["SubAgentActivity", subagentActed],
    ["CollabAgentToolCall", subagentActed],
    ["UserMessage", (item) => prompted(textOf(item["content"]))],
    ["HookPrompt", (item) => list.say("hook", textOf(item["fragments"]))],
  ]);

  return (record) => {
    // The earliest versions have no envelope.
    const bare = record["payload"] === undefined;
    const payload = bare ? record : fieldsOf(record["payload"]);
    const type = stringOf(payload["type"]);
    if (record["type"] === "session_meta" || record["type"] === "turn_context")
      cwd = folderOf(payload["cwd"]) ?? cwd;
    else if (/^(?:function|custom_tool|local_shell)_call$/.test(type)) request(payload);
    else if (/^(?:function|custom_tool)_call_output$/.test(type)) response(payload);
    else if (type === "user_message") prompted(stringOf(payload["message"]));
    else if (type === "item_completed") {
      const item = fieldsOf(payload["item"]);
      items.get(item["type"])?.(item);
    } else if (type === "message") {
      const text = textOf(payload["content"]);
      if (payload["role"] === "assistant") list.say("assistant", text);
      else if (bare && payload["role"] === "user" && !text.startsWith("<")) prompted(text);
    }
  };
}

function changesOfItem([path, value]: [string, unknown]): FileChange[] {
  const change = fieldsOf(value);
  const content = stringOf(change["content"]);
  if (change["type"] === "add")
    return [{ path, action: "write", oldText: "", newText: content, unseen: true }];
  if (change["type"] === "delete") return [{ path, action: "delete", oldText: content, newText: "" }];
  return changesInHunks(path, stringOf(change["unified_diff"]).split("\n"), stringOf(change["move_path"]));
}

/** A path, from a path or a `file:` URL of any system. */
function folderOf(value: unknown): string | undefined {
  const text = stringOf(value);
  return text.startsWith("file://")
    ? percentDecode(text.slice(7)).replace(/^\/(?=[a-z]:)/i, "")
    : text || undefined;
}
