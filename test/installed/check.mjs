// Uses an installed Backsight as a user would, with nothing but Node, so that it runs on any system:
//   node test/installed/check.mjs "$(npm root --global)/backsight"
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";

const CLI = resolve(process.argv[2], "dist/cli.js");
const WINDOWS = process.platform === "win32";

/** A scratch home and project. Its path is left unresolved: on macOS it runs through a link, and on Windows may be a short name. */
function scratch(context) {
  const root = mkdtempSync(join(tmpdir(), "backsight installed "));
  context.after(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const [home, cwd] = [join(root, "home"), join(root, "home", "App")];
  mkdirSync(cwd, { recursive: true });
  const kept = Object.entries(process.env).filter(([name]) =>
    /^(?:PATH|PATHEXT|SYSTEMROOT|COMSPEC|TE?MP|TMPDIR)$/i.test(name),
  );
  const env = {
    ...Object.fromEntries(kept),
    HOME: home,
    USERPROFILE: home,
    BACKSIGHT_HOME: join(root, "state"),
  };
  const run = (file, args, input = "") => spawnSync(file, args, { cwd, env, input, encoding: "utf8" });
  const backsight = (args, input) => run(process.execPath, [CLI, ...args], input);
  return {
    home,
    cwd,
    env,
    backsight,
    write(path, text) {
      mkdirSync(dirname(resolve(cwd, path)), { recursive: true });
      writeFileSync(resolve(cwd, path), text);
    },
    git: (...args) =>
      execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], { cwd, env }),
    finding: (name) =>
      JSON.parse(backsight(["doctor", "--json"]).stdout).findings.find(({ subject }) => subject === name),
    hook(event, command, id = "call") {
      const call = {
        tool_name: "Bash",
        tool_input: { command },
        tool_use_id: id,
        tool_response: { stdout: "" },
      };
      return backsight(
        ["hook", "claude-code"],
        JSON.stringify({ hook_event_name: event, session_id: "s", cwd, ...call }),
      ).stdout;
    },
    /** Runs the line for a session's start in the shell that harnesses use here. */
    start(file) {
      const { command } = JSON.parse(readFileSync(file, "utf8")).hooks.SessionStart[0].hooks[0];
      const { status, stdout } = WINDOWS
        ? run("powershell", ["-NoProfile", "-Command", command])
        : run("sh", ["-c", command]);
      assert.equal(status, 0);
      return JSON.parse(stdout.trim() || "{}");
    },
  };
}

/** As the agent's shell spells it, which on Windows is Git Bash. */
const typed = (path) => (WINDOWS ? `/${path[0].toLowerCase()}${path.slice(2).replaceAll("\\", "/")}` : path);

await test("the database opens, and the solver runs", (context) => {
  const box = scratch(context);
  for (const subject of ["Database", "Exact checks"])
    assert.equal(box.finding(subject).status, "ok", subject);
});

await test("init registers a server that starts, and --remove gives the file back", (context) => {
  const box = scratch(context);
  const [file, text] = [join(box.home, ".codex/config.toml"), '# Mine.\r\nmodel = "gpt"\r\n'];
  box.write(file, text);
  assert.equal(box.backsight(["init", "codex", "--yes"]).status, 0);
  assert.match(box.finding("Codex hooks").detail, /the hooks run this copy/);
  assert.equal(box.backsight(["init", "codex", "--remove", "--yes"]).status, 0);
  assert.equal(readFileSync(file, "utf8"), text);
});

await test("the gate finds a folder by the path that the agent types", (context) => {
  const box = scratch(context);
  assert.match(box.hook("PreToolUse", `rm -rf '${typed(box.home)}'`), /your home folder/);
});

for (const flags of [[], ["--project"]]) {
  await test(`the shell tells of a lapse, after ${["init", ...flags].join(" ")}`, (context) => {
    const box = scratch(context);
    box.backsight(["init", "gemini", "--yes", ...flags]);
    const file = join(flags.length > 0 ? box.cwd : box.home, ".gemini/settings.json");
    assert.deepEqual(box.start(file), {});
    const database = join(box.env.BACKSIGHT_HOME, "backsight.db");
    rmSync(database);
    mkdirSync(database);
    assert.match(box.start(file).systemMessage, /not protecting/);
  });
}

await test("with git, a reset is held, and deleted work comes back byte for byte", (context) => {
  const box = scratch(context);
  box.write("sum.js", "one\n");
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Start"],
  ])
    box.git(...args);
  box.write("sum.js", "one\ntwo\n");
  assert.match(
    box.hook("PreToolUse", `cd '${typed(box.cwd)}' && git reset --hard`, "reset"),
    /uncommitted line/,
  );

  const notes = "Déjà vu.\r\nTwice.\r\n";
  box.write("notes/café.md", notes);
  box.hook("PreToolUse", "node clean.js");
  rmSync(join(box.cwd, "notes"), { recursive: true });
  const [, action] = /`undo` tool with \{\W+action\W+(\w+)/.exec(box.hook("PostToolUse", "node clean.js"));
  assert.equal(box.backsight(["undo", action]).status, 0);
  assert.equal(readFileSync(join(box.cwd, "notes/café.md"), "utf8"), notes);
});

await test("with git, the demo runs", (context) => {
  const { status, stderr } = scratch(context).backsight(["demo"]);
  assert.equal(status, 0, stderr);
});
