import { join } from "node:path";
import { findProject } from "../../git/project.ts";
import { absolute, actionOf, argumentsOf, kindsOf, removingWorktree, withDialect } from "../actions.ts";
import { isHold } from "../answers.ts";
import { type Fields, fieldsOf, numberOf, stringOf, tagged, textOf } from "../fields.ts";
import type { Tools } from "../payload.ts";
import { exited, jobEnding } from "../step-list.ts";
import type { Action, CallResult } from "../steps.ts";

const kindOf = kindsOf({
  shell: "run_shell_command monitor",
  edit: "edit notebook_edit",
  write: "write_file",
  read: "read_file",
  search: "glob grep_search list_directory web_search web_fetch tool_search lsp",
  subagent: "agent workflow",
  skill: "skill",
  poll: "list_agents task_list loop_wakeup",
});

export const tools: Tools = {
  readAction(tool, given, sessionCwd) {
    const input = argumentsOf(given);
    // The model reaches servers' tools through this one. Hooks mostly see the tool behind it, and transcripts do not.
    if (tool === "tool_call" && stringOf(input["name"]) && input["name"] !== tool)
      return tools.readAction(stringOf(input["name"]), input["arguments"], sessionCwd);
    if (
      tool === "exit_worktree" &&
      sessionCwd &&
      input["action"] === "remove" &&
      input["discard_changes"] === true
    )
      return removingWorktree(tool, input, sessionCwd, worktreeNamed(stringOf(input["name"]), sessionCwd));
    const kind = kindOf(tool);
    const folder = kind === "shell" && stringOf(input["directory"]);
    return withDialect(actionOf(tool, kind, input, folder ? absolute(folder, sessionCwd) : sessionCwd));
  },

  readResult(action, { tool_response: response, error, status }) {
    const { llmContent, returnDisplay, error: refusal, error_type: errorType } = fieldsOf(response);
    const failure = error ?? refusal;
    return readResult(action, {
      text: textOf([failure ?? llmContent].flat()),
      status: status ?? (failure === undefined ? "success" : "error"),
      errorType,
      display: returnDisplay,
    });
  },
};

function worktreeNamed(name: string, cwd: string): string {
  const [root = cwd] = (findProject(cwd)?.root ?? cwd).split(/[/\\]\.qwen[/\\]worktrees[/\\]/);
  return join(root, ".qwen", "worktrees", name);
}

/** A call's end, as Qwen Code tells it. */
interface ToolResponse {
  /** What the model saw. */
  text: string;
  status: unknown;
  errorType: unknown;
  /** What the user was shown. */
  display: unknown;
}

/** The model asks after a background command by reading these. */
const JOB_FILE = /[/\\]background-shells[/\\].+[/\\]shell-([\w-]+)\.(output|status)$/;

export function readResult(action: Action, { text, status, errorType, display }: ToolResponse): CallResult {
  const failed = status === "error";
  // A subagent's transcript gives no error's type.
  if (errorType === "execution_denied" || status === "cancelled" || (failed && isHold(text)))
    return { status: "denied", output: text };
  // What a monitor sees comes later, in notices of its own.
  if (action.tool === "monitor") return { status: failed ? "failed" : "ok", output: text, polled: "" };
  if (action.kind === "shell") return shellResult(action, text, failed, fieldsOf(display));
  if (failed) return { status: "failed", output: text };
  const agentId = /^Background agent launched.*\ntask_id: (\S+)/.exec(text)?.[1];
  if (action.kind === "subagent" && agentId)
    return { status: "running", output: "", agentId, jobId: agentId };
  const [, polled, file] = (action.kind === "read" && JOB_FILE.exec(action.paths[0] ?? "")) || [];
  if (file === "output") return { status: "unknown", output: text, polled };
  if (file === "status") {
    const [state, code] = [/"status": ?"(\w+)"/.exec(text)?.[1], /"exitCode": ?(-?\d+)/.exec(text)?.[1]];
    return { ...jobEnding(state, code, ""), polled };
  }
  const created = /^(?:Successfully created|Created new file)/.test(text);
  return { status: "ok", output: text, created, replaced: stringOf(fieldsOf(display)["originalContent"]) };
}

/** The lines that follow a command's output. Notes of Qwen Code's, and of hooks, may follow them. */
const TRAILER = /\nError: .*\nExit Code: (\S+)\nSignal: (\S+)\nProcess Group PGID: /g;
const BACKGROUND =
  /^(?:Background shell started\.\nid: |Foreground command "[^]*" promoted to background as )([\w-]+)/;

function shellResult({ command = "" }: Action, text: string, failed: boolean, display: Fields): CallResult {
  const jobId = BACKGROUND.exec(text)?.[1];
  if (jobId) return { status: "running", output: "", jobId };
  const trailer = [...text.matchAll(TRAILER)].at(-1);
  // The command is echoed first, and may itself hold anything.
  const echo = `Command: ${command}\n`;
  const framed = text.slice(text.startsWith(echo) ? echo.length : 0, trailer?.index);
  const opening = /^Directory: .*\nOutput: /m.exec(framed);
  const output = opening
    ? framed.slice(opening.index + opening[0].length).replace(/^\(empty\)$/, "")
    : framed;
  const exitCode = numberOf(trailer?.[1] ?? display["exitCode"]);
  const killed = (trailer && trailer[2] !== "(none)") || /^Command (?:timed out|was cancelled)/.test(text);
  if (killed) return { status: "failed", output };
  if (exitCode === undefined) return { status: failed ? "failed" : "unknown", output };
  // It takes grep's and diff's exit code 1 for a success.
  return exitCode === 1 && !failed ? { status: "ok", output } : exited(exitCode, output);
}

/** What Qwen Code adds to the text that it sends as the user's. */
const ADDED = /<(system-reminder|task-notification|qwen:[\w-]+)>[^]*?(?:<\/\1>|$)/g;

export function userWordsIn(text: string): string {
  return text.replaceAll(ADDED, "").trim();
}

/** Its word on each background job that has ended. */
export function readNotifications(text: string): CallResult[] {
  return [...text.matchAll(ADDED)].flatMap(([notice, tag]) => {
    const state = tagged(notice, "status");
    if (tag !== "task-notification" || state === "running") return [];
    const output = unescaped(/<(output-tail|result)\b[^>]*>([^<]*)<\//.exec(notice)?.[2] ?? "");
    return {
      ...jobEnding(state, tagged(notice, "exit-code"), output),
      polled: tagged(notice, "task-id") ?? "",
    };
  });
}

const ENTITIES: Fields = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

function unescaped(xml: string): string {
  return xml.replaceAll(/&(lt|gt|amp|quot|apos);/g, (_entity, name: string) => stringOf(ENTITIES[name]));
}
