// A pass's life: its row, its job, and handing over what it found.
import { brief } from "../../checkpoints/prose.ts";
import type { Material } from "../../checkpoints/watch/material.ts";
import {
  addPass,
  failPass,
  type NewPass,
  notePass,
  takeObjection,
  type WatchPass,
} from "../../checkpoints/watch/rows.ts";
import type { ChangeDeps } from "../../checkpoints/watch/turn-changes.ts";
import type { Raised } from "../../checkpoints/watch/wording.ts";
import { InputError } from "../../errors.ts";
import type { Job } from "../../jobs/job.ts";
import { findMemory } from "../../memory/rows.ts";
import { gitOf } from "../git.ts";
import { jobsOf } from "../jobs/service.ts";
import type { Runtime } from "../runtime.ts";
import { snapshotsOf } from "../snapshots.ts";
import type { Call } from "../tool.ts";

/** A hook must not keep the agent waiting on another process's lock. */
export const LOCK_WAIT = { waitMs: 1000 };
const JOB_MS = 180_000;
/** A hook that was killed between writing a pass and starting its job has not done so by then. */
const START_MS = 10_000;

export interface WatchInput {
  pass: NewPass & { id: number };
  /** Absent for a commit. Memories go by id, since forgetting one must leave no copy. */
  turn?: { material: Material; memories: string[]; teaches: boolean } | undefined;
}

export function changeDeps({ runtime, signal }: Call): ChangeDeps {
  return { snapshots: snapshotsOf(runtime), git: gitOf(runtime), signal };
}

/** Records the pass, and starts its job unless it was made before, cannot be made, or is past the day's cap. */
export async function startPass(pass: NewPass, call: Call, turn?: WatchInput["turn"]): Promise<void> {
  const { runtime, settings } = call;
  const { store } = runtime;
  const limits = {
    perDay: settings[pass.kind === "outline" ? "BACKSIGHT_HOOK_PASSES_PER_DAY" : "BACKSIGHT_WATCH_PER_DAY"],
    retentionDays: settings.BACKSIGHT_RETENTION_DAYS,
  };
  const id = await store.write((db) => addPass(db, pass, limits), LOCK_WAIT);
  if (id === undefined) return;
  const job = await jobsOf(runtime).start({
    kind: "watch",
    input: { pass: { ...pass, id }, turn } satisfies WatchInput,
    session: pass.session,
    project: pass.root,
    snapshot: pass.snapshot ?? undefined,
    lab: await call.lab(),
    timeoutMs: JOB_MS,
    resumable: true,
  });
  await store.write((db) => notePass(db, id, "job", job.id), LOCK_WAIT);
}

/** Gives each running pass some time to end, and resumes any whose process has gone. True if one has failed. */
export function awaitPasses(
  passes: readonly WatchPass[],
  msFor: (pass: WatchPass) => number,
  { runtime, signal }: Call,
): Promise<boolean> {
  return noteFailures(passes, runtime, (id, pass) =>
    jobsOf(runtime).wait(id, msFor(pass), signal).catch(unlessGone),
  );
}

function unlessGone(error: unknown): undefined {
  if (!(error instanceof InputError)) throw error;
}

/** Records the end of each running pass whose job has ended without it. True if there was one. */
export async function noteFailures(
  passes: readonly WatchPass[],
  runtime: Runtime,
  findJob: (id: string, pass: WatchPass) => Promise<Job | undefined> = (id) => jobsOf(runtime).get(id),
): Promise<boolean> {
  const failures = passes
    .filter(({ state }) => state === "running")
    .map(async (pass) => {
      const { id, job: jobId, time } = pass;
      const job = jobId ? await findJob(jobId, pass) : undefined;
      // The session's next event resumes it, though the log was looked at first.
      if (job?.state === "interrupted" && job.resumable && Date.now() - time < JOB_MS) return false;
      if (job ? job.state === "running" || job.state === "done" : Date.now() - time < START_MS) return false;
      const why = job?.failure?.message ?? `Its job was ${job?.state ?? "lost"}.`;
      await runtime.store.write((db) => failPass(db, id, brief(why, 600)), LOCK_WAIT);
      return true;
    });
  return (await Promise.all(failures)).includes(true);
}

/** Takes the objections that are due and still apply. Each is given to one caller, once. */
export async function takeDue(passes: readonly WatchPass[], call: Call): Promise<Raised[]> {
  const { store } = call.runtime;
  const due = passes.flatMap((pass) =>
    pass.objections.filter(({ state }) => state === "due").map((objection) => ({ pass, objection })),
  );
  if (due.length === 0) return [];
  const { stillApplies } = await import("../../checkpoints/watch/still-applies.ts");
  const applies: boolean[] = [];
  for (const { pass, objection } of due) applies.push(await stillApplies(changeDeps(call), pass, objection));
  // Last, so that none is marked as told by a hook that then runs out of time.
  call.signal.throwIfAborted();
  const told = call.settings.BACKSIGHT_OBSERVE ? "observed" : "told";
  return store.write(
    (db) =>
      due.flatMap(({ pass, objection }, at) => {
        const memory = objection.memory ? findMemory(db, objection.memory) : undefined;
        const holds = applies[at] && (!objection.memory || memory?.status === "active");
        return takeObjection(db, objection.id, holds ? told : "outdated") && holds
          ? { pass, objection, memory }
          : [];
      }),
    LOCK_WAIT,
  );
}
