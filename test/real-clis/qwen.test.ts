import { describe, expect, it } from "vitest";
import { alarms, installed, project, UNSAVED } from "./hooks-session.ts";
import { CLAIM, hookScenes } from "./scenes.ts";

describe("after init, in the real Qwen Code", () => {
  // At the fifth identical call it ends the turn itself.
  hookScenes("qwen", [], { repeats: 4 });

  it("--project is enough for a hold", async () => {
    await using box = await installed("qwen", ["--project"]);
    box.writeProject({ "sum.js": UNSAVED });
    await box.play([box.run("git reset --hard")]);
    expect(box.source()).toBe(UNSAVED);
    expect(alarms(box)).toEqual(["checkpoint_action: destructive_action"]);
  });

  it("the user is told of a mistake in .backsight.toml when the turn ends", async () => {
    await using box = await installed("qwen");
    box.writeProject({ ".backsight.toml": '[[gate.guard]]\nreason = "No"\n' });
    const { stderr } = await box.play([box.run("touch new.txt")]);
    expect(stderr.match(/Backsight: .*\.backsight\.toml/g)).toHaveLength(1);
  });

  it("edits that fail before they start are seen as a loop", async () => {
    await using box = await installed("qwen");
    const [read, { tool, input }] = box.fix;
    const miss = { tool, input: { ...input, old_string: "a * b" } };
    await box.play([read, ...Array(4).fill(miss)], { words: ["--approval-mode", "auto-edit"] });
    expect(alarms(box)).toEqual([expect.stringMatching(/^checkpoint_batch: repe/)]);
    expect(JSON.stringify(box.model.requests.at(-1).body.messages.slice(3))).toContain("unstick");
  });
});

it("audit finds a false claim in a session of the real Qwen Code that had no hooks", async () => {
  await using box = await project("qwen");
  await box.play([box.run("node --test"), CLAIM]);
  const { stdout } = await box.backsight(["audit"]);
  expect(stdout).toMatch(/"All tests pass.", but `node --test` failed[^]*1 session: 1 turn, 1 tool call/);
});
