import { actionOf, argumentsOf, kindsOf, unseen, withDialect } from "../actions.ts";
import { isHold } from "../answers.ts";
import { type Fields, fieldsOf, numberOf, stringOf } from "../fields.ts";
import type { Tools } from "../payload.ts";
import { exited } from "../step-list.ts";
import type { Action, CallResult } from "../steps.ts";

const SEARCH = "glob grep list lsp webfetch websearch codesearch";
const OTHER = "todowrite todoread question invalid plan_enter plan_exit";

/** Their calls change nothing. A subagent's own calls are checked. */
export const HARMLESS = `read task skill ${SEARCH} ${OTHER}`.split(" ");

const kindOf = kindsOf({
  shell: "bash",
  edit: "edit apply_patch",
  write: "write",
  read: "read",
  search: SEARCH,
  subagent: "task",
  skill: "skill",
  other: OTHER,
});

export const tools: Tools = {
  readAction(tool, given, cwd) {
    const input = argumentsOf(given);
    const kind = kindOf(tool);
    // A server's tool is called `<server>_<tool>`, with nothing to mark it.
    if (!kind) return { ...actionOf(`mcp_${tool}`, kind, input, cwd), tool };
    const { filePath: file_path, oldString: old_string, newString: new_string, patchText: patch } = input;
    const named = { ...input, file_path, old_string, new_string, patch };
    const action = withDialect({ ...actionOf(tool, kind, named, cwd), input });
    return kind === "write" ? unseen(action) : action;
  },

  readResult: (action, { tool_response: response, error }) =>
    readResult(action, { output: response, ...fieldsOf(response), error }),
};

const REFUSAL = /^(?:Error: )?The user (?:rejected permission|has specified a rule|dismissed)/;

/** Reads how a call ended, from the fields that a hook and a stored call both have. */
export function readResult({ kind }: Action, { output, metadata, error }: Fields): CallResult {
  if (typeof error === "string")
    return { status: REFUSAL.test(error) || isHold(error) ? "denied" : "failed", output: error };
  const { exit, exists, sessionId } = fieldsOf(metadata);
  const text = stringOf(output);
  if (kind !== "shell")
    return { status: "ok", output: text, created: exists === false, agentId: stringOf(sessionId) };
  const code = numberOf(exit);
  // It has no code if it timed out or was stopped.
  if (code === undefined) return { status: exit === null ? "failed" : "unknown", output: text };
  return exited(code, text.replace(/^\(no output\)$/, ""));
}
