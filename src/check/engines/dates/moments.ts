import { Temporal } from "temporal-polyfill";
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import { type Claim, firstRule, type Rule, wording } from "../engine.ts";
import { ifValid, placeIn, readZone } from "./zones.ts";

/** A date, a time of day or both, with as much as the claim gave. */
export interface Moment {
  local: Temporal.PlainDateTime;
  /** Present if it has a zone. */
  zoned?: Temporal.ZonedDateTime | undefined;
  hasDate: boolean;
  /** The smallest unit that was written. */
  precision: "day" | "minute" | "second" | "nanosecond";
}

export const MONTHS =
  "January February March April May June July August September October November December".split(" ");
export const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

const anyOf = (names: string[]): string => names.flatMap((name) => [name, name.slice(0, 3)]).join("|");
export const MONTH = `${anyOf(MONTHS)}|Sept`;
export const WEEKDAY = anyOf(WEEKDAYS);
export const TIME = String.raw`\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?: ?[ap]\.?m\b\.?)?|\d\d? ?[ap]\.?m\b\.?|noon|midnight`;
const DAY = String.raw`(\d\d?)(?:st|nd|rd|th)?`;
export const DATE = String.raw`\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|(?:${MONTH})\.? \d\d?(?:st|nd|rd|th)?,? \d{4}|\d\d?(?:st|nd|rd|th)? (?:of )?(?:${MONTH}),? \d{4}`;
const EPOCH = "(?:the )?(?:(?:unix|posix|epoch)(?: epoch)?(?: time(?:stamp)?)?|timestamp)";
const TICKS = "(s|seconds|ms|millis|milliseconds)";
const UNIT = "(?:calendar )?(year|month|week|day|hour|minute|second|millisecond|hr|min|sec|ms|h|d|s)s?";
const AMOUNT = String.raw`(?:\d{1,3}(?:,\d{3})+|\d+|(?:an?|one|two|three)(?= ))`;
const STEP = `${AMOUNT} ?${UNIT.replace(")?(", ")?(?:")}`;
export const SPAN = String.raw`${STEP}(?:(?:,| and)? ?${STEP})*|P(?=T?\d)(?:\d+[YMWD])*(?:T(?:\d+[HMS])+)?`;

const SHORT_UNITS: Record<string, string> = {
  hr: "hour",
  h: "hour",
  min: "minute",
  sec: "second",
  s: "second",
  d: "day",
  ms: "millisecond",
};

/** Counts from 1. */
export function numberIn(names: string[], name: string): number {
  return names.findIndex((full) => full.toLowerCase().startsWith(name.slice(0, 3).toLowerCase())) + 1;
}

/** Year, month and day, which may not make a date. */
const DATE_FIELDS: Rule<number[]>[] = [
  [wording`(\d{4})[-/](\d+)[-/](\d+)`, (fields) => fields.map(Number)],
  [
    wording`(${MONTH})\.? ${DAY},? (\d{4})`,
    ([month = "", day, year]) => [Number(year), numberIn(MONTHS, month), Number(day)],
  ],
  [
    wording`${DAY} (?:of )?(${MONTH}),? (\d{4})`,
    ([day, month = "", year]) => [Number(year), numberIn(MONTHS, month), Number(day)],
  ],
  [
    wording`(\d\d?)[-/.](\d\d?)[-/.](\d{4})`,
    (fields, { choose }) => {
      const [a = 0, b = 0, year = 0] = fields.map(Number);
      const dayFirst =
        a > 12 ||
        (b <= 12 && a !== b && choose({ "the month comes first": false, "the day comes first": true }));
      return dayFirst ? [year, b, a] : [year, a, b];
    },
  ],
];

export function findDate(text: string, claim: Claim): Temporal.PlainDate | undefined {
  const [year = 0, month = 0, day = 0] = firstRule(DATE_FIELDS, text, claim) ?? [];
  return ifValid(() => new Temporal.PlainDate(year, month, day));
}

export function readTime(written: string): Temporal.PlainTime {
  const text = written.toLowerCase().replace("noon", "12:00").replace("midnight", "0:00");
  const [, hour = "", rest = "", half] = /^(\d+)([:\d.]*) ?([ap])?/.exec(text) ?? [];
  const hours = half ? (Number(hour) % 12) + (half === "p" ? 12 : 0) : Number(hour);
  const isPlain = !/:60/.test(rest) && !(half && Number(hour) > 12);
  const time =
    isPlain && ifValid(() => Temporal.PlainTime.from(String(hours).padStart(2, "0") + (rest || ":00")));
  if (!time) throw new DeclinedClaim(`${written} is not a time from 00:00:00 to 23:59:59.`);
  return time;
}

/** Stands in for a date that was not given. Daylight saving starts and ends on different days in different places. */
function anyDate(zone: string | undefined, { choose }: Claim): Temporal.PlainDate {
  const days = {
    "it is January": "01-15",
    "it is mid-March": "03-20",
    "it is July": "07-15",
    "it is late October": "10-28",
  };
  const day = zone?.includes("/") ? choose(days) : "01-15";
  return Temporal.PlainDate.from(`${Temporal.Now.plainDateISO("UTC").year}-${day}`);
}

function build(date: string, time: string, place: string, claim: Claim): Moment | undefined {
  const [, offset, region] = /^([+-][\d:]+|Z)\[(.+)\]$/.exec(place) ?? [];
  const zone = place ? readZone(offset ?? place, claim) : undefined;
  if (place && !zone) return undefined;
  const day = date ? findDate(date, claim) : anyDate(zone, claim);
  if (!day) throw new DeclinedClaim(`${date} is not a date in the calendar.`);
  const isEnd = /midnight/i.test(time) && claim.perhaps("midnight is the end of that day");
  const local = day.add({ days: Number(isEnd) }).toPlainDateTime(time ? readTime(time) : undefined);
  const precision = /:.*:.*\.\d/.test(time)
    ? "nanosecond"
    : /:.*:/.test(time)
      ? "second"
      : time
        ? "minute"
        : "day";
  const zoned = zone ? (time ? placeIn(local, zone, claim) : day.toZonedDateTime(zone)) : undefined;
  const moment: Moment = { local, zoned, hasDate: date !== "", precision };
  if (!region) return moment;
  const there = convert(moment, region, claim);
  if (there && offset !== "Z" && !there.local.equals(local))
    throw new DeclinedClaim(`The offset of ${region} is ${there.zoned?.offset} then, not ${offset}.`);
  return there;
}

function withZoned(moment: Moment, zoned: Temporal.ZonedDateTime): Moment {
  return { ...moment, zoned, local: zoned.toPlainDateTime() };
}

function convert(moment: Moment | undefined, place: string, claim: Claim): Moment | undefined {
  const zone = moment?.zoned && moment.precision !== "day" && readZone(place, claim);
  return zone && moment.zoned ? withZoned(moment, moment.zoned.withTimeZone(zone)) : undefined;
}

/** For a Unix time with no unit. */
export function countsMillis(count: bigint, { language, choose, perhaps }: Claim): boolean {
  if (count >= 10n ** 14n)
    throw new DeclinedClaim(`Give ${count} in seconds or milliseconds, and say which.`);
  if (count >= 10n ** 11n) return choose({ "it counts milliseconds": true, "it counts seconds": false });
  return (language === "javascript" || language === "java") && perhaps("it counts milliseconds");
}

function fromEpoch(digits: string, unit: string, claim: Claim): Moment {
  const count = BigInt(digits.replace(/[,_]/g, ""));
  const inMillis = unit ? /^m/i.test(unit) : countsMillis(count, claim);
  const zoned = new Temporal.ZonedDateTime(count * (inMillis ? 10n ** 6n : 10n ** 9n), "UTC");
  return { local: zoned.toPlainDateTime(), zoned, hasDate: true, precision: "nanosecond" };
}

export function readSpan(text: string): Temporal.Duration {
  if (/^P/i.test(text)) return Temporal.Duration.from(text);
  const fields: Record<string, number> = {};
  for (const [, amount = "", unit = ""] of text
    .toLowerCase()
    .matchAll(new RegExp(`(${AMOUNT}) ?${UNIT}(?![a-z])`, "g"))) {
    const name = `${SHORT_UNITS[unit] ?? unit}s`;
    const count = /\d/.test(amount)
      ? Number(amount.replaceAll(",", ""))
      : ["two", "three"].indexOf(amount) + 2;
    fields[name] = (fields[name] ?? 0) + count;
  }
  return Temporal.Duration.from(fields);
}

function shift(
  moment: Moment | undefined,
  text: string,
  backwards: boolean,
  claim: Claim,
): Moment | undefined {
  if (!moment) return undefined;
  const span = backwards ? readSpan(text).negated() : readSpan(text);
  const { years, months, weeks, days } = span;
  const clock = span.with({ years: 0, months: 0, weeks: 0, days: 0 });
  let local = moment.local.add({ years, months });
  const lost = moment.local.day - local.day;
  if (lost > 0) {
    const spill = {
      "a day that the month lacks becomes its last": 0,
      "it runs on into the next month, as in Go and JavaScript's Date": lost,
    };
    local = local.add({ days: claim.choose(spill) });
  }
  local = local.add({ weeks, days });
  const precision = clock.blank ? moment.precision : "nanosecond";
  if (!moment.zoned) return { ...moment, precision, local: local.add(clock) };
  const elapsed = moment.zoned.add({ hours: 24 * moment.local.until(local).days });
  const byClock =
    !elapsed.toPlainDateTime().equals(local) &&
    claim.choose({ "a day keeps the time on the clock": true, "a day is 24 hours": false });
  return withZoned(
    { ...moment, precision },
    (byClock ? placeIn(local, moment.zoned.timeZoneId, claim) : elapsed).add(clock),
  );
}

function nthWeekday([nth = "", weekday = "", month = "", year = ""]: string[]): Moment {
  const first = new Temporal.PlainDateTime(Number(year), numberIn(MONTHS, month), 1);
  const all = Array.from({ length: first.daysInMonth }, (_, days) => first.add({ days })).filter(
    ({ dayOfWeek }) => /^day$/i.test(weekday) || dayOfWeek === numberIn(WEEKDAYS, weekday),
  );
  const local = all.at(
    ["last", "first", "second", "third", "fourth", "fifth"].indexOf(nth.toLowerCase()) - 1,
  );
  if (!local) throw new DeclinedClaim(`${month} ${year} has no ${nth} ${weekday}.`);
  return { local, hasDate: true, precision: "day" };
}

function nearestWeekday([weekday = "", way = "", base = ""]: string[], claim: Claim): Moment | undefined {
  const moment = readMoment(base, claim);
  if (moment?.precision !== "day") return undefined;
  const sign = /after/i.test(way) ? 1 : -1;
  const days = (sign * (numberIn(WEEKDAYS, weekday) - moment.local.dayOfWeek) + 7) % 7 || 7;
  return shift(moment, `${days} days`, sign < 0, claim);
}

const PLACE = String.raw`(?: ?(?:in )?(?!on )([a-z[(+-][\w/:+[\]() -]*?))?`;
const DIGITS = String.raw`(-?\d[\d,_]*)`;

const MOMENTS: Rule<Moment>[] = [
  [wording`the (?:first |next )?(${WEEKDAY}) (after|before) (.+)`, nearestWeekday],
  [
    wording`(.+) (\+|-|plus|minus) (${SPAN})`,
    ([base = "", sign = "", span = ""], claim) =>
      shift(readMoment(base, claim), span, /-|minus/i.test(sign), claim),
  ],
  [
    wording`(${SPAN}) (after|from|before) (.+)`,
    ([span = "", way = "", base = ""], claim) =>
      shift(
        readMoment(base, claim),
        span,
        /before/i.test(way) ||
          (claim.text.includes(`is ${span} from `) && claim.perhaps('"from" looks back')),
        claim,
      ),
  ],
  [
    wording`adding (${SPAN}) to (.+)`,
    ([span = "", base = ""], claim) => shift(readMoment(base, claim), span, false, claim),
  ],
  [
    wording`the day (after|before) (.+)`,
    ([way = "", base = ""], claim) => shift(readMoment(base, claim), "1 day", /before/i.test(way), claim),
  ],
  [
    wording`(?:the )?(first|second|third|fourth|fifth|last) (${WEEKDAY}|day) (?:of|in) (${MONTH}),? (\d{4})`,
    nthWeekday,
  ],
  [
    wording`${EPOCH} (?:\(?${TICKS}\)? )?${DIGITS}(?: ?\(?${TICKS}\)?)?`,
    ([before = "", digits = "", after = ""], claim) => fromEpoch(digits, before || after, claim),
  ],
  [
    wording`${DIGITS} (?:${TICKS} )?(?:in |as an? |since )?${EPOCH}(?: ${TICKS})?`,
    ([digits = "", before = "", after = ""], claim) => fromEpoch(digits, before || after, claim),
  ],
  [
    wording`(${DATE})(?:(?:T|,? |,? at )(${TIME}))?${PLACE}`,
    ([date = "", time = "", place = ""], claim) => build(date, time, place, claim),
  ],
  [
    wording`(${TIME})${PLACE},? (?:on )?(${DATE})${PLACE}`,
    ([time = "", before = "", date = "", after = ""], claim) =>
      before && after ? undefined : build(date, time, before || after, claim),
  ],
  [wording`(${TIME})${PLACE}`, ([time = "", place = ""], claim) => build("", time, place, claim)],
  [
    wording`(.+) (?:in|converted to|to) (\S+(?: \S+)?)`,
    ([base = "", place = ""], claim) =>
      readZone(place, claim) ? convert(readMoment(base, claim), place, claim) : undefined,
  ],
  [wording`(.+) (?:in|as) ISO(?:[ -]8601)?`, ([base = ""], claim) => readMoment(base, claim)],
];

export function readMoment(text: string, claim: Claim): Moment | undefined {
  // Each of these words is a place to split the text, and the ways multiply.
  if ((text.match(/ (?:[+-]|plus|minus|after|before|from|in|to|as) /gi)?.length ?? 0) > 4) return undefined;
  return firstRule(MOMENTS, text, claim);
}

export function show({ local, zoned, hasDate, precision }: Moment): string {
  const date = local.toPlainDate().toString();
  if (precision === "day") return date;
  const time = local.toPlainTime().toString();
  const region = zoned?.timeZoneId.includes("/") ? `[${zoned.timeZoneId}]` : "";
  const place = zoned?.timeZoneId === "UTC" ? "Z" : `${zoned?.offset ?? ""}${region}`;
  return `${hasDate ? `${date}T` : ""}${time}${place}`;
}
