import { isSelfHosted } from "../../models/endpoints.ts";
import { type Lab, labOf } from "../../models/labs.ts";
import { cliCandidates, type Route, routeOf } from "../../models/routing.ts";
import type { Cli, ModelSpec } from "../../models/spec.ts";
import type { Settings } from "../../settings/table.ts";
import { type Caller, firstReady, installedClis } from "../panels.ts";

/**
 * Who may read an agent's work, in the order they are tried. Only a default model of the agent's own lab gives way to
 * another lab's CLI: one that was named for the watchdog, or that runs on the user's own machine, never does.
 */
export function listWatchers(settings: Settings, clis: readonly Cli[], agent: Lab): ModelSpec[] {
  const { models } = routeOf("CHECKPOINT_REVIEW", settings);
  const [own] = models;
  const installed = cliCandidates(clis, agent);
  if (!own) return installed;
  const sites = settings["BACKSIGHT_MODEL_<SITE>"];
  if (sites["CHECKPOINT_REVIEW"] ?? sites["JUDGMENT"]) return [own];
  const other = models.find(
    (spec) => isSelfHosted(spec.provider) || labOf(spec) !== agent || agent === "unknown",
  );
  return other ? [other] : [...installed.filter((spec) => labOf(spec) !== agent), own];
}

export async function watchRoute(call: Caller): Promise<Route> {
  const { settings } = call.runtime;
  const watchers = listWatchers(settings, await installedClis(call.runtime), await call.lab());
  return { models: await firstReady(call, watchers), effort: routeOf("CHECKPOINT_REVIEW", settings).effort };
}

/** A usual pass, with a project's rules and some reasoning. */
export const USUAL_TOKENS = { input: 8000, output: 1500 };
