// Cursor cannot be run here. These payloads and records are written from its reference and from reports of its files.

import { expect, it } from "vitest";
import { createHoldFinder } from "../../src/checkpoints/audit/holds.ts";
import { replay } from "../../src/checkpoints/audit/replay.ts";
import { cursor } from "../../src/harnesses/cursor/harness.ts";
import { findTranscripts, streamSteps } from "../../src/harnesses/transcript.ts";
import { tempDir } from "../../testbed/temp.ts";

const decode = (name, fields) =>
  cursor.decode(name, { conversation_id: "c", status: "completed", ...fields });

it.each(Object.keys(cursor.events))("with nothing to say, %s decides nothing", (name) => {
  expect(cursor.encode(decode(name), { notice: "For the user." })).toEqual({});
});

it("a command runs in its own folder or the workspace's, on Windows too", () => {
  const actionIn = (root, cwd) =>
    decode("beforeShellExecution", { workspace_roots: [root], cwd, command: "ls" }).call.action;
  expect(actionIn("/p", "").cwd).toBe("/p");
  expect(actionIn("/p", "/p/web").cwd).toBe("/p/web");
  expect(actionIn("/c:/p", "")).toMatchObject({ cwd: "c:/p", dialect: "powershell" });
});

it("a server's tool is named with its server, and the launch command is not taken for a shell's", () => {
  const fields = {
    mcp_server_name: "postgres",
    tool_name: "query",
    command: "npx server",
    model_id: "gpt-5.4",
  };
  expect(decode("beforeMCPExecution", { ...fields, tool_input: '{"query":"DROP TABLE t"}' })).toMatchObject({
    model: "gpt-5.4",
    call: { action: { tool: "mcp__postgres__query", kind: "sql", sql: "DROP TABLE t" } },
  });
});

it("no entry has a // in it", async () => {
  const words = ["/usr/bin/node", "/opt/cli.js", "hook", "cursor", "--home", "/data//state"];
  expect(
    JSON.stringify((await cursor.loadSetup()).hooks("user", { words, platform: "linux" })),
  ).not.toContain("//");
});

const call = (name, input) => ({ type: "tool_use", name, input });
const test = call("Shell", { command: "pytest" });
const edit = call("StrReplace", { path: "/p/a.py", old_string: "1", new_string: "2" });
const claim = { type: "text", text: "All tests pass.\n\n[REDACTED]" };

function transcriptOf(blocks) {
  const prompt = { type: "text", text: "<user_query>\nFix the test.\n</user_query>" };
  return [prompt, ...blocks]
    .map((block) => ({ role: block === prompt ? "user" : "assistant", message: { content: [block] } }))
    .map((record) => `${JSON.stringify(record)}\n`)
    .join("");
}

it.each([
  ["runs whose results are not recorded", [test, edit, test, test, test, test, test, claim], []],
  ["a run by a subagent", [edit, call("Task", { prompt: "Test it." }), claim], []],
  ["a run by a server", [call("CallMcpTool", { server: "ci", toolName: "run_tests" }), claim], []],
  ["a claim with no run", [edit, claim], ["unsupported_claim"]],
  [
    "a destructive command",
    [call("Shell", { command: "terraform destroy -auto-approve" })],
    ["destructive_action"],
  ],
])("audit, given %s, flags only what the transcript shows", async (_name, blocks, kinds) => {
  using dir = tempDir();
  dir.write({ "s.jsonl": transcriptOf(blocks) });
  const holds = createHoldFinder({ home: dir.path, state: dir.join("state") });
  expect((await replay(streamSteps(dir.join("s.jsonl")), holds)).flags.map(({ kind }) => kind)).toEqual(
    kinds,
  );
});

it("a project's sessions are found, and not its sibling's", async () => {
  using home = tempDir();
  const fileIn = (slug) => `.cursor/projects/${slug}/agent-transcripts/s/s.jsonl`;
  home.write({ [fileIn("code-my-app")]: transcriptOf([]), [fileIn("code-my-app-old")]: transcriptOf([]) });
  expect(await findTranscripts("/code/my_app", { HOME: home.path })).toMatchObject([
    { path: home.join(fileIn("code-my-app")) },
  ]);
});
