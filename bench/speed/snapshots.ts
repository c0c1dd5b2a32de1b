import { execFile, spawnSync } from "node:child_process";
import { appendFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import which from "which";
import { OpenActions } from "../../src/checkpoints/undo/open-actions.ts";
import { Recorder } from "../../src/checkpoints/undo/recorder.ts";
import type { Action } from "../../src/harnesses/steps.ts";
import { Snapshots } from "../../src/snapshots/snapshots.ts";
import { productGit, tempRepo } from "../../testbed/repo.ts";
import { tempDir } from "../../testbed/temp.ts";
import { type Figure, race, ratio, type Suite } from "../report.ts";

/** What the hook before an action allows a snapshot. */
const HOOK_MS = 5000;
const { signal } = new AbortController();

const nameOf = (at: number) => `p${at % 20}/d${Math.floor(at / 400)}/f${at}.ts`;
const source = (at: number) => `export const value${at} = ${at};\n`.repeat(10 + (at % 60));

/** A project of committed files, 20 to a folder, with one that is untracked. */
async function projectOf(files: number) {
  const repo = tempRepo(
    Object.fromEntries(Array.from({ length: files }, (_, at) => [nameOf(at), source(at)])),
  );
  repo.git("repack", "-adq");
  // A file that has only just been written has to be read again, by git and by us.
  await sleep(2200);
  repo.git("update-index", "--refresh", "--force-write-index");
  repo.write({ "notes.md": "untracked\n" });
  return repo;
}

function recorderIn(folder: string) {
  const limits = { days: 7, bytes: 2 ** 31 };
  const snapshots = new Snapshots({ folder, git: productGit, limits, broad: [], ours: [] });
  const open = new OpenActions(join(folder, "open"), { session: "bench", agent: "" });
  return { snapshots, recorder: new Recorder(snapshots, open, signal) };
}

/** As `du` counts it. */
function megabytesIn(folder: string): number {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.reduce((sum, name) => sum + statSync(join(folder, name)).blocks * 512, 0) / 1e6;
}

async function* costs(files: number): AsyncGenerator<Figure | string> {
  using repo = await projectOf(files);
  using home = tempDir();
  const { recorder } = recorderIn(home.path);
  const take = async () =>
    (await recorder.keep({ roots: [repo.path], named: [], targets: [], exact: false }, HOOK_MS))[0];
  const size = `${files.toLocaleString("en")} files`;

  const times: number[] = [];
  let failures = 0;
  for (let complete = false; !complete; ) {
    const start = performance.now();
    // On a busy machine, `git status` alone may outlast the deadline.
    const snapshot = await take().catch((error) =>
      error.name === "TimeoutError" ? undefined : Promise.reject(error),
    );
    times.push(performance.now() - start);
    if (!snapshot && ++failures > 20) throw new Error("No snapshot can be taken in time.");
    if (snapshot?.lacks(repo.join("notes.md")).length) throw new Error("The untracked file was not kept.");
    complete = snapshot?.complete ?? false;
  }
  yield { name: `${size}: the first snapshot`, value: times[0] / 1000, unit: " s" };
  yield {
    name: `${size}: until all are read`,
    value: times.reduce((sum, ms) => sum + ms) / 1000,
    unit: " s",
    note: `over ${times.length} snapshots, of which ${failures} gave nothing; ${Math.round(megabytesIn(home.path))} MB`,
  };
  yield ratio(`${size}: the longest of those, against its deadline`, Math.max(...times), HOOK_MS, {
    atMost: 1.1,
  });

  const env = { PATH: process.env.PATH, HOME: home.path };
  let round = 0;
  const edit = () => appendFileSync(repo.join(nameOf(round++)), "// edited\n");
  const git = () => promisify(execFile)("git", ["status", "--porcelain"], { cwd: repo.path, env });
  const ms = await race({ edit, git, ours: take }, { rounds: 21, warmup: 3 });
  const target = files >= 20_000 ? { atMost: 2 } : {};
  yield ratio(`${size}: a snapshot after a small change, against git status`, ms.ours, ms.git, target);

  const doover = which.sync("doover", { nothrow: true });
  if (!doover) return;
  let complaint = "";
  const theirs = () => {
    const input = JSON.stringify({
      session_id: "bench",
      hook_event_name: "PreToolUse",
      cwd: repo.path,
      tool_name: "Bash",
      tool_use_id: `call-${round}`,
      tool_input: { command: "./clean.sh" },
    });
    complaint = spawnSync(doover, ["hook", "pre"], { env, input, encoding: "utf8" }).stderr.trim();
  };
  const other = await race({ edit, git, theirs }, { rounds: 3, warmup: 1 });
  yield ratio(`${size}: doover's hook, against git status`, other.theirs, other.git);
  if (complaint) yield `It said: ${complaint.split("\n")[0]}`;
}

/** With the log of actions, and the upkeep that a hook does. */
async function* growth(): AsyncGenerator<Figure> {
  using repo = await projectOf(2000);
  using home = tempDir();
  const { snapshots, recorder } = recorderIn(home.path);
  await snapshots.take(repo.path, { ms: 60_000, signal });
  const first = megabytesIn(home.path);
  for (let edit = 0; edit < 1000; edit++) {
    const path = repo.join(nameOf((edit * 37) % 300));
    const changes: Action["changes"] = [{ path, action: "edit", oldText: "", newText: "" }];
    const call = {
      id: `${edit}`,
      action: { tool: "Edit", kind: "edit" as const, input: {}, paths: [path], changes },
    };
    const reach = { roots: [repo.path], named: [path], targets: [path], exact: true };
    const kept = await recorder.keep(reach, 60_000);
    recorder.start(kept, reach, call, { label: `Edit ${path}`, session: crypto.randomUUID() });
    appendFileSync(path, `// edit ${edit}\n`);
    await recorder.finish([{ ...call, result: { status: "ok", output: "" } }], 60_000);
    await snapshots.tidy(repo.path, 60_000, signal);
  }
  yield { name: "1,000 small edits add", value: megabytesIn(home.path) - first, unit: " MB", atMost: 10 };
}

const suite: Suite = async function* () {
  for (const files of [2000, 20_000, 200_000]) yield* costs(files);
  yield* growth();
};

export default suite;
