import { expect, it, vi } from "vitest";
import { pi as harness } from "../../../src/harnesses/pi/harness.ts";
import extension from "../../../src/harnesses/pi/plugin.ts";
import { HARMLESS, tools } from "../../../src/harnesses/pi/tools.ts";
import { host } from "./host.ts";

function load({ hasUI = true, approves = false } = {}) {
  const box = host("pi", HARMLESS);
  const handlers = {};
  extension({ on: (name, handler) => (handlers[name] = handler) });
  const ui = { confirm: vi.fn(async () => approves), notify: vi.fn() };
  const sessionManager = { getSessionId: () => "s", getSessionFile: () => undefined };
  const context = { cwd: "/project", hasUI, ui, sessionManager, model: { id: "claude-opus-5" } };
  return {
    ...box,
    ui,
    fire: (name, more) => handlers[name.split(".")[0]]({ ...box.captured(name), ...more }, context),
    type: (text) =>
      handlers.message_end({ message: { role: "user", content: [{ type: "text", text }] } }, context),
    events: () => box.sent().map((payload) => harness.decode(payload.hook_event_name, payload)),
  };
}

const BLOCKED = { block: true, reason: "Held." };

it.each([
  [{ approves: true }, "Sure?", undefined, 1],
  [{ approves: false }, "Sure?", BLOCKED, 1],
  [{ approves: true, hasUI: false }, "Sure?", BLOCKED, 0],
  [{ approves: true }, undefined, BLOCKED, 0],
])("with %j, a hold with the question %s gives %j", async (user, question, expected, asked) => {
  using pi = load(user);
  pi.answer({ hold: { reason: "Held.", question } });
  expect(await pi.fire("tool_call")).toEqual(expected);
  expect(pi.ui.confirm).toHaveBeenCalledTimes(asked);
});

it("forwards edits, writes and results with the model, and starts nothing before a read", async () => {
  using pi = load();
  for (const name of [
    "tool_call.read",
    "tool_call.edit",
    "tool_call.write",
    "tool_result",
    "tool_result.edit-failed",
  ])
    expect(await pi.fire(name)).toBeUndefined();
  expect(pi.events()).toMatchObject([
    {
      model: "claude-opus-5",
      call: { action: { changes: [{ path: "/project/a.txt", oldText: "one", newText: "two" }] } },
    },
    { call: { action: { kind: "write", changes: [{ path: "/project/b.txt", unseen: true }] } } },
    { calls: [{ result: { status: "failed", exitCode: 3, output: "1 failing\n" } }] },
    { calls: [{ action: { kind: "edit" }, result: { status: "failed" } }] },
  ]);
});

it("keeps what it has to say about a script's call for the script's own result", async () => {
  using pi = load();
  pi.answer({ tell: "Files are gone.", notice: "For you." });
  expect(await pi.fire("tool_result", { parentToolCallId: "script" })).toBeUndefined();
  expect(pi.ui.notify).toHaveBeenCalledWith("For you.", "warning");
  pi.answer({});
  expect(await pi.fire("tool_result.read")).toEqual({
    content: [
      { type: "text", text: "one\n" },
      { type: "text", text: "Files are gone." },
    ],
    structuredContent: "one\n",
  });
});

it("sends each prompt once, also one that is typed while the agent works", async () => {
  using pi = load();
  await pi.fire("before_agent_start");
  await pi.type("Fix the failing test.");
  await pi.type("It still fails.");
  expect(pi.events().map(({ text }) => text)).toEqual(["Fix the failing test.", "It still fails."]);
});

it("continues a turn once, keeps other extensions' entries, and lets a broken turn end", async () => {
  using pi = load();
  pi.answer({ tell: "Check." });
  const entries = [{ type: "custom", customType: "other" }];
  expect(await pi.fire("agent_before_settle", { outcome: "error" })).toBeUndefined();
  expect(await pi.fire("agent_before_settle", { entries })).toMatchObject({
    continue: true,
    entries: [...entries, { content: "Check." }],
  });
  expect(await pi.fire("agent_before_settle")).toBeUndefined();
  await pi.fire("before_agent_start");
  expect(await pi.fire("agent_before_settle")).toHaveProperty("continue", true);
  const stops = pi.events().filter(({ type }) => type === "stop");
  expect(stops.map(({ continued }) => continued)).toEqual([false, true, false]);
  expect(stops[0].message).toBe("All tests pass.");
});

const EDIT = { oldText: "one", newText: "two" };

it.each([{ edits: [EDIT] }, { edits: EDIT }, { edits: JSON.stringify([EDIT]) }, EDIT])(
  "reads the edit %j",
  (input) => {
    expect(tools.readAction("edit", { path: "a", ...input }, "/p").changes).toMatchObject([
      { path: "/p/a", ...EDIT },
    ]);
  },
);
