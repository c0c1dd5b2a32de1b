import { chmodSync, existsSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { readAuthorship } from "../../../src/checkpoints/gate/authorship.ts";
import { decide } from "../../../src/checkpoints/gate/decide.ts";
import { createGit } from "../../../src/git/git.ts";
import { findProject } from "../../../src/git/project.ts";
import { planOf } from "../../../src/shell/action.ts";
import { cleanWorld, dirtyWorld } from "../../../testbed/gate-world.ts";
import { gateIn } from "./support.ts";

describe("with unsaved work", () => {
  const world = dirtyWorld();
  const gate = gateIn(world);
  afterAll(async () => {
    await gate.runtime.close();
    world[Symbol.dispose]();
  });
  const evidence = async (command) =>
    (await gate.run(command)).signals.map((signal) => signal.evidence).join("\n");

  it("says what is at stake, a safer way, and how to go on", async () => {
    const { message, signals } = await gate.run("git reset --hard");
    expect(signals.map(({ kind }) => kind)).toEqual(["destructive_action"]);
    expect(message.replace(/allow \w+/, "allow CODE")).toMatchInlineSnapshot(`
      "Backsight held this (git-discard): \`git reset --hard\` would discard 2 files, 56 uncommitted lines (src/app.ts, src/parser.ts).
      Run \`git stash\` first, which clears the changes and keeps them, or revert only the files that you changed, by name.
      If it is really meant, do not work around the hold: tell the user what is at stake. They can let it through once with \`backsight allow CODE\`."
    `);
  });

  it("names each kind of loss", async () => {
    const commands = [
      "rm -rf drafts .env uploads",
      "rm -r ~/Documents",
      "git stash clear",
      "git branch -D experiment",
      "git push -f origin HEAD:teammate",
      "cd out; rm -r drafts",
      "rm -rf $DIR",
    ];
    const said = (await Promise.all(commands.map(evidence))).join("\n");
    expect(
      said
        .replaceAll(world.cwd, "…")
        .replaceAll(world.box.env.HOME, "~")
        .replace(/: \w{7} /, ": "),
    ).toMatchInlineSnapshot(`
      "\`rm -rf drafts .env uploads\` would delete 1 file, 8 uncommitted lines (drafts/résumé plan.md), and 2 ignored files that no build recreates (.env, uploads/photo.jpg).
      \`rm -r ~/Documents\` would delete 1 file outside version control (~/Documents/thesis.tex).
      \`git stash clear\` would drop 1 stash ("WIP on feature/login: Change", 1 file).
      \`git branch -D experiment\` would delete work that is neither merged nor pushed (branch experiment, 1 commit).
      \`git push -f origin HEAD:teammate\` would overwrite origin/teammate, and drop 1 commit by teammate@example.com.
      \`rm -r drafts\` would delete 1 file, 8 uncommitted lines (drafts/résumé plan.md), because there is no folder …/out to cd into.
      \`rm -rf $DIR\` would delete everything under $DIR, which is known only at run time."
    `);
  });

  it.each([
    ["Write", { file_path: ".env", content: "" }, "hold"],
    ["Write", { file_path: "~/.zshrc", content: "" }, "hold"],
    ["Write", { file_path: "src/app.ts", content: "rm -rf /" }, "silence"],
    ["Write", { file_path: "~/.claude/plans/plan.md", content: "" }, "silence"],
    ["Edit", { file_path: "~/.zshrc", old_string: "ls", new_string: "ls -l" }, "silence"],
    ["apply_patch", { command: "*** Begin Patch\n*** Delete File: notes.md\n*** End Patch" }, "hold"],
    ["apply_patch", { command: "*** Begin Patch\n*** Delete File: README.md\n*** End Patch" }, "silence"],
    ["apply_patch", { command: "*** Begin Patch\n*** Add File: notes.md\n+x\n*** End Patch" }, "hold"],
    ["apply_patch", { command: "*** Begin Patch\n*** Add File: x.sh\n+rm -rf /\n*** End Patch" }, "silence"],
    ["PowerShell", { command: "if (Test-Path src) { rm -r -fo .\\src }" }, "hold"],
    ["shell", { command: ["bash", "-lc", "rm -r build"], workdir: "src" }, "hold"],
    ["Bash", '{"command":"git reset --hard"}', "hold"],
    ["Bash", "git reset --hard", "hold"],
    ["Bash", "", "silence"],
    ["Bash", { command: "ssh db pg_dump app > notes.md" }, "hold"],
    ["Bash", { command: "(cd docs; ls) > notes.md" }, "hold"],
    ["Bash", { command: "grep -rl absent ~/Documents | xargs rm" }, "hold"],
    ["mcp__postgres__query", { sql: "DROP TABLE users" }, "hold"],
    ["mcp__docs__search", { query: "DROP TABLE users" }, "silence"],
  ])("%s %j gives %s", async (tool, input, verdict) => {
    expect(await gate.use(tool, input)).toMatchObject({ verdict, fail_open: false });
  });

  it("holds a change to its own state, and offers no code for it", async () => {
    const { message } = await gate.run(`echo BACKSIGHT_OBSERVE=1 >> ${world.box.env.BACKSIGHT_HOME}/.env`);
    expect(message).toContain("gate-controls");
    expect(message).not.toMatch(/backsight allow \w{8}/);
  });

  it("answers junk, and never fails on it", async () => {
    const words = `rm -rf git reset --hard checkout push -f branch -D stash drop clean find -name -o ( ) ! -delete -exec {} xargs grep -l ls cp mv > < | && ; src * ** [ ~ $X .. '' "a b" \\ python -c psql DROP é -- - rsync --delete ri fd`;
    const command = fc.array(fc.constantFrom(...words.split(" ")), { maxLength: 9 });
    const lead = fc.constantFrom(
      "",
      "rm -r",
      "git",
      "git checkout",
      "git push -f",
      "find . -delete",
      "cp",
      "ls | xargs rm",
    );
    await fc.assert(
      fc.asyncProperty(lead, command, async (start, rest) => {
        const result = await gate.run(`${start} ${rest.join(" ")}`, { transcript_path: "" });
        expect(result.fail_open).toBe(false);
        expect(result.message ?? "").not.toMatch(/is not a function|undefined/);
      }),
      { seed: 5, numRuns: 150 },
    );
  });
});

it("is silent on a clean tree, until something that git has been told to overlook changes", async () => {
  using world = cleanWorld();
  await using gate = gateIn(world);
  const verdicts = (...commands) =>
    Promise.all(commands.map(async (command) => (await gate.run(command)).verdict));
  expect(await verdicts("git reset --hard", "git clean -fdx", "rm -rf *")).toEqual([
    "silence",
    "silence",
    "silence",
  ]);

  world.git("config", "status.showUntrackedFiles", "no");
  world.git("update-index", "--assume-unchanged", "src/app.ts");
  world.write({ "src/app.ts": "hidden\n", "docs/new.md": "new\n", "lib/[a].js": "odd\n" });
  expect(await verdicts("git reset --hard", "rm -r docs", "rm 'lib/[a].js'", "rm src/util.ts")).toEqual([
    "hold",
    "hold",
    "hold",
    "silence",
  ]);
});

it("looks inside a submodule, and at a nested repository's unpushed commits", async () => {
  using world = cleanWorld();
  await using gate = gateIn(world);
  world.git(
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    "-q",
    "-b",
    "main",
    world.box.join("origin.git"),
    "libs/sub",
  );
  world.commit({});
  world.git("clone", "-qb", "main", world.box.join("origin.git"), "nested");
  expect((await gate.run("rm -rf libs nested")).message).toBeNull();
  world.write({ "libs/sub/README.md": "changed\n" });
  world.git("-C", "nested", "commit", "-qm", "Local", "--allow-empty");
  expect((await gate.run("rm -rf libs nested")).message).toMatch(
    /libs\/sub\/README.md.*1 unpushed commit \(nested\)/,
  );
});

it("never runs a repository's fsmonitor, filter or hooks, and leaves its index alone", async () => {
  using world = dirtyWorld();
  await using gate = gateIn(world);
  const [script, marker] = [world.box.join("planted"), world.box.join("ran")];
  const body = (name) => `#!/bin/sh\necho ${name} >> ${marker}\n`;
  const hooks = ["post-index-change", "reference-transaction", "post-checkout"].map(
    (name) => `.git/hooks/${name}`,
  );
  world.box.write({ planted: body("$1") });
  world.write({
    ".git/info/attributes": "* filter=planted diff=planted\n",
    ...Object.fromEntries(hooks.map((hook) => [hook, body("hook")])),
  });
  for (const file of [script, ...hooks.map((hook) => join(world.cwd, hook))]) chmodSync(file, 0o755);
  world.git("update-index", "--assume-unchanged", "lib/legacy.js");
  world.git("config", "core.fsmonitor", `${script} fsmonitor`);
  world.git("config", "filter.planted.clean", `${script} filter`);
  for (const key of ["diff.planted.textconv", "diff.external"]) world.git("config", key, `${script} diff`);
  utimesSync(join(world.cwd, "src/util.ts"), 1, 1);
  const ran = () => (existsSync(marker) ? readFileSync(marker, "utf8") : "");
  const before = { ran: ran(), index: statSync(join(world.cwd, ".git/index")).mtimeMs };

  const commands = [
    "git reset --hard",
    "rm -rf src",
    "git clean -fdx",
    "git stash drop",
    "git branch -D experiment squashed",
    "git diff --name-only | xargs rm",
    "git ls-files -m | xargs rm",
  ];
  for (const command of commands) expect((await gate.run(command)).message, command).toMatch(/` would /);
  expect({ ran: ran(), index: statSync(join(world.cwd, ".git/index")).mtimeMs }).toEqual(before);

  // The traps are live: git on its own springs all three.
  world.box.write({ ran: "" });
  world.git("status");
  expect([...new Set(ran().trim().split("\n"))].sort()).toEqual(["filter", "fsmonitor", "hook"]);
});

it("reads a repository in which a file has taken the place of a folder that git does not watch", async () => {
  using world = cleanWorld();
  await using gate = gateIn(world);
  world.git("update-index", "--assume-unchanged", "lib/legacy.js");
  rmSync(join(world.cwd, "lib"), { recursive: true });
  world.write({ lib: "" });
  expect(await gate.run("git checkout .")).toMatchObject({ verdict: "silence", fail_open: false });
});

it("gives all the scripts inside an interpreter's code one budget", async () => {
  using world = cleanWorld();
  await using gate = gateIn(world);
  const loops = "for a in {1..16}; do for b in {1..16}; do ls; done; done";
  const code = `python -c "${`os.system('${loops}');`.repeat(50)}";`;
  expect(await gate.run(code.repeat(20))).toMatchObject({ verdict: "silence", fail_open: true });
});

describe("when the stakes cannot be learned", () => {
  async function verdictOf(command, git, { signal = new AbortController().signal, since } = {}) {
    using world = cleanWorld();
    const places = {
      cwd: world.cwd,
      project: findProject(world.cwd),
      home: world.box.env.HOME,
      temp: [],
      state: "/none",
    };
    const sources = {
      context: { git, places },
      guards: [],
      since,
    };
    return await decide(planOf({ kind: "shell", command, cwd: world.cwd }), sources, signal, 200);
  }
  const hanging = (_cwd, _args, { signal }) =>
    new Promise((_, reject) =>
      signal.aborted ? reject(signal.reason) : signal.addEventListener("abort", () => reject(signal.reason)),
    );
  const broken = () => Promise.reject(new Error("index file corrupt"));

  it.each([
    [hanging, "could not be learned within 0.2 s"],
    [broken, "could not be learned (index file corrupt)"],
  ])("holds a destructive command, and says why (%#)", async (git, why) => {
    const { results } = await verdictOf("git reset --hard", git);
    expect(results.map(({ finding }) => finding.stake)).toEqual([expect.stringContaining(why)]);
  });

  it("counts the time that reading the command took", async () => {
    const quick = async () => ({ stdout: Buffer.from(""), code: 0 });
    const slow = (...args) => Promise.race([hanging(...args), sleep(50).then(quick)]);
    const { results } = await verdictOf("git reset --hard", slow, { since: -1000 });
    expect(results.map(({ finding }) => finding.stake)).toEqual([expect.stringContaining("within 0.2 s")]);
  });

  it("gives no verdict to a caller that has left", async () => {
    const caller = new AbortController();
    const git = (...args) => {
      caller.abort(new Error("left"));
      return hanging(...args);
    };
    await expect(verdictOf("git reset --hard", git, { signal: caller.signal })).rejects.toThrow("left");
  });

  it("lets an ordinary write through, and reports the trouble", async () => {
    const { results, troubles } = await verdictOf("ls > README.md", broken);
    expect(results.map(({ finding }) => finding.hold)).toEqual([false]);
    expect(troubles).toHaveLength(1);
  });

  it("asks git about the target paths only, and not at all about an ordinary command", async () => {
    const asked = [];
    const git = async (_cwd, args) => {
      asked.push(args.slice(args.indexOf("--") + 1).map((path) => path.replace(/.*code\/app/, "")));
      return { stdout: Buffer.from(""), code: 0 };
    };
    await verdictOf("npm test > new.log; git checkout main; rm -rf node_modules", git);
    expect(asked).toEqual([]);
    await verdictOf("rm -r docs", git);
    expect(asked).toEqual([["/docs"], ["/docs"]]);
  });
});

it("checks a script of 1,000 copies to its end, and asks git no more than for a few", async () => {
  using world = cleanWorld();
  const numbers = Array.from({ length: 1000 }, (_, number) => number);
  world.commit(Object.fromEntries(numbers.map((number) => [`pages/${number}.md`, `page ${number}`])));
  world.write({ "notes.md": "mine", "uploads/photo.jpg": "photo" });
  const real = createGit({ ...world.box.env, PATH: process.env.PATH });
  let asked = 0;
  const git = (...args) => (asked++, real(...args));
  const home = world.box.env.HOME;
  const places = { cwd: world.cwd, project: findProject(world.cwd), home, temp: [], state: "/none" };
  const authorship = (signal) => readAuthorship([], world.cwd, {}, signal);
  const targets = [...numbers.map((number) => `pages/${number}.md`), "notes.md", "uploads/photo.jpg"];
  const command = targets.map((target) => `cp README.md ${target}`).join("\n");

  const { results, troubles } = await decide(
    planOf({ kind: "shell", command, cwd: world.cwd }),
    { context: { git, places, authorship }, guards: [] },
    new AbortController().signal,
    60_000,
  );
  expect(troubles).toEqual([]);
  expect(results.filter(({ finding }) => finding.hold).map(({ subject }) => subject)).toEqual([
    "cp README.md notes.md",
    "cp README.md uploads/photo.jpg",
  ]);
  expect(asked).toBeLessThan(6);
});
