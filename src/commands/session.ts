import { setMaxListeners } from "node:events";
import { dispatch } from "../app/dispatch.ts";
import type { Invocation } from "../app/invoke.ts";
import { createRuntime, type Runtime } from "../app/runtime.ts";
import type { Arguments, Tool } from "../app/tool.ts";

export interface Session {
  runtime: Runtime;
  /** Aborts on Ctrl-C or another signal to stop. */
  signal: AbortSignal;
  /** Runs a tool as the server would. Progress goes to stderr if that is a terminal. */
  call: (tool: Tool, args: Arguments) => Promise<Invocation>;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Runs one command with a runtime that is closed afterwards. The number it returns is the exit code. */
export async function inSession(command: (session: Session) => Promise<number | undefined>): Promise<void> {
  const runtime = createRuntime(process.env, process.cwd());
  const controller = new AbortController();
  const { signal } = controller;
  // Any number of things may wait at once, as the checks of `doctor` do.
  setMaxListeners(0, signal);
  const abort = (): void => controller.abort();
  const progress = process.stderr.isTTY
    ? (message: string) => void process.stderr.write(`${message}\n`)
    : undefined;
  // Heard once, so that a second Ctrl-C ends the process at once.
  for (const name of SIGNALS) process.once(name, abort);
  try {
    const call: Session["call"] = (tool, args) =>
      dispatch(tool, args, runtime, { signal, progress, inShell: true });
    process.exitCode = await command({ runtime, signal, call });
  } finally {
    await runtime.close();
    for (const name of SIGNALS) process.off(name, abort);
  }
}
