import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, it, vi } from "vitest";
import { openSqlite } from "../../src/store/driver.ts";
import { MIGRATIONS, migrate } from "../../src/store/migrations.ts";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { connect, runCli, runHook } from "../../testbed/product.ts";
import { readTree } from "../../testbed/tree.ts";
import { NO_SMALL_DISKS, smallDisks } from "./small-disks.ts";

vi.setConfig({ testTimeout: 180_000 });
beforeEach(({ skip }) => skip(Boolean(NO_SMALL_DISKS), NO_SMALL_DISKS));

const isFull = (place) => expect.stringMatching(new RegExp(`The disk that holds \\S*/${place}\\S* is full`));
const memory = (content, more) => ({ content, kind: "fact", origin: "test", external: false, ...more });
const CLEAN = { strengths: [], findings: [], files_read: [] };

/** A project with uncommitted work, and an agent whose hooks are commands. */
async function project(env) {
  const box = await smallDisks(env);
  box.sh("git init -q; echo 1 > a; git add a; git commit -qm a; seq 9000 > notes.md");
  const hook = async (hook_event_name, command) => {
    const fields = { prompt: command, tool_name: "Bash", tool_input: { command }, tool_response: "" };
    const payload = { hook_event_name, session_id: "s", cwd: box.cwd, ...fields };
    return JSON.parse((await runHook(box, "codex", payload)).stdout);
  };
  return {
    ...box,
    hook,
    cli: (...args) => runCli(box, args),
    read: () => readTree(box.reach("work")),
    async run(command, script = command) {
      await hook("PreToolUse", command);
      box.sh(script);
      return hook("PostToolUse", command);
    },
  };
}

const reasonIn = (answer) => answer.hookSpecificOutput?.permissionDecisionReason;

it("init and --remove leave a settings file whole when only part of it fits", async () => {
  await using at = await project();
  mkdirSync(at.reach("home/.gemini"));
  const file = at.reach("home/.gemini/settings.json");
  const mine = `${JSON.stringify({ notes: "x".repeat(30_000) }, null, 2)}\n`;
  writeFileSync(file, mine);
  for (const flags of [[], ["--remove"]]) {
    const init = () => at.cli("init", "gemini", "--yes", ...flags);
    const was = readTree(at.reach("home"));
    for (const disk of ["home", "state"]) {
      at.fill(disk, 8);
      expect(await init()).toMatchObject({ code: 2, stderr: expect.stringContaining("no space left") });
      at.free(disk);
      expect(readTree(at.reach("home"))).toEqual(was);
    }
    expect(await init()).toMatchObject({ code: 0 });
  }
  expect(readFileSync(file, "utf8")).toBe(mine);
});

it("with no room in its home, it says so, still guards, and keeps work again once there is", async () => {
  await using at = await project();
  const guards = { commands: ["make deploy*"] };
  await at.cli("call", "save", JSON.stringify(memory("Never deploy.", { guards })));
  await at.run("seq 50 > own.txt");
  await at.hook("PreToolUse", "make clean");
  at.fill("state");
  at.sh("rm notes.md");

  expect((await at.hook("PostToolUse", "make clean")).systemMessage).toEqual(isFull("state"));
  expect((await at.hook("UserPromptSubmit", "Go on.")).systemMessage).toEqual(isFull("state"));
  const removal = await at.hook("PreToolUse", "rm own.txt");
  expect(reasonIn(removal)).toContain("no-copy");
  expect(removal.systemMessage).toEqual(isFull("state"));
  expect(reasonIn(await at.hook("PreToolUse", "make deploy"))).toContain("Never deploy.");
  expect((await at.cli("log")).stdout).toContain("own.txt");
  expect(await at.cli("undo", "notes.md")).toMatchObject({ code: 2, stderr: isFull("state") });

  at.free("state");
  await at.cli("undo", "notes.md");
  expect(at.read()["notes.md"]).toContain("\n9000\n");
  expect(await at.hook("PreToolUse", "rm own.txt")).toEqual({});
});

it("holds a deletion whose snapshot needs no room, if the action cannot be logged", async () => {
  await using at = await project();
  await at.run("seq 50 > own.txt");
  // Once the same paths have been named, the next snapshot is the same one.
  await at.run("rm own.txt", "true");
  at.fill("state");
  expect(reasonIn(await at.hook("PreToolUse", "rm own.txt"))).toMatch(/no-copy.*is full/);
});

it("keeps the work at risk, and leaves the user the last of the disk", async () => {
  await using at = await project();
  for (let file = 0; file < 30; file++) writeFileSync(at.reach(`work/${file}.bin`), randomBytes(100_000));
  at.fill("state", 2048);
  const answer = await at.hook("PreToolUse", "make");
  expect(answer.systemMessage).toContain("does not fit");
  expect(at.freeBytes("state")).toBeGreaterThan(512 * 1024);
  // What a write that failed had taken is given back.
  at.sh("rm *.bin; head -c 200000 /dev/urandom > new.dat");
  at.fill("state", 100);
  expect((await at.hook("PreToolUse", "make")).systemMessage).toEqual(isFull("state"));
  expect(at.freeBytes("state")).toBeGreaterThan(50 * 1024);
});

it("undo and redo replace no file in part, and finish once there is room", async () => {
  await using at = await project();
  at.sh("seq 80000 > plan.md");
  const before = at.read();
  await at.run("make", "seq 70000 > plan.md; seq 8000 > notes.md");
  const after = at.read();
  let id = "last";
  for (const wanted of [before, after]) {
    at.fill("work");
    const failed = await at.cli("undo", id);
    expect(failed).toMatchObject({ code: 2, stderr: isFull("work") });
    for (const [name, content] of Object.entries(at.read()))
      expect([before[name], after[name]]).toContain(content);
    at.free("work");
    const { stdout } = await at.cli("undo", id);
    expect(at.read()).toEqual(wanted);
    id = /undo (\w{8})/.exec(stdout)[1];
  }
});

it("loses no memory to a save, an import or an export that does not fit", async () => {
  await using at = await project();
  await using server = await connect({ box: at });
  const text = (n) => `Note ${n} ${randomBytes(1500).toString("hex").replaceAll(/.{6}/g, "$& ")}`;
  const saved = [(await server.call("save", memory(text(0)))).id];
  at.fill("state", 200);
  const saving = async () => {
    for (let n = 1; n < 200; n++) saved.push((await server.call("save", memory(text(n)))).id);
  };
  await expect(saving()).rejects.toThrow(/^\[config_error\] The disk that holds .* is full/);
  at.fill("state");

  const backup = at.join("home/all.jsonl");
  const exportAll = () => at.cli("memory", "export", "--all", "--force", backup);
  expect(await exportAll()).toMatchObject({ code: 0 });
  const exported = readFileSync(at.reach("home/all.jsonl"), "utf8");
  for (const id of saved) expect(exported).toContain(id);
  at.fill("home", 4);
  expect(await exportAll()).toMatchObject({ code: 2, stderr: expect.stringContaining("no space left") });
  expect(readFileSync(at.reach("home/all.jsonl"), "utf8")).toBe(exported);

  const importAll = () =>
    runCli(at, ["memory", "import", backup], { env: { BACKSIGHT_HOME: at.join("tmp") } });
  await runCli(at, ["call", "recall", '{"query": "note"}'], { env: { BACKSIGHT_HOME: at.join("tmp") } });
  at.fill("tmp", 36);
  expect(await importAll()).toMatchObject({ code: 2, stderr: isFull("tmp") });
  at.free("tmp");
  expect((await importAll()).stdout).toContain(`Imported ${exported.match(/"content"/g).length} memories`);
  at.free("state");
  await server.call("save", memory("There is room again."));
});

it("leaves an older database as it was until there is room to migrate it", async () => {
  await using at = await project();
  const old = openSqlite(at.join("old.db"));
  migrate(old, MIGRATIONS.slice(0, 5));
  old.pragma("journal_mode = WAL");
  old.close();
  const bytes = readFileSync(at.join("old.db"));
  writeFileSync(at.reach("state/backsight.db"), bytes);
  const save = () => at.cli("call", "save", JSON.stringify(memory("Prices are cents.")));
  for (const leftKb of [40, 0]) {
    at.fill("state", leftKb);
    expect(await save()).toMatchObject({ code: 2, stderr: isFull("state") });
    expect(readFileSync(at.reach("state/backsight.db")).equals(bytes)).toBe(true);
  }
  at.free("state");
  expect(await save()).toMatchObject({ code: 0 });
});

it("a review names the disk that is full, and leaves no part of a report", async () => {
  const strengths = Array.from({ length: 3 }, (_, n) => `Strength ${n}. ${"It reads well. ".repeat(20)}`);
  await using api = await fakeOpenAi(() => ({ json: { ...CLEAN, strengths } }));
  await using at = await project(api.env);
  at.sh("echo 2 > a; rm notes.md");
  const review = (more) =>
    at.cli("call", "contrarian_review", JSON.stringify({ model: "local:judge", ...more }));
  for (const [disk, more] of [["tmp"], ["state", { background: true }]]) {
    at.fill(disk);
    expect(await review(more)).toMatchObject({ code: 2, stderr: isFull(disk) });
    at.free(disk);
  }
  expect(readdirSync(at.reach("tmp"))).toEqual([]);

  // Its last block has room for a few bytes.
  writeFileSync(at.reach("work/REPORT.md"), "# Review dialogue\n".padEnd(4080, "\n"));
  at.fill("work");
  expect((await review()).stdout).toContain("REPORT.md could not be written");
  expect(statSync(at.reach("work/REPORT.md")).size).toBe(4080);
  at.free("work");
  await review();
  expect(at.read()["REPORT.md"]).toContain("Judge B");
});

it("a job that ends on a full disk keeps its result until there is room", async () => {
  let answer;
  const until = new Promise((resolve) => (answer = resolve));
  await using api = await fakeOpenAi(() => ({ until, json: CLEAN }));
  await using at = await project(api.env);
  at.sh("echo 2 > a; rm notes.md");
  const started = await at.cli("call", "contrarian_review", '{"model": "local:judge", "background": true}');
  await vi.waitUntil(() => api.requests.length > 0, 60_000);
  at.fill("state");
  answer();
  // The report is the last thing that it writes before its result.
  await vi.waitUntil(() => at.read()["REPORT.md"], 60_000);
  await sleep(2000);
  at.free("state");
  const [id] = /\b[\da-f]{12}\b/.exec(started.stdout);
  expect(await at.cli("jobs", id)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Verdict: ok"),
  });
  expect(api.requests).toHaveLength(1);
});

it("stats leaves an earlier page whole when the new one does not fit", async () => {
  await using at = await project();
  const save = () => at.cli("stats", "--html", at.join("home/stats.html"));
  writeFileSync(at.reach("home/stats.html"), "Last month's.");
  at.fill("home");
  expect(await save()).toMatchObject({ code: 2, stderr: expect.stringContaining("no space left") });
  expect(readFileSync(at.reach("home/stats.html"), "utf8")).toBe("Last month's.");
});
