import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { commandLine, isOurHandler, isProbe, wordsIn } from "../../src/harnesses/hook-entries.ts";
import { HARNESSES, harnessNamed } from "../../src/harnesses/list.ts";
import { tempDir } from "../../testbed/temp.ts";

const line = (words, platform = "linux") => commandLine({ words, platform });

describe.each(["sh", "bash"])("a hook's line in %s", (shell) => {
  it("passes each word as it is", () => {
    using dir = tempDir();
    const words = [
      "a b",
      "O'Neil",
      '"',
      "$HOME",
      "$(echo x)",
      "`echo x`",
      "a;b",
      "#c",
      "*",
      "~",
      "a\\b",
      "é\n",
    ];
    dir.write({ "print.cjs": "console.log(JSON.stringify(process.argv.slice(2)))" });
    const { stdout } = spawnSync(shell, ["-c", line([process.execPath, dir.join("print.cjs"), ...words])]);
    expect(JSON.parse(stdout)).toEqual(words);
  });

  it("exits with 0, and answers nothing, if the program or its script is gone", () => {
    using dir = tempDir();
    for (const words of [[dir.join("node")], [process.execPath, dir.join("cli.js")]])
      expect(spawnSync(shell, ["-c", line(words)], { encoding: "utf8" })).toMatchObject({
        status: 0,
        stdout: "",
      });
  });
});

describe("on Windows", () => {
  const words = ["C:\\Program Files\\node.exe", "C:\\Users\\O'Neil’s $x\\cli.js", "hook", "gemini"];
  const shellFor = async (given) =>
    (await harnessNamed("claude-code").loadSetup()).hooks("project", { words: given, platform: "win32" })[0]
      .handler.shell;

  it("paths are quoted for PowerShell, which Claude Code is told to use", async () => {
    expect(line(words, "win32")).toBe(
      "& 'C:\\Program Files\\node.exe' 'C:\\Users\\O''Neil’’s $x\\cli.js' hook gemini; exit 0 # backsight",
    );
    expect(await shellFor(words)).toBe("powershell");
  });

  it("a line with no path is the same as anywhere, so that it can be committed", async () => {
    const bare = ["backsight", "hook", "claude-code", "--observe"];
    expect([line(bare, "win32"), line(bare)]).toEqual(
      Array(2).fill("backsight hook claude-code --observe; exit 0"),
    );
    expect(await shellFor(bare)).toBeUndefined();
  });
});

it.each([
  [line(["/usr/bin/node", "/src/checkout/dist/cli.js", "hook", "gemini"]), true],
  ["backsight hook gemini || echo {}", true],
  ["npx backsight hook claude-code", true],
  ['node "/opt/backsight/dist/cli.js" hook gemini', true],
  ["node /opt/other/dist/cli.js hook gemini; exit 0", false],
  ["~/backsight/notify.sh hook gemini", false],
  ["my-backsight hook gemini", false],
  ["backsight stats", false],
])("%s is our hook: %s", (command, expected) => {
  expect(isOurHandler({ type: "command", command })).toBe(expected);
});

it.each(HARNESSES)("$name is hooked at every kind of event, by names that it decodes", async (harness) => {
  const setup = await harness.loadSetup();
  // A plugin's own tests show which events it sends.
  if (setup.wholeHooksFile) return;
  for (const scope of ["user", "project"]) {
    const hooks = setup.hooks(scope, { words: ["backsight", "hook", harness.id], platform: "linux" });
    expect(
      new Set(hooks.filter(({ handler }) => !isProbe(handler)).map(({ event }) => harness.events[event])),
    ).toEqual(new Set(["prompt", "before", "after", "stop"]));
    expect(hooks.filter(({ handler }) => !isOurHandler(handler))).toEqual([]);
    expect(hooks.filter(({ handler }) => isProbe(handler))).toHaveLength(1);
  }
});

it.each([
  [
    "claude-code",
    "Bash PowerShell Monitor Write Edit ExitWorktree mcp__claude_ai_Supabase__execute_sql",
    "Read BashOutput TodoWrite",
  ],
  ["codex", "Bash apply_patch mcp__PostgreSQL__query", "view_image spawn_agent"],
  ["gemini", "run_shell_command write_file replace mcp_postgres_query", "read_file write_todos"],
])("%s's gate sees %s, and not %s", async (id, seen, unseen) => {
  const harness = harnessNamed(id);
  const hooks = (await harness.loadSetup()).hooks("user", { words: [], platform: "linux" });
  const matcher = new RegExp(hooks.find(({ event }) => harness.events[event] === "before").matcher);
  expect(`${seen} ${unseen}`.split(" ").filter((tool) => matcher.test(tool))).toEqual(seen.split(" "));
});

it.each(["linux", "win32"])("a line's words are read back on %s, unless the line does more", (platform) => {
  const words = ["C:\\Program Files\\node", "O'Neil’s $x; exit 0", "hook", "gemini", "--home", "''"];
  expect(wordsIn(line(words, platform), platform)).toEqual(words);
  expect(wordsIn("npx backsight hook gemini", platform)).toEqual(["npx", "backsight", "hook", "gemini"]);
  expect(wordsIn("cd $HOME && backsight hook gemini", platform)).toBeUndefined();
});
