import { Failure, InputError } from "../../errors.ts";
import type { Job } from "../../jobs/job.ts";
import type { Call } from "../tool.ts";
import { jobsOf } from "./service.ts";
import { projectAround } from "./tool-calls.ts";

const MAX_LISTED = 20;

export interface JobSummary {
  id: string;
  kind: string;
  state: Job["state"];
  started_at: string;
  cost_usd: number | null;
}

export interface JobAnswer extends Partial<JobSummary> {
  progress?: string | undefined;
  next_step?: string;
  result?: unknown;
  jobs?: JobSummary[];
}

export interface JobQuestion {
  id?: string | undefined;
  cancel?: boolean | undefined;
  wait_s: number;
}

/** Lists jobs, or waits for or cancels one. A job that failed fails this call in the same way. */
export async function answerJobCall(
  { id, cancel, wait_s }: JobQuestion,
  call: Call,
  isTool: (kind: string) => boolean,
): Promise<JobAnswer> {
  const jobs = jobsOf(call.runtime);
  if (id === undefined) {
    if (cancel) throw new InputError("cancel needs the id of a job.");
    return {
      jobs: (await listOwn(call))
        .filter(({ kind }) => isTool(kind))
        .slice(0, MAX_LISTED)
        .map(summarise),
    };
  }
  // Whoever started another kind collects its result, and an agent must not be able to stop what watches it.
  const kind = (await jobs.get(id))?.kind;
  if (kind && !isTool(kind))
    throw new InputError(`Job ${id} is not a tool's call. The user can see it with: backsight jobs`);
  const job = await (cancel ? jobs.cancel(id) : jobs.wait(id, wait_s * 1000, call.signal));
  const summary = summarise(job);
  if (job.state === "running")
    return { ...summary, progress: job.progress, next_step: "There is no result yet. Call job again." };
  if (cancel && job.state !== "done") return summary;
  await jobs.collect(id);
  if (job.failure) throw new Failure(job.failure.kind, job.failure.message);
  if (job.state === "done") return { ...summary, result: job.result };
  return { ...summary, next_step: `There is no result. Call ${job.kind} again if you still need one.` };
}

/** This server's and this project's, latest first. */
async function listOwn({ runtime }: Call): Promise<Job[]> {
  const jobs = jobsOf(runtime);
  const found = [
    ...(await jobs.list({ session: runtime.sessionId })),
    ...(await jobs.list({ project: projectAround(runtime.cwd) })),
  ];
  return [...new Map(found.map((job) => [job.id, job])).values()].sort((a, b) => +b.startedAt - +a.startedAt);
}

function summarise({ id, kind, state, startedAt, usage }: Job): JobSummary {
  return { id, kind, state, started_at: startedAt.toISOString(), cost_usd: usage.cost_usd };
}
