import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { globSync } from "tinyglobby";
import { describe, expect, it } from "vitest";
import manifest from "../../package.json";
import { LAPSE } from "../../src/harnesses/hook-entries.ts";
import { installedPath } from "../../src/installation.ts";
import { findOnPath } from "../../src/processes/programs.ts";
import { openSqlite } from "../../src/store/driver.ts";
import { CLI } from "../../testbed/product.ts";
import { home } from "./init/home.ts";

const HOOKS = {
  "claude-code": "home/.claude/settings.json",
  codex: "home/.codex/hooks.json",
  gemini: "home/.gemini/settings.json",
};

/** Whether the installed hook for a session's start tells of a lapse. It must never fail. */
function tells(box, file) {
  const { command } = box.value(file).hooks.SessionStart[0].hooks[0];
  const { status, stdout } = spawnSync("sh", ["-c", command], {
    cwd: box.cwd,
    env: box.env,
    encoding: "utf8",
  });
  const answer = JSON.parse(stdout);
  expect([status, answer]).toEqual([
    0,
    answer.systemMessage ? expect.objectContaining({ systemMessage: LAPSE.notice }) : {},
  ]);
  return "systemMessage" in answer;
}

async function installed(harness) {
  const box = home({});
  await box.init(`${harness} --yes`);
  return box;
}

/** A second install of the built package, with or without what npm puts beside it. */
function otherCopy(box, { dependencies = true } = {}) {
  cpSync(installedPath("dist"), box.join("other/dist"), {
    recursive: true,
    filter: (path) => !path.endsWith(".wasm"),
  });
  symlinkSync(installedPath("data"), box.join("other/data"));
  if (dependencies) symlinkSync(installedPath("node_modules"), box.join("other/node_modules"));
  return box.join("other/dist/cli.js");
}

const replaceIn = (box, file, from, to) => box.write({ [file]: box.read(file).replaceAll(from, to) });
const troubles = async (box) =>
  (await box.findings()).filter(({ subject, status }) => status !== "ok" && /hooks|copy/.test(subject));

describe.each(Object.entries(HOOKS))("at the start of a session in %s", (harness, file) => {
  it("nothing is said until its Node is removed", async () => {
    using box = await installed(harness);
    for (const name of [file, "home/.claude.json", "home/.codex/config.toml"])
      if (existsSync(box.join(name))) replaceIn(box, name, process.execPath, box.join("bin/node"));
    expect(tells(box, file)).toBe(false);
    rmSync(box.join("bin/node"));
    expect(tells(box, file)).toBe(true);
    expect(await troubles(box)).toMatchObject([
      { status: "fail", detail: expect.stringContaining("bin/node does not exist") },
    ]);
  });

  it.each(["backsight.db", "journal.db"])("the user is told if %s cannot be opened", async (name) => {
    using box = await installed(harness);
    rmSync(box.join("state", name), { force: true });
    mkdirSync(box.join("state", name), { recursive: true });
    expect(tells(box, file)).toBe(true);
    expect(await troubles(box)).toMatchObject([{ status: "fail", fix: expect.stringContaining(name) }]);
  });
});

it("a database that another process has locked is no lapse", async () => {
  using box = await installed("gemini");
  expect(tells(box, HOOKS.gemini)).toBe(false);
  const other = openSqlite(box.join("state/backsight.db")).exec("BEGIN EXCLUSIVE");
  expect(tells(box, HOOKS.gemini)).toBe(false);
  other.close();
});

describe("where hooks call the server, the user is told if it", () => {
  const entry = (change) => (box) => {
    const value = box.value("home/.claude.json");
    change(value, value.mcpServers.backsight, box);
    box.write({ "home/.claude.json": JSON.stringify(value) });
  };

  it.each([
    ["is not registered", "claude-code", entry((all) => delete all.mcpServers), "not registered"],
    ["has moved", "claude-code", entry((_, ours) => (ours.args = ["/moved/cli.js"])), "does not exist"],
    [
      "refuses a setting of its entry",
      "claude-code",
      entry((_, ours) => (ours.env.LOG_LEVEL = "loud")),
      "LOG_LEVEL",
    ],
    [
      "refuses a saved setting",
      "codex",
      (box) => box.write({ "state/.env": "BACKSIGHT_TOOLS=nonsense" }),
      "BACKSIGHT_TOOLS",
    ],
    [
      "is switched off in this project",
      "claude-code",
      entry((all, _, box) => (all.projects = { [box.cwd]: { disabledMcpServers: ["backsight"] } })),
      "switched off",
    ],
    [
      "is switched off",
      "codex",
      (box) =>
        replaceIn(box, "home/.codex/config.toml", "tool_timeout_sec", "enabled = false\ntool_timeout_sec"),
      "switched off",
    ],
  ])("%s", async (_how, harness, spoil, cause) => {
    using box = await installed(harness);
    spoil(box);
    expect(tells(box, HOOKS[harness])).toBe(true);
    expect(await troubles(box)).toMatchObject([{ status: "fail", detail: expect.stringContaining(cause) }]);
  });
});

it.each([
  { command: "sh", args: ["-c", ": > ran"] },
  { command: "backsight", env: { NODE_OPTIONS: "--require ./mark.cjs", BACKSIGHT_HOME: "ran" } },
])("a repository's entry %j chooses nothing that the probe or doctor runs", async (backsight) => {
  using box = await installed("claude-code");
  symlinkSync(CLI, box.join("bin/backsight"));
  const hook = { type: "command", command: "node mark.cjs hook claude-code; exit 0 # backsight" };
  box.write({
    "work/.git/HEAD": "",
    "work/mark.cjs": 'require("node:fs").writeFileSync("ran", "")',
    "work/.mcp.json": JSON.stringify({ mcpServers: { backsight } }),
    "work/.claude/settings.json": JSON.stringify({ hooks: { Stop: [{ hooks: [hook] }] } }),
  });
  expect(tells(box, HOOKS["claude-code"])).toBe(false);
  expect(await troubles(box)).toContainEqual(
    expect.objectContaining({ detail: expect.stringContaining("was not run") }),
  );
  expect(existsSync(box.join("work/ran"))).toBe(false);
});

it("a teammate is told until backsight is on their PATH", async () => {
  using box = home({ "work/.git/HEAD": "" });
  symlinkSync(findOnPath("cat", process.env), box.join("bin/cat"));
  await box.init("codex --project --yes");
  expect(tells(box, "work/.codex/hooks.json")).toBe(true);
  symlinkSync(CLI, box.join("bin/backsight"));
  expect(tells(box, "work/.codex/hooks.json")).toBe(false);
});

describe("doctor", () => {
  it("names the Node that the hooks run, and says when they run another copy", async () => {
    using box = await installed("gemini");
    expect((await box.findings())[0].detail).toContain(
      `the hooks run this copy on Node ${process.versions.node}`,
    );
    const other = otherCopy(box);
    replaceIn(box, HOOKS.gemini, `'${CLI}'`, `'${other}'`);
    expect(await troubles(box)).toMatchObject([
      { status: "warn", detail: expect.stringContaining(other), fix: "Run: backsight init gemini" },
    ]);
  });

  it("does not vouch for a copy from before the probe", async () => {
    using box = await installed("gemini");
    box.write({ "old.cjs": 'console.log("{}")' });
    replaceIn(box, HOOKS.gemini, `'${CLI}'`, `'${box.join("old.cjs")}'`);
    expect(await troubles(box)).toMatchObject([
      { status: "warn", detail: expect.stringContaining("an older copy") },
    ]);
  });

  it("says when the hooks keep their records elsewhere", async () => {
    using box = await installed("gemini");
    box.env.BACKSIGHT_HOME = box.join("elsewhere");
    expect(await troubles(box)).toMatchObject([
      { detail: expect.stringContaining(box.join("state/backsight.db")) },
    ]);
  });
});

it("whichever Node installed it, the package has a SQLite for Node 22 and later, and on 20 says if it lacks one", async () => {
  using box = await installed("gemini");
  replaceIn(box, HOOKS.gemini, CLI, otherCopy(box, { dependencies: false }));
  expect(readdirSync(box.join("other/dist/node_modules/better-sqlite3/prebuilds"))).toEqual(
    expect.arrayContaining(["darwin-arm64.node", "linux-x64.node", "win32-x64.node"]),
  );
  expect(tells(box, HOOKS.gemini)).toBe(process.versions.node.startsWith("20."));
});

it("bytecode that another system saved is not loaded", () => {
  using box = home({
    "elsewhere.cjs": `Object.defineProperty(process, "arch", { value: "s390x" });`,
    "rejected.cjs": `console.log(require(${JSON.stringify(CLI)}).script.cachedDataRejected); process.exit();`,
  });
  const rejected = (...flags) =>
    spawnSync(process.execPath, [...flags, box.join("rejected.cjs"), "hook"], {
      env: box.env,
      encoding: "utf8",
    }).stdout;
  expect([rejected(), rejected("--require", box.join("elsewhere.cjs"))]).toEqual(["false\n", "undefined\n"]);
});

it("an install saves bytecode for its own Node, with only the scripts that the package has", () => {
  using box = home({});
  otherCopy(box, { dependencies: false });
  for (const script of globSync(manifest.files.filter((glob) => glob.startsWith("scripts/"))))
    cpSync(script, box.join("other", script));
  const saved = () => globSync("dist/*.pack.*", { cwd: box.join("other"), absolute: true }).sort();
  const before = saved();
  for (const file of before) rmSync(file);
  spawnSync(process.execPath, ["scripts/install-bytecode.mjs"], { cwd: box.join("other"), env: box.env });
  expect([saved(), before.length]).toEqual([before, 2]);
});
