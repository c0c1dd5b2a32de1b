import { Command, CommanderError } from "commander";
import { codeOf, InputError } from "../errors.ts";
import { VERSION } from "../installation.ts";
import { addAudit } from "./audit.ts";
import { addCall } from "./call.ts";
import { addCheck } from "./check.ts";
import { addChecks } from "./checks.ts";
import { addDemo } from "./demo.ts";
import { addDoctor } from "./doctor.ts";
import { addGate } from "./gate.ts";
import { addHook } from "./hook.ts";
import { addInit } from "./init.ts";
import { addJobs } from "./jobs.ts";
import { addMemory } from "./memory.ts";
import { addResearch } from "./research.ts";
import { addReview } from "./review.ts";
import { addRules } from "./rules.ts";
import { addStats } from "./stats.ts";
import { addUndo } from "./undo.ts";

const COMMANDS = [
  addDemo,
  addInit,
  addDoctor,
  addAudit,
  addCheck,
  addChecks,
  addRules,
  addCall,
  addMemory,
  addGate,
  addUndo,
  addReview,
  addResearch,
  addJobs,
  addStats,
  addHook,
];

export async function runProgram(argv: string[]): Promise<void> {
  const program = new Command("backsight")
    .description("Lets a coding agent check its own work. With no command, serves MCP on stdio.")
    .version(VERSION)
    .option("--engine <name>", "when serving: who reviews, codex or claude")
    .option("--log-dir <folder>", "when serving: where reviews' audit files go")
    .enablePositionalOptions()
    .exitOverride();
  for (const add of COMMANDS) add(program);
  program
    .helpCommand(true)
    .allowExcessArguments()
    .action(async ({ engine, logDir }: { engine?: string; logDir?: string }) => {
      const [unknown] = program.args;
      if (unknown)
        throw new InputError(`There is no command named ${unknown}. Run backsight --help for the list.`);
      const { startServer } = await import("../server/start.ts");
      startServer({
        ...process.env,
        ...(engine && { BACKSIGHT_REVIEW_ENGINE: engine }),
        ...(logDir && { BACKSIGHT_LOG_DIR: logDir }),
      });
    });
  // A reader such as `head` may leave before we have finished.
  program.hook("preSubcommand", () => {
    process.stdout.on("error", (error) => {
      if (codeOf(error) !== "EPIPE") throw error;
    });
  });

  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // Exit code 1 means "refuted" or "failed review", so a mistyped command must not give it.
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  }
}
