import { homedir } from "node:os";
import { ConfigError } from "../errors.ts";
import { defaultRoot } from "../files/root.ts";
import type { Runtime } from "./runtime.ts";
import type { Tool } from "./tool.ts";

export type ObjectSchema = { type: "object"; [keyword: string]: unknown };

/** A tool as `tools/list` shows it. */
export interface Listing extends Pick<Tool, "name" | "title" | "description" | "annotations"> {
  inputSchema: ObjectSchema;
  outputSchema: ObjectSchema;
}

/** All that the server knows of a tool until it is called. The build writes these, as JSON. */
export interface Entry extends Pick<Tool, "name" | "group" | "cue" | "needs"> {
  /** A hook's tool stays callable when unlisted. */
  isHook: boolean;
  /** Its calls are jobs, so the `job` tool comes with it. */
  makesJobs: boolean;
  listing: Listing;
}

/** The only folder that `grounded_verify` may read. */
export function groundOf({ settings, cwd }: Runtime): string | undefined {
  return settings.GROUNDED_VERIFY_ROOT ?? defaultRoot(cwd, homedir());
}

const PREREQUISITES: Record<NonNullable<Tool["needs"]>, (runtime: Runtime) => unknown> = {
  root: groundOf,
};

/** Lists what `BACKSIGHT_TOOLS` selects, by name or by group, if it has what it needs. */
export function selectEntries(
  entries: readonly Entry[],
  runtime: Runtime,
): Record<"listed" | "callable", Entry[]> {
  const wanted = runtime.settings.BACKSIGHT_TOOLS;
  const known = new Set([...entries.map(({ group }) => group), ...entries.map(({ name }) => name)]);
  const unknown = wanted?.find((name) => !known.has(name));
  if (unknown)
    throw new ConfigError(`BACKSIGHT_TOOLS names "${unknown}". Choose from ${[...known].join(", ")}.`);
  const isWanted = ({ name, group }: Entry): boolean =>
    !wanted || wanted.includes(name) || wanted.includes(group);
  const hasJobs = entries.some((entry) => entry.makesJobs && isWanted(entry));
  const selected = entries.filter((entry) => isWanted(entry) || (entry.name === "job" && hasJobs));
  return {
    listed: selected.filter(({ needs }) => !needs || PREREQUISITES[needs](runtime)),
    callable: entries.filter((entry) => entry.isHook || selected.includes(entry)),
  };
}
