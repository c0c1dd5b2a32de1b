#!/usr/bin/env node
import module from "node:module";
import { asFailure, describeFailure } from "./errors.ts";

// Node 20 has no compile cache.
if ("enableCompileCache" in module && typeof module.enableCompileCache === "function")
  module.enableCompileCache();

try {
  if (process.argv.length > 2) {
    const { runProgram } = await import("./commands/program.ts");
    await runProgram(process.argv);
  } else {
    // The path that every agent session takes, so it does without the argument parser.
    const { startServer } = await import("./server/start.ts");
    startServer(process.env);
  }
} catch (error) {
  process.stderr.write(`${describeFailure(asFailure(error))}\n`);
  process.exitCode = 2;
}
