import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../errors.ts";
import { log } from "../log.ts";
import type { Database } from "./driver.ts";
import type { Store } from "./store.ts";

/** A batch holds the write lock and the event loop for about a millisecond, and then both rest. */
const BATCH = 100;
const REST_MS = 25;
const EVERY_MS = 3_600_000;

export interface Pruner {
  /** Deletes expired records, unless that was done within the hour. Never throws. */
  pruneIfDue(): Promise<void>;
  stop(): void;
}

/** With `days` at 0 it keeps everything. */
export function createPruner(store: Store, days: number): Pruner {
  let dueAt = days === 0 ? Infinity : 0;
  let stopped = false;
  return {
    async pruneIfDue() {
      if (Date.now() < dueAt) return;
      dueAt = Date.now() + EVERY_MS;
      const cutoff = cutoffOf(new Date(), days);
      try {
        // It never waits for the lock, nor keeps the process alive: what is left goes another time.
        while (!stopped && (await store.write((db) => pruneBatch(db, cutoff), { waitMs: 0 })) === BATCH) {
          await sleep(REST_MS, undefined, { ref: false });
        }
      } catch (error) {
        dueAt = 0;
        log.debug(`Old records are left for later. ${messageOf(error)}`);
      }
    },
    stop: () => void (stopped = true),
  };
}

/** Counted from local midnight, as the daily budget is, so that today's spend is never touched. */
export function cutoffOf(now: Date, days: number): Date {
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - days);
}

/** Returns how many records it dealt with. A hook's latest firing is emptied and kept, for `doctor`. */
export function pruneBatch(db: Database, cutoff: Date): number {
  const expired = db
    .prepare<[string], { seq: number; latest: number }>(`
      SELECT seq, hook_caller IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM invocation_records AS newer
        WHERE newer.tool = old.tool AND newer.hook_caller = old.hook_caller
          AND (newer.created_at, newer.seq) > (old.created_at, old.seq)) AS latest
      FROM invocation_records AS old
      WHERE created_at < ? AND NOT (pruned AND latest)
      ORDER BY created_at LIMIT ${BATCH}`)
    .all(cutoff.toISOString());
  if (expired.length === 0) return 0;
  const remove = db.prepare("DELETE FROM invocation_records WHERE seq = ?");
  for (const { seq, latest } of expired) {
    if (latest) empty(db, seq);
    else remove.run(seq);
  }
  return expired.length;
}

function empty(db: Database, seq: number): void {
  db.prepare("DELETE FROM model_passes WHERE record = ?").run(seq);
  db.prepare(`
    UPDATE invocation_records
    SET pruned = 1, model = NULL, models = '[]', usage_by_model = '[]', input_tokens = 0, output_tokens = 0,
      cost_usd = 0, traceparent = NULL, tracestate = NULL,
      details = json_object('harness', details ->> 'harness', 'client', details ->> 'client')
    WHERE seq = ?`).run(seq);
}
