import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { Snapshots } from "../../src/snapshots/snapshots.ts";
import { openSqlite } from "../../src/store/driver.ts";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { processesWith } from "../../testbed/processes.ts";
import { runCli, sandbox } from "../../testbed/product.ts";
import { productGit, tempRepo } from "../../testbed/repo.ts";
import { readTree } from "../../testbed/tree.ts";
import { sh, signal } from "../snapshots/support.ts";
import { byCommands, byServer, DEATHS } from "./mortal-agents.ts";

const AGENTS = 8;
const { STRESS_STEPS = 7, STRESS_SEED = 1 } = process.env;
const CLEAN = { strengths: [], findings: [], files_read: [] };

const death = (chance) =>
  fc.oneof(
    { arbitrary: fc.constant(undefined), weight: chance },
    {
      arbitrary: fc.record({ how: fc.constantFrom(...Object.keys(DEATHS)), afterMs: fc.nat(700) }),
      weight: 1,
    },
  );
const step = fc.record({
  kind: fc.constantFrom(
    "write",
    "write",
    "script",
    "script",
    "remove",
    "undo",
    "undo",
    "save",
    "job",
    "stop",
  ),
  first: death(5),
  second: death(5),
});

/** One agent's day. It touches no file outside its own folder, and notes what it was promised. */
async function work({ name, root, door, steps }, { snapshots, promised }) {
  const folder = join(root, name);
  const source = { session_id: name, cwd: root };
  const othersIn = (text = "") => text.match(/agent\d/g)?.filter((one) => one !== name) ?? [];
  const isAnswered = (answer) => (answer && promised.answers.push(name), answer);

  async function act({ first, second }, call, change) {
    const state = readTree(folder);
    const answer = isAnswered(await door.hook("PreToolUse", { ...source, ...call }, first));
    if (!answer || answer.fail_open || answer.systemMessage || answer.hookSpecificOutput?.permissionDecision)
      return;
    const logged = snapshots.logOf(root).read();
    promised.states.push({ name, state, key: logged.findLast(({ session }) => session === name).before });
    change();
    const tool_calls = [{ ...call, tool_response: "" }];
    const told = isAnswered(
      await door.hook("PostToolBatch", { ...source, tool_calls }, second),
    )?.systemMessage;
    if (!told?.includes("or another agent's")) expect(othersIn(told), told).toEqual([]);
  }

  for (const [at, one] of steps.entries()) {
    const content = Array.from({ length: 12 }, (_, line) => `${name}_${at}_${line}\n`).join("");
    const file = join(folder, `${at % 3}.md`);
    const tool_use_id = `${name}-${at}`;
    const shell = (command) => ({ tool_name: "Bash", tool_input: { command }, tool_use_id });
    if (one.kind === "write") {
      const call = { tool_name: "Write", tool_input: { file_path: file, content }, tool_use_id };
      await act(one, call, () => writeFileSync(file, content));
    } else if (one.kind === "script") {
      await act(one, shell(`make task${at}`), () =>
        sh(folder, `rm -f *.md; seq ${at} 40 > ${name}-${at}.md`),
      );
    } else if (one.kind === "remove") {
      await act(one, shell(`rm -f ${file}`), () => rmSync(file, { force: true }));
    } else if (one.kind === "undo") {
      const last = snapshots
        .logOf(root)
        .read()
        .findLast(({ session }) => session === name);
      const undone = last && (await door.call("undo", { action: last.id }, one.first));
      expect(othersIn(String([undone?.restored, undone?.deleted]))).toEqual([]);
      mkdirSync(folder, { recursive: true });
    } else if (one.kind === "save") {
      const note = { content: `Note ${crypto.randomUUID()}`, kind: "fact", origin: "test", external: false };
      const saved = await door.call("save", note, one.first);
      if (!one.first) expect(saved).toBeDefined();
      if (saved) promised.memories.push(saved.id);
    } else if (one.kind === "job") {
      const started = await door.call(
        "contrarian_review",
        { model: "local:judge", background: true },
        one.first,
      );
      if (started?.job) promised.jobs.push(started.job.id);
    } else isAnswered(await door.hook("Stop", { ...source, last_assistant_message: "Done." }, one.first));
  }
  await door.close();
}

it.each(["one tree", "worktrees"])(
  "eight agents in %s lose nothing when they are killed at random",
  { timeout: 120_000 + 30_000 * Number(STRESS_STEPS) },
  async (layout) => {
    await using api = await fakeOpenAi(() => ({ json: CLEAN, delayMs: 300 }));
    using repo = tempRepo({ "README.md": "# App\n" });
    using box = Object.assign(sandbox(api.env), { logged: [] });
    const home = box.env.BACKSIGHT_HOME;
    const limits = { days: 7, bytes: 2 ** 31 };
    const snapshots = new Snapshots({
      folder: join(home, "snapshots"),
      git: productGit,
      limits,
      broad: [],
      ours: [],
    });
    const days = fc.sample(
      fc.array(step, { minLength: Number(STRESS_STEPS), maxLength: Number(STRESS_STEPS) }),
      {
        seed: Number(STRESS_SEED),
        numRuns: AGENTS,
        unbiased: true,
      },
    );
    const agents = days.map((steps, at) => {
      const name = `agent${at}`;
      const root = layout === "one tree" ? repo.path : box.join(`tree${at}`);
      if (root !== repo.path) repo.git("worktree", "add", "-q", root);
      sh(root, `mkdir ${name}; seq 20 | sed s/^/${name}_/ > ${name}/users.md`);
      return { name, root, steps, door: (at % 2 ? byServer : byCommands)(box, root) };
    });
    const promised = { states: [], memories: [], jobs: [], answers: [] };
    const ends = await Promise.allSettled(agents.map((agent) => work(agent, { snapshots, promised })));
    await Promise.all(agents.map(({ door }) => door.close()));
    await vi.waitFor(() => expect(processesWith(box.env.HOME)).toEqual([]), {
      timeout: 60_000,
      interval: 200,
    });
    for (const end of ends) if (end.status === "rejected") throw end.reason;

    expect(promised.states.length).toBeGreaterThan(0);
    for (const [at, { name, state, key }] of promised.states.entries()) {
      await snapshots.writeOut(key, box.join(`copy${at}`), signal);
      expect(readTree(box.join(`copy${at}`, name))).toEqual(state);
    }
    expect(box.query("SELECT id FROM memories").map(({ id }) => id)).toEqual(
      expect.arrayContaining(promised.memories),
    );
    for (const { name } of agents.filter((_, at) => at % 2 === 0)) {
      const records = box.query(
        "SELECT id FROM invocation_records WHERE details ->> 'hook_session' = ?",
        name,
      );
      expect(records.length).toBeGreaterThanOrEqual(promised.answers.filter((one) => one === name).length);
    }
    for (const file of readdirSync(home).filter((name) => name.endsWith(".db"))) {
      const db = openSqlite(join(home, file));
      expect(db.pragma("integrity_check", { simple: true })).toBe("ok");
      db.close();
    }
    for (const id of promised.jobs) expect(await runCli(box, ["jobs", id])).toMatchObject({ code: 0 });
    expect(box.logged.join("")).not.toContain("internal_error");

    // No lock is left in the way of a review, which clears the folders of those that were killed.
    const review = await runCli(box, ["call", "contrarian_review", '{"model": "local:judge"}'], {
      cwd: agents[0].root,
    });
    expect(review).toMatchObject({ code: 0 });
    expect(readdirSync(box.env.TMPDIR)).toEqual([]);
  },
);
