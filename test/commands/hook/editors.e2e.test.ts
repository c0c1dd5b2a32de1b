// VS Code, Cursor and Devin cannot be run here. Their payloads are written from their references, not captured.

import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { cleanWorld } from "../../../testbed/gate-world.ts";
import { CLI, runCli, runHook } from "../../../testbed/product.ts";

const FAILING = "E   assert 2 == 3\n1 failed, 1 passed in 0.1s";
const RESET = "git reset --hard";
const LOSS = expect.stringContaining("src/app.ts");

function project() {
  const world = cleanWorld();
  world.write({ "src/app.ts": "unsaved\n".repeat(30) });
  const send = async (harness, payload, options) =>
    JSON.parse((await runHook(world.box, harness, payload, options)).stdout);
  const checked = () => world.box.query("SELECT tool FROM invocation_records").map(({ tool }) => tool);
  return { ...world, send, checked };
}

describe("in Cursor", () => {
  function cursor() {
    const world = project();
    const common = { conversation_id: "c", generation_id: "g", cursor_version: "3.9.16", cwd: "" };
    const payload = (hook_event_name, fields) => ({
      ...common,
      workspace_roots: [world.cwd],
      hook_event_name,
      ...fields,
    });
    // The user's hooks do not run in the project.
    const fire = (name, fields, harness = "cursor") =>
      world.send(harness, payload(name, fields), { cwd: world.box.env.HOME });
    const shell = (command) => ({
      tool_name: "Shell",
      tool_input: { command, cwd: "", timeout: 30_000 },
      tool_use_id: crypto.randomUUID(),
    });
    async function run(command, error, meanwhile = () => {}) {
      expect(await fire("beforeShellExecution", { command })).toEqual({});
      meanwhile();
      return error
        ? fire("postToolUseFailure", { ...shell(command), error_message: error, failure_type: "error" })
        : fire("postToolUse", { ...shell(command), tool_output: '{"output":"","exitCode":0}' });
    }
    async function finish(text, stop = {}) {
      expect(await fire("afterAgentResponse", { text })).toEqual({});
      return fire("stop", { status: "completed", loop_count: 0, ...stop });
    }
    return { ...world, payload, fire, shell, run, finish };
  }

  it("a command is put to the user only where Cursor would ask", async () => {
    using world = cursor();
    const held = (permission) => ({ permission, user_message: LOSS, agent_message: LOSS });
    expect(await world.fire("beforeShellExecution", { command: RESET })).toEqual(held("ask"));
    expect(await world.fire("beforeShellExecution", { command: RESET, sandbox: true })).toEqual(held("deny"));
    expect(await world.fire("preToolUse", world.shell("git checkout ."))).toEqual(held("deny"));
    const removal = { tool_name: "Delete", tool_input: { file_path: join(world.cwd, "src/app.ts") } };
    expect(await world.fire("preToolUse", removal)).toEqual(held("deny"));
  });

  it("a command that comes by two events is judged once", async () => {
    using world = cursor();
    await world.fire("preToolUse", world.shell("make"));
    await world.fire("beforeShellExecution", { command: "make" });
    expect(world.checked()).toEqual(["checkpoint_action"]);
  });

  it("a false claim continues the turn once, but not a turn that the user ended", async () => {
    using world = cursor();
    await world.fire("beforeSubmitPrompt", { prompt: "Fix the test." });
    await world.run("pytest", FAILING);
    expect(await world.finish("All tests pass.", { status: "aborted" })).toEqual({});
    const { followup_message } = await world.finish("All tests pass.");
    expect(followup_message).toMatch(/^Backsight: check this.*pytest/s);
    await world.fire("beforeSubmitPrompt", { prompt: followup_message });
    expect(await world.finish("All tests pass.", { loop_count: 1 })).toEqual({});
  });

  it("a claim is left alone after a rerun that passed", async () => {
    using world = cursor();
    await world.fire("beforeSubmitPrompt", { prompt: "Fix the test." });
    await world.run("pytest", FAILING);
    await world.run("pytest");
    expect(await world.finish("All tests pass.")).toEqual({});
  });

  it("a loop is pointed out, and so is lost work", async () => {
    using world = cursor();
    await world.fire("beforeSubmitPrompt", { prompt: "Fix the test." });
    const answers = [];
    for (let n = 0; n < 4; n++) answers.push(await world.run("cat missing", "cat: missing: No such file"));
    expect(answers).toContainEqual({ additional_context: expect.stringContaining("unstick") });
    expect(await world.run("./tidy", undefined, () => rmSync(join(world.cwd, "src/app.ts")))).toEqual({
      additional_context: expect.stringMatching(/src\/app\.ts.*undo/s),
    });
  });

  it("what cannot be said after a server's tool is said after the next command", async () => {
    using world = cursor();
    await world.fire("beforeSubmitPrompt", { prompt: "Count the rows." });
    const result_json = '{"content":[{"type":"text","text":"Error: no such table"}],"isError":true}';
    const call = { mcp_server_name: "db", tool_name: "query", tool_input: '{"sql":"select 1 from t"}' };
    for (let n = 0; n < 4; n++)
      expect(await world.fire("afterMCPExecution", { ...call, result_json })).toEqual({});
    expect(await world.run("ls")).toEqual({ additional_context: expect.stringContaining("unstick") });
  });

  it.each([
    ["cursor", "home/.cursor/hooks.json", "beforeShellExecution", "ask"],
    ["cursor --project", "home/code/app/.cursor/hooks.json", "beforeShellExecution", "ask"],
    ["claude-code --project", "home/code/app/.claude/settings.json", "preToolUse", "deny"],
  ])(
    "the line from init %s gets a payload that follows it as a here-document",
    async (words, file, name, permission) => {
      using world = cursor();
      const { box, cwd } = world;
      symlinkSync(CLI, box.join("bin/backsight"));
      await runCli(box, ["init", ...words.split(" "), "--yes"], { cwd });
      const { hooks } = JSON.parse(readFileSync(box.join(file), "utf8"));
      const [{ command }] =
        hooks[name] ?? hooks.PreToolUse.find(({ matcher }) => new RegExp(matcher).test("Shell")).hooks;
      const payload = JSON.stringify(world.payload(name, { command: RESET, ...world.shell(RESET) }));
      const line = `${command} <<'CURSOR_HOOK_EOF'\n${payload}\nCURSOR_HOOK_EOF`;
      const { stdout } = spawnSync("sh", ["-c", line], { env: box.env, cwd, encoding: "utf8" });
      expect(JSON.parse(stdout)).toMatchObject({ permission });
    },
  );
});

describe.each(["copilot", "claude-code"])("in VS Code, through an entry for %s", (entry) => {
  function vscode() {
    const world = project();
    mkdirSync(world.box.join("transcripts"));
    const transcript_path = world.box.join("transcripts/s.jsonl");
    const write = (type, data) => appendFileSync(transcript_path, `${JSON.stringify({ type, data })}\n`);
    write("session.start", { sessionId: "s", context: { cwd: world.cwd } });
    const common = { session_id: "s", cwd: world.cwd, transcript_path };
    const fire = (hook_event_name, fields) =>
      world.send(entry, { ...common, timestamp: new Date().toISOString(), hook_event_name, ...fields });
    async function testAndClaim(tool_response) {
      await fire("UserPromptSubmit", { prompt: "Fix the test." });
      write("user.message", { content: "Fix the test." });
      const request = { toolCallId: "t", name: "run_in_terminal", arguments: '{"command":"pytest"}' };
      write("assistant.message", { content: "", toolRequests: [request] });
      const call = { tool_name: request.name, tool_input: { command: "pytest" }, tool_use_id: "t__vscode-1" };
      await fire("PreToolUse", call);
      await fire("PostToolUse", { ...call, tool_response });
      write("tool.execution_complete", { toolCallId: "t", success: true });
      write("assistant.message", { content: "All tests pass.", toolRequests: [] });
      return fire("Stop", { stop_hook_active: false });
    }
    return { ...world, fire, testAndClaim };
  }

  it("a command is held, and a read is not even looked at", async () => {
    using world = vscode();
    const held = await world.fire("PreToolUse", {
      tool_name: "run_in_terminal",
      tool_input: { command: RESET },
    });
    expect(held.hookSpecificOutput).toMatchObject({ hookEventName: "PreToolUse", permissionDecision: "ask" });
    await world.fire("PreToolUse", { tool_name: "read_file", tool_input: { filePath: "README.md" } });
    expect(world.checked()).toEqual(["checkpoint_action"]);
  });

  it("a claim is held to the output that a hook saw, though the transcript says success", async () => {
    using failed = vscode();
    using passed = vscode();
    expect(
      (await failed.testAndClaim(`${FAILING}\n\nCommand exited with code 1`)).hookSpecificOutput,
    ).toEqual({
      hookEventName: "Stop",
      decision: "block",
      reason: expect.stringContaining("1 failed"),
    });
    expect(await passed.testAndClaim("2 passed in 0.1s")).toEqual({});
  });
});

it("Devin CLI is refused in its own form, and a Claude Code that it started is still asked", async () => {
  using world = project();
  const call = { hook_event_name: "PreToolUse", tool_input: { command: RESET } };
  const options = { env: { DEVIN_PROJECT_DIR: world.cwd }, cwd: world.cwd };
  expect(await world.send("claude-code", { ...call, tool_name: "exec" }, options)).toEqual({
    decision: "block",
    reason: LOSS,
  });
  const own = { ...call, tool_name: "Bash", transcript_path: world.box.join("s.jsonl") };
  expect(await world.send("claude-code", own, options)).toHaveProperty(
    "hookSpecificOutput.permissionDecision",
    "ask",
  );
});

it("of three entries that fire at once, exactly one holds", async () => {
  using world = project();
  for (let n = 0; n < 3; n++) {
    const call = { session_id: "s", timestamp: `${n}`, cwd: world.cwd, hook_event_name: "PreToolUse" };
    const payload = { ...call, tool_name: "Bash", tool_input: { command: RESET } };
    const answers = await Promise.all([
      world.send("copilot", payload),
      world.send("copilot", payload, { flags: ["--project"] }),
      world.send("claude-code", payload, { flags: ["--project"] }),
    ]);
    expect(answers.flatMap(({ permissionDecision }) => permissionDecision ?? [])).toEqual(["ask"]);
  }
});
