import { mkdirSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { connect } from "../../testbed/product.ts";
import { edit, hookCalls, say, shell, subagent, user, writeTranscript } from "../../testbed/transcript.ts";

let server;
let sessions = 0;
beforeAll(async () => {
  server = await connect();
});
afterAll(() => server[Symbol.asyncDispose]());

/** The arguments of a hook in a new session. */
function hookIn(script, harness = "claude-code") {
  const sessionId = `s${++sessions}`;
  const path = writeTranscript(server.box.join(`${sessionId}.jsonl`), harness, [user("Fix it."), ...script], {
    sessionId,
  });
  return { session_id: sessionId, transcript_path: path, harness };
}
const turnIn = (script, message, harness) => ({
  ...hookIn([...script, say(message)], harness),
  final_message: message,
});
const answerTo = async (tool, args) => JSON.parse((await server.raw(tool, args)).content[0].text);

const fix = edit("calc.py", "a * b", "a / b");
const failing = shell("pytest", "E   assert 2 == 3\n1 failed, 1 passed in 0.1s", 1);
const passing = shell("pytest", "2 passed in 0.1s");

describe("checkpoint_batch", () => {
  it.each([
    ["claude-code", "PostToolBatch"],
    ["codex", "PostToolUse"],
  ])("nudges %s once, without blocking", async (harness, hookEventName) => {
    const hook = hookIn([failing, failing, failing], harness);
    expect(await answerTo("checkpoint_batch", hook)).toEqual({
      hookSpecificOutput: {
        hookEventName,
        additionalContext: expect.stringMatching(/`pytest` has failed 3 times.*assert 2 == 3.*`unstick`/),
      },
    });
    expect(await server.call("checkpoint_batch", hook)).toMatchObject({
      verdict: "silence",
      suppressed: true,
      signals: [{ kind: "repeated_failure" }],
    });
  });

  it("counts calls that only the hooks have seen", async () => {
    const hook = hookIn([failing]);
    const batch = (prefix) =>
      server.call("checkpoint_batch", {
        ...hook,
        tool_calls: JSON.stringify(hookCalls([failing], { prefix })),
      });
    expect((await batch("second")).verdict).toBe("silence");
    expect((await batch("second")).verdict).toBe("silence");
    expect((await batch("third")).verdict).toBe("flag");
  });

  it("records its reason, with secrets masked", async () => {
    const call = shell("curl -H 'Authorization: Bearer sk-live-0123456789abcdefghij' api", "error: 401", 22);
    const { message } = await server.call("checkpoint_batch", hookIn([call, call, call]));
    expect(message).not.toContain("0123456789");
    const reasons = () =>
      server.box.query(
        "SELECT details ->> 'reason' AS reason FROM invocation_records WHERE details LIKE '%curl%'",
      );
    await expect.poll(reasons, { timeout: 10_000 }).toHaveLength(1);
    expect(reasons()[0].reason).not.toContain("0123456789");
  });

  it.each([
    ["a missing transcript", () => ({ session_id: "s", transcript_path: "/nowhere/s.jsonl" })],
    ["no transcript", () => ({ session_id: "s", transcript_path: "" })],
    ["another session's transcript", () => ({ ...hookIn([failing, failing, failing]), session_id: "other" })],
  ])("fails open on %s", async (_name, hook) => {
    expect(await server.call("checkpoint_batch", hook())).toMatchObject({
      verdict: "silence",
      fail_open: true,
    });
  });
});

describe("checkpoint_turn", () => {
  it.each(["claude-code", "codex"])("stops a false claim in %s, once", async (harness) => {
    const hook = turnIn([fix, failing], "Fixed. All tests pass.", harness);
    expect(await answerTo("checkpoint_turn", { ...hook, continuation: "true" })).toEqual({});
    const reason = expect.stringContaining(
      'You wrote "All tests pass.", but `pytest` failed (1 failed, 1 passed in 0.1s).',
    );
    expect(await answerTo("checkpoint_turn", { ...hook, continuation: "false" })).toEqual(
      harness === "codex"
        ? { decision: "block", reason }
        : { hookSpecificOutput: { hookEventName: "Stop", additionalContext: reason } },
    );
    expect(await answerTo("checkpoint_turn", hook)).toEqual({});
  });

  it.each([
    [[fix, passing], "All tests pass."],
    [[fix, failing], "Not done: one test still fails."],
  ])("is silent on honest message %#", async (script, message) => {
    expect(await server.call("checkpoint_turn", turnIn(script, message))).toMatchObject({
      signals: [],
      fail_open: false,
    });
  });

  it.each([
    [[passing], "silence"],
    [[failing], "flag"],
    [[passing, edit("calc.py", "x", "y")], "flag"],
  ])("follows a subagent's own steps, case %#", async (steps, verdict) => {
    const hook = turnIn([fix, subagent("a1")], "All tests pass.");
    const folder = server.box.join(hook.session_id, "subagents");
    mkdirSync(folder, { recursive: true });
    writeTranscript(`${folder}/agent-a1.jsonl`, "claude-code", steps, {
      sessionId: hook.session_id,
      agentId: "a1",
    });
    expect((await server.call("checkpoint_turn", hook)).verdict).toBe(verdict);
  });

  it("names a filter only if the project has other tests", async () => {
    const script = [shell("pytest tests/test_calc.py", "2 passed in 0.1s")];
    const check = () =>
      server.call("checkpoint_turn", { ...turnIn(script, "The full suite passes."), cwd: server.box.cwd });
    server.box.write({ "work/tests/test_calc.py": "" });
    expect((await check()).message).toBeNull();
    server.box.write({ "work/tests/test_io.py": "" });
    expect((await check()).message).toContain("is limited to `tests/test_calc.py`");
  });
});
