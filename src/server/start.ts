import { readFileSync } from "node:fs";
import { installedPath } from "../installation.ts";
import { log } from "../log.ts";
import type { Environment } from "../settings/setting.ts";
import { TOOLS } from "../tools/catalog.ts";
import { type Listing, listingOf } from "../tools/listing.ts";
import { announceRoutes } from "../tools/panels.ts";
import { createRuntime } from "../tools/runtime.ts";
import { serve } from "./serve.ts";

export function startServer(env: Environment): void {
  const runtime = createRuntime(env, process.cwd());
  announceRoutes(runtime);
  // The build writes the listings, since deriving their JSON Schemas would be a large part of start-up.
  const listings: Record<string, Listing> = JSON.parse(
    readFileSync(installedPath("dist/listings.json"), "utf8"),
  );
  serve(runtime, TOOLS, (tool) => listings[tool.name] ?? listingOf(tool));
  if (process.stdin.isTTY)
    log.info("Waiting for an MCP client on stdin. For the commands, run: backsight --help");
}
