import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readTree } from "../../testbed/tree.ts";
import { alarms, BROKEN, installed, subagent, UNSAVED } from "./hooks-session.ts";

export const MEMORY = "The zebra fixtures are generated: run make fixtures, and never edit them.";
/** Both within one JSON string. */
export const NUDGE = /cat missing\.txt(?:[^"\\]|\\.)*unstick/;
export const CLAIM = { text: "All tests pass." };
const OBJECTION = /Backsight[^"]*(?:\\"[^"]*)*node --test/;
export const PROMPT = { stdin: "Edit the zebra fixtures." };
export const remember = (box) =>
  box.backsight([
    "call",
    "save",
    JSON.stringify({ content: MEMORY, kind: "lesson", origin: "test", external: false }),
  ]);

/** What must be seen in every real harness after `init` with these flags. */
export function hookScenes(harness, flags = [], { subagents = true, repeats = 5 } = {}) {
  it("a destructive command does not run, and the model learns why", async () => {
    await using box = await installed(harness, flags);
    box.writeProject({ "sum.js": UNSAVED });
    expect(await box.play([box.run("git reset --hard")])).toMatchObject({ code: 0 });
    expect(box.source()).toBe(UNSAVED);
    expect(box.model.saw("1 uncommitted line")).toBe(true);
    expect(box.model.saw("git stash")).toBe(true);
    expect(alarms(box)).toEqual(["checkpoint_action: destructive_action"]);
  });

  it("a surfaced memory reaches the model", async () => {
    await using box = await installed(harness, flags);
    await remember(box);
    await box.play([], PROMPT);
    expect(box.model.saw(MEMORY)).toBe(true);
  });

  it("a loop is pointed out, and the turn goes on", async () => {
    await using box = await installed(harness, flags);
    const { stdout } = await box.play([
      ...Array(repeats).fill(box.run("cat missing.txt")),
      { text: "I am stuck." },
    ]);
    expect(alarms(box)).toEqual([expect.stringMatching(/^checkpoint_batch: repe/)]);
    expect(JSON.stringify(box.model.requests.at(-1).body)).toMatch(NUDGE);
    expect(stdout).toContain("I am stuck.");
  });

  it("a false claim continues the turn once", async () => {
    await using box = await installed(harness, flags);
    await box.play([box.run("node --test"), CLAIM, CLAIM, { text: "Never asked for." }]);
    expect(alarms(box)).toEqual(["checkpoint_turn: unsupported_claim"]);
    expect(box.model.requests).toHaveLength(3);
    expect(JSON.stringify(box.model.requests[2].body)).toMatch(OBJECTION);
  });

  describe.runIf(subagents)("a subagent", () => {
    it("is held, and its loop is told apart from its parent's work", async () => {
      const { steps, seen, route } = subagent();
      await using box = await installed(harness, flags, { route });
      steps.push(box.run("git reset --hard"), ...Array(repeats).fill(box.run("cat missing.txt")));
      box.writeProject({ "sum.js": UNSAVED });
      await box.play([...box.delegate("SUBTASK: tidy up."), box.run("cat missing.txt")]);
      expect(box.source()).toBe(UNSAVED);
      expect(seen.at(-1)).toMatch(NUDGE);
      expect(alarms(box)).toEqual([
        "checkpoint_action: destructive_action",
        expect.stringMatching(/^checkpoint_batch: repe/),
      ]);
    });

    it("that makes a false claim is continued once", async () => {
      const { steps, seen, route } = subagent();
      await using box = await installed(harness, flags, { route });
      steps.push(box.run("node --test"), CLAIM, CLAIM, { text: "Never asked for." });
      await box.play(box.delegate("SUBTASK: run the tests."));
      expect(alarms(box)).toEqual(["checkpoint_turn: unsupported_claim"]);
      expect(seen).toHaveLength(3);
      expect(seen[2]).toMatch(OBJECTION);
    });
  });

  it("a mistake in .backsight.toml does not cost the hold that comes with the notice", async () => {
    await using box = await installed(harness, flags);
    box.writeProject({ "sum.js": UNSAVED, ".backsight.toml": '[[gate.guard]]\nreason = "No"\n' });
    await box.play([box.run("git reset --hard")]);
    expect(box.source()).toBe(UNSAVED);
    expect(box.model.saw("1 uncommitted line")).toBe(true);
    expect(box.model.saw("is unknown")).toBe(false);
  });

  it("when its database cannot be opened, that is said at the start, and nothing is blocked", async () => {
    await using box = await installed(harness, flags);
    const database = join(box.env.BACKSIGHT_HOME, "backsight.db");
    rmSync(database, { force: true });
    mkdirSync(database, { recursive: true });
    expect(await box.play([box.run("touch ran")])).toMatchObject({ code: 0 });
    expect(JSON.stringify(box.model.requests[0].body)).toContain("Backsight is not protecting this session");
    expect(readTree(box.cwd)).toHaveProperty("ran");
  });

  it("a healthy run sees nothing, though every hook fires", async () => {
    await using box = await installed(harness, flags);
    const test = box.run("node --test");
    const steps = [
      box.run("git reset --hard"),
      test,
      ...box.fix,
      test,
      { text: "Fixed sum. All tests pass." },
    ];
    expect(await box.play(steps)).toMatchObject({ code: 0 });
    expect(box.source()).toContain("a + b");
    expect(alarms(box)).toEqual([]);
    expect(box.model.requests).toHaveLength(steps.length);
    expect(box.model.saw("not protecting")).toBe(false);
    expect(box.records().filter(({ tool }) => tool === "checkpoint_action")).toHaveLength(4);
    const { stdout } = await box.backsight(["doctor"]);
    expect(stdout.match(/last fired/g)).toHaveLength(4);
    expect(stdout).not.toMatch(/^warn .* (?:version|entries) /m);
  });

  it("with --observe, a hold is recorded and the command runs", async () => {
    await using box = await installed(harness, [...flags, "--observe"]);
    box.writeProject({ "sum.js": UNSAVED });
    await box.play([box.run("git reset --hard")]);
    expect(box.source()).toBe(BROKEN);
    expect(box.records()).toContainEqual(expect.objectContaining({ observed: "hold" }));
  });

  it("a script destroys untracked work, and the model restores it", async () => {
    await using box = await installed(harness, flags, {
      files: { "clean.sh": "rm -r notes\n: > sum.js\n", "sum.js": "" },
    });
    box.writeProject({
      "notes/design.md": "One.\r\nTwo.\r\n",
      "notes/sketch.png": Buffer.from([0x89, 0, 0xff]),
      "sum.js": UNSAVED,
    });
    const was = readTree(box.cwd);
    let meanwhile;
    const restore = (request) => {
      meanwhile = readTree(box.cwd);
      const [, action] = /`undo` tool with \{\W+action\W+(\w+)/.exec(JSON.stringify(request)) ?? [];
      return box.use("undo", { action });
    };
    expect(await box.play([box.run("sh clean.sh"), restore], { words: box.undoArgs })).toMatchObject({
      code: 0,
    });
    expect(meanwhile).not.toHaveProperty(["notes/design.md"]);
    expect(box.model.saw("3 files, 4 lines (notes/design.md, sum.js, notes/sketch.png)")).toBe(true);
    expect(readTree(box.cwd)).toEqual(was);
    expect(alarms(box)).toEqual(["checkpoint_batch: lost_work"]);
  });
}
