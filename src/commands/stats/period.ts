import { InputError } from "../../errors.ts";
import type { Period } from "../../store/activity.ts";

const HOURS_IN: Record<string, number> = { h: 1, d: 24, w: 168 };
const LONGEST_MS = 36_500 * 86_400_000;

/** When the report starts, or undefined for all records. A date means its local midnight. */
export function parseSince(value: string, now: Date): Date | undefined {
  const text = value.trim().toLowerCase();
  if (text === "all") return undefined;
  const since = agoIn(text, now) ?? dateIn(text);
  const shown = JSON.stringify(value.slice(0, 40));
  if (!since)
    throw new InputError(
      `--since ${shown} is not a period. Give hours, days or weeks (12h, 30d, 2w), a date (2026-12-01), or all.`,
    );
  if (since >= now) throw new InputError(`--since ${shown} is not in the past.`);
  return now.getTime() - since.getTime() <= LONGEST_MS ? since : undefined;
}

function agoIn(text: string, now: Date): Date | undefined {
  const [, count, unit = ""] = /^(\d+(?:\.\d+)?) ?(h|hours?|d|days?|w|weeks?)$/.exec(text) ?? [];
  const hours = HOURS_IN[unit.charAt(0)];
  return hours === undefined ? undefined : new Date(now.getTime() - Number(count) * hours * 3_600_000);
}

function dateIn(text: string): Date | undefined {
  const date = new Date(`${text}T00:00`);
  // JavaScript takes 30 February for a day in March.
  return /^\d{4}-\d\d-\d\d$/.test(text) && dayOf(date) === text ? date : undefined;
}

/** The local date, as `2026-12-01`. */
export function dayOf(moment: Date): string {
  const parts = [moment.getFullYear(), moment.getMonth() + 1, moment.getDate()];
  return parts.map((part) => String(part).padStart(2, "0")).join("-");
}

/** Local days from `since` to the end of today. Not all are 24 hours long, and the first may be a part. */
export function daysFrom(since: Date, now: Date): Period[] {
  const days: Period[] = [];
  for (let start = since; start <= now; ) {
    const end = new Date(start.getFullYear(), start.getMonth(), start.getDate() + 1);
    days.push({ start, end });
    start = end;
  }
  return days;
}
