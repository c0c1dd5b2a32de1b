import { config } from "zod/v4/core";
import { asFailure, describeFailure } from "./errors.ts";

// Compiling a parser for each schema costs more at start-up than it saves on messages as small as ours.
config({ jitless: true });

async function main(): Promise<void> {
  if (process.argv.length > 2) {
    const { runProgram } = await import("./commands/program.ts");
    await runProgram(process.argv);
  } else {
    // The path that every agent session takes, so it does without the argument parser.
    const { startServer } = await import("./server/start.ts");
    startServer(process.env);
  }
}

main().catch((error: unknown) => {
  process.stderr.write(`${describeFailure(asFailure(error))}\n`);
  process.exitCode = 2;
});
