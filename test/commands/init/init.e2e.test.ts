import { chmodSync, existsSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { loopback } from "../../../testbed/loopback.ts";
import { CLI, connect, runCli } from "../../../testbed/product.ts";
import { FILES, home } from "./home.ts";

it("installs in both harnesses, keeps the rest, changes nothing twice, and comes out without a trace", async () => {
  using box = home();
  const { code, stdout } = await box.init("", "y\n");
  expect(code).toBe(0);
  expect(stdout).toContain("+ hook PostToolBatch: checkpoint_batch");
  expect(stdout).toContain("until you trust them");
  expect(stdout).not.toContain("sk-secret");
  const server = { command: process.execPath, args: [CLI], env: { BACKSIGHT_HOME: box.env.BACKSIGHT_HOME } };
  expect(box.value("home/.claude.json")).toMatchObject({
    numStartups: 3,
    mcpServers: { other: {}, backsight: server },
  });
  expect(box.value("home/.codex/config.toml").mcp_servers).toMatchObject({
    other: {},
    backsight: { ...server, tool_timeout_sec: 3600 },
  });
  expect(box.value("home/.claude/settings.json").hooks.Stop).toMatchObject([
    { hooks: [{ command: "say déjà" }] },
    { hooks: [{ tool: "checkpoint_turn" }] },
  ]);
  expect(box.read("home/.claude/settings.json")).not.toMatch(/[^\r]\n/);

  const backup = `state/backups/${readdirSync(box.join("state/backups"))[0]}/.claude.json`;
  expect(box.read(backup)).toBe(FILES["home/.claude.json"]);
  expect(statSync(box.join(backup)).mode & 0o777).toBe(0o600);

  const installed = box.texts();
  expect((await runCli(box, ["setup"])).stdout.match(/already set up/g)).toHaveLength(2);
  expect(box.texts()).toEqual(installed);

  await box.init("--remove --yes");
  expect(box.texts()).toEqual(FILES);
  expect(existsSync(box.join("home/.codex/hooks.json"))).toBe(false);
});

it.each([
  ["--dry-run --review-passes 5", "", 0, "dry run"],
  ["", "n\n", 0, "Nothing was changed"],
  ["", "", 2, "pass --yes"],
  ["notepad", "", 2, "not notepad"],
  ["--yes --review-passes many", "", 2, "must be a whole number"],
  ["--remove --observe", "", 2, "cannot be used with"],
])("init %s with input %j writes nothing", async (args, stdin, code, says) => {
  using box = home();
  const result = await box.init(args, stdin);
  expect(result.code).toBe(code);
  expect(result.stdout + result.stderr).toContain(says);
  expect(box.texts()).toEqual(FILES);
  expect(existsSync(box.join("state/.env"))).toBe(false);
});

it.each([
  ["home/.codex/hooks.json", '{\n"hooks": {', "line 2"],
  ["home/.codex/hooks.json", "[]", "one object"],
  ["home/.codex/hooks.json", '{"hooks": {"Stop": {}}}', "hooks.Stop must be a list"],
  ["home/.codex/config.toml", 'a = 1\nkey = "sk-secret', "line 2"],
  ["home/.codex/config.toml", Buffer.from("# caf\xe9", "latin1"), "utf-8"],
])("refuses a bad %s before it changes any file", async (name, text, cause) => {
  using box = home({ ...FILES, [name]: text });
  const before = box.texts();
  const { code, stderr } = await box.init("--yes");
  expect(code).toBe(2);
  expect(stderr).toContain(box.join(name));
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain("sk-secret");
  expect(box.texts()).toEqual(before);
});

it.each([
  'mcp_servers = { other = { command = "other" } }\n',
  'mcp_servers.other.command = "other"\n',
  '\ufeff[mcp_servers]\r\nother = { command = "other" }\r\nwhen = { at = 2026-01-02, big = 9007199254740993, f = 1.0 }',
])("adds itself to Codex's servers when they are written as %j", async (text) => {
  using box = home({ "home/.codex/config.toml": text });
  await box.init("codex --yes");
  expect(box.value("home/.codex/config.toml").mcp_servers).toMatchObject({
    other: { command: "other" },
    backsight: { args: [CLI] },
  });
  await box.init("codex --remove --yes");
  expect(box.read("home/.codex/config.toml").trimEnd()).toBe(text.trimEnd());
});

it("gives back empty files, empty lists and a missing last line break", async () => {
  const files = {
    "home/.claude.json": '{\n  "mcpServers": {}\n}',
    "home/.claude/settings.json": '{ "hooks": { "Stop": [] } }\n',
    "home/.codex/config.toml": "[mcp_servers]\n# None yet.",
    "home/.codex/hooks.json": "",
  };
  using box = home(files);
  await box.init("--yes");
  await box.init("--remove --yes");
  expect(box.texts()).toEqual(files);
});

it.each(["\n", "\r\n"])("keeps what was written after the install, with lines ending in %j", async (end) => {
  const [before, since] = [
    'model = "gpt"\n',
    '\n# My project.\n[projects."/a"]\ntrust_level = "trusted"\n',
  ].map((text) => text.replaceAll("\n", end));
  const name = "home/.codex/config.toml";
  using box = home({ [name]: before });
  await box.init("codex --yes");
  box.write({ [name]: box.read(name) + since });
  await box.init("codex --remove --yes");
  expect(box.read(name)).toBe(before + since);
});

it("refuses a link to nothing, which it would otherwise replace", async () => {
  using box = home();
  symlinkSync(box.join("dotfiles/hooks.json"), box.join("home/.codex/hooks.json"));
  expect((await box.init("--yes")).stderr).toContain("is a link to nothing");
  expect(box.texts()).toEqual(FILES);
});

it("says when hooks are switched off, or Parallax's would run too", async () => {
  const hooks = { Stop: [{ hooks: [{ type: "mcp_tool", server: "parallax", tool: "checkpoint_turn" }] }] };
  using box = home({ "home/.claude/settings.json": JSON.stringify({ disableAllHooks: true, hooks }) });
  const { stdout } = await box.init("claude-code --yes");
  expect(stdout).toContain("switches the hooks off");
  expect(stdout).toContain("hooks that call parallax");
});

it("updates an earlier install, and keeps what the user added to it", async () => {
  const ours = { type: "mcp_tool", server: "backsight", tool: "checkpoint_action" };
  const theirs = { type: "command", command: "lint" };
  using box = home({
    "home/.codex/config.toml":
      '[mcp_servers.backsight]\ncommand = "old"\ntool_timeout_sec = 9 # mine\n\n[mcp_servers.backsight.env]\nLOG_LEVEL = "debug"\n',
    "home/.codex/hooks.json": JSON.stringify({
      hooks: { PreToolUse: [{ hooks: [ours, theirs] }], SessionEnd: [{ hooks: [ours] }] },
    }),
  });
  const entry = () => box.value("home/.codex/config.toml").mcp_servers.backsight;
  await box.init("codex --yes --observe");
  expect(entry()).toMatchObject({
    command: process.execPath,
    tool_timeout_sec: 9,
    env: { LOG_LEVEL: "debug", BACKSIGHT_OBSERVE: "true" },
  });
  const { hooks } = box.value("home/.codex/hooks.json");
  expect(hooks.PreToolUse).toMatchObject([{ hooks: [theirs] }, { hooks: [{ ...ours, timeout: 10 }] }]);
  expect(hooks.SessionEnd).toBeUndefined();
  expect((await box.init("codex --yes")).stdout).toContain("no longer only observing");
  expect(entry().env).not.toHaveProperty("BACKSIGHT_OBSERVE");
});

it("writes through a symbolic link, and keeps a file's mode", async () => {
  using box = home({ "dotfiles/claude.json": "{}" });
  chmodSync(box.join("dotfiles/claude.json"), 0o640);
  symlinkSync(box.join("dotfiles/claude.json"), box.join("home/.claude.json"));
  await box.init("claude-code --yes");
  expect(box.read("dotfiles/claude.json")).toContain("backsight");
  expect(statSync(box.join("dotfiles/claude.json")).mode & 0o777).toBe(0o640);
  await box.init("--remove --yes");
  expect(lstatSync(box.join("home/.claude.json")).isSymbolicLink()).toBe(true);
  expect(box.value("dotfiles/claude.json")).toEqual({});
});

it("for a project, writes at its root, and names no local path even if backsight is not on PATH", async () => {
  using box = home({ "work/.git/HEAD": "", "work/src/a": "" });
  const { stdout } = await runCli(box, ["init", "claude-code", "codex", "gemini", "--project", "--yes"], {
    cwd: box.join("work/src"),
  });
  expect(stdout).toMatch(/^Warning: .* not on yours/m);
  for (const name of [
    ".mcp.json",
    ".claude/settings.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".gemini/settings.json",
  ]) {
    expect(box.read(`work/${name}`)).toContain('"backsight');
    expect(box.read(`work/${name}`)).not.toContain("/");
  }
  expect(box.read("work/.claude/settings.json")).not.toContain("mcp_tool");
  expect(readdirSync(box.join("home"))).toEqual([]);
  expect((await box.init("codex --remove --yes")).stdout).toContain(
    "backsight init codex --remove --project",
  );
});

it("offers the memory model, fetches it only on a yes, and stays installed if that fails", async () => {
  let requests = 0;
  await using hub = await loopback((_request, response) => {
    requests += 1;
    response.writeHead(404).end();
  });
  using box = home(FILES, { HF_ENDPOINT: hub.url });
  expect((await box.init("--yes")).stdout).toContain("backsight memory setup");
  expect((await box.init("--dry-run --memory-model")).stdout).toContain("Would download");
  expect(requests).toBe(0);
  expect(await box.init("", "yes\r\n")).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("until you trust them"),
    stderr: expect.stringContaining("The hooks work without it"),
  });
  expect(requests).toBeGreaterThan(0);
});

describe("the offer of the watchdog", () => {
  it("names who would pay in each harness, and is saved on a yes", async () => {
    using box = home({ ...FILES, "bin/codex": "" }, { ANTHROPIC_API_KEY: "dummy-key-123" });
    chmodSync(box.join("bin/codex"), 0o755);
    const { stdout } = await box.init("", "y\nn\ny\n");
    expect(stdout).toMatch(
      /In Claude Code: cli:codex .*signed out, claude-.*paid by the account of ANTHROPIC_API_KEY, at api.anthropic.com\), about \$0\.\d+ each/,
    );
    expect(stdout).toContain("In Codex: cli:codex (OpenAI, paid by the account that Codex is signed in to)");
    expect(box.read("state/.env")).toBe("BACKSIGHT_WATCH=turn\n");
  });

  it("is not taken by --yes, but by its own flag", async () => {
    using box = home(FILES, { ANTHROPIC_API_KEY: "dummy-key-123" });
    expect((await box.init("--yes")).stdout).toContain("--watch turn");
    expect(existsSync(box.join("state/.env"))).toBe(false);
    await box.init("--review-passes 7");
    expect(box.read("state/.env")).toBe("BACKSIGHT_HOOK_PASSES_PER_DAY=7\n");
    await box.init("--watch commit,turn");
    expect(box.read("state/.env")).toMatch(/BACKSIGHT_WATCH=.?turn,commit/);
    expect((await box.init("--watch all")).stderr).toContain("--watch must be turn, commit, both or off");
  });
});

describe("doctor", () => {
  it("warns of each hook until a harness has fired it", async () => {
    using box = home({ "home/.codex/config.toml": "" });
    expect(await box.findings()).toMatchObject([{ status: "off", fix: "Run: backsight init codex" }]);
    await box.init("--yes");
    const input = { session_id: "s", prompt: "Hello", harness: "codex" };
    await runCli(box, ["call", "surface", JSON.stringify(input)]);
    const never = {
      status: "warn",
      detail: expect.stringContaining("never fired"),
      fix: expect.stringContaining("/hooks"),
    };
    expect(await box.findings()).toMatchObject([{ status: "ok" }, never]);
    {
      await using server = await connect({ box });
      await server.call("surface", input);
    }
    expect(await box.findings()).toMatchObject([
      {},
      { detail: expect.stringContaining("surface last fired") },
      never,
      never,
      never,
    ]);
  });

  it("tells when the server has moved, hooks are off, or a file is broken", async () => {
    using box = home();
    await box.init("--yes");
    const config = box.read("home/.codex/config.toml");
    box.write({
      "home/.codex/config.toml": config.replace(CLI, "/moved/cli.js"),
      "home/.claude/settings.json": JSON.stringify({
        ...box.value("home/.claude/settings.json"),
        disableAllHooks: true,
      }),
    });
    expect(await box.findings()).toMatchObject([
      { status: "warn", detail: "switched off" },
      { status: "fail", detail: "the server cannot start: /moved/cli.js does not exist" },
    ]);
    box.write({ "home/.codex/config.toml": "[" });
    expect((await box.findings())[1]).toMatchObject({
      status: "warn",
      fix: expect.stringContaining("config.toml"),
    });
  });
});

it("takes the folders that it made out of a project, and leaves those that hold the user's files", async () => {
  using box = home({ "work/.github/CODEOWNERS": "* @dev\n" });
  expect((await box.init("claude-code copilot opencode pi --project --yes")).code).toBe(0);
  expect(readdirSync(box.cwd)).toContain(".pi");
  await box.init("--remove --project --yes");
  expect(readdirSync(box.cwd, { recursive: true })).toEqual([".github", ".github/CODEOWNERS"]);
});

it("names a hook's command once, and a payer once, however many share them", async () => {
  using box = home({}, { BACKSIGHT_MODEL: "ollama:qwen3" });
  const { stdout } = await box.init("copilot pi --yes");
  expect(stdout.match(/ hook copilot/g)).toHaveLength(1);
  expect(stdout).toContain("+ hooks UserPromptSubmit, PreToolUse, ");
  expect(stdout).toContain("In Copilot, pi: ollama:qwen3");
});
