import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { CLI } from "../../../testbed/product.ts";
import { home } from "./home.ts";

const GEMINI = "home/.gemini/settings.json";
const MINE =
  '{\n  // Mine.\n  "ui": { "theme": "Dracula" },\n  "hooks": {\n    "AfterAgent": [{ "hooks": [{ "type": "command", "command": "say" }] }]\n  }\n}\n';

const handlers = (box, name) => Object.values(box.value(name).hooks).flatMap((groups) => groups.at(-1).hooks);

describe("in Gemini CLI", () => {
  it("the server and hooks go into one file, and come out without a trace", async () => {
    const files = { [GEMINI]: MINE, "home/.claude/settings.json": '{ "hooks": {} }' };
    using box = home(files);
    expect((await box.init("--yes")).stdout.match(/\.gemini\/settings\.json/g)).toHaveLength(1);
    expect(box.value(GEMINI)).toMatchObject({
      ui: {},
      mcpServers: { backsight: { args: [CLI], timeout: 3_600_000 } },
    });
    expect(handlers(box, GEMINI).map(({ timeout }) => timeout)).toEqual([
      60_000, 5000, 10_000, 10_000, 20_000,
    ]);
    expect((await box.init("gemini-cli")).stdout).toContain("already set up");

    const folder = `state/backups/${readdirSync(box.join("state/backups"))[0]}`;
    const copies = Object.entries(box.value(`${folder}/origins.json`));
    expect(Object.fromEntries(copies.map(([name, path]) => [path, box.read(`${folder}/${name}`)]))).toEqual(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [box.join(name), text])),
    );
    await box.init("--remove --yes");
    expect(box.texts()).toEqual(files);
  });

  it("a hook writes to the state that init was run with, and doctor sees that it fired", async () => {
    using box = home({ [GEMINI]: "" });
    box.env.BACKSIGHT_HOME = box.join("O'Neil's $HOME");
    await box.init("--yes");
    const input = JSON.stringify({
      hook_event_name: "BeforeAgent",
      session_id: "s",
      cwd: box.cwd,
      prompt: "Hello",
    });
    const env = { ...box.env, BACKSIGHT_HOME: undefined };
    expect(
      execFileSync("sh", ["-c", handlers(box, GEMINI)[0].command], { input, env, encoding: "utf8" }),
    ).toBe("{}\n");
    const never = { status: "warn", fix: expect.stringContaining("trusted") };
    expect(await box.findings()).toMatchObject([
      { status: "ok" },
      { subject: "Gemini CLI BeforeAgent", detail: expect.stringContaining("last fired") },
      never,
      never,
      never,
    ]);
  });

  it("says which of the server's variables the hooks do not get, but not their values", async () => {
    const env = { DATABASE_PATH: "/secret.db", GEMINI_API_KEY: "$GEMINI_API_KEY" };
    using box = home({
      [GEMINI]: JSON.stringify({ mcpServers: { backsight: { command: "backsight", env } } }),
    });
    const { stdout } = await box.init("--yes");
    expect(stdout).toMatch(/^DATABASE_PATH in .* but not the hooks/m);
    expect(stdout).not.toContain("secret.db");
    expect((await box.findings())[1]).toMatchObject({
      status: "warn",
      detail: expect.stringMatching(/^DATABASE_PATH in/),
    });
  });

  it.each([{ enabled: false }, { disabled: ["backsight"] }])(
    "says that %j switches the hooks off",
    async (hooksConfig) => {
      using box = home({ [GEMINI]: JSON.stringify({ hooksConfig }) });
      expect((await box.init("--yes")).stdout).toContain("switches the hooks off");
      expect(await box.findings()).toMatchObject([{ status: "warn", detail: "switched off" }]);
    },
  );
});

describe.each([
  ["claude-code", "", "home/.claude.json", "home/.claude/settings.json", "mcp_tool"],
  ["claude-code", " --project", "work/.mcp.json", "work/.claude/settings.json", "command"],
  ["codex", "", "home/.codex/config.toml", "home/.codex/hooks.json", "mcp_tool"],
])("an install of version 0.1.0 in %s%s", (harness, scope, serverFile, hooksFile, type) => {
  const { hooks } = JSON.parse(
    readFileSync(new URL(`fixtures/${harness}.hooks-0.1.0.json`, import.meta.url), "utf8"),
  );
  const theirs = { hooks: [{ type: "command", command: "lint" }] };
  const server = {
    command: process.execPath,
    args: [CLI],
    type: "stdio",
    timeout: 3_600_000,
    env: { BACKSIGHT_OBSERVE: "true" },
  };
  const files = {
    [hooksFile]: JSON.stringify({ hooks: { ...hooks, PreToolUse: [...hooks.PreToolUse, theirs] } }),
    [serverFile]:
      harness === "codex"
        ? `[mcp_servers.backsight]\ncommand = "node"\nargs = ["${CLI}"]\nenv = { BACKSIGHT_OBSERVE = "true" }\n`
        : JSON.stringify({ mcpServers: { backsight: server } }),
  };

  it("is pointed out by doctor, and upgraded in place by the command that it gives", async () => {
    using box = home(files);
    symlinkSync(CLI, box.join("bin/backsight"));
    const behind = async () => (await box.findings()).find(({ subject }) => subject.endsWith("entries"));
    expect(await behind()).toMatchObject({
      status: "warn",
      detail: expect.stringMatching(/^init would add or update .*PreToolUse.*SubagentStop.*SessionStart$/),
      fix: `Run: backsight init ${harness}${scope} --observe`,
    });
    await box.init(`${harness}${scope} --observe --yes`);
    expect(await behind()).toBeUndefined();
    const upgraded = box.value(hooksFile).hooks;
    expect([upgraded.PreToolUse[0], upgraded.PreToolUse.at(-1)]).toMatchObject([
      { hooks: [{ type }] },
      theirs,
    ]);
    // A project's file has three more, for the other harnesses that read it.
    expect(Object.values(upgraded).flat()).toHaveLength(scope ? 10 : 7);
  });

  it("is removed", async () => {
    using box = home(files);
    await box.init(`--remove --yes${scope}`);
    expect(box.value(hooksFile)).toEqual({ hooks: { PreToolUse: [theirs] } });
    expect(existsSync(box.join(serverFile))).toBe(false);
  });
});

it.each([
  ["claude", "2.1.99 (Claude Code)", /Claude Code 2\.1\.163 or later, and this is 2\.1\.99/],
  ["claude", "2.1.163 (Claude Code)", undefined],
  ["codex", "codex-cli 0.149.1", /Codex [\d.]+ or later, and this is 0\.149\.1/],
  ["gemini", "0.9.0", /Gemini CLI [\d.]+ or later, and this is 0\.9\.0/],
  ["gemini", "0.100.0-preview.1", undefined],
  ["gemini", "oops", /its version is unknown/],
])("init and doctor check the version of a %s that prints %j", async (program, printed, warning) => {
  using box = home({ [`bin/${program}`]: `#!/bin/sh\necho '${printed}'\n` });
  chmodSync(box.join("bin", program), 0o755);
  const { code, stdout } = await box.init("--yes");
  const found = (await box.findings()).find(({ subject }) => subject.endsWith("version"));
  expect(code).toBe(0);
  expect([/^Warning: .*/m.exec(stdout)?.[0], found?.detail]).toEqual(
    Array(2).fill(warning && expect.stringMatching(warning)),
  );
});

it.each([
  ["pi", "pi (CLN 1.3.6)", "home/.pi/agent/settings.json"],
  ["copilot", "copilot version: v1.34.1", "home/.copilot/config.json"],
])(
  "takes a program named %s for the agent only if that has left its folder",
  async (program, printed, file) => {
    using box = home({ [`bin/${program}`]: `#!/bin/sh\necho '${printed}'\n` });
    chmodSync(box.join("bin", program), 0o755);
    expect((await box.init("--yes")).stderr).toContain("Found no coding agent");
    expect(await box.findings()).toMatchObject([{ subject: "Hooks", status: "off" }]);
    box.write({ [file]: "{}" });
    expect((await box.init("--yes")).code).toBe(0);
  },
);
