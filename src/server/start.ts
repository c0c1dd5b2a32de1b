import { readFileSync } from "node:fs";
import type { Entry } from "../app/entry.ts";
import { announceRoutes } from "../app/panels.ts";
import { createRuntime } from "../app/runtime.ts";
import { installedPath } from "../installation.ts";
import { log } from "../log.ts";
import type { Environment } from "../settings/setting.ts";
import { serve } from "./serve.ts";

export function startServer(env: Environment): void {
  const runtime = createRuntime(env, process.cwd());
  announceRoutes(runtime);
  // Building every tool's schemas would be a large part of start-up, so that waits for the first call.
  const entries: Entry[] = JSON.parse(readFileSync(installedPath("dist/catalog.json"), "utf8"));
  serve(runtime, entries, async () => (await import("../tools/catalog.ts")).TOOLS);
  if (runtime.settings.BACKSIGHT_TEAM_URL)
    void import("../app/team.ts").then(({ keepInSync }) => keepInSync(runtime));
  if (process.stdin.isTTY)
    log.info("Waiting for an MCP client on stdin. For the commands, run: backsight --help");
}
