import { readPassesSince } from "../../checkpoints/watch/rows.ts";
import { isWatching, whyUnwatched } from "../../settings/sections/hooks.ts";
import { DAY_MS } from "../../time.ts";
import type { Session } from "../session.ts";
import { ago } from "../when.ts";
import type { Finding } from "./finding.ts";

const subject = "Watchdog";

export async function examineWatchdog({ runtime: { settings, store } }: Session): Promise<Finding[]> {
  if (!isWatching(settings)) {
    const fix = "To have a second model read each turn: backsight init --watch turn";
    return [{ status: "off", subject, detail: "No model reads the agent's work.", fix }];
  }
  const why = whyUnwatched(settings);
  if (why)
    return [{ status: "warn", subject, detail: why, fix: "Unset DATABASE_PATH, or have it name a file." }];
  const passes = await store.read((db) => readPassesSince(db, new Date(Date.now() - DAY_MS)));
  const last = passes.findLast(({ state }) => state === "read" || state === "failed");
  if (last?.state === "failed") {
    const detail = `Its last pass failed, ${ago(last.time)}. ${last.note}`;
    return [{ status: "warn", subject, detail, fix: "BACKSIGHT_MODEL_CHECKPOINT_REVIEW chooses its model." }];
  }
  const watched = settings.BACKSIGHT_WATCH?.length
    ? `each ${settings.BACKSIGHT_WATCH.join(" and ")}, up to ${settings.BACKSIGHT_WATCH_PER_DAY}`
    : `outlines of turns, up to ${settings.BACKSIGHT_HOOK_PASSES_PER_DAY}`;
  return [{ status: "ok", subject, detail: `It reads ${watched} a day.` }];
}
