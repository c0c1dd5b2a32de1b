import { Temporal } from "temporal-polyfill";
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import { type Claim, type Finding, type Rule, verdict, wording } from "../engine.ts";
import { COUNT, compareCount, IS } from "../relations.ts";
import { DATE, findDate, type Moment, readMoment, readSpan, SPAN, show } from "./moments.ts";

const SECONDS: Record<string, number> = {
  week: 604_800,
  day: 86_400,
  hour: 3600,
  minute: 60,
  second: 1,
  millisecond: 0.001,
};
const UNITS = "(?:calendar )?((?:business |working |week)day|week|day|hour|minute|second|millisecond)s?";
const BETWEEN = String.raw`(?:between|from) (.+?) (?:and|to|until) (.+?)(,? \(?(?:inclusive|counting both(?: ends| days)?)\)?)?`;
function secondsBetween(a: Moment, b: Moment, byClock: boolean): number {
  if (!a.zoned !== !b.zoned) throw new DeclinedClaim("Only one end has a time zone. Give the other one too.");
  return (a.zoned && b.zoned && !byClock ? a.zoned.until(b.zoned) : a.local.until(b.local)).total("seconds");
}

function weekdaysBetween(a: Moment, b: Moment, inclusive: boolean, { choose }: Claim): number {
  const [skipFirst, skipLast] = inclusive
    ? [0, 0]
    : choose<[number, number]>({
        "the last day is not counted": [0, 1],
        "the first is not": [1, 0],
        "both are": [0, 0],
      });
  const days = a.local.until(b.local).days + 1 - skipFirst - skipLast;
  const rest = Array.from({ length: days % 7 }, (_, at) => (a.local.dayOfWeek - 1 + skipFirst + at) % 7);
  return 5 * Math.floor(days / 7) + rest.filter((day) => day < 5).length;
}

interface Distance {
  from: string;
  to: string;
  unit: string;
  claimed: string;
  inclusive?: string;
  signed?: boolean;
}

function distance(
  { from, to, unit: written, claimed, inclusive, signed }: Distance,
  claim: Claim,
): Finding | undefined {
  const [a, b] = [readMoment(from, claim), readMoment(to, claim)];
  if (!a?.hasDate || !b?.hasDate) return undefined;
  const unit = written.toLowerCase();
  const subject = `The number of ${unit}s from ${show(a)} to ${show(b)}${inclusive ? ", inclusive," : ""}`;
  const size = SECONDS[unit];
  const areDates = a.precision === "day" && b.precision === "day";
  if (!size) {
    if (unit !== "weekday")
      throw new DeclinedClaim(
        "Working days depend on the holidays. To count Monday to Friday, write weekdays.",
      );
    if (!areDates || secondsBetween(a, b, true) <= 0) return undefined;
    return compareCount(subject, weekdaysBetween(a, b, Boolean(inclusive), claim), claimed);
  }
  if (inclusive && (unit !== "day" || !areDates)) return undefined;
  if (!areDates && /calendar/i.test(claim.text)) return undefined;
  const exact = secondsBetween(a, b, size >= 86_400 && a.zoned?.timeZoneId === b.zoned?.timeZoneId);
  const hasSign = signed || claimed.includes("-");
  const bothEnds =
    inclusive || (areDates && unit === "day" && /span/i.test(claim.text) && claim.perhaps("both ends count"));
  const amount = Math.round((hasSign ? exact : Math.abs(exact)) * 1000) / (size * 1000) + (bothEnds ? 1 : 0);
  const shown =
    Number.isInteger(amount) || claimed === "?"
      ? amount
      : claim.choose({
          "parts count": amount,
          "only whole ones count": Math.trunc(amount),
          "a part counts as one": Math.ceil(amount),
        });
  return compareCount(subject, shown, claimed, {
    note: unit === "day" && !inclusive ? "That counts one end and not the other." : "",
  });
}

function calendarDistance(
  from: string,
  to: string,
  unit: string,
  claimed: string,
  claim: Claim,
): Finding | undefined {
  const [a, b] = [findDate(from, claim), findDate(to, claim)];
  if (!a || !b || a.day !== b.day) return undefined;
  const months = Math.abs(a.until(b, { largestUnit: "months" }).months);
  const count = /year/i.test(unit) ? months / 12 : months;
  return Number.isInteger(count)
    ? compareCount(`The number of ${unit}s from ${a.toString()} to ${b.toString()}`, count, claimed)
    : undefined;
}

/** The time between two moments against a span of fixed length, such as 8 hours 30 minutes. */
function elapsed(from: string, to: string, span: string, claim: Claim): Finding | undefined {
  const [a, b] = [readMoment(from, claim), readMoment(to, claim)];
  const [, amount, unit] = /^(\d+\.\d+) (hour|minute|day)s$/.exec(span) ?? [];
  if (!a || !b || a.hasDate !== b.hasDate || /year|month|^P[^T]*[YM]/i.test(span)) return undefined;
  // Beside seconds, 1:30 may be a minute and a half.
  if (!a.hasDate && /sec|\ds\b/i.test(span)) return undefined;
  const seconds = secondsBetween(a, b, false);
  if (seconds < 0 || (a.zoned && /day|week|^P\d/i.test(span))) return undefined;
  const stated = unit
    ? Number(amount) * (SECONDS[unit] ?? 0)
    : readSpan(span).total({ unit: "seconds", relativeTo: "2000-01-01" });
  // A decimal may be a rounding.
  if (unit && stated !== seconds && Math.abs(stated - seconds) < (SECONDS[unit] ?? 0) / 10) return undefined;
  const subject = `The time from ${show(a)} to ${show(b)}`;
  const shown = Temporal.Duration.from({ milliseconds: Math.round(seconds * 1000) })
    .round({ largestUnit: "hours" })
    .toString();
  return verdict(stated === seconds, `${subject} = ${span}`, `${subject} is ${shown}.`);
}

export const DISTANCE_RULES: Rule[] = [
  [
    wording`(P\w+) ${IS} (${COUNT}) (hour|minute|second|millisecond)s?`,
    ([span = "", claimed = "", unit = ""]) =>
      /^P(?:\d+D)?(?:T(?:\d+[HMS])+)?$/.test(span)
        ? compareCount(
            `${span} in ${unit}s`,
            readSpan(span).total("milliseconds") / (1000 * (SECONDS[unit.toLowerCase()] ?? 1)),
            claimed,
          )
        : undefined,
  ],
  [
    wording`there are (${COUNT}) (month|year)s? between (${DATE}) and (${DATE})`,
    ([claimed = "", unit = "", from = "", to = ""], claim) =>
      calendarDistance(from, to, unit, claimed, claim),
  ],
  [
    wording`(?:there (?:are|were|is) |it is )?(${COUNT}) ${UNITS} (?:(?:elapsed?|pass(?:ed)?) )?${BETWEEN}`,
    ([claimed = "", unit = "", from = "", to = "", inclusive = ""], claim) =>
      distance({ from, to, unit, claimed, inclusive }, claim),
  ],
  [
    wording`(?:the )?(?:number of )?${UNITS} ${BETWEEN},? ${IS} (${COUNT})`,
    ([unit = "", from = "", to = "", inclusive = "", claimed = ""], claim) =>
      distance({ from, to, unit, claimed, inclusive }, claim),
  ],
  [
    wording`(?:(?:the )?(?:time|difference|gap|duration|interval|elapsed time) )?(?:between |from )?(.+?) (?:and|to|until) (.+?)(,? inclusive)?,? (?:${IS}|spans?) (${COUNT}) ${UNITS}(?: apart)?`,
    ([from = "", to = "", inclusive = "", claimed = "", unit = ""], claim) =>
      distance({ from, to, unit, claimed, inclusive }, claim),
  ],
  [
    wording`(.+) (?:-|minus) (.+?) ${IS} (${COUNT}) ${UNITS}`,
    ([to = "", from = "", claimed = "", unit = ""], claim) =>
      distance({ from, to, unit, claimed, signed: true }, claim),
  ],
  [
    wording`(${DATE}) (?:-|minus) (${DATE}) is \?`,
    ([to = "", from = ""], claim) => distance({ from, to, unit: "day", claimed: "?", signed: true }, claim),
  ],
  [
    wording`(?:the (?:time|duration|gap|interval) )?(?:between |from )(.+?) (?:and|to|until) (.+?) ${IS} (${SPAN}|\d+\.\d+ \w+)`,
    ([from = "", to = "", span = ""], claim) =>
      /^\d+\.\d+ (?!hours|minutes|days)/.test(span) ? undefined : elapsed(from, to, span, claim),
  ],
];
