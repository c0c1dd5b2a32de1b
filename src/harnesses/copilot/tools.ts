import { actionOf, argumentsOf, changing, commandOf, kindsOf, withDialect } from "../actions.ts";
import { type Fields, fieldsOf, listOf, stringOf, textOf } from "../fields.ts";
import type { Tools } from "../payload.ts";
import { exited } from "../step-list.ts";
import type { Action, CallResult } from "../steps.ts";

/** The CLI's transcript has a tool's own name, where its hooks give Claude Code's. */
const HOOK_NAMES = new Map(
  Object.entries({
    Bash: "bash powershell",
    Read: "view",
    Write: "create",
    Edit: "edit str_replace_editor apply_patch",
    Grep: "grep rg",
    Glob: "glob",
    WebFetch: "web_fetch",
    WebSearch: "web_search",
    AskUserQuestion: "ask_user",
    TodoWrite: "update_todo",
    Agent: "task",
  }).flatMap(([name, own]) => own.split(" ").map((tool) => [tool, name])),
);

/** Each kind has the CLI's tools first, and then VS Code's. */
const kindOf = kindsOf({
  shell: "Bash run_in_terminal create_and_run_task",
  edit: "Edit replace_string_in_file multi_replace_string_in_file insert_edit_into_file edit_notebook_file",
  write: "Write create_file",
  read: "Read read_file view_image",
  search: "Grep Glob WebFetch WebSearch grep_search file_search semantic_search list_dir fetch_webpage",
  subagent: "Agent runSubagent",
  skill: "skill",
  poll: "read_bash read_powershell list_bash list_powershell read_agent list_agents get_terminal_output await_terminal",
});

/** On autopilot the agent ends a turn with this tool, and its `summary` is the closing message. */
export const FINISH_TOOL = "task_complete";

export const tools: Tools = {
  readAction(own, given, cwd) {
    const input = argumentsOf(given);
    // The CLI calls a server's tool `server-tool`.
    const tool = HOOK_NAMES.get(own) ?? (own.includes("-") && !own.startsWith("mcp_") ? `mcp__${own}` : own);
    // One editor does the work of three tools.
    const kind = kindOf(tool === "Edit" ? (EDITOR_COMMANDS.get(input["command"]) ?? tool) : tool);
    if (kind === undefined) return actionOf(tool, kind, input, cwd);
    const action = { ...withDialect(actionOf(tool, kind, withSharedNames(input), cwd)), input };
    const replacements = listOf(input["replacements"]).map((one) => withSharedNames(fieldsOf(one)));
    return kind === "edit" && replacements.length > 0
      ? changing(
          action,
          replacements.flatMap((one) => actionOf(tool, kind, one, cwd).changes),
        )
      : action;
  },

  readResult: (action, { tool_response: response, error }) =>
    error ? { status: "failed", output: stringOf(error) } : readResult(action, textOf(response)),
};

const EDITOR_COMMANDS = new Map<unknown, string>([
  ["view", "Read"],
  ["create", "Write"],
]);

function withSharedNames(input: Fields): Fields {
  const { command, args } = fieldsOf(input["task"]);
  const line = `${stringOf(command)} ${commandOf(listOf(args))}`.trim();
  return {
    ...input,
    ...(line && { command: line, workdir: input["workspaceFolder"] }),
    path: input["path"] ?? input["filePath"],
    content: input["file_text"] ?? input["content"],
    old_string: input["old_str"] ?? input["oldString"],
    new_string: input["new_str"] ?? input["newString"] ?? input["code"] ?? input["newCode"],
  };
}

/** The line that the CLI puts after a command's output. */
const EXIT =
  /(?:^|\n)<(?:detached command with )?shellId: [^\n]{1,200} completed with exit code (-?\d+)>\s*$/;
const RUNNING =
  /(?:^|\n)<command (?:started in (?:detached )?background with shellId: ([^\n>]+)>|with shellId: ([^\n]+?) (?:is still running|moved to background)[^\n]*)\s*$/;
/** VS Code names the code of a failure alone, and only where the shell tells it. */
const TERMINAL_EXIT = /(?:^|\n)Command exited with code (\d+)\s*$/;
const LAST_LINE_CHARS = 1000;

/** Reads the text of a call that the harness took for a success, as it does a command that fails. */
export function readResult({ kind, input }: Action, text: string): CallResult {
  if (kind === "subagent") {
    const jobId = /^Agent started in background with agent_id: ([\w-]+)/.exec(text)?.[1];
    return jobId ? { status: "running", output: "", agentId: jobId, jobId } : { status: "ok", output: text };
  }
  // Neither tool that makes a file will write over one.
  if (kind !== "shell" && kind !== "poll") return { status: "ok", output: text, created: kind === "write" };

  const polled = kind === "poll" ? stringOf(input["shellId"] ?? input["id"]) || undefined : undefined;
  const end = text.slice(-LAST_LINE_CHARS);
  const before = ([line]: RegExpExecArray): string => text.slice(0, -line.length);
  const exit = EXIT.exec(end) ?? TERMINAL_EXIT.exec(end);
  if (exit) return { ...exited(Number(exit[1]), before(exit)), polled };
  const running = RUNNING.exec(end);
  if (running) return { status: "running", output: before(running), jobId: running[1] ?? running[2], polled };
  const jobId = /^Command is running in terminal with ID=([\w-]+)/.exec(text)?.[1];
  return jobId ? { status: "running", output: "", jobId } : { status: "unknown", output: text, polled };
}
