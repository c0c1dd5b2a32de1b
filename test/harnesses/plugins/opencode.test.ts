import { expect, it, vi } from "vitest";
import { opencode as harness } from "../../../src/harnesses/opencode/harness.ts";
import { Backsight } from "../../../src/harnesses/opencode/plugin.ts";
import { HARMLESS, tools } from "../../../src/harnesses/opencode/tools.ts";
import { host } from "./host.ts";

/** The plugin, after the captured session's prompt. */
async function load() {
  const box = host("opencode", HARMLESS);
  const child = box.captured("session.created.subagent").properties.info;
  const { sessionID, messageID } = box.captured("experimental.text.complete").input;
  const messages = [];
  const prompt = vi.fn(async ({ body }) => {
    const parts = body.parts.map((part) => ({ ...part, sessionID }));
    await hooks["chat.message"]({ sessionID }, { message: body, parts });
    messages.push({ info: { role: "user" }, parts });
  });
  const get = async ({ path }) => ({ data: path.id === child.id ? child : {} });
  const client = { session: { get, prompt, promptAsync: prompt }, tui: { showToast: vi.fn(async () => {}) } };
  const hooks = await Backsight({ client, directory: "/home/dev/project" });
  async function fire(name) {
    const { input, output, ...event } = box.captured(name);
    await (input
      ? hooks[Object.keys(hooks).find((hook) => name.startsWith(hook))](input, output)
      : hooks.event({ event }));
    return output;
  }
  await fire("chat.message");
  return {
    ...box,
    fire,
    hooks,
    prompt,
    toast: client.tui.showToast,
    child,
    /** The model begins the reply that the captured text is in. */
    async reply(parts = [], more = {}) {
      const info = { id: messageID, sessionID, role: "assistant", ...more };
      messages.push({ info, parts });
      await hooks.event({ event: { type: "message.updated", properties: { sessionID, info } } });
    },
    /** The parts of the next request to the model. */
    async request() {
      const copy = structuredClone(messages);
      await hooks["experimental.chat.messages.transform"]({}, { messages: copy });
      return copy.flatMap(({ parts }) => parts).filter(({ ignored }) => !ignored);
    },
    events: () =>
      box
        .sent()
        .slice(1)
        .map((payload) => harness.decode(payload.hook_event_name, payload)),
  };
}

it("forwards calls with the model, a subagent's under its parent's session, and starts nothing before a read", async () => {
  using opencode = await load();
  for (const name of ["before.read", "before.edit", "after", "after.write", "before.subagent"])
    await opencode.fire(`tool.execute.${name}`);
  expect(opencode.events()).toMatchObject([
    {
      model: "m",
      agentId: undefined,
      call: { action: { changes: [{ path: "/home/dev/project/a.txt", oldText: "one" }] } },
    },
    { calls: [{ result: { status: "failed", exitCode: 3, output: "1 failing\n" } }] },
    { calls: [{ result: { created: true } }] },
    { sessionId: opencode.child.parentID, agentId: opencode.child.id },
  ]);
});

it("adds its words to a prompt, a tool's output and a server's result", async () => {
  using opencode = await load();
  opencode.answer({ tell: "Mind this." });
  expect((await opencode.fire("chat.message")).parts[1]).toMatchObject({
    text: "Mind this.",
    synthetic: true,
  });
  expect((await opencode.fire("tool.execute.after")).output).toMatch(/^1 failing\n.*Mind this\./s);
  expect((await opencode.fire("tool.execute.after.mcp")).content[1].text).toBe("Mind this.");
});

it("throws a hold and shows it to the user, and does not then report it as a failed call", async () => {
  using opencode = await load();
  opencode.answer({ hold: { reason: "Held.", question: "Allow it?" } });
  await expect(opencode.fire("tool.execute.before")).rejects.toThrow("Held.");
  expect(opencode.toast.mock.calls).toMatchObject([[{ body: { message: "Allow it?" } }]]);
  await opencode.fire("message.part.updated.denied");
  await opencode.hooks.dispose();
  expect(opencode.events()).toHaveLength(1);
});

it("reports a failed edit once, and adds the answer to its error in every later request", async () => {
  using opencode = await load();
  opencode.answer({ tell: "A loop." });
  await opencode.reply([opencode.captured("message.part.updated.edit-failed").properties.part]);
  await opencode.fire("message.part.updated.edit-failed");
  await opencode.fire("message.part.updated.edit-failed");
  const first = await opencode.request();
  expect(first[0].state.error).toMatch(/^Could not find.*\n\nA loop\.$/);
  expect(await opencode.request()).toEqual(first);
  expect(opencode.events()).toMatchObject([{ calls: [{ result: { status: "failed" } }] }]);
});

it("makes an objection to a last text the turn's one stop, with the prompt's agent and model", async () => {
  using opencode = await load();
  opencode.answer({ tell: "Check." });
  await opencode.reply();
  await opencode.fire("experimental.text.complete");
  for (const _ of [1, 2]) expect(await opencode.request()).toMatchObject([{ text: "Check." }]);
  await opencode.reply([], { id: "next" });
  await opencode.fire("session.idle");
  await opencode.hooks.dispose();
  expect(opencode.prompt.mock.calls).toMatchObject([
    [{ body: { agent: "build", model: { modelID: "m" }, noReply: true } }],
  ]);
  expect(
    opencode.events().map(({ tentative, continued, message }) => [tentative, continued, message]),
  ).toEqual([
    [true, false, "All tests pass."],
    [undefined, false, "All tests pass."],
    [undefined, true, ""],
  ]);
});

it("hides an objection to a text that a call followed, and sends no stop", async () => {
  using opencode = await load();
  opencode.answer({ tell: "Check." });
  await opencode.reply([{ type: "tool" }]);
  await opencode.fire("experimental.text.complete");
  expect(await opencode.request()).toEqual([{ type: "tool" }]);
  expect(opencode.events()).toMatchObject([{ tentative: true }]);
});

it("starts the agent again for an objection that comes when it is idle", async () => {
  using opencode = await load();
  await opencode.reply();
  await opencode.fire("experimental.text.complete");
  opencode.answer({ tell: "The watchdog objects." });
  await opencode.fire("session.idle");
  await vi.waitFor(() => expect(opencode.prompt).toHaveBeenCalledOnce(), 20_000);
  await opencode.hooks.dispose();
  expect(await opencode.request()).toMatchObject([{ text: "The watchdog objects." }]);
  expect(opencode.events()).toHaveLength(2);
});

it("takes no compaction's summary for a reply", async () => {
  using opencode = await load();
  await opencode.reply([], { summary: true });
  for (const name of ["experimental.text.complete", "session.idle"]) await opencode.fire(name);
  await opencode.hooks.dispose();
  expect(opencode.events()).toEqual([]);
});

it.each([
  ["bash", { command: "rm -r x", workdir: "src" }, { kind: "shell", cwd: "/p/src" }],
  [
    "apply_patch",
    { patchText: "*** Begin Patch\n*** Delete File: a.js\n*** End Patch" },
    { paths: ["/p/a.js"] },
  ],
  ["postgres_query", { sql: "DROP TABLE t" }, { tool: "postgres_query", kind: "sql" }],
  ["github_create_file", { path: "a.js", content: "" }, { kind: "other", changes: [] }],
])("reads a call of %s", (tool, input, expected) => {
  expect(tools.readAction(tool, input, "/p")).toMatchObject(expected);
});
