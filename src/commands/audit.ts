import type { Command } from "commander";
import { inSession } from "./session.ts";

export function addAudit(program: Command): void {
  program
    .command("audit")
    .description("replay past sessions, and show what the checkpoints would have flagged")
    .argument("[transcripts...]", "transcript files or folders; by default, this project's sessions")
    .option("--json", "print the findings as JSON")
    .action(async (paths: string[], options: { json?: boolean }) => {
      const { audit } = await import("./audit/run.ts");
      await inSession((session) => audit(paths, options, session));
    });
}
