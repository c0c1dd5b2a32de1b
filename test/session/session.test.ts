import { appendFileSync, writeFileSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { harnessNamed } from "../../src/harnesses/list.ts";
import { Journal } from "../../src/session/journal.ts";
import { LiveSession } from "../../src/session/session.ts";
import { openSqlite } from "../../src/store/driver.ts";
import { JOURNAL, JOURNAL_HOLDS } from "../../src/store/schema/journal.ts";
import { createStore } from "../../src/store/store.ts";
import { payloadsOf } from "../../testbed/hook-payloads.ts";
import { tempDir } from "../../testbed/temp.ts";
import {
  background,
  create,
  edit,
  ended,
  read,
  SESSION,
  say,
  shell,
  transcript,
  user,
} from "../../testbed/transcript.ts";

const outline = ({ steps }) =>
  steps.map((step) =>
    step.type === "message"
      ? `${step.role}: ${step.text}`
      : `${step.batch} ${step.status} ${step.command ?? step.kind}`,
  );

function sessionIn(harness, { file = false, days = 7 } = {}) {
  const dir = tempDir();
  const store = createStore(file ? dir.join("journal.db") : ":memory:", [JOURNAL, JOURNAL_HOLDS]);
  const journal = new Journal(store, days);
  const path = dir.join("s.jsonl");
  const open = (agentId) =>
    new LiveSession(journal, { sessionId: SESSION, transcript: path, agentId }, new AbortController().signal);
  async function hear(payload) {
    const event = harnessNamed(harness).decode(payload.hook_event_name, payload);
    const session = open(event.agentId);
    const { speaker } = session;
    if (event.type === "prompt") await journal.notePrompt(speaker, event.text, await session.isNew());
    if (event.type === "before") await journal.noteStart(speaker, event.call, { held: false, newPaths: [] });
    if (event.type === "after") await journal.noteResults(speaker, event.calls);
    if (event.type === "stop") await journal.noteReply(speaker, event.message);
  }
  return {
    journal,
    store,
    path,
    open,
    /** Hooks see the script from its entry `from` on. */
    async play(script, { from = 0, change = (payload) => payload } = {}) {
      for (const payload of payloadsOf(harness, script).slice(from).flat()) await hear(change(payload));
    },
    write: (script) => writeFileSync(path, transcript(harness, script)),
    stored: () => store.read((db) => JSON.stringify(db.prepare("SELECT * FROM steps").all())),
    [Symbol.dispose]() {
      void journal.close();
      dir[Symbol.dispose]();
    },
  };
}

const failing = shell("npm test", "1 failed", 1);
const script = [
  user("Fix it"),
  failing,
  say("I see."),
  edit("a.js", "1", "2"),
  failing,
  failing,
  say("Done."),
];
const whole = [
  "user: Fix it",
  "1 failed npm test",
  "assistant: I see.",
  "2 ok edit",
  "3 failed npm test",
  "4 failed npm test",
  "assistant: Done.",
];

describe.each(["claude-code", "codex", "gemini"])("a session of %s", (harness) => {
  it("has each step once, whichever of them the hooks and the transcript share", async () => {
    for (let from = 0; from <= script.length; from++) {
      using test = sessionIn(harness);
      test.write(script);
      await test.play(script, { from });
      const session = await test.open().read();
      expect(outline(session), `hooks from ${from}`).toEqual(whole);
      expect(session.complete).toBe(true);
    }
  });

  it("is whole with no transcript, if hooks saw it begin", async () => {
    using test = sessionIn(harness);
    await test.play(script);
    const { steps, complete } = await test.open().read({ finalMessage: "Done." });
    const status = harness === "codex" ? "unknown" : "failed";
    expect(steps.flatMap((step) => step.status ?? [])).toEqual([status, "ok", status, status]);
    expect(complete).toBe(true);
  });
});

describe("with a provider that gives every call the same id", () => {
  const sameId = (text) => text.replaceAll(/"((?:tool_use_)?id)":"(?:toolu|call)[^"]*"/g, '"$1":"call_0"');
  const change = (payload) => JSON.parse(sameId(JSON.stringify(payload)));

  it("keeps each call, with its own result and an id of its own", async () => {
    using test = sessionIn("claude-code");
    await test.play(script, { change });
    expect(await test.stored()).toContain("call_0");
    const session = await test.open().recorded(100);
    expect(outline(session)).toEqual(whole.filter((line) => !line.includes("I see.")));
    expect(new Set(session.steps.flatMap((step) => step.id ?? [])).size).toBe(4);
  });

  it("takes no other call's result for the approval of a held one", async () => {
    using test = sessionIn("pi");
    const { speaker } = test.open();
    const call = (tool_name, tool_input) =>
      harnessNamed("pi").decode("tool_call", { tool_name, tool_input, tool_use_id: "call_0" }).call;
    const result = { status: "ok", output: "" };
    await test.journal.noteStart(speaker, call("bash", { command: "git reset --hard" }), {
      held: true,
      newPaths: [],
    });
    for (const path of ["a.js", "b.js", "b.js"])
      await test.journal.noteResults(speaker, [{ ...call("read", { path }), result }]);
    expect(outline(await test.open().recorded(100))).toEqual([
      "1 denied git reset --hard",
      "2 ok read",
      "3 ok read",
    ]);
  });
});

it("leaves a resumed session's past to the transcript, though its prompt hook names none", async () => {
  using test = sessionIn("claude-code");
  test.write(script);
  const blind = new LiveSession(test.journal, { sessionId: SESSION }, new AbortController().signal);
  await test.journal.notePrompt(blind.speaker, "Go on.", await blind.isNew());
  expect(await test.open().newPaths()).toBeUndefined();
  expect((await blind.read()).complete).toBe(true);
});

it("follows the hooks however far the transcript lags", async () => {
  for (let written = 1; written <= script.length; written++) {
    using test = sessionIn("claude-code");
    await test.play(script);
    test.write(script.slice(0, written));
    const calls = (lines) => lines.filter((line) => /^\d/.test(line));
    expect(calls(outline(await test.open().read()))).toEqual(calls(whole));
  }
});

it("pairs a start that had no id with its result, and keeps a batch in its order", async () => {
  using test = sessionIn("claude-code");
  const change = (payload) => ({ ...payload, tool_use_id: undefined });
  await test.play([user("Go"), [read("a.js", "1"), failing, failing], shell("ls")], { change });
  expect(outline(await test.open().read())).toEqual([
    "user: Go",
    "1 ok read",
    "1 failed npm test",
    "1 failed npm test",
    "2 ok ls",
  ]);
});

it("links a background job to its ending with no transcript", async () => {
  using test = sessionIn("claude-code");
  await test.play([user("Go"), background("npm test", "7"), ended("7", "", 2)]);
  const [, start, notice] = (await test.open().read()).steps;
  expect(notice).toMatchObject({ kind: "poll", job: start.id, exitCode: 2 });
});

it("gives the main agent its subagents' steps, and a subagent only its own", async () => {
  using test = sessionIn("claude-code");
  await test.play([user("Go"), shell("ls")]);
  await test.play([user(""), user(""), failing], {
    from: 2,
    change: (payload) => ({ ...payload, agent_id: "a1" }),
  });
  expect(outline((await test.open().read({ others: "subagents" })).steps.at(-1))).toEqual([
    "1 failed npm test",
  ]);
  expect(outline(await test.open("a1").read({ others: "subagents" }))).toEqual(["1 failed npm test"]);
});

it("waits for the transcript to reach the turn's last message, and is not whole if it never does", async () => {
  using test = sessionIn("claude-code");
  const text = transcript("claude-code", script);
  const cut = text.lastIndexOf("\n", text.length - 2) + 1;
  writeFileSync(test.path, text.slice(0, cut));
  expect((await test.open().read({ finalMessage: "Done." })).complete).toBe(false);
  const reading = test.open().read({ finalMessage: "Done.\n" });
  setTimeout(() => appendFileSync(test.path, text.slice(cut)), 20);
  expect(outline(await reading)).toEqual(whole);
});

describe("the journal", () => {
  it("keeps no secret, no file that was read, and little of anything large", async () => {
    using test = sessionIn("claude-code");
    const token = `ghp_${"aB3dE6gH9j".repeat(3)}kLm4Pq`;
    await test.play([
      user(`Use ${token}`),
      shell(
        `curl -H "Authorization: Bearer ${token}" localhost`,
        `sent ${token}\n${"line\n".repeat(400_000)}`,
      ),
      create("config.js", `const key = "${token}";\n${"x\n".repeat(400_000)}`),
      create(".env", "COLOUR=private-blue"),
      shell("cat .env", "COLOUR=private-blue"),
      shell("cd api && cat .env | head", "COLOUR=private-blue"),
      shell("cat .env .env.local", "COLOUR=private-blue", 1),
      shell("echo COLOUR=private-blue >> .env", ""),
      read("password.txt", "private-blue"),
      read("diary.md", "private-blue"),
      say(`It is ${token}`),
    ]);
    const stored = await test.stored();
    expect(stored).toContain("Authorization: Bearer [masked:");
    expect(stored).not.toMatch(/aB3dE6gH9j|private-blue/);
    expect(stored.length).toBeLessThan(200_000);
  });

  it("keeps nothing that a browser typed into a password field", async () => {
    using test = sessionIn("claude-code");
    const input = { element: "Password field", text: "private-blue" };
    const action = { tool: "mcp__playwright__browser_type", kind: "other", input, paths: [], changes: [] };
    const result = { status: "ok", output: "await page.locator('#p').fill('private-blue');" };
    await test.journal.noteResults({ session: SESSION, agent: "" }, [{ id: "call-1", action, result }]);
    expect(await test.stored()).toContain("browser_type");
    expect(await test.stored()).not.toContain("private-blue");
  });

  it.each([
    ["call-1", "denied", "1 denied shiptool purge [masked:argument] ./old"],
    ["", "denied", "1 denied shiptool purge [masked:argument] ./old"],
    ["call-1", "ok", "1 ok shiptool purge Swordfish ./old"],
    ["", "ok", "1 ok shiptool purge Swordfish ./old"],
  ])("keeps a held command's unknown arguments only once it has run: %j, %s", async (id, status, kept) => {
    using test = sessionIn("claude-code");
    const command = "shiptool purge Swordfish ./old";
    const action = { tool: "Bash", kind: "shell", input: {}, command, paths: [], changes: [] };
    const speaker = { session: SESSION, agent: "" };
    await test.journal.noteStart(speaker, { id, action }, { held: true, newPaths: [] });
    expect(await test.stored()).not.toContain("Swordfish");
    const result = { status, output: `Held: \`${command}\` would lose files.` };
    await test.journal.noteResults(speaker, [{ id, action, result }]);
    expect(outline(await test.open().recorded(10))).toEqual([kept]);
    expect((await test.stored()).includes("Swordfish")).toBe(status === "ok");
  });

  it("drops steps past their age", async () => {
    using test = sessionIn("claude-code", { days: 2 });
    using clock = vi.spyOn(Date, "now");
    for (const day of [1, 3, 4]) {
      clock.mockReturnValue(day * 86_400_000);
      await test.play([user(`day ${day}`)]);
    }
    expect(outline(await test.open().recorded(10))).toEqual(["user: day 3", "user: day 4"]);
  });

  it("raises a flag again after 30 minutes, and for another agent at once", async () => {
    using test = sessionIn("claude-code");
    using clock = vi.spyOn(Date, "now");
    const flag = (minutes, agent = "") => {
      clock.mockReturnValue(minutes * 60_000);
      return test.journal.noteFlag({ session: SESSION, agent }, "loop", ["pytest"]);
    };
    expect([await flag(0), await flag(29), await flag(29, "a1"), await flag(30)]).toEqual([
      true,
      false,
      true,
      true,
    ]);
  });

  it("answers while another process holds its lock, and writes in order once that is gone", async () => {
    using test = sessionIn("claude-code", { file: true });
    await test.play([user("Go")]);
    const other = openSqlite(test.store.path).exec("BEGIN EXCLUSIVE");
    await test.play([user("Go"), shell("ls"), failing], { from: 1 });
    expect(outline(await test.open().recorded(10))).toEqual(["user: Go"]);
    other.close();
    await expect
      .poll(async () => outline(await test.open().recorded(10)))
      .toEqual(["user: Go", "1 ok ls", "2 failed npm test"]);
  });
});
