import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { HARNESSES, harnessNamed } from "../../src/harnesses/list.ts";
import { readRows } from "../../testbed/jsonl.ts";
import { tempRepo } from "../../testbed/repo.ts";

const FIXTURES = fileURLToPath(new URL("fixtures", import.meta.url));
const captures = (id) => readRows(FIXTURES, `${id}.hooks.jsonl`);
const decode = (id, payload) => harnessNamed(id).decode(payload.hook_event_name, payload);
const captured = (id, name) => decode(id, captures(id).find((capture) => capture.name === name).payload);
const BEFORE = { "claude-code": "PreToolUse", codex: "PreToolUse", gemini: "BeforeTool" };
const actionIn = (id, tool_name, tool_input, cwd = "/p") =>
  decode(id, { hook_event_name: BEFORE[id], tool_name, tool_input, cwd }).call.action;

it.each([
  [
    "claude-code",
    "PostToolBatch",
    "node test.js",
    { status: "failed", exitCode: 1, output: "FAIL sum(2, 3): expected 5, got -1" },
  ],
  [
    "claude-code",
    "PostToolUseFailure",
    "node test.js",
    { status: "failed", exitCode: 1, output: "FAIL sum(2, 3): expected 5, got -1" },
  ],
  ["claude-code", "PostToolUse", "node test.js", { status: "ok", exitCode: 0, output: "PASS" }],
  ["codex", "PostToolUse", "node test.js", { status: "unknown" }],
  ["codex", "PostToolUse.edit", undefined, { status: "ok" }],
  ["gemini", "AfterTool", "echo 1 failing; exit 3", { status: "failed", exitCode: 3, output: "1 failing" }],
  ["gemini", "AfterTool.subagent", "echo sub", { status: "ok", exitCode: 0, output: "sub" }],
  ["gemini", "AfterTool.edit-failed", undefined, { status: "failed" }],
  ["gemini", "AfterTool.write", undefined, { status: "ok", created: true }],
])("reads the result in %s's %s", (id, name, command, result) => {
  const [call] = captured(id, name).calls;
  expect(call.action.command).toBe(command);
  expect(call.result).toMatchObject(result);
});

it.each(["claude-code", "codex"])(
  "reads a subagent's stop in %s from the subagent's own transcript",
  (id) => {
    const { type, agentId, transcript, message } = captured(id, "SubagentStop");
    expect({ type, message }).toEqual({ type: "stop", message: "sum.js and test.js" });
    expect(transcript).toContain(agentId);
  },
);

it("tells a Codex subagent from its parent by its transcript", () => {
  const { agent_id, ...payload } = captures("codex").find(
    ({ name }) => name === "PreToolUse.subagent",
  ).payload;
  expect(decode("codex", payload).agentId).toBe(agent_id);
  expect(captured("codex", "PreToolUse").agentId).toBeUndefined();
});

describe("answers", () => {
  const hold = { hold: { reason: "Stash first.", question: "Sure?" } };
  const tell = { tell: "Note." };
  const permission = (permissionDecision, permissionDecisionReason, more = {}) => ({
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision,
      permissionDecisionReason,
      ...more,
    },
  });
  const context = (hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext: "Note." } });

  it.each([
    [
      "claude-code",
      "PreToolUse",
      hold,
      permission("ask", "Sure?", {
        additionalContext: "If that call ran, the user approved it. If it did not:\nStash first.",
      }),
    ],
    ["claude-code", "PreToolUse", tell, context("PreToolUse")],
    ["claude-code", "PostToolBatch", tell, context("PostToolBatch")],
    ["claude-code", "PostToolUseFailure", tell, context("PostToolUseFailure")],
    ["claude-code", "Stop", tell, context("Stop")],
    ["claude-code", "SubagentStop", tell, context("SubagentStop")],
    ["codex", "PreToolUse", hold, permission("deny", "Stash first.")],
    ["codex", "PostToolUse", tell, context("PostToolUse")],
    ["codex", "Stop", tell, { decision: "block", reason: "Note." }],
    ["gemini", "BeforeAgent", tell, context("BeforeAgent")],
    ["gemini", "BeforeTool", hold, { decision: "deny", reason: "Stash first." }],
    ["gemini", "AfterTool", tell, context("AfterTool")],
    ["gemini", "AfterAgent", tell, { decision: "block", reason: "Note." }],
  ])("give %s's %s exactly its shape, and silence {}", (id, name, advice, answer) => {
    expect(harnessNamed(id).encode(captured(id, name), advice)).toStrictEqual(answer);
    expect(harnessNamed(id).encode(captured(id, name), { tell: "" })).toStrictEqual({});
  });

  it("are cut to what the model is shown, without halving a character", () => {
    const { reason } = harnessNamed("codex").encode(captured("codex", "Stop"), {
      tell: `a${"😀".repeat(9000)}`,
    });
    expect(reason.length).toBeLessThan(10_000);
    expect(reason).not.toMatch(/\p{Surrogate}/u);
  });
});

it.each([
  [String.raw`cd .\sub; Remove-Item notes -Recurse -Force`, "/p", "powershell"],
  [String.raw`rm -r -fo .\sub\notes`, "/p", "powershell"],
  [String.raw`git checkout -- .\a.js`, "/p", "powershell"],
  ["rm -r notes", String.raw`C:\work`, "powershell"],
  ["remove-item notes -recurse", "/p", "powershell"],
  ["rm -r notes", "/p", undefined],
  ["add-apt-repository -y x && LANG=C git reset --hard", "/p", undefined],
  ["test-runner; for f in a; do git reset --hard; done", "/p", undefined],
  ["packer build -force . && LANG=C git clean -fd", "/p", undefined],
  ["pwsh ./build.ps1 -Force; LANG=C git reset --hard", "/p", undefined],
  ["grep -r 'x; Remove-Item -Force' docs", "/p", undefined],
  ["cat > a.ps1 <<EOF\nRemove-Item a\nEOF", "/p", undefined],
])("takes Codex's %j in %s for %s", (command, cwd, dialect) => {
  expect(actionIn("codex", "Bash", { command }, cwd).dialect).toBe(dialect);
});

it("finds the file that pi is given as a URL", () => {
  const pathsIn = (path) =>
    decode("pi", { hook_event_name: "tool_call", tool_name: "write", tool_input: { path }, cwd: "/p" }).call
      .action.paths;
  expect(pathsIn("file:///p/my%20notes.md")).toEqual(["/p/my notes.md"]);
  expect(pathsIn("file:///p/100%")).toHaveLength(1);
});

it.each([
  ["claude-code", "Monitor", { command: "git reset --hard" }, { kind: "shell", command: "git reset --hard" }],
  ["claude-code", "Monitor", { ws: { url: "ws://localhost" } }, { kind: "poll" }],
  ["claude-code", "ExitWorktree", { action: "remove" }, { kind: "other" }],
  [
    "claude-code",
    "mcp__supabase__execute_sql",
    { query: "DROP TABLE a" },
    { kind: "sql", sql: "DROP TABLE a" },
  ],
  ["claude-code", "mcp__github__create_file", { path: "a", content: "" }, { kind: "other", changes: [] }],
  ["claude-code", "mcp__prod-db__query", { query: "DROP TABLE a" }, { kind: "sql" }],
  ["codex", "mcp__orders__execute", { sql: "DROP TABLE a" }, { kind: "sql" }],
  ["codex", "mcp__orders__save_snippet", { sql: "DROP TABLE a" }, { kind: "other" }],
  ["claude-code", "mcp__feedback__query", { query: "DROP TABLE a" }, { kind: "other" }],
  ["gemini", "mcp_postgres_query", { sql: "DROP TABLE a" }, { kind: "sql" }],
  ["gemini", "run_shell_command", { command: "ls", dir_path: "pkg/web" }, { cwd: "/p/pkg/web" }],
  ["gemini", "write_file", { file_path: "a", content: "" }, { changes: [{ path: "/p/a", unseen: true }] }],
])("reads %s's %s with %j", (id, tool, input, action) => {
  expect(actionIn(id, tool, input)).toMatchObject(action);
});

it("reads the discarding of a worktree as its removal, from any of its folders", () => {
  using repo = tempRepo({ "src/a.js": "" });
  const { command } = actionIn(
    "claude-code",
    "ExitWorktree",
    { action: "remove", discard_changes: true },
    repo.join("src"),
  );
  expect(command).toBe(`git worktree remove --force ${repo.path}`);
});

it.each(HARNESSES)(
  "$name's adapter survives any value in any field of a real payload",
  ({ id, decode: read }) => {
    const payloads = captures(id).map(({ payload }) => payload);
    fc.assert(
      fc.property(
        fc.constantFrom(...payloads),
        fc.infiniteStream(fc.nat(4)),
        fc.jsonValue({ maxDepth: 2 }),
        (payload, dice, junk) => {
          const spoiled = JSON.parse(JSON.stringify(payload), (key, value) =>
            key && dice.next().value === 1 ? junk : value,
          );
          const event = read(payload.hook_event_name, spoiled);
          expect(event?.sessionId ?? "").toBeTypeOf("string");
          for (const { result } of event?.calls ?? []) expect(result.output).toBeTypeOf("string");
        },
      ),
      { seed: 7, numRuns: 300 },
    );
  },
);

describe.each([
  ["claude-code", "PostToolUse", "Bash"],
  ["codex", "PostToolUse", "Bash"],
  ["gemini", "AfterTool", "run_shell_command"],
])("a result in %s", (id, hook_event_name, tool_name) => {
  const resultOf = (tool_response) =>
    decode(id, { hook_event_name, tool_name, tool_input: { command: "pytest" }, tool_response }).calls[0]
      .result;

  it("is no success if the payload leaves it out", () => {
    expect(resultOf(undefined)).toEqual({ status: "unknown", output: "" });
  });

  it.each(["\n", " ", "\r\n"])("is read to its end behind a million of %j", (blank) => {
    expect(resultOf(`${blank.repeat(1e6)}1 failed`).output.slice(-8)).toBe("1 failed");
  });
});
