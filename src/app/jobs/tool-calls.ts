import { resolve } from "node:path";
import * as z from "zod";
import { asFailure, ClientTimeout, Failure, InputError, messageOf } from "../../errors.ts";
import { findProject } from "../../git/project.ts";
import type { Job, JobRequest } from "../../jobs/job.ts";
import type { Claim } from "../../jobs/jobs.ts";
import { isTable } from "../../json.ts";
import { log } from "../../log.ts";
import { isFolder, realPath } from "../../paths.ts";
import type { Origin } from "../call.ts";
import { failed, type Invocation, invoke, succeeded } from "../invoke.ts";
import { type Runtime, service } from "../runtime.ts";
import type { Arguments, Tool } from "../tool.ts";
import { runJob } from "./run.ts";
import { jobsOf } from "./service.ts";

/** Each pass has a deadline of its own, and research's is a day at most. This only ends a job that hangs between them. */
const MAX_CALL_MS = 25 * 3_600_000;

/** The input of a job whose kind is a tool. */
export const ToolJobInput = z.object({
  args: z.record(z.string(), z.unknown()),
  inShell: z.boolean().optional(),
  trace: z.object({ traceparent: z.string(), tracestate: z.string().optional() }).optional(),
});

/** The job of each call that its client stopped waiting for, by the call's tool and arguments. */
const timedOutOf = service(() => new Map<string, string>());

/** Runs a tool as a job: in this process while the caller waits, or in the background. It never throws. */
export async function callAsJob(
  tool: Tool,
  args: Arguments,
  runtime: Runtime,
  origin: Origin,
): Promise<Invocation> {
  const { background, ...asked } = args;
  const { inShell, trace, takesTasks } = origin;
  const key = JSON.stringify([tool.name, Object.entries(asked).sort(([a], [b]) => a.localeCompare(b))]);
  const isShared = runtime.settings.DATABASE_PATH !== ":memory:";
  try {
    await refuseRepeat(key, runtime);
    const request: JobRequest = {
      kind: tool.name,
      input: { args, inShell, trace },
      session: runtime.sessionId,
      project: projectAround(
        resolve(runtime.cwd, typeof args["repo_path"] === "string" ? args["repo_path"] : ""),
      ),
      lab: await origin.lab?.(),
      timeoutMs: MAX_CALL_MS,
      resumable: tool.job?.resumable,
    };
    if ((background ?? (takesTasks && isShared)) === true) {
      const id = await startJob(request, runtime);
      return await onceUnderWay(id, tool, runtime, origin).catch((error: unknown) =>
        failed(asFailure(error)),
      );
    }
    using claim = isShared ? await claimNew(request, runtime) : undefined;
    const run = (within: Origin): Promise<Invocation> => invoke(tool, args, runtime, within);
    return await (claim ? runHere(claim, key, runtime, origin, run) : run(origin));
  } catch (error) {
    // No job has taken the call, so nothing else would record it.
    return invoke(tool, args, runtime, { ...origin, refusal: asFailure(error) });
  }
}

/** What the call would have answered, for a job that is no longer running. */
export function outcomeOf({ id, state, result, failure }: Job, tool: Pick<Tool, "text"> = {}): Invocation {
  if (state === "done") return succeeded(tool, isTable(result) ? result : { result });
  if (failure) return failed(new Failure(failure.kind, failure.message));
  return failed(new Failure("cancelled", `Job ${id} was ${state}, and has no result.`));
}

/** The root of the project that a folder is in, or else the folder. */
export function projectAround(folder: string): string {
  return (isFolder(folder) ? findProject(folder)?.root : undefined) ?? realPath(folder);
}

async function startJob(request: JobRequest, runtime: Runtime): Promise<string> {
  const jobs = jobsOf(runtime);
  const { id, failure } = await jobs.start(request);
  if (!failure) return id;
  await jobs.collect(id);
  throw new Failure(failure.kind, failure.message);
}

/** Answers once the job has read the files, so that later edits do not reach it, and a refusal comes at once. */
async function onceUnderWay(id: string, tool: Tool, runtime: Runtime, origin: Origin): Promise<Invocation> {
  const jobs = jobsOf(runtime);
  let job: Job;
  try {
    job = await jobs.wait(id, Infinity, origin.signal, ({ underWay }) => underWay);
  } catch (error) {
    if (!(origin.signal.reason instanceof ClientTimeout)) await jobs.cancel(id);
    throw error;
  }
  if (!job.underWay) {
    await jobs.collect(id);
    return outcomeOf(job, tool);
  }
  const how = origin.inShell ? `Run backsight jobs ${id}` : `Call job with id "${id}"`;
  const next_step = `It runs in the background, and later edits do not reach it. ${how} for the result.`;
  return { ok: true, job: id, result: { job: { id, next_step } }, text: `Started job ${id}. ${next_step}` };
}

/** A call is still answered where no job can be recorded. */
async function claimNew(request: JobRequest, runtime: Runtime): Promise<Claim | undefined> {
  const jobs = jobsOf(runtime);
  try {
    return await jobs.claim((await jobs.add(request)).id);
  } catch (error) {
    log.debug(`${request.kind} runs without a job. ${messageOf(error)}`);
    return undefined;
  }
}

/** A caller who cancels stops the spending. One whose clock ran out did not mean to, so the work goes on. */
async function runHere(
  claim: Claim,
  key: string,
  runtime: Runtime,
  origin: Origin,
  run: (origin: Origin) => Promise<Invocation>,
): Promise<Invocation> {
  const { id } = claim.job;
  const { signal, closing } = origin;
  const stop = new AbortController();
  const onAbort = (): void => {
    if (signal.reason instanceof ClientTimeout && !closing?.aborted) timedOutOf(runtime).set(key, id);
    else stop.abort();
  };
  if (signal.aborted) onAbort();
  for (const source of [signal, closing]) source?.addEventListener("abort", onAbort);
  const outcome = await runJob(claim, runtime, { ...origin, signal: stop.signal }, run);
  for (const source of [signal, closing]) source?.removeEventListener("abort", onAbort);
  try {
    if (!signal.aborted) await jobsOf(runtime).collect(id);
    else if (stop.signal.aborted && !closing?.aborted) await claim.end({ state: "cancelled" });
  } catch (error) {
    log.warn(`Job ${id}: ${messageOf(error)}`);
  }
  return "text" in outcome ? outcome : failed(outcome.failure);
}

/** A caller who tries again after a timeout is told once of the work that is already paid for. */
async function refuseRepeat(key: string, runtime: Runtime): Promise<void> {
  const id = timedOutOf(runtime).get(key);
  timedOutOf(runtime).delete(key);
  const job = id && (await jobsOf(runtime).get(id));
  if (!job || job.collected || (job.state !== "running" && job.state !== "done")) return;
  throw new InputError(
    `The same call timed out, and went on as job ${id}. Call job with id "${id}" for its result, ` +
      "which is of the files as they were then. To pay for a new one, cancel that job and call again.",
  );
}
