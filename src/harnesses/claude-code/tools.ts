import { findProject } from "../../git/project.ts";
import { actionOf, argumentsOf, kindsOf, removingWorktree } from "../actions.ts";
import { type Fields, isFields, stringOf, tagged, textOf } from "../fields.ts";
import type { Tools } from "../payload.ts";
import { exited, jobEnding } from "../step-list.ts";
import type { Action, CallResult } from "../steps.ts";

const kindOf = kindsOf({
  shell: "Bash PowerShell",
  edit: "Edit MultiEdit NotebookEdit",
  write: "Write",
  read: "Read NotebookRead",
  search: "Grep Glob LS WebSearch WebFetch ToolSearch",
  subagent: "Agent Task Workflow",
  skill: "Skill",
  poll: "BashOutput TaskOutput TaskList TaskGet AgentOutputTool Monitor ScheduleWakeup ListAgents Sleep",
});

export const tools: Tools = {
  readAction(tool, given, cwd) {
    const input = argumentsOf(given);
    if (tool === "ExitWorktree" && cwd && input["action"] === "remove" && input["discard_changes"] === true)
      return removingWorktree(tool, input, cwd, findProject(cwd)?.root ?? cwd);
    // A monitor may run any command.
    const action = actionOf(
      tool,
      tool === "Monitor" && input["command"] ? "shell" : kindOf(tool),
      input,
      cwd,
    );
    return tool === "PowerShell" ? { ...action, dialect: "powershell" } : action;
  },

  readResult(action, { tool_response: response, error, is_interrupt: interrupted }) {
    if (typeof error === "string") return readResult(action, error, true, { interrupted });
    if (!isFields(response)) return readResult(action, response);
    // Only PostToolUse gives an object, and only after a success.
    const streams = [response["stdout"], response["stderr"]].map(stringOf).filter(Boolean).join("\n");
    const text = textOf(response["content"]) || ("stdout" in response ? streams : JSON.stringify(response));
    return readResult(action, text, "content" in response ? undefined : false, response);
  },
};

const DENIAL =
  /^(?:The user doesn't want to|PreToolUse:\S+ hook|Hook PreToolUse|Permission (?:to use|for this)|Claude requested permissions|This (?:Bash )?command requires approval|Backsight held this)/;
const ERROR = /^(?:<tool_use_error>|File does not exist|\[Request interrupted)/;
const BACKGROUND = /^Command [^\n]{0,120}background[^\n]{0,20}?\bID: ([\w-]+)/;

/**
 * Reads a tool's result as the model saw it. PostToolBatch has no error flag, so there the text decides.
 * `details` is the tool's own account, which transcripts and PostToolUse have.
 */
export function readResult(
  action: Action,
  content: unknown,
  isError?: boolean,
  details: Fields = {},
): CallResult {
  const [text = ""] = textOf(content).split(/(?<!\n)\n+<system-reminder>/, 1);
  const output = tagged(text, "tool_use_error") ?? text;
  if (isError !== false && DENIAL.test(text)) return { status: "denied", output };
  const failed = details["interrupted"] === true || (isError ?? ERROR.test(text));
  const status = failed ? "failed" : "ok";
  // What a monitor sees comes later, in notices of its own.
  if (action.tool === "Monitor") return { status, output, polled: "" };
  if (action.kind === "shell") return shellResult(text, isError, failed, details);
  if (failed) return { status, output };

  if (action.kind === "subagent") {
    const agentId = stringOf(details["agentId"]) || /^agentId: (\w+)/m.exec(textOf(content))?.[1];
    const launched = text.startsWith("Async agent launched");
    return { status: launched ? "running" : "ok", output: launched ? "" : output, agentId, jobId: agentId };
  }
  const created = text.startsWith("File created successfully") || details["type"] === "create";
  return (
    jobResult(action, output) ?? { status, output, created, replaced: stringOf(details["originalFile"]) }
  );
}

function shellResult(
  text: string,
  isError: boolean | undefined,
  failed: boolean,
  details: Fields,
): CallResult {
  const exit = isError === false ? null : /^(?:Error: )?Exit code (-?\d+)\n?/.exec(text);
  const output = exit ? text.slice(exit[0].length) : (tagged(text, "tool_use_error") ?? text);
  if (exit && details["interrupted"] !== true) return exited(Number(exit[1]), output);
  if (failed) return { status: "failed", output };
  const jobId = stringOf(details["backgroundTaskId"]) || BACKGROUND.exec(text)?.[1];
  if (jobId) return { status: "running", output: "", jobId };
  const printed = /^\(\w+ completed with no output\)$/.test(text) ? "" : text;
  // Claude Code reports grep's and diff's exit code 1 as a success.
  return details["returnCodeInterpretation"] ? { status: "ok", output: printed } : exited(0, printed);
}

/** Older versions ask after a job with a tool, and newer ones read its output file, which gives no status. */
function jobResult({ kind, paths, input }: Action, output: string): CallResult | undefined {
  const file = kind === "read" ? /[/\\]tasks[/\\]([\w-]+)\.output$/.exec(paths[0] ?? "") : null;
  if (file) return { status: "unknown", output: output.replaceAll(/^ *\d+[\t→]/gm, ""), polled: file[1] };
  const polled = kind === "poll" && stringOf(input["task_id"] ?? input["bash_id"]);
  const state = tagged(output, "status");
  if (!polled || !state) return undefined;
  const printed = ["output", "stdout", "stderr"].flatMap((name) => tagged(output, name) ?? []).join("\n");
  return { ...jobEnding(state, tagged(output, "exit_code"), printed), polled };
}

/** Undefined unless `text` is Claude Code's word on a background job. */
export function readNotification(text: string): CallResult | undefined {
  if (!text.startsWith("<task-notification>")) return undefined;
  const code = /exit code (-?\d+)\)?$/.exec(tagged(text, "summary") ?? "")?.[1];
  const ending = jobEnding(tagged(text, "status"), code, tagged(text, "result") ?? "");
  return { ...ending, polled: tagged(text, "task-id") ?? "" };
}
