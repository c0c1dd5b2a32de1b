import { actionOf, argumentsOf, kindsOf } from "../actions.ts";
import { context, decision } from "../answers.ts";
import { claudeCode } from "../claude-code/harness.ts";
import { fieldsOf, textOf } from "../fields.ts";
import type { Harness } from "../harness.ts";
import { decodePayload, type Tools } from "../payload.ts";

const kindOf = kindsOf({ shell: "exec", edit: "edit", write: "write", read: "read" });

const tools: Tools = {
  readAction: (tool, input, cwd) => actionOf(tool, kindOf(tool), argumentsOf(input), cwd),
  readResult({ kind }, payload) {
    const { success, output, error } = fieldsOf(payload["tool_response"]);
    // That a command ran does not say how it ended.
    const status = success === false ? "failed" : kind === "shell" ? "unknown" : "ok";
    return { status, output: textOf([output, error]) };
  },
};

/** Devin CLI has no entries of its own, and is served through Claude Code's. */
export const devin: Harness = {
  ...claudeCode,
  id: "devin",
  name: "Devin CLI",
  lab: "",
  decode: (name, payload) => decodePayload(claudeCode.events[name], name, payload, tools),
  // A Claude Code that Devin started may have the variable too, but always names its transcript.
  sent: (payload, env) => Boolean(env["DEVIN_PROJECT_DIR"]) && !("transcript_path" in payload),
  encode: ({ type, name }, { hold, tell }) =>
    hold || type === "stop" ? decision("block", hold?.reason ?? tell) : context(name, tell),
  hearsBeforeCalls: false,
};
