import { absolute, actionOf, argumentsOf, kindsOf, unseen, withDialect } from "../actions.ts";
import { fieldsOf, stringOf, textOf } from "../fields.ts";
import type { Tools } from "../payload.ts";
import { exited } from "../step-list.ts";
import type { Action, CallResult } from "../steps.ts";

const kindOf = kindsOf({
  shell: "run_shell_command",
  edit: "replace",
  write: "write_file",
  read: "read_file read_many_files",
  search: "glob grep_search search_file_content list_directory google_web_search web_fetch get_internal_docs",
  subagent: "invoke_agent",
  skill: "activate_skill",
  poll: "read_background_output list_background_processes",
});

export const tools: Tools = {
  readAction(tool, given, sessionCwd) {
    const input = argumentsOf(given);
    const kind = kindOf(tool);
    const folder = kind === "shell" && stringOf(input["dir_path"] ?? input["directory"]);
    const action = withDialect(
      actionOf(tool, kind, input, folder ? absolute(folder, sessionCwd) : sessionCwd),
    );
    // It may write over a file that the model has never read.
    return kind === "write" ? unseen(action) : action;
  },

  readResult(action, payload) {
    const {
      llmContent = payload["tool_response"],
      returnDisplay,
      error,
    } = fieldsOf(payload["tool_response"]);
    return readResult(action, textOf([llmContent].flat()), Boolean(error), returnDisplay);
  },
};

const DENIAL = /^(?:Tool execution (?:blocked|denied)|\[Operation Cancelled\])/;
/** The lines that follow a command's output. */
const TRAILER = /(?:\n(?:Exit Code|Signal|Background PIDs|Process Group PGID): [^\n]{0,200}){1,4}$/;

/** Reads a tool's result as the model saw it. `display` is what the user was shown. */
export function readResult(action: Action, seen: string, isError: boolean, display: unknown): CallResult {
  const text = seen
    .replace(/^<untrusted_context[^>]{0,100}>\n/, "")
    .replace(/\n<\/untrusted_context>\s*$/, "");
  if (isError && DENIAL.test(text)) return { status: "denied", output: text };
  if (action.kind === "shell" && text.startsWith("Output: ")) {
    const trailer = TRAILER.exec(text.slice(-1000))?.[0] ?? "";
    const output = text.slice("Output: ".length, text.length - trailer.length).replace(/^\(empty\)$/, "");
    const code = /\nExit Code: (-?\d+)/.exec(trailer)?.[1];
    if (code) return exited(Number(code), output);
    return isError || /\nSignal: (?!\(none)/.test(trailer) ? { status: "failed", output } : exited(0, output);
  }
  if (isError) return { status: "failed", output: text };
  if (action.kind === "shell") {
    const jobId = /^Command (?:moved to|is running in) background[. (]+PID: (\d+)/.exec(text)?.[1];
    if (jobId) return { status: "running", output: "", jobId };
    return {
      status: /^Command was (?:automatically )?cancelled/.test(text) ? "failed" : "unknown",
      output: text,
    };
  }
  const pid = action.kind === "poll" ? action.input["pid"] : undefined;
  if (typeof pid === "number") return { status: "unknown", output: text, polled: `${pid}` };
  const { isNewFile, originalContent } = fieldsOf(display);
  const created = isNewFile === true || text.startsWith("Successfully created");
  return { status: "ok", output: text, created, replaced: stringOf(originalContent) };
}
