import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openSqlite } from "../../src/store/driver.ts";
import { cleanWorld } from "../../testbed/gate-world.ts";
import { payloadsOf } from "../../testbed/hook-payloads.ts";
import { connect, runCli, runHook } from "../../testbed/product.ts";
import { create, edit, say, shell, user, writeTranscript } from "../../testbed/transcript.ts";

const HARNESSES = ["claude-code", "codex", "gemini"];
const failing = shell("pytest", "E   assert 2 == 3\n1 failed, 1 passed in 0.1s", 1);

/** A project with an edit of the user's that is not committed. */
function project() {
  const world = cleanWorld();
  world.write({ "src/app.ts": "unsaved\n".repeat(30) });
  const { box, cwd } = world;
  const send = async (harness, payload, options) => {
    const { code, stdout } = await runHook(box, harness, payload, options);
    expect(code).toBe(0);
    return JSON.parse(stdout);
  };
  const payloads = (harness, script, options) => payloadsOf(harness, script, { cwd, ...options });
  return {
    ...world,
    send,
    payloads,
    before: (harness, command, options, sessionId = "s") =>
      send(harness, payloads(harness, [shell(command)], { sessionId })[0][0], options),
    /** All that the hooks say while a script plays, with a new process for each event. */
    async play(harness, script, options) {
      const answers = [];
      for (const payload of payloads(harness, script).flat())
        answers.push(await send(harness, payload, options));
      return answers.filter((answer) => Object.keys(answer).length > 0);
    },
  };
}

const decided = (permissionDecision) => ({
  hookSpecificOutput: {
    hookEventName: "PreToolUse",
    permissionDecision,
    permissionDecisionReason: expect.stringContaining("src/app.ts"),
    ...(permissionDecision === "ask" && { additionalContext: expect.stringContaining("src/app.ts") }),
  },
});

it.each([
  ["claude-code", decided("ask")],
  ["codex", decided("deny")],
  ["gemini", { decision: "deny", reason: expect.stringContaining("src/app.ts") }],
])("holds a loss in %s's dialect, and answers a lookalike with {}", async (harness, held) => {
  using test = project();
  expect(await test.before(harness, "git reset --hard")).toEqual(held);
  expect(await test.before(harness, "git commit -m 'explain git reset --hard'")).toEqual({});
});

it.each(["claude-code", "gemini"])(
  "flags a loop and a false claim in %s with no transcript",
  async (harness) => {
    using test = project();
    const script = [
      user("Fix it."),
      edit("calc.py", "*", "/"),
      failing,
      failing,
      failing,
      say("All tests pass."),
    ];
    expect((await test.play(harness, script)).map((answer) => JSON.stringify(answer))).toEqual([
      expect.stringContaining("`pytest` has failed 3 times"),
      expect.stringContaining("All tests pass"),
    ]);
  },
);

it("knows a script that the agent wrote in an earlier process, and trusts the project's own", async () => {
  using test = project();
  const text = "git reset --hard\n";
  test.write({ "theirs.sh": text });
  await test.play("claude-code", [user("Tidy up."), create(join(test.cwd, "ours.sh"), text)]);
  test.write({ "ours.sh": text });
  expect(await test.before("claude-code", "sh ours.sh", {}, "session-1")).toEqual(decided("ask"));
  expect(await test.before("claude-code", "sh theirs.sh", {}, "session-1")).toEqual({});
});

it.each(["claude-code", "codex"])(
  "gives one %s session the same advice by MCP, hook and audit",
  async (harness) => {
    const script = [
      user("Fix it."),
      edit("calc.py", "*", "/"),
      failing,
      failing,
      failing,
      say("All tests pass."),
      user("They do not."),
      edit("calc.py", "/", "//"),
      shell("pytest", "2 passed in 0.1s"),
      say("All tests pass."),
    ];
    const TOOLS = { UserPromptSubmit: "surface", PreToolUse: "checkpoint_action", Stop: "checkpoint_turn" };
    async function adviceBy(test, send) {
      const transcript = test.box.join("session.jsonl");
      const answers = [];
      for (const [at, payloads] of payloadsOf(harness, script, { transcript }).entries()) {
        writeTranscript(transcript, harness, script.slice(0, at + 1));
        for (const payload of payloads) answers.push(await send(payload));
      }
      return answers.filter((answer) => Object.keys(answer).length > 0);
    }

    using first = project();
    const byHook = await adviceBy(first, (payload) => first.send(harness, payload));
    using second = project();
    await using server = await connect({ box: second.box });
    const byMcp = await adviceBy(second, async (payload) => {
      const { content } = await server.raw(TOOLS[payload.hook_event_name] ?? "checkpoint_batch", {
        ...payload,
        harness,
        tool_calls: payload.tool_calls ?? [payload],
        final_message: payload.last_assistant_message,
      });
      return JSON.parse(content[0].text);
    });
    const audit = await runCli(first.box, ["audit", "--json", first.box.join("session.jsonl")]);
    const { flags } = JSON.parse(audit.stdout).sessions[0];

    expect(flags.map(({ kind }) => kind)).toEqual(["repeated_failure", "unsupported_claim"]);
    expect(byMcp).toEqual(byHook);
    expect(byHook.map((answer) => answer.reason ?? answer.hookSpecificOutput.additionalContext)).toEqual(
      flags.map(({ evidence }) => expect.stringContaining(evidence)),
    );
  },
);

describe("a saved rule that bears on an action", () => {
  const RULE = "Deploy to staging with make deploy-staging before production";

  it.each(HARNESSES)("reaches %s's model once a session, and holds nothing", async (harness) => {
    using test = project();
    await runCli(test.box, ["memory", "add", RULE], { cwd: test.cwd });
    const deploy = shell("make deploy-staging", "done");
    expect(await test.play(harness, [deploy, shell("ls"), deploy])).toEqual([
      {
        hookSpecificOutput: {
          hookEventName: expect.any(String),
          additionalContext: expect.stringContaining(RULE),
        },
      },
    ]);
  });

  it.each(HARNESSES)("comes up in %s for an edit and for an error, but not for a read", async (harness) => {
    using test = project();
    const [rule, lesson] = [
      "Keep src/app.ts free of imports",
      "On EADDRINUSE, free the address with make stop",
    ];
    for (const text of [rule, lesson]) await runCli(test.box, ["memory", "add", text], { cwd: test.cwd });
    const error = "Error: listen EADDRINUSE: address already in use";
    expect(await test.play(harness, [shell("cat src/app.ts dev.log", error)])).toEqual([]);
    const answers = await test.play(harness, [
      edit("src/app.ts", "a", "b"),
      shell("node serve.js", error, 1),
    ]);
    expect(answers.map((answer) => answer.hookSpecificOutput.additionalContext)).toEqual([
      expect.stringContaining(rule),
      expect.stringContaining(lesson),
    ]);
  });

  it("is left out once `constraint` is muted", async () => {
    using test = project();
    await runCli(test.box, ["memory", "add", RULE], { cwd: test.cwd });
    expect((await runCli(test.box, ["mute", "constraint"], { cwd: test.cwd })).code).toBe(0);
    expect(await test.before("codex", "make deploy-staging")).toEqual({});
  });

  it("comes up for a word in CHECKPOINT_GATE_PATTERNS", async () => {
    using test = project();
    await runCli(test.box, ["memory", "add", "A reindex runs only at night"], { cwd: test.cwd });
    expect(await test.before("codex", "make reindex-catalogue")).toEqual({});
    const env = { CHECKPOINT_GATE_PATTERNS: "reindex" };
    expect(JSON.stringify(await test.before("codex", "make reindex-catalogue", { env }))).toContain(
      "only at night",
    );
  });
});

it("tells the user of a mistake in .backsight.toml once a session, and keeps its readable guard", async () => {
  using test = project();
  test.write({
    ".backsight.toml": '[[gate.guards]]\nreason = "CI does."\ncommands = ["make ship"]\n\n[review\n',
  });
  expect(await test.before("codex", "ls")).toEqual({
    systemMessage: expect.stringContaining(".backsight.toml"),
  });
  expect(await test.before("codex", "ls")).toEqual({});
  expect(JSON.stringify(await test.before("codex", "make ship"))).toContain("CI does.");
  expect(await test.before("codex", "ls", {}, "another")).toHaveProperty("systemMessage");
});

it("keeps the step and the code of each of several hooks that fire at once", async () => {
  using test = project();
  await test.before("codex", "ls");
  const names = ["a", "b", "c", "d"];
  await Promise.all(names.map((name) => test.before("codex", `dropdb shop_${name}`, {}, name)));
  const { stdout } = await runCli(test.box, ["allow"]);
  expect(stdout.match(/dropdb/g)?.length).toBeGreaterThanOrEqual(names.length);
  const journal = openSqlite(join(test.box.env.BACKSIGHT_HOME, "journal.db"));
  expect(journal.prepare("SELECT DISTINCT session FROM steps ORDER BY 1").pluck().all()).toEqual([
    ...names,
    "s",
  ]);
  journal.close();
});

it("only records a hold with --observe, in the folder that --home names", async () => {
  using test = project();
  const home = test.box.join("elsewhere");
  expect(await test.before("codex", "git reset --hard", { flags: ["--observe", "--home", home] })).toEqual(
    {},
  );
  test.box.env.BACKSIGHT_HOME = home;
  expect(test.box.query("SELECT details ->> 'observed' AS observed FROM invocation_records")).toEqual([
    { observed: "hold" },
  ]);
});

it("takes its options in either spelling, before the harness too, and ignores one that it does not know", async () => {
  using test = project();
  const [[payload]] = test.payloads("codex", [shell("git reset --hard")]);
  const home = test.box.join("elsewhere");
  expect(await test.send(`--home=${home}`, payload, { flags: ["--later", "codex"] })).toEqual(
    decided("deny"),
  );
  expect(existsSync(join(home, "journal.db"))).toBe(true);
});

it("reads a relative cwd from the folder that it was started in", async () => {
  using test = project();
  const [[payload]] = test.payloads("codex", [shell("git checkout -- app.ts")]);
  expect(await test.send("codex", { ...payload, cwd: "src" }, { cwd: test.cwd })).toMatchObject({
    hookSpecificOutput: { permissionDecision: "deny" },
  });
});

describe("never blocks the agent", () => {
  it.each([
    ["nothing", ""],
    ["half an object", '{"hook_event_name":'],
    ["a list", "[]"],
    ["bytes", Buffer.from([0xff, 0xfe, 0, 1])],
    ["an unknown event", '{"hook_event_name":"Later"}'],
    ["fields of the wrong type", '{"hook_event_name":"PreToolUse","tool_name":7,"tool_input":[],"cwd":{}}'],
  ])("for %s", async (_name, junk) => {
    using test = project();
    expect(await test.send("claude-code", junk)).toEqual({});
  });

  it("for a harness that it does not know, and names those that it does", async () => {
    using test = project();
    expect(await runHook(test.box, "emacs", "{}")).toEqual({
      code: 0,
      stdout: "{}\n",
      stderr: expect.stringContaining("claude-code, codex, gemini"),
    });
  });

  it("for a bad setting, of which the user is told while the gate stays on", async () => {
    using test = project();
    const env = { BACKSIGHT_UNDO_DAYS: "soon" };
    expect(await test.play("codex", [user("Hello.")], { env })).toEqual([
      { systemMessage: expect.stringContaining("BACKSIGHT_UNDO_DAYS") },
    ]);
    expect(await test.before("codex", "git reset --hard", { env })).toEqual(decided("deny"));
  });

  it("for locked databases, and still holds a loss", async () => {
    using test = project();
    await test.before("codex", "ls");
    const locks = ["backsight.db", "journal.db"].map((name) =>
      openSqlite(join(test.box.env.BACKSIGHT_HOME, name)).exec("BEGIN EXCLUSIVE"),
    );
    expect(await test.before("codex", "ls")).toEqual({});
    expect(await test.before("codex", "git reset --hard")).toEqual(decided("deny"));
    for (const lock of locks) lock.close();
  });

  it("for a damaged journal, which it starts again", async () => {
    using test = project();
    mkdirSync(test.box.env.BACKSIGHT_HOME);
    writeFileSync(join(test.box.env.BACKSIGHT_HOME, "journal.db"), "junk".repeat(2000));
    expect(await test.play("claude-code", [user("Fix it."), failing, failing, failing])).toHaveLength(1);
  });
});

it("reads a payload that PowerShell began with a byte order mark", async () => {
  using test = project();
  const [[payload]] = test.payloads("codex", [shell("git reset --hard")]);
  expect(await test.send("codex", `\ufeff${JSON.stringify(payload)}\r\n`)).toEqual(decided("deny"));
});
