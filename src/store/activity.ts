import * as z from "zod";
import type { Database } from "./driver.ts";

/** From `start` up to, but not including, `end`. */
export interface Period {
  start: Date;
  end: Date;
}

/** The records of a period: all of them, or those of the projects with these numbers. */
export interface Selection extends Period {
  projects?: readonly number[] | undefined;
}

export interface CallCounts {
  calls: number;
  errors: number;
  holds: number;
  flags: number;
  /** Holds and flags that observe mode recorded and did not deliver. */
  observed: number;
  /** The holds among those. */
  observed_holds: number;
  fail_opens: number;
}

export interface PassCounts {
  passes: number;
  input_tokens: number;
  output_tokens: number;
  /** The cost of the passes whose price is known. */
  known_cost_usd: number;
  unpriced_passes: number;
}

/** A hold or a flag. */
export interface Alarm {
  at: string;
  tool: string;
  kind: "hold" | "flag";
  observed: boolean;
  signals: string[];
  rule: string | null;
  reason: string | null;
  command: string | null;
}

/** What the gate did at one call, or learned there of its earlier holds. */
export interface Ruling extends z.output<typeof RulingDetails> {
  id: string;
  at: string;
  held: boolean;
}

type Bounds = [{ start: string; end: string; projects: string | null }];

const boundsOf = ({ start, end, projects }: Selection): Bounds => [
  {
    start: start.toISOString(),
    end: end.toISOString(),
    projects: projects ? JSON.stringify(projects) : null,
  },
];

const IN_PERIOD = "created_at >= @start AND created_at < @end";
const IN_PROJECT = "(@projects IS NULL OR project IN (SELECT value FROM json_each(@projects)))";

export function firstCallAt(db: Database): Date | undefined {
  const first = db
    .prepare<[], { created_at: string }>(
      "SELECT created_at FROM invocation_records WHERE NOT pruned ORDER BY created_at LIMIT 1",
    )
    .get();
  return first && new Date(first.created_at);
}

/** The latencies come as one array a tool, since handing over a row a call costs several times as much. */
export function callsByTool(
  db: Database,
  selection: Selection,
): (CallCounts & { tool: string; microseconds: number[] })[] {
  return db
    .prepare<Bounds, CallCounts & { tool: string; microseconds: string }>(`
      SELECT tool, count(*) AS calls, sum(outcome <> 'success') AS errors,
        sum(alarm IS 'hold' AND NOT observed) AS holds, sum(alarm IS 'flag' AND NOT observed) AS flags,
        sum(observed) AS observed, sum(alarm IS 'hold' AND observed) AS observed_holds,
        sum(fail_open) AS fail_opens,
        json_group_array(CAST(latency_ms * 1000 AS INTEGER)) AS microseconds
      FROM invocation_records INDEXED BY invocation_records_by_time
      WHERE ${IN_PERIOD} AND ${IN_PROJECT} AND NOT pruned GROUP BY tool`)
    .all(...boundsOf(selection))
    .map((row) => ({ ...row, microseconds: JSON.parse(row.microseconds) }));
}

/** A pass counts when it began, as it does for the daily budget. One's own server is free unless priced. */
export function passesByToolAndModel(
  db: Database,
  selection: Selection,
): (PassCounts & { tool: string; model: string })[] {
  return db
    .prepare<Bounds, PassCounts & { tool: string; model: string }>(`
      SELECT call.tool, pass.model, count(*) AS passes,
        sum(pass.input_tokens) AS input_tokens, sum(pass.output_tokens) AS output_tokens,
        total(pass.cost_usd) AS known_cost_usd,
        sum(pass.cost_usd IS NULL AND pass.provider NOT IN ('local', 'ollama')) AS unpriced_passes
      FROM model_passes AS pass CROSS JOIN invocation_records AS call ON call.seq = pass.record
      WHERE pass.started_at >= @start AND pass.started_at < @end AND ${IN_PROJECT} GROUP BY call.tool, pass.model`)
    .all(...boundsOf(selection));
}

const noted = z.string().nullable().catch(null);
const Grounds = z.object({
  signals: z.array(z.string()).catch([]),
  rule: noted,
  reason: noted,
  command: noted,
});

/** The newest first. */
export function latestAlarms(db: Database, selection: Selection, limit: number): Alarm[] {
  return db
    .prepare<
      [...Bounds, number],
      Pick<Alarm, "at" | "tool" | "kind"> & { observed: number; details: string }
    >(`
      SELECT created_at AS at, tool, alarm AS kind, observed, details FROM invocation_records
      WHERE alarm IS NOT NULL AND ${IN_PERIOD} AND ${IN_PROJECT} ORDER BY created_at DESC LIMIT ?`)
    .all(...boundsOf(selection), limit)
    .map(({ details, observed, ...alarm }) => ({
      ...alarm,
      observed: observed === 1,
      ...Grounds.parse(JSON.parse(details)),
    }));
}

const distinct = z
  .array(z.string())
  .transform((list) => [...new Set(list)])
  .catch([]);
const RulingDetails = z
  .object({
    rule: noted,
    rules: distinct,
    command: noted,
    allowed: noted,
    muted: distinct,
    approved: distinct,
  })
  .transform(({ rule, rules, ...rest }) => ({ ...rest, rules: rule && rules.length === 0 ? [rule] : rules }));

/** The holds that were delivered, and every record that tells of an override, the oldest first. */
export function readRulings(db: Database, selection: Selection): Ruling[] {
  // A call that was approved may have left its project by the time it ends.
  return db
    .prepare<Bounds, Pick<Ruling, "id" | "at"> & { held: number; details: string }>(`
      SELECT id, created_at AS at, alarm IS 'hold' AND NOT observed AS held, details FROM invocation_records
      WHERE seq IN (
        SELECT seq FROM invocation_records WHERE alarm = 'hold' AND NOT observed AND ${IN_PERIOD}
        UNION SELECT seq FROM invocation_records WHERE overrides AND ${IN_PERIOD})
        AND (${IN_PROJECT} OR details ->> 'approved' IS NOT NULL)
      ORDER BY created_at`)
    .all(...boundsOf(selection))
    .map(({ details, held, ...row }) => ({
      ...row,
      held: held === 1,
      ...RulingDetails.parse(JSON.parse(details)),
    }));
}

/** The records that an older Backsight wrote, which name no project. */
export function countUnplaced(db: Database, period: Period): number {
  const count = db.prepare<Bounds, number>(
    `SELECT count(*) FROM invocation_records WHERE ${IN_PERIOD} AND project IS NULL AND NOT pruned`,
  );
  return count.pluck().get(...boundsOf(period)) ?? 0;
}
