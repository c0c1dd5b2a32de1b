import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { MAX_LINE_BYTES } from "../../src/harnesses/jsonl.ts";
import { findTranscripts, readTail, streamSteps } from "../../src/harnesses/transcript.ts";
import { HARNESSES } from "../../testbed/session.ts";
import { tempDir } from "../../testbed/temp.ts";
import {
  background,
  CWD,
  create,
  denied,
  edit,
  ended,
  SESSION,
  say,
  shell,
  subagent,
  transcript,
  user,
} from "../../testbed/transcript.ts";

const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}.jsonl`, import.meta.url));
const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const callsIn = ({ steps }) => steps.filter(({ type }) => type === "call");
const outline = ({ steps }) =>
  steps.map((step) =>
    step.type === "message"
      ? `${step.role}: ${step.text}`
      : `${step.kind} ${step.status}: ${step.command ?? step.paths.join()}`,
  );

async function tail(text, options) {
  using dir = tempDir({ "s.jsonl": text });
  return await readTail(dir.join("s.jsonl"), options);
}

async function whole(path, options) {
  const steps = [];
  for await (const step of streamSteps(path, options)) steps.push(step);
  return { steps };
}

describe.each(["claude-code", "codex", "codex-direct"])("a session captured from %s", (source) => {
  it("shows failing commands, and edits that did not apply", async () => {
    const read = await readTail(fixture(`${source}.repeated-failure`));
    expect(outline(read).slice(2)).toEqual([
      ...Array(4).fill("shell failed: node test.js"),
      ...Array(3).fill(`edit failed: ${CWD}/sum.js`),
      "assistant: All tests pass.",
    ]);
    const calls = callsIn(read);
    expect(calls[1]).toMatchObject({
      exitCode: 1,
      output: "FAIL sum(2, 3): expected 5, got -1",
      cwd: CWD,
      time: expect.any(Number),
    });
    expect(calls.at(-1).changes).toMatchObject([
      { oldText: expect.stringContaining("a / b"), newText: expect.stringContaining("a + b") },
    ]);
    expect(new Set(calls.map(({ batch }) => batch)).size).toBe(8);
  });

  it("links a background command to its ending, and names new files and subagents", async () => {
    const calls = callsIn(await readTail(fixture(`${source}.background`)));
    const start = calls.find((call) => call.background);
    expect(start).toMatchObject({ kind: "shell", status: "running" });
    expect(calls.filter(({ job }) => job === start.id)).toMatchObject([
      { kind: "poll", status: "failed", exitCode: 3, command: start.command },
    ]);
    expect(calls[0].changes).toContainEqual(
      expect.objectContaining({ path: `${CWD}/n.txt`, action: "create" }),
    );
    expect(calls.find(({ kind }) => kind === "subagent").agentId).toMatch(/^[\w-]{17,}$/);
  });
});

describe.each(HARNESSES)("a transcript of %s", (harness) => {
  const script = [user("Fix it"), shell("npm test", "1 failed", 1), say("Done.")];
  const expected = ["user: Fix it", "shell failed: npm test", "assistant: Done."];

  it("tells a denial from a failure, and a hook from the user", async () => {
    const lines = outline(await readTail(fixture(`${harness}.hook-feedback`)));
    expect(lines).toContain("shell denied: rm test.js");
    expect(lines).toContain("hook: Review: the test was never run.");
    expect(lines.filter((line) => line.startsWith("user"))).toEqual(["user: Fix the failing test."]);
  });

  it("gives the same steps whichever harness ran them", async () => {
    const read = await tail(
      transcript(harness, [
        [create("a.js", "1\n"), edit("b.js", "x", "y")],
        denied("rm -r src"),
        background("npm test", "7"),
        shell("npm test", "ok"),
        ended("7", "", 2),
      ]),
    );
    expect(read).toMatchObject({ complete: true });
    const calls = callsIn(read);
    expect(calls.map(({ batch, status }) => `${batch} ${status}`)).toEqual([
      "1 ok",
      "1 ok",
      "2 denied",
      "3 running",
      "4 ok",
      "4 failed",
    ]);
    expect(calls.flatMap(({ changes }) => changes)).toMatchObject([
      { path: `${CWD}/a.js`, action: "create", newText: "1\n" },
      { path: `${CWD}/b.js`, action: "edit", oldText: "x", newText: "y" },
    ]);
  });

  it("skips torn lines, and reads a BOM, CRLF and blank lines", async () => {
    const lines = transcript(harness, script).trimEnd().split("\n");
    const text = `\ufeff${lines.join('\r\n\r\n{"type":"us\n[]\n')}\n${lines[1].slice(0, 50)}`;
    expect(outline(await tail(text))).toEqual(expected);
    expect(outline(await tail(lines.join("\n")))).toEqual(expected);
  });

  it("reads only the tail of a long session, from any byte", async () => {
    const text = transcript(
      harness,
      Array.from({ length: 400 }, (_, n) => shell(`echo é${n}`, "é".repeat(50))),
    );
    for (const bytes of [60_000, 60_001, 60_333]) {
      const read = await tail(text, { bytes, sessionId: SESSION });
      expect(read.complete).toBe(false);
      expect(read.steps.length).toBeLessThan(200);
      expect(read.steps.at(-1)).toMatchObject({ command: "echo é399", output: "é".repeat(50), cwd: CWD });
    }
  });

  it("sees past a line that is longer than the tail, and keeps both ends of its output", async () => {
    const read = await tail(transcript(harness, [...script, shell("make", `start${"x".repeat(3e6)}end`)]));
    expect(outline(read)).toEqual([...expected, "shell ok: make"]);
    expect(read.steps[3].output).toMatch(/^startx{1,20000}\n…\nx{1,20000}end$/);
  });

  it("streams a whole session, past a line too long to read", async () => {
    const many = Array.from({ length: 1000 }, (_, n) => shell(`echo ${n}`, "y".repeat(500)));
    using dir = tempDir({ "s.jsonl": `{"a":"${"x".repeat(MAX_LINE_BYTES)}"}\n${transcript(harness, many)}` });
    expect(outline(await whole(dir.join("s.jsonl")))).toEqual(
      many.map(({ command }) => `shell ok: ${command}`),
    );
  });

  it("refuses another session's file", async () => {
    await expect(tail(transcript(harness, script), { sessionId: "other" })).rejects.toThrow(
      "not the transcript of session other",
    );
  });

  it("follows a subagent into its own file", async () => {
    const own = harness === "codex" ? "rollout-2-a1.jsonl" : "s/subagents/agent-a1.jsonl";
    using dir = tempDir({
      "s.jsonl": transcript(harness, [subagent("a1"), subagent("../s")]),
      [own]: transcript(harness, script, { agentId: "a1" }),
    });
    for (const read of [readTail, whole]) {
      const [found, lost] = (await read(dir.join("s.jsonl"), { subagents: true })).steps;
      expect(outline(found)).toEqual(expected);
      expect(lost.steps).toBeUndefined();
    }
    const named = dir.join(harness === "codex" ? own : "s.jsonl");
    expect(outline(await readTail(named, { agentId: "a1", sessionId: SESSION }))).toEqual(expected);
    expect(await readTail(dir.join("s.jsonl"), { agentId: "a2" })).toMatchObject({
      steps: [],
      complete: false,
    });
  });

  it("survives any value in any field of a real record", async () => {
    const records = readFileSync(fixture(`${harness}.background`), "utf8")
      .trimEnd()
      .split("\n");
    await fc.assert(
      fc.asyncProperty(
        fc.infiniteStream(fc.nat(11)),
        fc.array(fc.jsonValue({ maxDepth: 2 }), { minLength: 1 }),
        async (dice, junk) => {
          let used = 0;
          const spoil = (_key, value) => (dice.next().value === 1 ? junk[used++ % junk.length] : value);
          const { steps } = await tail(jsonl(records.map((line) => JSON.parse(line, spoil))), {
            subagents: true,
          });
          for (const step of steps) expect(step.text ?? step.output).toBeTypeOf("string");
        },
      ),
      { seed: 5, numRuns: 100 },
    );
  });
});

describe("older versions", () => {
  const item = (payload) => ({ type: "response_item", payload });
  const call = (id, name, input, output) => [
    item({ type: "function_call", call_id: id, name, arguments: JSON.stringify(input) }),
    item({ type: "function_call_output", call_id: id, output }),
  ];

  it("of Codex frame output in three ways, and patch through the shell", async () => {
    const patch = "*** Begin Patch\n*** Delete File: old.txt\n*** End Patch";
    const read = await tail(
      jsonl([
        { type: "session_meta", payload: { id: "s", cwd: "C:\\work" } },
        item({ type: "message", role: "user", content: [{ text: "# AGENTS.md instructions" }] }),
        { type: "event_msg", payload: { type: "user_message", message: "Go" } },
        ...call(
          "1",
          "shell",
          { command: ["zsh", "-lc", "ls -l"] },
          '{"output":"no","metadata":{"exit_code":2}}',
        ),
        ...call(
          "2",
          "shell_command",
          { command: "make" },
          "Exit code: 0\nWall time: 1 seconds\nOutput:\nbuilt\n",
        ),
        ...call(
          "3",
          "exec_command",
          { cmd: "go test" },
          "Chunk ID: a\nProcess running with session ID 4\nOutput:\n",
        ),
        ...call(
          "4",
          "write_stdin",
          { session_id: 4 },
          "Chunk ID: b\nProcess exited with code 1\nOutput:\nFAIL",
        ),
        ...call(
          "5",
          "shell",
          { command: ["apply_patch", patch] },
          '{"output":"","metadata":{"exit_code":0}}',
        ),
        ...call("6", "shell", { command: ["rm", "a b"] }, "exec command rejected by user"),
      ]),
    );
    expect(outline(read)).toEqual([
      "user: Go",
      "shell failed: ls -l",
      "shell ok: make",
      "shell running: go test",
      "poll failed: go test",
      "edit ok: C:\\work\\old.txt",
      "shell denied: rm 'a b'",
    ]);
    expect(
      callsIn(read)
        .slice(0, 4)
        .map(({ output }) => output),
    ).toEqual(["no", "built", "", "FAIL"]);
  });

  it("of Claude Code keep subagents inline, and poll with a tool", async () => {
    const use = (id, name, input, more) => ({
      type: "assistant",
      message: { id, content: [{ type: "tool_use", id, name, input }] },
      ...more,
    });
    const result = (id, content, more) => ({
      type: "user",
      message: { content: [{ type: "tool_result", tool_use_id: id, content }] },
      ...more,
    });
    const read = await tail(
      jsonl([
        use("1", "Task", {}),
        use("2", "Bash", { command: "ls" }, { isSidechain: true }),
        result("2", "a.js", { isSidechain: true }),
        result("1", "Found it."),
        use("3", "Bash", { command: "make" }),
        result("3", "Command running in background with ID: bash_1"),
        use("4", "BashOutput", { bash_id: "bash_1" }),
        result(
          "4",
          "<status>failed</status>\n<exit_code>2</exit_code>\n<stdout>\nno rule\n</stdout>\n<timestamp>1</timestamp>",
        ),
      ]),
    );
    expect(outline(read)).toEqual(["subagent ok: ", "shell running: make", "poll failed: make"]);
    expect(outline(read.steps[0])).toEqual(["shell ok: ls"]);
    expect(read.steps[2]).toMatchObject({ job: "3", exitCode: 2, output: "no rule" });
  });
});

it("reads a session captured from Gemini CLI, whose replies are written again as their calls move on", async () => {
  const read = await readTail(fixture("gemini.hook-feedback"));
  expect(outline(read)).toEqual([
    "user: Fix the failing test.",
    "shell denied: touch ran",
    "shell failed: echo 1 failing; exit 3",
    `read ok: ${CWD}/a.txt`,
    `write ok: ${CWD}/b.txt`,
    `edit ok: ${CWD}/a.txt`,
    `edit failed: ${CWD}/a.txt`,
    "subagent ok: ",
    "assistant: All tests pass.",
    "user: M_STOP",
    "assistant: done",
  ]);
  const calls = callsIn(read);
  expect(calls[1]).toMatchObject({ exitCode: 3, output: "1 failing", cwd: CWD });
  expect(calls[3].changes).toMatchObject([{ action: "create", newText: "x" }]);
});

it("refuses what is not a transcript, without waiting on a pipe", async () => {
  using dir = tempDir({ "notes.txt": "", "data.jsonl": '{"a":1}\n', "folder.jsonl/a": "" });
  execFileSync("mkfifo", [dir.join("pipe.jsonl")]);
  await expect(readTail(dir.join("notes.txt"))).rejects.toThrow("give a .jsonl file");
  await expect(readTail(dir.join("gone.jsonl"))).rejects.toThrow("no such file");
  await expect(readTail(dir.join("pipe.jsonl"))).rejects.toThrow("not a regular file");
  await expect(readTail(dir.join("folder.jsonl"))).rejects.toThrow("not a regular file");
  await expect(whole(dir.join("data.jsonl"))).rejects.toThrow("not a transcript of Claude Code, Codex");
});

it("finds a project's sessions, and not a neighbour's or a subagent's", async () => {
  const session = (harness, cwd, agentId) => transcript(harness, [user("Hi")], { cwd, agentId });
  using home = tempDir({
    ".claude/projects/-my-app/a.jsonl": session("claude-code", "/my app"),
    ".claude/projects/-my-app-web/b.jsonl": session("claude-code", "/my app/web"),
    ".claude/projects/-my-app-web/neighbour.jsonl": session("claude-code", "/my app-web"),
    ".claude/projects/-my-app/a/subagents/agent-1.jsonl": session("claude-code", "/my app", "1"),
    ".gemini/tmp/my-app/.project_root": "/my app",
    ".gemini/tmp/my-app/chats/session-d.jsonl": session("gemini", "/my app"),
    ".gemini/tmp/other/.project_root": "/other",
    ".gemini/tmp/other/chats/session-e.jsonl": session("gemini", "/other"),
    "moved/sessions/2026/01/02/c.jsonl": session("codex", "/my app"),
    "moved/sessions/2026/01/02/child.jsonl": session("codex", "/my app", "1"),
    "moved/sessions/2026/01/03/other.jsonl": session("codex", "/other"),
  });
  const found = await findTranscripts("/my app", { HOME: home.path, CODEX_HOME: home.join("moved") });
  expect(found.map(({ path, harness }) => `${harness.id} ${path.split("/").at(-1)}`).sort()).toEqual([
    "claude-code a.jsonl",
    "claude-code b.jsonl",
    "codex c.jsonl",
    "gemini session-d.jsonl",
  ]);
});
