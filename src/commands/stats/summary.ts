import { mutedRules, rulesMutedAnywhere } from "../../checkpoints/gate/permissions.ts";
import { readPassesSince } from "../../checkpoints/watch/rows.ts";
import { sumOf } from "../../lists.ts";
import { maskCommand, maskSecrets } from "../../secrets/mask.ts";
import {
  type Alarm,
  type CallCounts,
  callsByTool,
  countUnplaced,
  firstCallAt,
  latestAlarms,
  type PassCounts,
  passesByToolAndModel,
  readRulings,
  type Selection,
} from "../../store/activity.ts";
import type { Database } from "../../store/driver.ts";
import { isCall } from "../../store/records.ts";
import { countOverrides, type RuleOverrides } from "./overrides.ts";
import { dayOf, daysFrom } from "./period.ts";
import type { ChosenProject } from "./project.ts";

export interface Spend extends PassCounts {
  /** Null if any pass has an unknown price. */
  cost_usd: number | null;
}

export interface Latency {
  p50: number;
  p95: number;
  max: number;
}

export type Usage = CallCounts & Spend;

/** What `--json` prints, and all that the other two views are given. */
export interface Summary {
  since: string;
  until: string;
  /** Null for every project. `unplaced_records` are the period's records that name none, being from an older Backsight. */
  project: { name: string; unplaced_records: number } | null;
  /** Null if records are kept for ever. */
  retention_days: number | null;
  totals: Usage;
  days: (Usage & { day: string; models: (Spend & { model: string })[] })[];
  tools: (Usage & { tool: string; latency_ms: Latency | null })[];
  models: (Spend & { model: string })[];
  watchdog: Watchdog;
  overrides: RuleOverrides[];
  /** The latest holds and flags, newest first. */
  recent: Alarm[];
}

export interface Watchdog extends Spend {
  /** Turns and commits. */
  read: number;
  unread: number;
  objections: number;
  /** The objections that the agent was told, and those of them after which it changed the work. */
  raised: number;
  led_to_change: number;
}

export interface Scope {
  since: Date | undefined;
  now: Date;
  retentionDays: number;
  project?: ChosenProject | undefined;
}

const RECENT = 50;

/** The rules may have grown since it was recorded. */
function masked({ command, reason, ...alarm }: Alarm): Alarm {
  return { ...alarm, reason: reason && maskSecrets(reason), command: command && maskCommand(command) };
}
/** In a longer period, the days before the first record are left out. */
const SHOWN_WHOLE_MS = 32 * 86_400_000;

export function summarize(db: Database, { since, now, retentionDays, project }: Scope): Summary {
  const first = new Date(Math.min(firstCallAt(db)?.getTime() ?? Infinity, now.getTime()));
  const start = since && (since > first || now.getTime() - since.getTime() <= SHOWN_WHOLE_MS) ? since : first;
  const projects = project?.ids;
  // A day at a time, so that SQLite sorts little at once, and the days are the user's own.
  const days = daysFrom(start, now).map((period) => ({
    ...period,
    calls: callsByTool(db, { ...period, projects }).filter(isCall),
    passes: passesByToolAndModel(db, { ...period, projects }),
  }));
  const whole = { start, end: days.at(-1)?.end ?? now, projects };
  const muted = project?.names.flatMap((name) => [...mutedRules(db, name).keys()]) ?? rulesMutedAnywhere(db);
  const calls = days.flatMap((day) => day.calls);
  const passes = days.flatMap((day) => day.passes);
  const tools = [...new Set([...calls, ...passes].map(({ tool }) => tool))].map((tool) => {
    const own = calls.filter((row) => row.tool === tool);
    const spend = spendOf(passes.filter((row) => row.tool === tool));
    return { tool, ...countsOf(own), ...spend, latency_ms: latencyOf(own.map((row) => row.microseconds)) };
  });
  return {
    since: (since ?? first).toISOString(),
    until: now.toISOString(),
    project: project ? { name: project.label, unplaced_records: countUnplaced(db, whole) } : null,
    retention_days: retentionDays || null,
    totals: { ...countsOf(calls), ...spendOf(passes) },
    days: days.map((day) => ({
      day: dayOf(day.start),
      ...countsOf(day.calls),
      ...spendOf(day.passes),
      models: byModel(day.passes),
    })),
    tools: tools.sort((a, b) => bySpend(a, b) || b.calls - a.calls || a.tool.localeCompare(b.tool)),
    models: byModel(passes),
    watchdog: { ...countWatched(db, whole), ...spendOf(passes.filter(({ tool }) => tool === "watch")) },
    overrides: countOverrides(readRulings(db, whole), muted),
    recent: latestAlarms(db, whole, RECENT).map(masked),
  };
}

function countWatched(db: Database, { start, projects }: Selection): Omit<Watchdog, keyof Spend> {
  const ended = readPassesSince(db, start).filter(
    ({ state, project }) => state !== "running" && (projects?.some((id) => id === project) ?? true),
  );
  const read = ended.filter(({ state }) => state === "read").length;
  const objections = ended.flatMap((pass) => pass.objections);
  return {
    read,
    unread: ended.length - read,
    objections: objections.length,
    raised: objections.filter(({ state }) => state === "told").length,
    led_to_change: objections.filter(({ changed }) => changed).length,
  };
}

function sum<Key extends string>(rows: readonly Record<Key, number>[], key: Key): number {
  return sumOf(rows, (row) => row[key]);
}

function countsOf(rows: readonly CallCounts[]): CallCounts {
  return {
    calls: sum(rows, "calls"),
    errors: sum(rows, "errors"),
    holds: sum(rows, "holds"),
    flags: sum(rows, "flags"),
    observed: sum(rows, "observed"),
    observed_holds: sum(rows, "observed_holds"),
    fail_opens: sum(rows, "fail_opens"),
  };
}

function spendOf(rows: readonly PassCounts[]): Spend {
  const known = Number(sum(rows, "known_cost_usd").toFixed(9));
  const unpriced = sum(rows, "unpriced_passes");
  return {
    passes: sum(rows, "passes"),
    input_tokens: sum(rows, "input_tokens"),
    output_tokens: sum(rows, "output_tokens"),
    cost_usd: unpriced > 0 ? null : known,
    known_cost_usd: known,
    unpriced_passes: unpriced,
  };
}

function bySpend(a: Spend, b: Spend): number {
  return b.known_cost_usd - a.known_cost_usd || b.passes - a.passes;
}

function byModel(rows: readonly (PassCounts & { model: string })[]): Summary["models"] {
  return [...new Set(rows.map(({ model }) => model))]
    .map((model) => ({ model, ...spendOf(rows.filter((row) => row.model === model)) }))
    .sort(bySpend);
}

/** By nearest rank, so each figure is the time of a real call. */
function latencyOf(batches: readonly number[][]): Latency | null {
  const all = new Float64Array(sumOf(batches, (batch) => batch.length));
  if (all.length === 0) return null;
  let filled = 0;
  for (const batch of batches) {
    all.set(batch, filled);
    filled += batch.length;
  }
  all.sort();
  const at = (percent: number): number => (all[Math.ceil((percent * all.length) / 100) - 1] ?? 0) / 1000;
  return { p50: at(50), p95: at(95), max: at(100) };
}
