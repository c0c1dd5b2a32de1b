import { actionOf } from "./actions.ts";
import { type Fields, fieldsOf, listOf, numberOf, stringOf, tagged, textOf } from "./json.ts";
import { exited, type Outcome, StepList } from "./step-list.ts";
import type { CallStatus, ToolCall } from "./steps.ts";

const DENIAL =
  /^(?:The user doesn't want to|PreToolUse:\S+ hook|Hook PreToolUse|Permission (?:to use|for this)|Claude requested permissions|This (?:Bash )?command requires approval)/;
const ERROR = /^(?:<tool_use_error>|File does not exist|\[Request interrupted)/;
const BACKGROUND = /^Command [^\n]{0,120}background[^\n]{0,20}?\bID: ([\w-]+)/;

/** Reads a tool result as the model saw it. A hook's payload has no error flag, so there the text decides. */
export function claudeOutcome(call: ToolCall, content: unknown, isError?: boolean): Outcome {
  const [text = ""] = textOf(content).split(/\n+<system-reminder>/, 1);
  const output = tagged(text, "tool_use_error") ?? text;
  const failed = isError ?? ERROR.test(text);
  if (isError !== false && DENIAL.test(text)) return { status: "denied", output };
  if (call.kind === "subagent" && text.startsWith("Async agent launched"))
    return { status: "running", output: "" };
  if (call.kind !== "shell") return { status: failed ? "failed" : "ok", output };

  const exit = isError === false ? null : /^(?:Error: )?Exit code (-?\d+)\n?/.exec(text);
  if (exit) return exited(Number(exit[1]), text.slice(exit[0].length));
  if (failed) return { status: "failed", output };
  const jobId = BACKGROUND.exec(text)?.[1];
  if (jobId) return { status: "running", output: "", jobId };
  return exited(0, /^\(\w+ completed with no output\)$/.test(text) ? "" : text);
}

/** Notes a file that the result shows to be new. */
export function noteCreation(call: ToolCall): void {
  if (call.status !== "ok" || !call.output.startsWith("File created successfully")) return;
  call.changes = call.changes.map((change) => ({ ...change, action: "create" }));
}

/** Returns a function that adds the steps in one record of a Claude Code transcript to `list`. */
export function claudeCodeReader(list: StepList): (record: Fields) => void {
  let reply: unknown;
  /** Versions before 2.0.28 write a subagent's records into its parent's file. */
  let inline: { list: StepList; read: (record: Fields) => void } | undefined;
  /** How each background job ended, by the id of the call that started it. */
  const endings = new Map<string, Outcome>();

  function assistant(record: Fields, message: Fields): void {
    if (message["id"] === undefined || message["id"] !== reply) list.startBatch();
    reply = message["id"];
    if (record["isApiErrorMessage"] || message["model"] === "<synthetic>") return;
    list.say("assistant", textOf(message["content"]));
    for (const block of listOf(message["content"]).map(fieldsOf)) {
      const id = stringOf(block["id"]);
      if (block["type"] !== "tool_use" || (id && list.find(id))) continue;
      list.add(id, actionOf(stringOf(block["name"]), block["input"], stringOf(record["cwd"]) || undefined));
    }
  }

  function user(record: Fields, content: unknown): void {
    const results = listOf(content)
      .map(fieldsOf)
      .filter((block) => block["type"] === "tool_result");
    for (const block of results) result(record, block);
    if (results.length > 0 || record["isCompactSummary"]) return;
    const text = textOf(content);
    if (text.startsWith("<task-notification>")) notification(text);
    else if (/^(?:Subagent)?Stop hook feedback:/.test(text)) list.say("hook", text.replace(/^.*\n/, ""));
    else if (!record["isMeta"] && !/^<(?:local-command|bash-std)/.test(text)) list.say("user", text);
  }

  function result(record: Fields, block: Fields): void {
    const call = list.find(stringOf(block["tool_use_id"]));
    if (!call) return;
    const details = fieldsOf(record["toolUseResult"]);
    const outcome = claudeOutcome(call, block["content"], block["is_error"] === true);
    if (record["toolDenialKind"]) outcome.status = "denied";
    if (details["interrupted"] === true) outcome.status = "failed";
    // Claude Code reports grep's and diff's exit code 1 as a success.
    if (details["interrupted"] === true || details["returnCodeInterpretation"]) outcome.exitCode = undefined;
    const jobId = stringOf(details["backgroundTaskId"]);
    if (call.kind === "subagent") {
      call.agentId = stringOf(details["agentId"]) || /^agentId: (\w+)/m.exec(textOf(block["content"]))?.[1];
      outcome.jobId = call.agentId;
      if (inline && !call.agentId) call.steps = inline.list.take(0);
    }
    list.settle(call, jobId ? { status: "running", output: "", jobId } : outcome);
    if (call.status !== "ok") return;
    noteCreation(call);
    const [change] = call.changes;
    if (change?.action === "write") change.oldText = stringOf(details["originalFile"]);
    followJob(call);
  }

  /** Older versions ask after a job with a tool, and newer ones read its output file. */
  function followJob(call: ToolCall): void {
    const file = call.kind === "read" ? /[/\\]tasks[/\\]([\w-]+)\.output$/.exec(call.paths[0] ?? "") : null;
    const start = list.job(file?.[1] ?? stringOf(call.input["task_id"] ?? call.input["bash_id"]));
    if (!file && !(start && call.kind === "poll")) return;
    list.link(call, start);
    if (file) {
      const ending = endings.get(start?.id ?? "") ?? { status: start ? "running" : "unknown" };
      list.settle(call, { ...ending, output: call.output.replaceAll(/^ *\d+[\t→]/gm, "") });
      return;
    }
    const output = ["output", "stdout", "stderr"]
      .flatMap((name) => tagged(call.output, name) ?? [])
      .join("\n");
    list.settle(call, jobOutcome(tagged(call.output, "status"), tagged(call.output, "exit_code"), output));
  }

  function notification(text: string): void {
    const jobId = tagged(text, "task-id") ?? "";
    const start = list.job(jobId) ?? list.find(tagged(text, "tool-use-id") ?? "");
    const summary = tagged(text, "summary") ?? "";
    const code = /exit code (-?\d+)\)?$/.exec(summary)?.[1];
    const outcome = jobOutcome(tagged(text, "status"), code, tagged(text, "result") ?? "");
    if (start) endings.set(start.id, outcome);
    list.settle(list.notice(`notice-${jobId}`, start), outcome);
  }

  function attachment(attached: Fields): void {
    if (attached["type"] === "hook_additional_context") list.say("hook", textOf(attached["content"]));
    if (attached["type"] === "queued_command") user(attached, attached["prompt"]);
  }

  return (record) => {
    if (record["isSidechain"] === true && !record["agentId"]) {
      const own = inline?.list ?? new StepList();
      inline ??= { list: own, read: claudeCodeReader(own) };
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

const JOB_STATES = new Map<string | undefined, CallStatus>([
  ["running", "running"],
  ["completed", "ok"],
  ["failed", "failed"],
  ["killed", "failed"],
]);

function jobOutcome(state: string | undefined, code: string | undefined, output: string): Outcome {
  const exitCode = numberOf(code);
  return exitCode === undefined
    ? { status: JOB_STATES.get(state) ?? "unknown", output }
    : exited(exitCode, output);
}
