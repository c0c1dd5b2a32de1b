import type { Command } from "commander";
import { inSession } from "./session.ts";

export function addJobs(program: Command): void {
  program
    .command("jobs")
    .description(
      "list this project's reviews and other long work; with an id, wait for one and print its result",
    )
    .argument("[id]")
    .option("--cancel", "stop that job")
    .option("--all", "list those of every project")
    .option("--json", "print the result as JSON")
    .action(async (id: string | undefined, options: object) => {
      const { runJobsCommand } = await import("./jobs/run.ts");
      await inSession((session) => runJobsCommand(session, id, options));
    });
}
