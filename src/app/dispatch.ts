import type { Lab } from "../models/labs.ts";
import type { Origin } from "./call.ts";
import { type Invocation, invoke } from "./invoke.ts";
import type { Runtime } from "./runtime.ts";
import type { Arguments, Tool } from "./tool.ts";

/** Runs a call that came by a door, as a job if its tool takes long. It never throws. */
export async function dispatch(
  tool: Tool,
  args: Arguments,
  runtime: Runtime,
  door: Origin,
): Promise<Invocation> {
  const findLab = async (): Promise<Lab> =>
    (await import("./caller-lab.ts")).findLabOfCall({ client: door.client, tool: tool.name, args }, runtime);
  let lab: Promise<Lab> | undefined;
  const origin = { ...door, lab: () => (lab ??= findLab()) };
  if (!tool.job || origin.refusal) return invoke(tool, args, runtime, origin);
  return (await import("./jobs/tool-calls.ts")).callAsJob(tool, args, runtime, origin);
}
