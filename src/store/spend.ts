import type { Database } from "./driver.ts";

/** US dollars recorded for passes that began at or after `since`, leaving out one process's own. */
export function spentSince(db: Database, since: Date, exceptSession: string): number {
  const total = db
    .prepare<[string, string], { dollars: number }>(`
      SELECT total(pass.cost_usd) AS dollars
      FROM model_passes AS pass JOIN invocation_records AS call ON call.seq = pass.record
      WHERE pass.started_at >= ? AND call.session_id <> ?`)
    .get(since.toISOString(), exceptSession);
  return total?.dollars ?? 0;
}
