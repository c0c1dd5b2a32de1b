import { absolute, actionOf, argumentsOf, changing, kindsOf, withDialect } from "../actions.ts";
import { type Fields, numberOf, stringOf, textOf } from "../fields.ts";
import { exited } from "../step-list.ts";
import type { Action, CallResult } from "../steps.ts";

/** Hooks call every edit a `Write` of the whole file. The other names are a transcript's. */
const kindOf = kindsOf({
  shell: "Shell",
  edit: "Delete StrReplace ApplyPatch",
  write: "Write",
  read: "Read ReadFile",
  search: "Grep Glob rg SemanticSearch WebSearch WebFetch",
  subagent: "Task Subagent",
  poll: "Await AwaitShell",
});

export function readAction(tool: string, given: unknown, root: string | undefined): Action {
  const input = argumentsOf(given);
  if (tool === "Shell") {
    const folder = stringOf(input["working_directory"] || input["cwd"]);
    // The events of one command give it different arguments besides.
    const asked = { command: input["command"] };
    return withDialect(actionOf(tool, "shell", asked, folder ? absolute(folder, root) : root));
  }
  const named = tool === "Write" ? { content: input["contents"], ...input } : input;
  const action = actionOf(tool, kindOf(tool), named, root);
  if (tool !== "Delete") return action;
  return changing(
    action,
    action.paths.map((path) => ({ path, action: "delete", oldText: "", newText: "" })),
  );
}

export function readResult({ kind }: Action, payload: Fields): CallResult {
  const {
    failure_type: failure,
    error_message: error,
    tool_output: given = payload["result_json"],
  } = payload;
  if (failure || error) {
    const output = stringOf(error);
    if (failure === "permission_denied") return { status: "denied", output };
    const code = /^Command failed with exit code (\d+)/.exec(output)?.[1];
    return code ? exited(Number(code), output) : { status: "failed", output };
  }
  if (given === undefined || given === null) return { status: "unknown", output: "" };
  const { output, stdout, stderr, exitCode, content, isError } = argumentsOf(given);
  if (kind !== "shell")
    return { status: isError === true ? "failed" : "ok", output: textOf(content) || stringOf(given) };
  const printed = textOf([output, stdout, stderr]);
  const code = numberOf(exitCode);
  return code === undefined ? { status: "unknown", output: printed } : exited(code, printed);
}
