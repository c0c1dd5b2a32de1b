import { CronExpressionParser } from "cron-parser";
import { DAY_MS } from "../../../time.ts";
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import { type Moment } from "../dates/moments.ts";
import { type Claim, type Finding, property } from "../engine.ts";

interface Schedule {
  text: string;
  /** Minutes after midnight, in order. */
  times: number[];
  firesOn(date: Date): boolean;
}

/** Within this many days, every date falls on every weekday. */
const CYCLE_DAYS = 41 * 366;

export function readSchedule(text: string, { choose }: Claim): Schedule {
  const [, , monthDays = "*", , weekDays = "*"] = text.split(" ");
  if (/(?:^|,)\w+\//.test(weekDays))
    throw new DeclinedClaim(`Programs differ on whether ${weekDays} goes on to Sunday. Give it an end.`);
  const { minute, hour, dayOfMonth, month, dayOfWeek } = parse(text);
  const has = (field: { values: readonly unknown[] }, value: number): boolean => field.values.includes(value);
  const restricted = monthDays !== "*" && weekDays !== "*";
  const needsOne =
    restricted &&
    (![monthDays, weekDays].some((field) => field.startsWith("*")) ||
      choose({
        "a day field that starts with * must match too, as in Vixie cron": false,
        "either day field is enough": true,
      }));
  return {
    text,
    times: hour.values.flatMap((hours) => minute.values.map((minutes) => 60 * hours + minutes)),
    firesOn(date) {
      const days = [
        has(dayOfMonth, date.getUTCDate()),
        has(dayOfWeek, date.getUTCDay()) || (date.getUTCDay() === 0 && has(dayOfWeek, 7)),
      ];
      return has(month, date.getUTCMonth() + 1) && (needsOne ? days.includes(true) : !days.includes(false));
    },
  };
}

function parse(text: string): ReturnType<typeof CronExpressionParser.parse>["fields"] {
  try {
    return CronExpressionParser.parse(text.toLowerCase(), { tz: "UTC" }).fields;
  } catch (cause) {
    throw new DeclinedClaim(
      `${text} cannot be read as cron: ${cause instanceof Error ? cause.message : ""}.`,
      { cause },
    );
  }
}

/** Programs differ on oddities such as 30 February, so only a number beyond its field is certainly invalid. */
export function validity(text: string): Finding {
  const limits = [
    [0, 59],
    [0, 23],
    [1, 31],
    [1, 12],
    [0, 7],
  ];
  for (const [at, field] of text.split(" ").entries()) {
    const [least = 0, most = 0] = limits[at] ?? [];
    const stray = field
      .match(/(?<![/\d])\d+/g)
      ?.find((digits) => Number(digits) < least || Number(digits) > most);
    if (stray)
      return property(
        false,
        text,
        "valid cron",
        `field ${at + 1} runs from ${least} to ${most}, and has ${stray}`,
      );
  }
  parse(text);
  return property(true, text, "valid cron");
}

const clock = (minutes: number): string => new Date(minutes * 60_000).toISOString().slice(11, 16);
export const dayOf = ({ local }: Moment): number =>
  local.toPlainDate().toZonedDateTime("UTC").epochMilliseconds;

export function timesOf({ times }: Schedule): string {
  return (
    times.slice(0, 8).map(clock).join(", ") + (times.length > 8 ? ` and ${times.length - 8} more times` : "")
  );
}

export function nextRun(schedule: Schedule, after: Moment): Moment | undefined {
  const [start, passed] = [dayOf(after), 60 * after.local.hour + after.local.minute];
  for (let days = 0; days < CYCLE_DAYS; days++) {
    const minutes = schedule.firesOn(new Date(start + days * DAY_MS))
      ? schedule.times.find((time) => days > 0 || time > passed)
      : undefined;
    if (minutes === undefined) continue;
    const local = after.local.withPlainTime().add({ days, minutes });
    return { local, zoned: after.zoned && local.toZonedDateTime("UTC"), hasDate: true, precision: "minute" };
  }
  return undefined;
}

export function everyDay(): Date[] {
  return Array.from({ length: CYCLE_DAYS }, (_, days) => new Date(days * DAY_MS));
}

export function daysOf(year: number): Date[] {
  return Array.from({ length: 366 }, (_, days) => new Date(Date.UTC(year, 0, days + 1))).filter(
    (date) => date.getUTCFullYear() === year,
  );
}
