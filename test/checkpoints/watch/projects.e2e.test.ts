// The watchdog in the projects, files and setups that people really have.
import { rmSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { fenced, reply } from "../../../testbed/model-script.ts";
import { blocker, objection, reading } from "../../../testbed/watch-script.ts";
import { BAD, GOOD } from "../checks/support.ts";
import { QUOTE, told, watched } from "./support.ts";

const content = () => ({ json: reading() });
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const diffOf = ({ requests }) => fenced(requests[0].prompt, "diff")[0];

it.each(["git worktree add -q inner -b side", "git clone -q . inner"])(
  "after %s, sends the agent's edit and not the checkout",
  async (command) => {
    await using work = await watched(content);
    await work.run(command);
    await work.write("inner/src/sum.js", BAD);
    await work.stop("Changed.");
    expect(diffOf(work)).toContain(`-${GOOD}+${BAD.trim()}`);
    expect(diffOf(work)).not.toContain("README");
  },
);

it("sends what a command writes into a repository that it makes", async () => {
  await using work = await watched(content);
  await work.run("git init -q inner && echo 'start();' > inner/main.js");
  await work.stop("Begun.");
  expect(diffOf(work)).toContain("+start();");
});

it("leaves out what a repository ignores, when the agent works in the folder above it", async () => {
  await using work = await watched(content);
  rmSync(work.repo.join(".git"), { recursive: true });
  work.sh("git init -q inner && echo local.cfg > inner/.gitignore");
  await work.run("cp README.md inner/local.cfg; node scripts/codemod.js");
  await work.stop("Changed.");
  expect(diffOf(work)).toContain(QUOTE);
  expect(diffOf(work)).not.toContain("local.cfg");
});

it("sends no secret that was moved, or written by a command", async () => {
  const files = { "prod.env": "PIN=4711\n", "notes.txt": "PIN=4712\n" };
  await using work = await watched(content, { files });
  await work.run("mv prod.env prod.conf");
  await work.run("mv notes.txt test.env");
  await work.run("cat > .env <<EOF\nPIN=4713\nEOF");
  await work.write(".env.example", "PIN=unset\n");
  await work.run("cp .env.example dev.env");
  await work.stop("Moved.");
  expect(diffOf(work)).toContain("+PIN=unset");
  expect(work.requests[0].prompt).not.toContain("PIN=471");
});

it("reads UTF-16 code and rules, and still raises a late objection to them", async () => {
  const files = { "AGENTS.md": utf16("Never subtract.\r\n"), "sum.js": utf16(GOOD) };
  const script = () => ({ json: reading(objection(QUOTE, { file: "sum.js" })) });
  await using work = await watched(script, { files, held: true, env: { BACKSIGHT_WATCH_WAIT_SECONDS: "0" } });
  const save = (text) => writeFileSync(work.repo.join("sum.js"), utf16(text.replaceAll("\n", "\r\n")));
  await work.use("Bash", { command: "node edit.js" }, () => (save(BAD), ""));
  await work.stop("Changed.");
  save(`// More.\n${BAD}`);
  work.release();
  await work.settled();
  expect(diffOf(work)).toContain(`-${GOOD}+${QUOTE}`);
  expect(fenced(work.requests[0].prompt, "rules")[0]).toBe("=== AGENTS.md\nNever subtract.");
  expect(told(await work.prompt())).toContain("It subtracts");
});

describe("a commit", () => {
  const blocking = () => ({ json: reply({ findings: [blocker("src/sum.js", QUOTE)] }) });
  const env = { BACKSIGHT_WATCH: "commit" };

  it("in a work tree that is then removed holds the push from the main one", async () => {
    await using work = await watched(blocking, { env, held: true });
    const tree = work.box.join("tree");
    work.sh(`git worktree add -q ${tree} -b side`);
    await work.run(`cd ${tree} && node scripts/codemod.js && git commit -qam Tidy`);
    work.release();
    await work.settled();
    work.sh(`git merge -q side && git worktree remove ${tree}`);
    expect(await work.run("git push")).toMatch(/^deny: [^]*The sum is wrong/);
    expect(await work.run("git push")).toBeUndefined();
  });

  it("is paid for once, though another session's command was running", async () => {
    await using work = await watched(blocking, { env });
    const other = work.agent("two");
    const call = { tool_name: "Bash", tool_input: { command: "npm run build" }, tool_use_id: "long" };
    await other.prompt();
    await other.hook("PreToolUse", call);
    await work.run("node scripts/codemod.js && git commit -qam Tidy");
    await other.hook("PostToolBatch", { tool_calls: [{ ...call, tool_response: "" }] });
    expect(work.passes()).toHaveLength(1);
    await work.settled();
  });
});

it("with a database in memory, says once that it reads nothing, and holds no push", async () => {
  const env = { DATABASE_PATH: ":memory:", BACKSIGHT_WATCH: "turn,commit" };
  await using work = await watched(content, { env });
  await work.write("src/sum.js", BAD);
  expect(await work.run("git commit -qam Tidy && git push")).toBeUndefined();
  const stop = () => work.hook("Stop", { last_assistant_message: "Changed." });
  expect(await stop()).toEqual({ systemMessage: expect.stringContaining("DATABASE_PATH=:memory:") });
  expect([await stop(), work.requests]).toEqual([{}, []]);
  expect((await work.cli("doctor")).stdout).toMatch(/Watchdog +The watchdog reads nothing/);
});

it.each(["Changed.", "All tests pass."])(
  "with no prompt hook, reads a turn whole and once when it is continued after %j",
  async (message) => {
    await using work = await watched(() => ({ json: reading(objection(QUOTE)) }));
    const agent = work.agent("unprompted");
    await agent.write("src/sum.js", BAD);
    expect(await agent.stop(message)).toBeDefined();
    await agent.write("src/more.js", "more();\n");
    await agent.hook("Stop", { last_assistant_message: "Mended.", stop_hook_active: true });
    await work.settled();
    expect(work.requests).toHaveLength(1);
    expect(diffOf(work)).toContain(QUOTE);
  },
);
