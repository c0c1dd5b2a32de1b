import { ConfigError } from "../errors.ts";
import { log } from "../log.ts";
import type { Panel } from "../models/panel.ts";
import { cliCandidates, configuredDefault, routeOf } from "../models/routing.ts";
import { CLIS, type Cli, type Endpoint, type ModelSpec, parseSpecs } from "../models/spec.ts";
import { type Effort, SITES, type Site } from "../settings/sections/models.ts";
import { SHORTEST_REAL_KEY, withoutKeys } from "../settings/table.ts";
import { type Runtime, service } from "./runtime.ts";
import type { Call } from "./tool.ts";

export { type Lab, labOf } from "../models/labs.ts";

/** As much of a call as a panel needs. */
export type Caller = Pick<Call, "runtime" | "signal" | "lab" | "meter" | "onSend"> &
  Partial<Pick<Call, "inShell">>;

const providersOf = service(async (runtime) =>
  (await import("../models/providers.ts")).createProviders(runtime),
);

export const budgetOf = service(async ({ store, sessionId, settings }) =>
  (await import("../models/budget.ts")).createBudget(store, sessionId, settings),
);

export interface Choice {
  /** Specs, as text (perhaps joined by `+`) or parsed. Without them, the default model. */
  models?: string | readonly (string | ModelSpec)[] | undefined;
  effort?: Effort | undefined;
  /** Where a model name without a provider goes. Without it, such a name is an error. */
  endpoint?: Endpoint | undefined;
}

/** A panel of the given models. With no model at all its `models` is empty, and asking it fails. */
export async function panelOf(call: Caller, { models, effort, endpoint }: Choice): Promise<Panel> {
  const { runtime, signal, meter, onSend } = call;
  const [{ createPanel }, { maskSecrets }, providers, budget] = await Promise.all([
    import("../models/panel.ts"),
    import("../secrets/mask.ts"),
    providersOf(runtime),
    budgetOf(runtime),
  ]);
  const specs = [models ?? (await defaultModels(call))]
    .flat()
    .flatMap((spec) => (typeof spec === "string" ? parseSpecs(spec, endpoint) : [spec]));
  const redact = (text: string): string => withoutKeys(text, runtime.env, SHORTEST_REAL_KEY);
  const mask = (text: string): string => maskSecrets(withoutKeys(text, runtime.env));
  return createPanel(specs, {
    providers,
    budget,
    effort,
    settings: runtime.settings,
    signal,
    redact,
    mask,
    meter,
    onSend,
  });
}

/** The panel that the settings route to `site`. */
export async function panelFor(call: Caller, site: Site, effort?: Effort): Promise<Panel> {
  const route = routeOf(site, call.runtime.settings);
  return panelOf(call, {
    models: route.models.length > 0 ? route.models : undefined,
    effort: effort ?? route.effort,
  });
}

/** The agent CLIs on PATH, signed in or not. */
export async function installedClis({ env }: Runtime): Promise<Cli[]> {
  const { findOnPath } = await import("../processes/programs.ts");
  return CLIS.filter((cli) => findOnPath(cli, env));
}

/** The configured default, or else the best agent CLI that works. */
async function defaultModels(call: Caller): Promise<ModelSpec[]> {
  const configured = configuredDefault(call.runtime.settings);
  if (configured.length > 0) return configured;
  return firstReady(call, cliCandidates(await installedClis(call.runtime), await call.lab()));
}

/** The first candidate that can answer, as a list of one. If none can, the first is left to say why. */
export async function firstReady({ runtime, signal }: Caller, candidates: ModelSpec[]): Promise<ModelSpec[]> {
  if (candidates.length < 2) return candidates;
  const providers = await providersOf(runtime);
  for (const spec of candidates) {
    try {
      await (await providers(spec)).provider.ready(spec.model, signal);
      return [spec];
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      log.debug(`${spec.name} is passed over: ${error.message}`);
    }
  }
  return candidates.slice(0, 1);
}

/** Logs where each site is routed. An invalid model throws, which stops start-up. */
export function announceRoutes({ settings }: Runtime): void {
  configuredDefault(settings);
  for (const site of SITES) {
    const { models, effort } = routeOf(site, settings);
    const names = models.map(({ name }) => name).join("+");
    log.debug(`${site}: ${names || "an agent CLI, if there is one"}, effort ${effort ?? "unset"}`);
  }
}
