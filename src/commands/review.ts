import { type Command, Option } from "commander";
import type { ReviewOptions } from "./review/run.ts";
import { inSession } from "./session.ts";

const OF_A_REVIEW = ["base", "full", "audit", "models", "sarif"];

function tracked(flags: string, description: string): Option {
  return new Option(flags, description)
    .implies({ track: true })
    .conflicts(["full", "audit", "stats", "status"]);
}

export function addReview(program: Command): void {
  program
    .command("review")
    .description("have a model review your changes; exits 0 if they pass, 1 if not, 2 if it could not tell")
    .argument("[paths...]", "files or folders; by default uncommitted changes, or else the last commit")
    .addOption(
      tracked("--track", "review this branch until nothing blocks, keeping its findings between runs"),
    )
    .addOption(tracked("--stakes <text>", "for --track: where the code runs, who is trusted, at what scale"))
    .addOption(tracked("--uncommitted", "for --track: review the uncommitted work, not the commits"))
    .addOption(tracked("--dispute <reason>", "for --track: tell the reviewer why a finding is mistaken"))
    .addOption(tracked("--lineage <key>", "for --track: the review's name; by default base..branch"))
    .addOption(
      new Option("--status", "list this project's reviews and their open findings").conflicts([
        ...OF_A_REVIEW,
        "stats",
      ]),
    )
    .option("--base <ref>", "review all changes since this branch or commit")
    .option("--full", "send whole files, not diffs")
    .option("--audit", "review the whole project")
    .option("--models <specs...>", "the reviewers, who work in parallel")
    .option("--json", "print JSON")
    .addOption(new Option("--sarif", "print SARIF 2.1.0").conflicts("json"))
    .addOption(new Option("--stats", "sum up REPORT.md").conflicts(OF_A_REVIEW))
    .action((paths: string[], options: ReviewOptions) =>
      inSession(async (session) => {
        if (options.stats) return (await import("./review/totals.ts")).printTotals(session, options);
        if (options.status) return (await import("./review/status.ts")).printStatus(session, options);
        return (await import("./review/run.ts")).runReview(session, paths, options);
      }),
    );
  program
    .command("model")
    .description("show the judge that reviews, and whether it is ready")
    .action(() =>
      inSession(async ({ runtime, signal }) =>
        (await import("./review/judge.ts")).showJudge(runtime, signal),
      ),
    );
  program
    .command("use")
    .description("switch the judge that reviews")
    .argument("[model]", "a preset or any model spec; lists the presets if absent")
    .action((choice: string | undefined) =>
      inSession(async (session) => (await import("./review/judge.ts")).useJudge(session, choice)),
    );
}
