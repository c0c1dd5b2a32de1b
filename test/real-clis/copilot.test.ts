import { symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { CLI } from "../../testbed/product.ts";
import { alarms, installed, project, UNSAVED } from "./hooks-session.ts";
import { CLAIM, hookScenes } from "./scenes.ts";

describe("after init, in the real Copilot CLI", () => {
  hookScenes("copilot");

  it("a project's files are enough for a hold and for the server", async () => {
    await using box = await installed("copilot", ["--project"]);
    box.writeProject({ "sum.js": UNSAVED });
    await box.play([box.run("git reset --hard")]);
    expect(box.source()).toBe(UNSAVED);
    expect(JSON.stringify(box.model.requests[0].body.tools)).toContain("backsight-undo");
  });

  it("a teammate without Backsight is told so, and no call is denied", async () => {
    await using box = await project("copilot");
    await box.backsight(["init", "copilot", "claude-code", "--project", "--yes"]);
    box.writeProject({ "sum.js": UNSAVED });
    await box.play([box.run("echo gone > sum.js")]);
    expect(box.source()).toBe("gone\n");
    expect(box.model.saw("Backsight is not protecting this session")).toBe(true);
  });

  it("the user is shown a notice", async () => {
    await using box = await installed("copilot");
    box.writeProject({ ".backsight.toml": '[[gate.guard]]\nreason = "No"\n' });
    expect((await box.play([box.run("touch a")])).stdout).toMatch(/Backsight: .*\.backsight\.toml/s);
  });

  it("a claim is held to a background job's end, also as autopilot's summary", async () => {
    await using box = await installed("copilot");
    const job = { tool: "bash", input: { command: "node --test", description: "Test", mode: "async" } };
    const done = (summary) => ({ tool: "task_complete", input: { summary } });
    const wait = (body) => {
      if (JSON.stringify(body.messages.slice(1)).includes("<system_notification>")) {
        box.model.script(done("They fail."));
        return done(CLAIM.text);
      }
      box.model.script(wait);
      return box.run(`sleep 1.${box.model.requests.length}`);
    };
    await box.play([job, wait], { words: [...box.args, "--autopilot"] });
    expect(alarms(box)).toEqual(["checkpoint_turn: unsupported_claim"]);
    expect(JSON.stringify(box.model.requests.at(-1).body)).toMatch(
      /before you finish.{0,300}(?:failed|exit)/,
    );
  });

  it("audit finds its sessions, and what hooks would have said", async () => {
    await using box = await project("copilot");
    await box.play([...Array(5).fill(box.run("cat missing.txt")), box.run("node --test"), CLAIM]);
    const { sessions } = JSON.parse((await box.backsight(["audit", "--json"])).stdout);
    expect(sessions).toMatchObject([
      {
        turns: 1,
        calls: 6,
        flags: [{ kind: expect.stringMatching(/^repe/) }, { kind: "unsupported_claim" }],
      },
    ]);
  });
});

describe("each event is checked once", () => {
  it.each([
    ["copilot", ["claude-code --project"], {}],
    ["copilot", ["copilot", "copilot --project", "claude-code --project"], {}],
    // It does not trust the project, and so runs none of its hooks.
    ["copilot", ["copilot", "copilot --project"], { COPILOT_ALLOW_ALL: "" }],
    ["claude-code", ["claude-code", "claude-code --project"], {}],
    ["codex", ["codex", "codex --project"], {}],
    ["gemini", ["gemini", "gemini --project"], {}],
  ])("in the real %s after init %j, with %j", async (harness, inits, env) => {
    await using box = await (harness === "codex" ? installed(harness, ["--project"]) : project(harness));
    if (harness !== "codex") symlinkSync(CLI, box.join("bin/backsight"));
    for (const words of inits) await box.backsight(["init", ...words.split(" "), "--yes"]);
    box.writeProject({ "sum.js": UNSAVED });
    const [reset, miss] = [box.run("git reset --hard"), box.run("cat missing.txt")];
    // Two calls of one reply may reach the hooks with the very same payload.
    const resets = harness === "copilot" ? [{ tools: [reset, reset] }] : [reset, reset];
    await box.play([...resets, miss, miss, miss, miss, box.run("node --test"), CLAIM, CLAIM], { env });

    expect(box.source()).toBe(UNSAVED);
    expect(alarms(box)).toEqual([
      "checkpoint_action: destructive_action",
      "checkpoint_action: destructive_action",
      expect.stringMatching(/^checkpoint_batch: repe/),
      "checkpoint_turn: unsupported_claim",
    ]);
    const checked = box.records().filter(({ boundary }) => boundary === "action" || boundary === "turn");
    expect(checked.map((record) => `${record.harness} ${record.boundary}`)).toEqual([
      ...Array(7).fill(`${harness} action`),
      ...Array(2).fill(`${harness} turn`),
    ]);
  });
});
