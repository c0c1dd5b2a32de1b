import { type Command, Option } from "commander";
import type { ReviewOptions } from "./review/run.ts";
import { inSession } from "./session.ts";

export function addReview(program: Command): void {
  program
    .command("review")
    .description(
      "get another lab's opinion on your changes; exits 0 if clean, 1 on a fail, 2 if it could not finish",
    )
    .argument("[paths...]", "files or folders; by default uncommitted changes, or else the last commit")
    .option("--base <ref>", "review all changes since this branch or commit")
    .option("--full", "send whole files, not diffs")
    .option("--audit", "review the whole project")
    .option("--models <specs...>", "the judges, who work in parallel")
    .option("--json", "print JSON")
    .addOption(new Option("--sarif", "print SARIF 2.1.0").conflicts("json"))
    .addOption(
      new Option("--stats", "sum up REPORT.md instead").conflicts([
        "base",
        "full",
        "audit",
        "models",
        "sarif",
      ]),
    )
    .action((paths: string[], options: ReviewOptions) =>
      inSession(async (session) =>
        options.stats
          ? (await import("./review/totals.ts")).printTotals(session, options)
          : (await import("./review/run.ts")).runReview(session, paths, options),
      ),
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
