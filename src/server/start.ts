import { log } from "../log.ts";
import type { Environment } from "../settings/setting.ts";
import { announceRoutes } from "../tools/panels.ts";
import { createRuntime } from "../tools/runtime.ts";
import { serve } from "./serve.ts";

export function startServer(env: Environment): void {
  const runtime = createRuntime(env, process.cwd());
  announceRoutes(runtime);
  serve(runtime);
  if (process.stdin.isTTY)
    log.info("Waiting for an MCP client on stdin. For the commands, run: backsight --help");
}
