import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Origin, openCall } from "../../app/call.ts";
import { invoke } from "../../app/invoke.ts";
import { KINDS } from "../../app/jobs/kinds.ts";
import { type Outcome, runJob } from "../../app/jobs/run.ts";
import { jobsOf } from "../../app/jobs/service.ts";
import { ToolJobInput } from "../../app/jobs/tool-calls.ts";
import type { Runtime } from "../../app/runtime.ts";
import { ConfigError, isDiskFull } from "../../errors.ts";
import type { Job } from "../../jobs/job.ts";
import type { Claim } from "../../jobs/jobs.ts";
import { parseJson } from "../../json.ts";
import { labNamed } from "../../models/labs.ts";
import { inSession } from "../session.ts";

const FULL_DISK_SECONDS = 1800;

/** `backsight run-job <id>`, which is how a job's process is started. Its input comes on stdin. */
export async function runJobProcess(id: string): Promise<never> {
  const input = parseJson(await text(process.stdin));
  await inSession(async ({ runtime, signal }) => {
    using claim = await jobsOf(runtime).claim(id);
    if (!claim) return 1;
    const job = { ...claim.job, input: input ?? claim.job.input };
    const end: Claim["end"] = (ending) => onceThereIsRoom(() => claim.end(ending), signal);
    await runJob({ ...claim, end }, runtime, { signal, lab: async () => labNamed(job.lab) }, (origin) =>
      runKind(job, runtime, origin),
    );
    return 0;
  });
  // Nobody would ever end it, if some library had left a handle open.
  return process.exit();
}

/** The result has been paid for, and is nowhere but in this process. */
async function onceThereIsRoom(write: () => Promise<void>, signal: AbortSignal): Promise<void> {
  for (let waited = 0; ; waited++) {
    try {
      return await write();
    } catch (error) {
      if (!isDiskFull(error) || waited >= FULL_DISK_SECONDS) throw error;
      await sleep(1000, undefined, { signal });
    }
  }
}

async function runKind(job: Job, runtime: Runtime, origin: Origin): Promise<Outcome> {
  const tool = KINDS[job.kind]
    ? undefined
    : (await import("../../tools/catalog.ts")).TOOLS.find(({ name }) => name === job.kind);
  if (tool) {
    const { args, ...asked } = ToolJobInput.parse(job.input);
    return invoke(tool, args, runtime, { ...origin, ...asked });
  }
  const { call, fail, end } = openCall(job.kind, runtime, { ...origin, folder: job.project });
  try {
    const run = await KINDS[job.kind]?.();
    if (!run) throw new ConfigError(`This version of Backsight has no job of the kind ${job.kind}.`);
    return { ok: true, result: await run(job, call) };
  } catch (error) {
    return { ok: false, failure: fail(error).failure };
  } finally {
    end();
  }
}
