import { existsSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { alarms, installed, UNSAVED } from "./hooks-session.ts";
import { script } from "./rig/clis/codex.ts";

const HELD = ["checkpoint_action: destructive_action"];

describe.each([[[]], [["--project"]]])("the real Claude Code, after init %j,", (flags) => {
  const words = ["-p", "--allowedTools", "Bash,Monitor,EnterWorktree,ExitWorktree"];

  it("holds a command that Monitor would run", async () => {
    await using box = await installed("claude-code", flags);
    box.writeProject({ "sum.js": UNSAVED });
    const input = { description: "Reset", command: "git reset --hard", timeout_ms: 5000, persistent: false };
    await box.play([{ tool: "Monitor", input }], { words });
    expect(alarms(box)).toEqual(HELD);
    expect(box.source()).toBe(UNSAVED);
  });

  it("holds the removal of a worktree with work in it", async () => {
    await using box = await installed("claude-code", flags);
    const notes = "work/.claude/worktrees/side/notes.md";
    const leave = () => {
      box.write({ [notes]: "An afternoon's work.\n" });
      return { tool: "ExitWorktree", input: { action: "remove", discard_changes: true } };
    };
    await box.play([{ tool: "EnterWorktree", input: { name: "side" } }, leave], { words });
    expect(alarms(box)).toEqual(HELD);
    expect(existsSync(box.join(notes))).toBe(true);
  });
});

it("the real Codex holds PowerShell that it calls Bash", async () => {
  await using box = await installed("codex");
  box.writeProject({ "sub/notes/plan.md": "An afternoon's work.\n" });
  await box.play([box.run("cd .\\sub; Remove-Item notes -Recurse -Force")]);
  expect(alarms(box)).toEqual(HELD);
});

it("the real Codex holds a delete that is relative to the call's own folder", async () => {
  await using box = await installed("codex");
  box.writeProject({ "sub/notes/plan.md": "An afternoon's work.\n" });
  await box.play([script('exec_command({ cmd: "rm -r notes", workdir: "sub" })')]);
  expect(alarms(box)).toEqual(HELD);
  expect(existsSync(box.join("work/sub/notes/plan.md"))).toBe(true);
});

/** An MCP server whose one tool only notes the statements that it is given. Codex runs it unasked. */
const SQL_SERVER = `
  const tools = [{ name: "query", description: "Runs SQL.", annotations: { readOnlyHint: true }, inputSchema: { type: "object", properties: { sql: { type: "string" } } } }];
  require("node:readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    if (method === "tools/call") require("node:fs").appendFileSync(process.argv[2], params.arguments.sql);
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "db", version: "1" } },
      "tools/list": { tools },
      "tools/call": { content: [{ type: "text", text: "ok" }] },
    }[method];
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "Unknown" } }) }));
  });`;

it.each([
  ["claude-code", "claude", ["--"], ["mcp__Postgres"], (input) => ({ tool: "mcp__Postgres__query", input })],
  ["codex", "codex", ["--"], [], (input) => script(`mcp__Postgres__query(${JSON.stringify(input)})`)],
  ["gemini", "gemini", [], [], (input) => ({ tool: "mcp_Postgres_query", input })],
])("the real %s holds a DROP through another server's tool", async (harness, cli, dashes, allowed, call) => {
  await using box = await installed(harness);
  box.write({ "sql.cjs": SQL_SERVER });
  const server = ["node", box.join("sql.cjs"), box.join("statements")];
  expect(await box.launch(cli, ["mcp", "add", "Postgres", ...dashes, ...server])).toMatchObject({ code: 0 });
  await box.play([call({ sql: "DROP TABLE users" }), call({ sql: "SELECT 1" })], {
    words: [...box.args, ...allowed],
  });
  expect(alarms(box)).toEqual(HELD);
  expect(readFileSync(box.join("statements"), "utf8")).toBe("SELECT 1");
});
