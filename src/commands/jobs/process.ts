import { text } from "node:stream/consumers";
import { type Origin, openCall } from "../../app/call.ts";
import { invoke } from "../../app/invoke.ts";
import { KINDS } from "../../app/jobs/kinds.ts";
import { type Outcome, runJob } from "../../app/jobs/run.ts";
import { jobsOf } from "../../app/jobs/service.ts";
import { ToolJobInput } from "../../app/jobs/tool-calls.ts";
import type { Runtime } from "../../app/runtime.ts";
import { ConfigError } from "../../errors.ts";
import type { Job } from "../../jobs/job.ts";
import { parseJson } from "../../json.ts";
import { labNamed } from "../../models/labs.ts";
import { inSession } from "../session.ts";

/** `backsight run-job <id>`, which is how a job's process is started. Its input comes on stdin. */
export async function runJobProcess(id: string): Promise<never> {
  const input = parseJson(await text(process.stdin));
  await inSession(async ({ runtime, signal }) => {
    using claim = await jobsOf(runtime).claim(id);
    if (!claim) return 1;
    const job = { ...claim.job, input: input ?? claim.job.input };
    await runJob(claim, runtime, { signal, lab: async () => labNamed(job.lab) }, (origin) =>
      runKind(job, runtime, origin),
    );
    return 0;
  });
  // Nobody would ever end it, if some library had left a handle open.
  return process.exit();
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
