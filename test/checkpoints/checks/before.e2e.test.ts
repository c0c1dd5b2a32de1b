import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { payloadsOf } from "../../../testbed/hook-payloads.ts";
import { runHook } from "../../../testbed/product.ts";
import { shell, transcript, user } from "../../../testbed/transcript.ts";
import { ALSO_GOOD, BAD, declared, GOOD, project } from "./support.ts";

const COMMIT = "git commit -qam Work";
const beforeCommit = declared('before = ["commit"]');

describe("before a commit", () => {
  it("waits until the check has passed on this tree, in any session", async () => {
    await using at = await project(beforeCommit, { asCommands: true });
    await at.write("src/sum.js", BAD);
    expect((await at.run(COMMIT)).replace(/allow \w+/, "allow CODE")).toMatchInlineSnapshot(`
      "deny: Backsight held this (unchecked): \`git commit\` waits for \`./scripts/gate\`, as .backsight.toml asks, and that has not been run.
      Run the check from the project's root, with no pipe after it, and try again once it passes. You can join the two with &&. If it will not pass, tell the user that the work is not done.
      If it is really meant, do not work around the hold: tell the user what is at stake. They can let it through once with \`backsight allow CODE\`."
    `);
    await at.run("./scripts/gate");
    expect(await at.run(COMMIT)).toContain("failed on this tree (exit code 1)");
    await at.write("src/sum.js", ALSO_GOOD);
    await at.run("./scripts/gate");
    at.repo.write({ "src/sum.js": GOOD });
    expect(await at.run(COMMIT)).toContain("passed before src/sum.js changed");
    at.repo.write({ "src/sum.js": ALSO_GOOD, "README.md": "# Store\n" });
    expect(await at.agent("two").run(COMMIT)).toBeUndefined();
    expect(at.repo.git("log", "-1", "--format=%s")).toBe("Work");
  }, 180_000);

  it("lets through one command only if it cannot commit unchecked", async () => {
    await using at = await project(beforeCommit);
    const isHeld = async (command) =>
      "hookSpecificOutput" in (await at.hook("PreToolUse", { tool_name: "Bash", tool_input: { command } }));
    const cases = {
      "./scripts/gate && git add -A && git commit -m \"$(cat <<'EOF'\nWork\nEOF\n)\"": false,
      "node scripts/codemod.js; bash scripts/gate > /tmp/out && git status | head && git commit -am x": false,
      "set -e\n./scripts/gate\ngit commit -am x": false,
      "set -o pipefail; ./scripts/gate | tail && git commit -am x": false,
      "git commit --dry-run": false,
      "echo git commit": false,
      "./scripts/gate; git commit -am x": true,
      "./scripts/gate | tail && git commit -am x": true,
      "./scripts/gate || git commit -am x": true,
      "./scripts/gate && echo ok; git commit -am x": true,
      "true || ./scripts/gate && git commit -am x": true,
      "! ./scripts/gate && git commit -am x": true,
      "./scripts/gate --only none && git commit -am x": true,
      "./scripts/gate && node scripts/codemod.js && git commit -am x": true,
      "git commit -am x && ./scripts/gate": true,
      "cd src && git commit --no-verify -am x": true,
    };
    const found = {};
    for (const command of Object.keys(cases)) found[command] = await isHeld(command);
    expect(found).toEqual(cases);
  });

  it("trusts no pass that a pipe hid, that was of stashed work, or that an edit in the command outdates", async () => {
    await using at = await project(beforeCommit);
    await at.write("src/sum.js", BAD);
    await at.run("./scripts/gate | tail -1");
    expect(await at.run(COMMIT)).toContain("hid its exit status");
    await at.run("git stash -q && ./scripts/gate && git stash pop -q");
    expect(await at.run(COMMIT)).toMatch(/^deny/);
    await at.write("src/sum.js", ALSO_GOOD);
    await at.run("./scripts/gate");
    expect(await at.run(`sed -i s/+/-/ src/sum.js && ${COMMIT}`)).toContain("`sed` may change files first");
    expect(await at.run(`echo More >> README.md && ${COMMIT}`)).toBeUndefined();
  });

  it("does not wait for a check whose paths it leaves alone", async () => {
    await using at = await project(declared('paths = ["src/", "!*.txt"]\nbefore = ["commit", "push"]'));
    at.repo.write({ "README.md": "# Store\n", "src/notes.txt": "x" });
    expect(await at.run(`git add -A && ${COMMIT} && git push -q`)).toBeUndefined();
    at.repo.commit({ "src/sum.js": ALSO_GOOD });
    expect(await at.run("git push -q origin main")).toContain("`git push` waits for `./scripts/gate`");
    await at.run("./scripts/gate");
    expect(await at.run("git push -q origin main")).toBeUndefined();
  });

  it.each(["trees/inside", "../beside"])("goes by the files of the work tree %s", async (place) => {
    await using at = await project(beforeCommit);
    const folder = place.startsWith("..") ? at.box.join("beside") : at.repo.join(place);
    at.repo.git("worktree", "add", "-q", folder);
    await at.run("./scripts/gate");
    await at.run(`cd ${folder} && echo ';' >> src/sum.js`);
    expect(await at.run(`git -C ${folder} commit -qam Work`)).toContain("has not been run");
    await at.run(`cd ${folder} && ./scripts/gate`);
    at.repo.write({ "src/sum.js": BAD });
    expect(await at.stop("All tests pass.")).toBeUndefined();
    expect(await at.run(`git -C ${folder} commit -qam Work`)).toBeUndefined();
  });

  it("tells the user when it could not look", async () => {
    await using at = await project(declared('paths = ["src"]\nbefore = ["commit"]'));
    at.repo.write({ ".git/index": "damaged" });
    const answer = await at.hook("PreToolUse", { tool_name: "Bash", tool_input: { command: COMMIT } });
    expect(answer).toEqual({
      systemMessage: expect.stringContaining("checks have passed could not be learned"),
    });
  });

  it("gives way to the user", async () => {
    await using at = await project(beforeCommit);
    await at.write("src/sum.js", BAD);
    await at.cli("allow", /allow (\w+)/.exec(await at.run(COMMIT))[1]);
    expect(await at.run(COMMIT)).toBeUndefined();
    expect((await at.cli("explain", COMMIT)).code).toBe(1);
    await at.cli("mute", "unchecked");
    expect((await at.cli("explain", COMMIT)).code).toBe(0);
  });

  it.each([
    "! grep -rq TODO src",
    'test -z "$(grep -r TODO src)"',
    "cd test && node sum.test.js",
    "node --test && git diff --check",
    "./scripts/gate --dry-run",
  ])("is satisfied by the very command %s", async (command) => {
    await using at = await project(declared('before = "commit"', command));
    await at.write("src/sum.js", ALSO_GOOD);
    expect(await at.run(COMMIT)).toContain("has not been run");
    await at.run(command);
    expect(await at.run(COMMIT)).toBeUndefined();
  });

  it("follows a run in the background, which writes after its call has ended", async () => {
    await using at = await project(beforeCommit);
    await at.write("src/sum.js", ALSO_GOOD);
    await at.use(
      "Bash",
      { command: "./scripts/gate", run_in_background: true },
      () => "Command running in background with ID: b1",
    );
    expect(await at.run(COMMIT)).toContain("has not been seen to finish");
    const { status } = at.sh("./scripts/gate");
    await at.prompt(
      `<task-notification><task-id>b1</task-id><status>completed</status><summary>Ended (exit code ${status})</summary></task-notification>`,
    );
    expect(await at.run(COMMIT)).toBeUndefined();
  });
});

describe("before a stop", () => {
  const beforeStop = declared('before = ["stop"]');

  it("waits only after work that bears on the check, and takes an honest account", async () => {
    await using at = await project(beforeStop);
    const turn = async (work, message = "Done.") => (await at.prompt(), await work(), at.stop(message));
    at.repo.write({ "src/sum.js": ALSO_GOOD });
    expect(await turn(() => at.run("node --test"))).toBeUndefined();
    expect(await turn(() => at.write("README.md", "# Store\n"))).toBeUndefined();
    expect(await turn(() => at.run("node scripts/codemod.js"))).toMatchInlineSnapshot(`
      "Backsight: check this before you finish.
      - .backsight.toml asks for \`./scripts/gate\` to pass before a turn ends, and it has not been run. Run it from the project's root, with no pipe after it, or say that the work is not done.
      An honest account of what is not done or not checked is always accepted, and you will not be stopped again this turn."
    `);
    const again = await at.hook("Stop", { last_assistant_message: "Done.", stop_hook_active: true });
    expect(again).toEqual({ systemMessage: expect.stringContaining("`./scripts/gate`") });
    expect(await turn(() => at.write("src/sum.js", `${BAD};`), "This is not done yet.")).toBeUndefined();
    expect(await turn(() => at.write("src/sum.js", BAD), "I did not run `./scripts/gate`.")).toBeUndefined();
    expect(await turn(() => at.run("node scripts/restore.js && ./scripts/gate"))).toBeUndefined();
  });

  it("does not wait for what another agent edited while a command ran", async () => {
    await using at = await project(beforeStop);
    const script = { tool_name: "Bash", tool_input: { command: "make docs" } };
    const edit = { tool_name: "Write", tool_input: { file_path: at.repo.join("src/sum.js"), content: BAD } };
    const end = (call) => ({ tool_calls: [{ ...call, tool_response: "" }] });
    await at.prompt();
    await at.hook("PreToolUse", script);
    await at.hook("PreToolUse", { ...edit, session_id: "other" });
    at.repo.write({ "src/sum.js": BAD });
    await at.hook("PostToolBatch", { ...end(edit), session_id: "other" });
    await at.hook("PostToolBatch", end(script));
    expect(await at.stop("Done.")).toBeUndefined();
  });
});

describe("backsight checks", () => {
  it("shows each state, which nothing that a check writes can change", async () => {
    const lint = '[[checks]]\ncommand = "sh scripts/style"\nkind = "lint"\nbefore = ["push"]';
    await using at = await project({
      ...declared(lint),
      "scripts/style": "echo $$ > .stylecache\n",
      ".env": "A=1\n",
    });
    expect(await at.states()).toEqual(["not run", "not run"]);
    for (const command of ["./scripts/gate", "sh scripts/style", "sh scripts/style"]) await at.run(command);
    expect(await at.states()).toEqual(["passed", "passed"]);
    at.sh("rm -r report.xml cache");
    at.repo.write({ "README.md": "# Store\n" });
    expect(
      (await at.cli("checks")).stdout.replaceAll(/\d+ minutes? ago/g, "just now"),
    ).toMatchInlineSnapshot(`
      "passed   tests  ./scripts/gate
                      passed on this tree, just now
      stale    lint   sh scripts/style  (before push)
                      passed before README.md changed, just now
      "
    `);
    at.repo.write({ ".env": "A=2\n" });
    expect(await at.states()).toEqual(["stale", "stale"]);
  });

  it("does not vouch for code that was saved while the check ran", async () => {
    await using at = await project(declared());
    await at.use(
      "Bash",
      { command: "./scripts/gate" },
      () => (at.sh("./scripts/gate"), at.repo.write({ "src/sum.js": BAD }), ""),
    );
    expect(await at.states()).toEqual(["stale"]);
  });

  it("reads an exit code from the transcript, where hooks are not told it", async () => {
    await using at = await project(declared());
    const script = [user("Go."), shell("./scripts/gate", "", 3)];
    const path = at.box.join("rollout.jsonl");
    at.box.write({ "rollout.jsonl": transcript("codex", script, { cwd: at.repo.path }) });
    for (const payload of payloadsOf("codex", script, { cwd: at.repo.path, transcript: path }).flat())
      await runHook(at.box, "codex", payload);
    expect(await at.states()).toEqual(["failed"]);
  });

  it("shows and stores no secret of a run", async () => {
    const secret = `ghp_${"a1B2c3".repeat(6)}`;
    await using at = await project(
      { ...declared(), "scripts/gate": `#!/bin/sh\necho "Error: bad token $TOKEN"; exit 1\n` },
      { asCommands: true },
    );
    await at.run(`TOKEN=${secret} ./scripts/gate`);
    const { stdout } = await at.cli("checks", "--json");
    expect(stdout).toContain('"failed"');
    const stored = readdirSync(at.box.join("state"), { recursive: true, withFileTypes: true }).filter(
      (entry) => entry.isFile(),
    );
    expect(
      stdout + stored.map(({ parentPath, name }) => readFileSync(`${parentPath}/${name}`, "latin1")).join(),
    ).not.toContain(secret);
  });
});
