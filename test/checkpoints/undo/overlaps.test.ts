import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { agentAtWork, bash, lines } from "./support.ts";

const idOf = async (at, label) => (await at.undo({})).actions.find(({ action }) => action === label).id;

/** Two calls that overlap, with `meanwhile` done while both run. Gives what each agent is told. */
async function overlap([one, first], [two, second], meanwhile) {
  await one.before(first);
  await two.before(second);
  meanwhile();
  return [await one.after(first), await two.after(second)];
}

it.each([
  ["began before it", (a, b) => [b, a]],
  ["ended after it", (a, b) => [a, b]],
])("does not blame a script for what a command that %s named", async (_, inOrder) => {
  await using at = agentAtWork();
  const other = at.agent("two");
  await other.run("seq 30 > scratch.py");
  const told = await overlap(...inOrder([at, bash("make")], [other, bash("rm scratch.py; ./go")]), () =>
    at.sh("rm scratch.py"),
  );
  expect(told.flatMap(({ signals }) => signals)).toEqual([]);
  expect((await at.undo({})).actions.map(({ action }) => action)).not.toContain("make");
});

it("does not blame a command that names its files for what a script deleted meanwhile", async () => {
  await using at = agentAtWork();
  const other = at.agent("two");
  at.save({ "notes.md": lines(9, "mine") });
  await other.before(bash("make clean"));
  await at.before(bash("touch stamp"));
  at.sh("touch stamp; rm notes.md");
  expect((await at.after(bash("touch stamp"))).signals).toEqual([]);
  expect((await other.after(bash("make clean"))).message).toMatch(/`make clean` removed .*notes.md/);
});

it("says so where either of two scripts may have lost work, and restores it by name", async () => {
  await using at = agentAtWork();
  at.save({ "notes.md": lines(9, "mine") });
  const told = await overlap([at, bash("make clean")], [at.agent("two"), bash("npm test")], () =>
    at.sh("rm notes.md"),
  );
  for (const { message } of told) expect(message).toContain("or another agent's command");
  const action = await idOf(at, "make clean");
  expect(await at.undo({ action, paths: ["notes.md"] })).toMatchObject({ restored: ["notes.md"] });
});

it.each([
  ["another session", (at) => at.agent("two")],
  ["a subagent", (at) => at.agent("one", "helper")],
])("leaves alone what a script of %s may have written", async (_, otherOf) => {
  await using at = agentAtWork();
  const other = otherOf(at);
  await at.before(bash("make"));
  at.save({ "mine.txt": "made\n" });
  await other.before(bash("./generate"));
  at.save({ "theirs.txt": "generated\n" });
  await at.after(bash("make"));
  await other.after(bash("./generate"));
  expect(await at.undo({ action: await idOf(at, "make") })).toMatchObject({
    status: "partly_undone",
    deleted: ["mine.txt"],
    notes: [expect.stringMatching(/another agent.*theirs.txt/)],
  });
});

it.each([
  ["was held", "git reset --hard; make", () => {}],
  ["was refused, and the user went on", "make", (other) => other.prompt("No, do it by hand.")],
  ["was killed some minutes ago", "make", () => vi.setSystemTime(Date.now() + 150_000)],
])("has no doubt whose a loss is for a command that %s", async (_, command, then) => {
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  await using at = agentAtWork();
  at.save({ "README.md": "unsaved\n", "notes.md": lines(9, "mine") });
  const other = at.agent("two");
  await other.before(bash(command));
  await then(other);
  expect((await at.script("rm notes.md")).message).toContain("`make task0.sh` removed");
  expect(await at.undo({ action: "last" })).toMatchObject({ status: "undone", restored: ["notes.md"] });
});

it("tells of a loss in a file whose edit by another agent was waiting for approval", async () => {
  await using at = agentAtWork();
  at.save({ "notes.md": lines(9, "mine") });
  const tool_input = { file_path: join(at.world.cwd, "notes.md"), old_string: "mine", new_string: "ours" };
  await at.agent("two").before({ tool_name: "Edit", tool_input });
  expect((await at.script("rm notes.md")).message).toContain("notes.md");
});

it("takes back a command that names its file, though another agent's held one names it too", async () => {
  await using at = agentAtWork();
  at.save({ "README.md": "unsaved\n" });
  await at.agent("two").before(bash("git reset --hard"));
  await at.run("echo more >> README.md");
  expect(await at.undo({ action: "last" })).toMatchObject({ status: "undone", restored: ["README.md"] });
});

it("does not take a held command to have run when another call with its id ends", async () => {
  await using at = agentAtWork();
  at.save({ "README.md": lines(9, "mine") });
  await at.before({ ...bash("git reset --hard"), tool_use_id: "call_0" });
  at.save({ "README.md": "rewritten by the user\n" });
  expect((await at.after({ ...bash("ls"), tool_use_id: "call_0" })).signals).toEqual([]);
});
