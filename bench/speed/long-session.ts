import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createJournalStore } from "../../src/app/journal.ts";
import { createRuntime } from "../../src/app/runtime.ts";
import { snapshotsOf } from "../../src/app/snapshots.ts";
import type { Action } from "../../src/harnesses/steps.ts";
import { endCalls, insertStep } from "../../src/session/rows.ts";
import { Store } from "../../src/snapshots/store.ts";
import { runCli, runHook, sandbox } from "../../testbed/product.ts";
import { productGit, tempRepo } from "../../testbed/repo.ts";
import { edit, SESSION, say, shell, transcript, user } from "../../testbed/transcript.ts";
import { race, ratio, type Suite } from "../report.ts";

const [USUAL, LONG] = [1000, 10_000];
const FILES = 200;
const STEPS_IN_TURN = 50;
/** With this from each command, the long transcript has about 300 MB. */
const OUTPUT = "ok 1 - it adds two numbers and gives their sum\n".repeat(1240);
const CHECKS = '[[checks]]\ncommand = "npm test"\nkind = "tests"\nbefore = ["commit", "stop"]\n';
const { signal } = new AbortController();

const nameOf = (step: number) => `src/f${(step >> 1) % FILES}.ts`;
const sourceOf = (step: number) => `export const value = ${step};\n`;

/** The snapshot after each of a session's edits. One process writes all, where hooks would take many minutes. */
async function writeSnapshots(store: Store, base: string, edits: number[]): Promise<string[]> {
  const commits = edits.map((step, at) => {
    const text = sourceOf(step);
    const start = `commit refs/draft\ncommitter <> 0 +0000\ndata 0\n${at === 0 ? `M 040000 ${base} ""\n` : ""}`;
    return `${start}M 100644 inline files/${nameOf(step)}\ndata ${text.length}\n${text}\nls ""\n\n`;
  });
  const input = `${commits.join("")}reset refs/draft\n`;
  const trees = String(await store.git(["fast-import", "--quiet"], { signal, input })).match(/\w{40}/g) ?? [];
  for (const tree of trees) store.record(tree);
  return trees.map((tree) => store.keyOf(tree));
}

/** A project in which one session has taken so many steps, edits and test runs in turn. */
async function projectAfter(steps: number) {
  const all = Array.from({ length: steps }, (_, step) => step);
  const edits = all.filter((step) => step % 2 === 0);
  const filesAfter = (some: number[]) =>
    Object.fromEntries(some.map((step) => [nameOf(step), sourceOf(step)]));
  const repo = tempRepo({ ...filesAfter(all.slice(1, 2 * FILES)), ".backsight.toml": CHECKS });
  repo.write({ "notes.md": "The user's own notes\n" });
  const box = sandbox();
  const runtime = createRuntime(box.env, repo.path);
  const snapshots = snapshotsOf(runtime);
  const { key } = await snapshots.take(repo.path, { ms: 60_000, signal });
  const store = Store.open(join(runtime.home, "snapshots"), repo.path, productGit);
  const keys = [key, ...(await writeSnapshots(store, key.slice(-40), edits))];
  repo.write(filesAfter(edits));

  const log = snapshots.logOf(repo.path);
  const journal = createJournalStore(runtime);
  const speaker = { session: SESSION, agent: "" };
  const start = Date.now() - steps * 1000;
  await journal.write((db) => {
    for (const step of all) {
      const [id, time, path] = [
        step.toString(16).padStart(8, "0"),
        start + step * 1000,
        repo.join(nameOf(step)),
      ];
      const turn = time - (step % STEPS_IN_TURN) * 1000;
      if (turn === time) insertStep(db, speaker, time, step === 0 ? "start" : "user", { text: "Go on." });
      const isEdit = step % 2 === 0;
      const changes: Action["changes"] = [{ path, action: "edit", oldText: "", newText: sourceOf(step) }];
      const action: Action = isEdit
        ? { tool: "Edit", kind: "edit", input: {}, paths: [path], changes }
        : {
            tool: "Bash",
            kind: "shell",
            input: {},
            command: "npm test",
            cwd: repo.path,
            paths: [],
            changes: [],
          };
      const receipt = JSON.stringify({ actions: [id] });
      const seq = insertStep(db, speaker, time, "call", action, { call_id: id, new_paths: "[]", receipt });
      endCalls(db, [{ seq, id, result: { status: "ok", output: isEdit ? "" : OUTPUT.slice(0, 4000) } }]);
      const [before, after] = [keys[(step + 1) >> 1], keys[(step >> 1) + 1]];
      const only = isEdit ? [path] : undefined;
      log.start({ id, label: action.command ?? `Edit ${path}`, time, turn, session: SESSION, before, only });
      log.end(id, { time: time + 500, after });
    }
  });
  journal.close();
  await runtime.close();

  const transcript_path = box.join("session.jsonl");
  for (let first = 0; first < steps; first += STEPS_IN_TURN) {
    const calls = all
      .slice(first, first + STEPS_IN_TURN)
      .map((step) => (step % 2 ? shell("npm test", OUTPUT) : edit(nameOf(step), "old", sourceOf(step))));
    const script = [user("Go on."), ...calls, say("The tests pass.")];
    const text = transcript("claude-code", script, {
      cwd: repo.path,
      start: start + (first + STEPS_IN_TURN) * 1000,
    });
    appendFileSync(transcript_path, text.replaceAll("toolu_", `toolu_${first}_`));
  }

  let [peak, calls] = [0, 0];
  const env = { NODE_OPTIONS: `--import ${import.meta.resolve("../report-peak.mjs")}` };
  const checked = ({ code, stdout, stderr }: Awaited<ReturnType<typeof runCli>>): string => {
    if (code === 2 || stderr.includes("backsight warn")) throw new Error(stderr);
    peak = Math.max(peak, Number(/peak (\d+)/.exec(stderr)?.[1]));
    return stdout;
  };
  const cli = async (...args: string[]) => checked(await runCli(box, args, { cwd: repo.path, env }));
  const hook = async (hook_event_name: string, fields: object) => {
    const payload = { hook_event_name, session_id: SESSION, cwd: repo.path, transcript_path, ...fields };
    return checked(await runHook(box, "claude-code", payload, { env }));
  };
  async function run(command: string, act = () => {}) {
    const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: `new-${calls++}` };
    await hook("PreToolUse", call);
    act();
    return hook("PostToolBatch", { tool_calls: [{ ...call, tool_response: "" }] });
  }
  return {
    /** Kilobytes, for the largest process since this was last asked. */
    takePeak: () => ([peak, (peak = 0)] as const)[0],
    tasks: {
      "the hooks around a test run": () => run("npm test"),
      "the hooks around a script that loses work": async () => {
        repo.write({ "notes.md": `The user's own notes, ${calls}\n` });
        if (!(await run("make clean", () => rmSync(repo.join("notes.md")))).includes("notes.md"))
          throw new Error("The loss was not told.");
      },
      "the hook at a turn's end": () => hook("Stop", { last_assistant_message: "The tests pass." }),
      log: () => cli("log"),
      "undo of a turn": () => cli("undo", "--dry-run", "turn"),
      checks: () => cli("checks"),
      "log of a file that no action changed": () => cli("log", ".backsight.toml"),
      audit: () => cli("audit", transcript_path),
    },
    [Symbol.dispose]() {
      repo[Symbol.dispose]();
      box[Symbol.dispose]();
    },
  };
}

/** These read the whole session, so ten times the steps may take ten times as long. */
const READS_ALL = /^audit|no action changed/;

const suite: Suite = async function* () {
  using usual = await projectAfter(USUAL);
  using long = await projectAfter(LONG);
  for (const name of Object.keys(long.tasks) as (keyof typeof long.tasks)[]) {
    const readsAll = READS_ALL.test(name);
    const ms = await race(
      { usual: usual.tasks[name], long: long.tasks[name] },
      readsAll ? { rounds: 1 } : { rounds: 3, warmup: 1 },
    );
    yield ratio(`10,000 steps against 1,000: ${name}`, ms.long, ms.usual, { atMost: readsAll ? 12 : 2 });
    const [small, large] = [usual.takePeak() / 1024, long.takePeak() / 1024];
    const note = `${Math.round(large)} MB against ${Math.round(small)} MB`;
    yield { name: "  its peak memory", value: large / small, unit: "×", atMost: 2, note };
  }
};

export default suite;
