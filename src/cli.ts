import { asFailure, describeFailure } from "./errors.ts";

async function main(args: string[]): Promise<void> {
  // A hook starts anew for every event and the server for every session, so both do without the argument parser.
  if (args[0] === "hook" && !args.some((word) => word === "--help" || word === "-h")) {
    if (args.includes("--probe")) return (await import("./commands/probe/run.ts")).runProbe(args.slice(1));
    const { runHook } = await import("./commands/hook/run.ts");
    return runHook(args.slice(1));
  }
  await import("./zod-config.ts");
  if (args[0] === "run-job" && args[1]) {
    const { runJobProcess } = await import("./commands/jobs/process.ts");
    return runJobProcess(args[1]);
  }
  if (args.length > 0) {
    const { runProgram } = await import("./commands/program.ts");
    return runProgram(process.argv);
  }
  const { startServer } = await import("./server/start.ts");
  startServer(process.env);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  process.stderr.write(`${describeFailure(asFailure(error))}\n`);
  process.exitCode = 2;
});
