import { spawn } from "node:child_process";
import { once } from "node:events";
import { finished } from "node:stream/promises";
import { ConfigError } from "../../errors.ts";
import { installedPath } from "../../installation.ts";
import type { Job } from "../../jobs/job.ts";
import { LAUNCH_MS } from "../../jobs/jobs.ts";
import { isFolder } from "../../paths.ts";
import { parseSettings } from "../../settings/table.ts";
import type { Runtime } from "../runtime.ts";
import { snapshotsOf } from "../snapshots.ts";

/** Starts a process that shares no stream and no process group with this one, so that it can outlive it. */
export async function launchJob({ id, input, snapshot }: Job, runtime: Runtime): Promise<void> {
  const { env, home, cwd, settings } = runtime;
  if (settings.DATABASE_PATH === ":memory:")
    throw new ConfigError(
      "With DATABASE_PATH=:memory:, another process cannot share the budget or a review's history.",
    );
  // A hook does without a setting that is invalid, but what spends must not.
  parseSettings(env);
  // This hold lapses by itself, once the job has its own.
  if (snapshot) snapshotsOf(runtime).hold(snapshot, LAUNCH_MS);
  const child = spawn(process.execPath, [installedPath("dist/cli.js"), "run-job", id], {
    cwd: isFolder(cwd) ? cwd : home,
    env: { ...env, BACKSIGHT_HOME: home },
    detached: true,
    windowsHide: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(child, "spawn");
  // The table has only a masked copy.
  await finished(child.stdin.end(JSON.stringify(input ?? null)), { readable: false });
  child.unref();
}
