import { type Command, Option } from "commander";
import { inSession } from "./session.ts";
import type { StatsOptions } from "./stats/run.ts";

export function addStats(program: Command): void {
  program
    .command("stats")
    .description("show what Backsight has cost and caught")
    .option("--since <when>", "hours, days or weeks (12h, 30d, 2w), a date (2026-12-01), or all", "7d")
    .addOption(
      new Option("--project [name]", "only one project: its path, or as memory list --all names it").preset(
        ".",
      ),
    )
    .addOption(new Option("--json", "print the figures as JSON").conflicts("html"))
    .option("--html [file]", "write one page with charts: to the file, to a pipe, or to backsight-stats.html")
    .action(async (options: StatsOptions) => {
      const { stats } = await import("./stats/run.ts");
      await inSession((session) => stats(options, session));
    });
}
