import { ConfigError, messageOf } from "../errors.ts";
import type { Effort, Site } from "../settings/sections/models.ts";
import type { Settings } from "../settings/table.ts";
import { type Lab, labOf } from "./labs.ts";
import { type Cli, type CliSpec, cliSpec, type ModelSpec, parseSpecs } from "./spec.ts";

export interface Route {
  /** Empty when no model is configured. */
  models: ModelSpec[];
  effort: Effort | undefined;
}

export const NO_MODEL =
  "This needs a model, and there is none. Install Claude Code or Codex and sign in, or set ANTHROPIC_API_KEY, " +
  "or set BACKSIGHT_MODEL to another provider's model (such as ollama:qwen3). `backsight doctor` shows what was found.";

/** The site's own setting wins, then its tier's, then the default. */
export function routeOf(site: Site, settings: Settings): Route {
  const tier = site === "RESEARCH_EXTRACT" ? "BULK" : "JUDGMENT";
  const models = settings["BACKSIGHT_MODEL_<SITE>"];
  const efforts = settings["BACKSIGHT_EFFORT_<SITE>"];
  return {
    models:
      specsIn(`BACKSIGHT_MODEL_${site}`, models[site]) ??
      specsIn(`BACKSIGHT_MODEL_${tier}`, models[tier]) ??
      configuredDefault(settings),
    effort: efforts[site] ?? efforts[tier],
  };
}

/** The default that the settings give. Where there is none, an agent CLI serves. */
export function configuredDefault(settings: Settings): ModelSpec[] {
  const anthropic = settings.ANTHROPIC_API_KEY && `anthropic:${settings.ANTHROPIC_MODEL}`;
  return specsIn("BACKSIGHT_MODEL", settings.BACKSIGHT_MODEL) ?? specsIn("ANTHROPIC_MODEL", anthropic) ?? [];
}

/** The CLIs that can serve with no model named, those of another lab than the caller's first. */
export function cliCandidates(installed: readonly Cli[], caller: Lab): CliSpec[] {
  const kinship = (spec: CliSpec): number => (labOf(spec) === caller ? 2 : Number(mayAnswerAs(spec, caller)));
  return installed
    .filter((cli) => cli !== "opencode")
    .map((cli) => cliSpec(cli))
    .toSorted((a, b) => kinship(a) - kinship(b));
}

/** Other labs' gateways for Claude Code answer to Claude's names with their own models, so its CLI may be the caller's. */
export function mayAnswerAs(spec: ModelSpec, caller: Lab): boolean {
  return (
    spec.provider === "cli" && spec.cli === "claude" && !["anthropic", "openai", "unknown"].includes(caller)
  );
}

function specsIn(variable: string, text: string | undefined): ModelSpec[] | undefined {
  try {
    return text ? parseSpecs(text) : undefined;
  } catch (error) {
    throw new ConfigError(`${variable}: ${messageOf(error)}`, { cause: error });
  }
}
