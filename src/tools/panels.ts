import { log } from "../log.ts";
import type { Panel } from "../models/panel.ts";
import { routeOf } from "../models/routing.ts";
import { type Effort, SITES, type Site } from "../settings/sections/models.ts";
import { type Runtime, service } from "./runtime.ts";
import type { Call } from "./tool.ts";

const providersOf = service(async ({ settings }) =>
  (await import("../models/providers.ts")).createProviders(settings),
);

/** The panel routed to `site`. With no model configured its `models` is empty, and asking it fails. */
export async function panelFor(call: Call, site: Site, effort?: Effort): Promise<Panel> {
  const [{ createPanel }, providers] = await Promise.all([
    import("../models/panel.ts"),
    providersOf(call.runtime),
  ]);
  const { settings, signal, meter } = call;
  const route = routeOf(site, settings);
  return createPanel({
    route: { ...route, effort: effort ?? route.effort },
    providers,
    settings,
    signal,
    meter,
  });
}

/** Logs where each site is routed. An invalid model throws, which stops start-up. */
export function announceRoutes({ settings }: Runtime): void {
  for (const site of SITES) {
    const { models, effort } = routeOf(site, settings);
    log.debug(
      `${site}: ${models.map(({ name }) => name).join("+") || "no model"}, effort ${effort ?? "unset"}`,
    );
  }
}
