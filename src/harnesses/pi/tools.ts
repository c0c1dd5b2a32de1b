import { fileURLToPath } from "node:url";
import { parseJson } from "../../json.ts";
import { actionOf, argumentsOf, kindsOf, unseen } from "../actions.ts";
import { fieldsOf, stringOf, textOf } from "../fields.ts";
import type { Tools } from "../payload.ts";
import { exited } from "../step-list.ts";
import type { Action, CallResult } from "../steps.ts";

const SEARCH = "grep find ls tool_search";

/** Their calls change nothing. */
export const HARMLESS = `read ${SEARCH}`.split(" ");

const kindOf = kindsOf({
  shell: "bash powershell",
  edit: "edit",
  write: "write",
  read: "read",
  search: SEARCH,
});

export const tools: Tools = {
  readAction(tool, given, cwd) {
    const input = argumentsOf(given);
    const kind = kindOf(tool);
    // A transcript has them as the model gave them: a list, its JSON, or a single one.
    const { edits: asked = input } = input;
    const edits = [typeof asked === "string" ? parseJson(asked) : asked]
      .flat()
      .map(fieldsOf)
      .map(({ oldText, newText }) => ({ old_string: oldText, new_string: newText }));
    const named = { ...input, path: pathIn(stringOf(input["path"])), ...(kind === "edit" && { edits }) };
    const action = { ...actionOf(tool, kind, named, cwd), input };
    if (tool === "powershell") return { ...action, dialect: "powershell" };
    return kind === "write" ? unseen(action) : action;
  },

  readResult(action, payload) {
    const { content = payload["tool_response"], isError } = fieldsOf(payload["tool_response"]);
    return readResult(action, textOf(content), isError === true);
  },
};

/** Its file tools take a `file://` URL too. */
function pathIn(given: string): string {
  try {
    return given.startsWith("file://") ? fileURLToPath(given) : given;
  } catch {
    // The call then fails in pi as well.
    return given;
  }
}

export function readResult({ kind }: Action, text: string, isError: boolean): CallResult {
  if (kind !== "shell") return { status: isError ? "failed" : "ok", output: text };
  const [trailer = "", code] = (isError && /(?:^|\n\n)Command exited with code (-?\d+)$/.exec(text)) || [];
  const output = text.slice(0, text.length - trailer.length).replace(/^\(no output\)$/, "");
  return isError && !code ? { status: "failed", output } : exited(Number(code ?? 0), output);
}
