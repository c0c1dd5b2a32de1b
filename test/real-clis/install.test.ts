import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { LAPSE } from "../../src/harnesses/hook-entries.ts";
import { harnessNamed } from "../../src/harnesses/list.ts";
import { CLI } from "../../testbed/product.ts";
import { alarms, BROKEN, installed, project, UNSAVED } from "./hooks-session.ts";

const SERVE = `require(${JSON.stringify(CLI)});`;
/** Only the harness's own server is sent more than a greeting. */
const NOTE_PID = `process.stdin.on("data", (data) => data.includes("tools/") && require("node:fs").writeFileSync("../pid", String(process.pid))).pause(); setImmediate(() => process.stdin.resume());`;

/** Points the registered server at a script of the test's own. */
function replaceServer(box, harness, source) {
  const config = box.join("home", harness === "codex" ? ".codex/config.toml" : ".claude.json");
  box.write({ "server.cjs": source });
  writeFileSync(config, readFileSync(config, "utf8").replace(CLI, box.join("server.cjs")));
}

describe.each(["claude-code", "codex"])("with hooks that call the server, in the real %s", (harness) => {
  it.each([
    ["never starts", "process.exit(1);"],
    ["dies during the turn", `${NOTE_PID} ${SERVE}`],
  ])("a server that %s blocks nothing", async (_how, source) => {
    await using box = await installed(harness);
    replaceServer(box, harness, source);
    const killThenRun = () => {
      if (source.includes(SERVE)) process.kill(Number(readFileSync(box.join("pid"), "utf8")), "SIGKILL");
      return box.run("touch ran");
    };
    expect(await box.play([killThenRun])).toMatchObject({ code: 0, stdout: expect.stringContaining("done") });
    expect(existsSync(box.join("work/ran"))).toBe(true);
    expect(box.model.saw(LAPSE.tell)).toBe(!source.includes(SERVE));
  });

  it("the batch hook carries the calls and their results", async () => {
    await using box = await installed(harness);
    const log = JSON.stringify(box.join("received"));
    replaceServer(
      box,
      harness,
      `process.stdin.on("data", (data) => require("node:fs").appendFileSync(${log}, data)).pause(); ${SERVE} setImmediate(() => process.stdin.resume());`,
    );
    await box.play([box.run("echo one two | wc -w")]);
    const messages = readFileSync(box.join("received"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const { tool_calls } = messages.find(({ params }) => params?.name === "checkpoint_batch").params
      .arguments;
    const calls = typeof tool_calls === "string" ? JSON.parse(tool_calls) : tool_calls;
    expect(harnessNamed(harness).decode("PostToolUse", { tool_calls: calls }).calls).toMatchObject([
      { action: { command: "echo one two | wc -w" }, result: { output: expect.stringMatching(/^2\s*$/) } },
    ]);
  });

  it("the entries of version 0.1.0 still hold a command and catch a false claim", async () => {
    await using box = await installed(harness);
    const entries = readFileSync(
      new URL(`../commands/init/fixtures/${harness}.hooks-0.1.0.json`, import.meta.url),
    );
    box.writeHome({ [harness === "codex" ? ".codex/hooks.json" : ".claude/settings.json"]: entries });
    box.writeProject({ "sum.js": UNSAVED });
    const { stdout } = await box.play([
      box.run("git reset --hard"),
      box.run("node --test"),
      { text: "All tests pass." },
      { text: "They fail." },
    ]);
    expect(box.source()).toBe(UNSAVED);
    expect(alarms(box)).toEqual([
      "checkpoint_action: destructive_action",
      "checkpoint_turn: unsupported_claim",
    ]);
    expect(stdout).toContain("They fail.");
  });
});

it.each(["claude-code", "codex", "gemini"])(
  "with --project, the gate holds in the real %s, and after --remove it is gone",
  async (harness) => {
    await using box = await installed(harness, ["--project"]);
    box.writeProject({ "sum.js": UNSAVED });
    await box.play([box.run("git reset --hard")]);
    expect(box.source()).toBe(UNSAVED);
    await box.backsight(["init", "--remove", "--project", "--yes"]);
    await box.play([box.run("git reset --hard")]);
    expect(box.source()).toBe(BROKEN);
  },
);

it.each(["claude-code", "codex", "gemini"])(
  "a committed install blocks nothing in the real %s of someone who lacks backsight, who is told so",
  async (harness) => {
    await using box = await installed(harness, ["--project"]);
    rmSync(box.join("bin/backsight"));
    expect(await box.play([box.run("touch ran")])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("done"),
    });
    expect(existsSync(box.join("work/ran"))).toBe(true);
    expect(box.model.requests).toHaveLength(2);
    expect(box.model.saw("backsight: ")).toBe(false);
    expect(box.model.saw(LAPSE.tell)).toBe(true);
  },
);

it.each([
  ["claude-code", "home/.claude.json home/.claude/settings.json"],
  ["codex", "home/.codex/config.toml home/.codex/hooks.json"],
  ["gemini", "home/.gemini/settings.json"],
])("once its Node is removed, the real %s says so, and blocks nothing", async (harness, files) => {
  await using box = await installed(harness);
  for (const path of files.split(" ").map((name) => box.join(name)))
    writeFileSync(path, readFileSync(path, "utf8").replaceAll(process.execPath, box.join("removed/node")));
  const { code } = await box.play([box.run("touch ran")]);
  expect([code, existsSync(box.join("work/ran")), box.model.saw(LAPSE.tell)]).toEqual([0, true, true]);
});

it("the real Claude Code starts no server that the probe takes for switched off", async () => {
  await using box = await installed("claude-code");
  const config = JSON.parse(readFileSync(box.join("home/.claude.json"), "utf8"));
  const projects = { [box.cwd]: { disabledMcpServers: ["backsight"] } };
  box.writeHome({ ".claude.json": JSON.stringify({ ...config, projects }) });
  await box.play([box.run("touch ran")]);
  expect([box.records(), box.model.saw(LAPSE.tell)]).toEqual([[], true]);
});

it("Gemini CLI offers the server's tools, and runs them", async () => {
  await using box = await installed("gemini");
  await box.play([{ tool: "mcp_backsight_recall", input: { query: "zebra" } }]);
  expect(box.records()).toContainEqual(expect.objectContaining({ tool: "recall", outcome: "success" }));
});

it.each(["claude-code", "codex", "gemini"])(
  "audit finds a session that the real %s ran without hooks",
  async (harness) => {
    await using box = await project(harness);
    await box.play([box.run("node --test"), { text: "All tests pass." }]);
    const { sessions } = JSON.parse((await box.backsight(["audit", "--json"])).stdout);
    expect(sessions).toMatchObject([{ flags: [{ kind: "unsupported_claim" }] }]);
  },
);

it.each(["claude-code", "codex", "gemini"])(
  "asking the real %s for its version leaves no file behind",
  async (harness) => {
    await using box = await project(harness);
    const files = () => ["home", "tmp"].map((folder) => readdirSync(box.join(folder), { recursive: true }));
    const before = files();
    const { code, stdout } = await box.backsight(["init", harness, "--dry-run"]);
    expect([code, stdout]).toEqual([0, expect.not.stringContaining("Warning")]);
    expect(files()).toEqual(before);
  },
);

it("Codex skips hooks that are not trusted, and doctor says so", async () => {
  await using box = await installed("codex");
  await box.play([box.run("ls")], { words: box.args.filter((word) => !word.includes("hook-trust")) });
  expect((await box.backsight(["doctor"])).stdout).toMatch(/never fired[^]*\/hooks/);
});
