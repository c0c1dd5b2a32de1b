import type { Job } from "../../jobs/job.ts";
import type { Call } from "../tool.ts";

/** Does a job's work, and gives its result as JSON. `job.input` is unvalidated. */
export type JobFunction = (job: Job, call: Call) => Promise<unknown>;

/** By kind, besides the tools that run as jobs. Only a job's own process imports this, so a kind's code may use `jobsOf`. */
export const KINDS: Record<string, () => Promise<JobFunction>> = {
  watch: async () => (await import("../watch/job.ts")).runWatch,
};
