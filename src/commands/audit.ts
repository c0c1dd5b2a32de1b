import type { Command } from "commander";
import type { AuditOptions } from "./audit/run.ts";
import { count } from "./count.ts";
import { inSession } from "./session.ts";

export function addAudit(program: Command): void {
  program
    .command("audit")
    .description("replay past sessions, and show what the checkpoints would have flagged")
    .argument("[transcripts...]", "transcript files or folders; by default, this project's sessions")
    .option("--watch", "also have the watchdog's model read past turns; it says the cost and asks first")
    .option("--turns <count>", "with --watch, how many of the latest turns that changed files", count, 20)
    .option("-y, --yes", "with --watch, spend without asking")
    .option("--json", "print the findings as JSON")
    .action(async (paths: string[], options: AuditOptions) => {
      const { audit } = await import("./audit/run.ts");
      await inSession((session) => audit(paths, options, session));
    });
}
