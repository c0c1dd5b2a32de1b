import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { allowToFinish } from "../deadline.ts";
import { ConfigError, Failure, messageOf } from "../errors.ts";
import { log } from "../log.ts";
import { listUnerased } from "../memory/team/outbox.ts";
import type { Synced } from "../memory/team/sync.ts";
import { withoutKeys } from "../settings/table.ts";
import { memoryOf } from "./memories.ts";
import { projectOf } from "./project.ts";
import { type Runtime, service } from "./runtime.ts";

/** How long a server that is stopping lets a sync go on. */
const LAST_SYNC_MS = 1000;

/** Ends the wait between a server's syncs. */
const alarmOf = service(() => ({ controller: new AbortController() }));

export function requireTeamUrl({ settings, home }: Runtime): string {
  if (settings.BACKSIGHT_TEAM_URL) return settings.BACKSIGHT_TEAM_URL;
  throw new ConfigError(`No team is set up. Put BACKSIGHT_TEAM_URL=postgres://… in ${join(home, ".env")}.`);
}

export function withoutTeamPassword({ settings: { BACKSIGHT_TEAM_URL } }: Runtime, text: string): string {
  return withoutKeys(text, { BACKSIGHT_TEAM_URL });
}

/** The driver is loaded here, and so never without a URL. */
export async function syncNow(runtime: Runtime, signal: AbortSignal): Promise<Synced> {
  const url = requireTeamUrl(runtime);
  const mask = (text: string): string => withoutTeamPassword(runtime, text);
  // A clone that has never been used is not synced yet.
  await projectOf({ runtime, signal });
  const { sync } = await import("../memory/team/sync.ts");
  return sync({ url, store: runtime.store, mask, signal }).catch((error: unknown) => {
    throw error instanceof Failure ? new Failure(error.kind, mask(error.message)) : error;
  });
}

/** Has a server sync without waiting for its interval. */
export function syncSoon(runtime: Runtime): void {
  alarmOf(runtime).controller.abort();
}

/** Syncs now and then until the runtime closes. No call ever waits for it. */
export async function keepInSync(runtime: Runtime): Promise<void> {
  const life = new AbortController();
  const { signal } = life;
  const alarm = alarmOf(runtime);
  let syncing: Promise<unknown> = Promise.resolve();
  let lastTrouble = "";
  runtime.onClose(async () => {
    await allowToFinish(syncing, LAST_SYNC_MS);
    life.abort();
    alarm.controller.abort();
  });
  while (!signal.aborted) {
    alarm.controller = new AbortController();
    try {
      await (syncing = syncNow(runtime, signal));
      lastTrouble = "";
      if ((await runtime.store.read(listUnerased, { signal })).length > 0)
        await (await memoryOf(runtime)).erase();
    } catch (error) {
      const trouble = messageOf(error);
      if (!signal.aborted && trouble !== lastTrouble) log.warn(`Team memories wait to be synced. ${trouble}`);
      lastTrouble = trouble;
    }
    const restMs = runtime.settings.BACKSIGHT_TEAM_SYNC_SECONDS * 1000;
    await sleep(restMs, undefined, { signal: alarm.controller.signal, ref: false }).catch(() => {});
  }
}
