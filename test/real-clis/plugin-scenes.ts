import { readFileSync, rmSync } from "node:fs";
import { expect, it } from "vitest";
import { alarms, installed } from "./hooks-session.ts";
import { CLAIM } from "./scenes.ts";

/** What must also be seen in a harness that is hooked by a plugin. */
export function pluginScenes(harness) {
  it("an edit that keeps failing is pointed out", async () => {
    await using box = await installed(harness);
    box.writeProject({ "sum.js": "// Nothing to replace.\n" });
    await box.play([...Array(5).fill(box.fix[0]), { text: "I am stuck." }]);
    expect(alarms(box)).toEqual([expect.stringMatching(/^checkpoint_batch: repe/)]);
    expect(JSON.stringify(box.model.requests.at(-1).body.messages)).toMatch(
      /Could not find(?:[^"\\]|\\.)*unstick/,
    );
  });

  it("with the user's plugin and the project's, each event is checked once, and audit finds the session", async () => {
    await using box = await installed(harness, ["--project"]);
    await box.backsight(["init", harness, "--yes"]);
    await box.play([{ ...box.run("node --test"), ...CLAIM }, CLAIM, { text: "They fail." }]);
    const saw = box.model.requests.map(
      ({ body }) => JSON.stringify(body).split("before you finish.").length - 1,
    );
    expect(saw).toEqual([0, 0, 1]);
    expect(box.records().map(({ tool }) => tool.replace("checkpoint_", ""))).toEqual([
      "surface",
      "action",
      "batch",
      "turn",
      "turn",
    ]);
    expect((await box.backsight(["audit"])).stdout).toContain("1 flag in 1 session");
  });

  it("when Backsight is gone, the user is told once, and the agent works on", async () => {
    await using box = await installed(harness, ["--project"]);
    rmSync(box.join("bin/backsight"));
    const { code, stderr } = await box.play([box.run("echo one > ran"), box.run("echo two >> ran")]);
    expect([code, stderr.match(/Backsight is not protecting/g).length]).toEqual([0, 1]);
    expect(readFileSync(box.join("work/ran"), "utf8")).toBe("one\ntwo\n");
  });
}
