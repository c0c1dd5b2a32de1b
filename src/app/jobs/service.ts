import { Jobs } from "../../jobs/jobs.ts";
import { maskedJson } from "../../secrets/mask.ts";
import { SHORTEST_REAL_KEY, withoutKeys } from "../../settings/table.ts";
import { service } from "../runtime.ts";

/** In a file of their own, so that long work on the memories never keeps a hook from starting one. */
export const jobsOf = service((runtime): Jobs => {
  const jobs = new Jobs({
    folder: runtime.home,
    launch: async (job) => (await import("./launch.ts")).launchJob(job, runtime),
    toStored: (value) => withoutKeys(maskedJson(value), runtime.env, SHORTEST_REAL_KEY),
  });
  runtime.onClose(() => jobs.close());
  return jobs;
});
