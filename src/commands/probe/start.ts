import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { withDeadline } from "../../deadline.ts";
import { asFailure, ConfigError } from "../../errors.ts";
import { findOnPath, programAt } from "../../processes/programs.ts";
import { type Ending, type Launch, runProcess } from "../../processes/run.ts";

const DEADLINE_MS = 15_000;

/** Runs the words of an entry in a harness's settings. If they cannot be run, the error says why in a few words. */
export async function runEntry(
  [command = "", ...args]: readonly string[],
  launch: Omit<Launch, "args">,
  signal: AbortSignal,
): Promise<Ending> {
  const missing = [command, ...args.slice(0, 1)].find((path) => isAbsolute(path) && !existsSync(path));
  if (missing) throw new ConfigError(`${missing} does not exist`);
  const file = /[/\\]/.test(command) ? resolve(launch.cwd, command) : findOnPath(command, launch.env);
  if (!file) throw new ConfigError(`${command} is not on PATH`);
  try {
    return await withDeadline(DEADLINE_MS, signal, (inTime) =>
      runProcess(programAt(file), { ...launch, args }, inTime),
    );
  } catch (error) {
    if (asFailure(error).kind !== "timeout") throw error;
    throw new ConfigError(`it gave no answer in ${DEADLINE_MS / 1000} seconds`, { cause: error });
  }
}

/** The line of a failed program's output that is most likely to name the cause. */
export function causeOf({ code, stderr }: Ending): string {
  const lines = stderr.trim().split(/\r?\n/);
  return (
    lines.find((line) => /^\w*Error\b/.test(line)) ?? (lines.at(-1) || `it ended with ${code ?? "a signal"}`)
  );
}
