import type { Alarm } from "../../store/activity.ts";
import { clip, counted, flatten } from "../../text.ts";
import type { RuleOverrides } from "./overrides.ts";
import { dayOf } from "./period.ts";
import type { Spend, Summary } from "./summary.ts";

export const NONE = "–";

const whole = new Intl.NumberFormat("en-US");
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const cents = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const dayAndMonth = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });

export const count = (value: number): string => (value === 0 ? NONE : whole.format(value));

export const tokens = (value: number): string => (value === 0 ? NONE : compact.format(value));

/** A real cost is never rounded to nothing. */
export function dollars(value: number): string {
  if (value === 0 || value >= 0.01) return cents.format(value);
  return value < 0.0001 ? "<$0.0001" : `$${Number(value.toFixed(4))}`;
}

export function cost({ passes, known_cost_usd: known, unpriced_passes: unpriced }: Spend): string {
  if (passes === 0) return NONE;
  if (unpriced === 0) return dollars(known);
  return known > 0 ? `${dollars(known)} + unknown` : "unknown";
}

export function duration(ms: number | undefined): string {
  if (ms === undefined) return NONE;
  if (ms < 9.95) return `${ms.toFixed(1)} ms`;
  if (ms < 999.5) return `${ms.toFixed(0)} ms`;
  return ms < 59_950 ? `${(ms / 1000).toFixed(1)} s` : `${(ms / 60_000).toFixed(1)} min`;
}

/** `day` is a local date, as `2026-12-01`. */
export const shortDay = (day: string): string => dayAndMonth.format(new Date(`${day}T12:00`));

export function moment(iso: string): string {
  const date = new Date(iso);
  return `${dayOf(date)} ${date.toTimeString().slice(0, 5)}`;
}

export function alarmLabel({ kind, observed }: Alarm): string {
  return observed ? `would ${kind}` : kind;
}

export function alarmCause({ rule, signals, tool }: Alarm): string {
  return rule ?? ([...new Set(signals)].join(", ").replaceAll("_", " ") || tool);
}

export function unpricedNote({ totals, models }: Summary): string | undefined {
  if (totals.unpriced_passes === 0) return undefined;
  const names = models.filter((row) => row.unpriced_passes > 0).map(({ model }) => model);
  return `The price of ${counted(totals.unpriced_passes, "pass", "passes")} is unknown (${clip(names.join(", "), 200)}). BACKSIGHT_PRICES sets prices for later calls.`;
}

export function observedNote({ totals: { observed, observed_holds: holds } }: Summary): string {
  return `Observe mode withheld ${counted(holds, "hold")} and ${counted(observed - holds, "flag")}.`;
}

/** Undefined if the watchdog had nothing to read. */
export function watchdogNote({ watchdog }: Summary): string | undefined {
  const { read, unread, objections, raised, led_to_change: changed, passes } = watchdog;
  if (read + unread === 0) return undefined;
  const spend = passes > 0 ? `; cost ${cost(watchdog)}` : "";
  return `${counted(read, "turn or commit", "turns and commits")} read${unread > 0 ? ` and ${unread} not` : ""}; ${counted(objections, "objection")}, ${raised} raised, ${changed} led to a change${spend}`;
}

export function retentionNote({ retention_days: days }: Summary): string {
  return days ? `Records are kept for ${counted(days, "day")}.` : "Records are kept for ever.";
}

export const isEmpty = ({ totals }: Summary): boolean => totals.calls + totals.passes === 0;

/** With `--since all` and no records, the period has no length. */
export const coversAll = ({ since, until }: Summary): boolean => since === until;

export const alarmCount = ({ totals }: Summary): number => totals.holds + totals.flags + totals.observed;

export const inProject = ({ project }: Summary): string => (project ? ` in ${flatten(project.name)}` : "");

export function unplacedNote({ project }: Summary): string | undefined {
  if (!project?.unplaced_records) return undefined;
  return `Left out: ${counted(project.unplaced_records, "record")} of this period from an older Backsight, which noted no project. To count all, leave out --project.`;
}

export const OVERRIDE_HEADS = ["Holds", "Approved", "Allowed", "While muted"];

export const OVERRIDE_KEY =
  "Approved: at the agent's question, and then it ran. Allowed: with backsight allow. While muted: it would have been held.";

export const overrideCounts = ({ holds, approved, allowed, muted }: RuleOverrides): string[] =>
  [holds, approved, allowed, muted].map(count);

export const ruleLabel = ({ rule, is_muted }: RuleOverrides): string => (is_muted ? `${rule} (muted)` : rule);
