import type { Effort, Site } from "../settings/sections/models.ts";
import type { Settings } from "../settings/table.ts";
import { type ModelSpec, parseSpecs } from "./spec.ts";

export interface Route {
  /** Empty when no model is configured. */
  models: ModelSpec[];
  effort: Effort | undefined;
}

/** The site's own setting wins, then its tier's, then the default. */
export function routeOf(site: Site, settings: Settings): Route {
  const tier = site === "RESEARCH_EXTRACT" ? "BULK" : "JUDGMENT";
  const models = settings["BACKSIGHT_MODEL_<SITE>"];
  const efforts = settings["BACKSIGHT_EFFORT_<SITE>"];
  const fallback = settings.ANTHROPIC_API_KEY && `anthropic:${settings.ANTHROPIC_MODEL}`;
  const specs = models[site] ?? models[tier] ?? settings.BACKSIGHT_MODEL ?? fallback;
  return { models: specs ? parseSpecs(specs) : [], effort: efforts[site] ?? efforts[tier] };
}
