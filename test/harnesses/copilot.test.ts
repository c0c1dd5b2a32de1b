import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { callerOf } from "../../src/harnesses/callers.ts";
import { claudeCode } from "../../src/harnesses/claude-code/harness.ts";
import { copilot } from "../../src/harnesses/copilot/harness.ts";
import { tools } from "../../src/harnesses/copilot/tools.ts";
import { isOurHandler } from "../../src/harnesses/hook-entries.ts";
import { readModel, readTail } from "../../src/harnesses/transcript.ts";
import { fillIn } from "../../src/session/fill-in.ts";
import { tempDir } from "../../testbed/temp.ts";

const fixture = (name) => readFileSync(join(import.meta.dirname, "fixtures", name), "utf8");
const rowsOf = (id) =>
  fixture(`${id}.hooks.jsonl`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
function decoded(name, id = "copilot") {
  const { payload } = rowsOf(id).find((row) => row.name === name);
  return copilot.decode(payload.hook_event_name, payload);
}
const SESSION = "6beef30c-c5aa-463f-b412-feccfc1d9452";
const SUBAGENT = "799fccc2-80f0-4b46-b75e-bb290ebfa3d1";

describe.each(["copilot", "copilot-vscode"])("in the payloads of %s", (id) => {
  it("a command's exit code is read from its text", () => {
    const [{ result }] = decoded("PostToolUse", id).calls;
    expect({ ...result, output: result.output.trim() }).toEqual({
      status: "failed",
      exitCode: 3,
      output: "1 failing",
    });
  });

  it("an edit and a write name their changes", () => {
    expect(decoded("PreToolUse.edit", id).call.action.changes).toEqual([
      { path: "/home/dev/project/a.txt", action: "edit", oldText: "one", newText: "two" },
    ]);
    expect(decoded("PreToolUse.write", id).call.action.changes).toMatchObject([
      { action: "write", newText: "x" },
    ]);
  });
});

it("a patch may be the whole of a call's input, and VS Code may edit several files in one", () => {
  expect(decoded("PreToolUse.patch").call.action.paths).toEqual(["/home/dev/project/n.txt"]);
  const replacements = ["a", "b"].map((filePath) => ({ filePath, oldString: "x", newString: "y" }));
  expect(tools.readAction("multi_replace_string_in_file", { replacements }, "/p").paths).toEqual([
    "/p/a",
    "/p/b",
  ]);
});

it.each([
  ["postgres-query", { sql: "DROP TABLE t" }, "sql"],
  // Its own scratch database.
  ["sql", { query: "DROP TABLE todos" }, "other"],
  ["Edit", { command: "view", path: "a" }, "read"],
  ["str_replace_editor", { command: "create", path: "a", file_text: "x" }, "write"],
])("%s with %j is of the kind %s", (tool, input, kind) => {
  expect(tools.readAction(tool, input, "/p").kind).toBe(kind);
});

it.each([
  ["<shellId: 0 completed with exit code 0>\n<shellId: 0 completed with exit code 1>", { exitCode: 1 }],
  ["<command started in detached background with shellId: 4>", { status: "running", jobId: "4" }],
  [
    "a\n<command with shellId: 5 is still running after 30 seconds. Wait.>",
    { status: "running", jobId: "5" },
  ],
  ["Command produced no output", { status: "unknown" }],
])("the result %j is %j", (tool_response, expected) => {
  expect(
    tools.readResult(tools.readAction("Bash", { command: "make" }, "/p"), { tool_response }),
  ).toMatchObject(expected);
});

it("a subagent belongs to its parent's session, and stops once", () => {
  for (const name of ["UserPromptSubmit.subagent", "PreToolUse.subagent", "SubagentStop"])
    expect(decoded(name)).toMatchObject({ sessionId: SESSION, agentId: SUBAGENT });
  expect(decoded("SubagentStop").message).toBe("sub done");
  expect(decoded("Stop.subagent")).toBeUndefined();
});

it("autopilot's last call is the turn's stop, and is refused to continue it", () => {
  const payload = { session_id: "s", tool_name: "task_complete", tool_input: { summary: "Done." } };
  const event = copilot.decode("PreToolUse", payload);
  expect(event).toMatchObject({ type: "stop", message: "Done." });
  expect(copilot.encode(event, { tell: "No." })).toMatchObject({ permissionDecision: "deny" });
  expect(copilot.decode("PostToolUse", payload)).toBeUndefined();
});

it("a command with no id is not taken for a later poll of its job", () => {
  const start = {
    type: "call",
    batch: 1,
    ...tools.readAction("Bash", { command: "make" }, "/p"),
    output: "",
  };
  const poll = { ...start, id: "b", kind: "poll", job: "a", status: "failed" };
  const written = [{ ...start, id: "a", status: "running" }, poll];
  expect(fillIn([{ ...start, id: "step-1", status: "running" }], written).at(-1)).toMatchObject({
    status: "failed",
  });
});

it("one transcript holds each agent's own steps and model", async () => {
  using dir = tempDir();
  const lines = fixture("copilot.hook-feedback.jsonl").split("\n");
  const text = lines.map((line) => (line.includes('"agentId"') ? line.replaceAll('"m"', '"small"') : line));
  dir.write({ "events.jsonl": text.join("\n") });
  const path = dir.join("events.jsonl");
  const calls = async (agentId) =>
    (await readTail(path, { sessionId: SESSION, agentId })).steps.filter(({ type }) => type === "call");
  const own = await calls();
  expect(own.map(({ tool, status }) => `${tool} ${status}`).join()).toBe(
    "Bash denied,Bash failed,Read ok,Write ok,Edit ok,Edit failed,Agent ok",
  );
  expect(await calls(SUBAGENT)).toMatchObject([{ command: "echo sub", exitCode: 0 }]);
  expect(own.at(-1).steps).toContainEqual(expect.objectContaining({ command: "echo sub" }));
  expect([await readModel(path), await readModel(path, { agentId: SUBAGENT })]).toEqual(["m", "small"]);
});

it.each([
  ["claude-code", "claude-code"],
  ["copilot", "copilot"],
  ["copilot-vscode", "copilot"],
  ["cursor", "cursor"],
])("every payload of %s at an entry for Claude Code is served as %s", (id, expected) => {
  const callers = rowsOf(id).map(({ payload }) => callerOf(claudeCode, payload, { COPILOT_CLI: "1" }).id);
  expect(new Set(callers)).toEqual(new Set([expected]));
});

it.each([
  [["/usr/bin/node", "/opt/cli.js"], "linux", "bash"],
  [["C:\\node.exe", "C:\\cli.js"], "win32", "powershell"],
  [["backsight"], "win32", "command"],
])("%j on %s goes under the key %s", async (program, platform, key) => {
  const hooks = (await copilot.loadSetup()).hooks("user", {
    words: [...program, "hook", "copilot"],
    platform,
  });
  for (const { handler } of hooks) {
    expect(Object.keys(handler)).toEqual(["type", key, "timeout"]);
    expect(isOurHandler(handler)).toBe(true);
  }
});

it("reads the command of a task that VS Code makes and runs", () => {
  const task = { label: "Tidy", type: "shell", command: "cd src && rm", args: ["-r", "my notes"] };
  expect(tools.readAction("create_and_run_task", { task, workspaceFolder: "/p/app" }, "/p")).toMatchObject({
    kind: "shell",
    command: "cd src && rm -r 'my notes'",
    cwd: "/p/app",
  });
});
