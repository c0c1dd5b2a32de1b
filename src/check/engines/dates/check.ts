import { Temporal } from "temporal-polyfill";
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import {
  answer,
  type Claim,
  type Finding,
  firstRule,
  opposite,
  property,
  type Rule,
  verdict,
  wording,
} from "../engine.ts";
import { COUNT, type Comparison, compareCount, IS, readComparison, satisfies } from "../relations.ts";
import { unquoted } from "../sentence.ts";
import {
  DATE,
  findDate,
  MONTH,
  MONTHS,
  type Moment,
  numberIn,
  readMoment,
  readSpan,
  readTime,
  SPAN,
  show,
  TIME,
  WEEKDAY,
  WEEKDAYS,
} from "./moments.ts";
import { instantsAt, readZone } from "./zones.ts";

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
/** No zone is further than this from another. */
const WIDEST_GAP_HOURS = 26;

/** The order of two moments, which is by the day if either has no time, and by the clock if either has no date. */
function order(a: Moment, b: Moment): number {
  const [x, y] = [
    a.zoned && b.zoned ? a.zoned.withTimeZone(b.zoned.timeZoneId).toPlainDateTime() : a.local,
    b.local,
  ];
  const precisions = [a.precision, b.precision];
  if (a.precision === "day" && b.precision !== "day") return -order(b, a);
  const byDay = precisions.includes("day");
  let sign = Temporal.PlainDateTime.compare(x, y);
  if (byDay) sign = Temporal.PlainDate.compare(x, y);
  else if (!a.hasDate && b.hasDate) return -order(b, a);
  else if (!b.hasDate) sign = Temporal.PlainTime.compare(x, y);
  else if (a.zoned && b.zoned) sign = Temporal.ZonedDateTime.compare(a.zoned, b.zoned);
  const unit = precisions.includes("minute") ? "minute" : "second";
  const cut = (time: Temporal.PlainDateTime): string => time.toString({ smallestUnit: unit });
  if (sign !== 0 && !byDay && a.precision !== b.precision && !x.equals(y) && cut(x) === cut(y))
    throw new DeclinedClaim(`${show(a)} and ${show(b)} agree only to the ${unit}. Write both in full.`);
  // A time with no zone is taken to be in that of the other side only if that makes the two the same.
  const isNear = !a.hasDate || !b.hasDate || Math.abs(x.until(y).total("hours")) <= WIDEST_GAP_HOURS;
  const keepsZone = (a.zoned ?? b.zoned)?.timeZoneId !== "UTC" && byDay;
  if (sign !== 0 && !a.zoned !== !b.zoned && isNear && !keepsZone)
    throw new DeclinedClaim(
      `Of ${show(a)} and ${show(b)}, only one has a time zone. Give the other one too.`,
    );
  return sign;
}

function compare({ left, relation, right }: Comparison, claim: Claim): Finding | undefined {
  const asEpoch = (text: string): string => (/^\d{9,13}$/.test(text) ? `epoch ${text}` : text);
  const a = readMoment(/\d[-:]\d/.test(right) ? asEpoch(left) : left, claim);
  if (!a) return undefined;
  if (right === "?") return relation === "=" ? answer(left, show(a)) : undefined;
  // "More than 3 days before" is a distance, and says nothing of which is later.
  if (/ (?:than|least|most) \w+ \w+ (?:before|after|from) /i.test(claim.text)) return undefined;
  const b = readMoment(a.zoned ? asEpoch(right) : right, claim);
  if (!b) return undefined;
  if (!a.hasDate || !b.hasDate) {
    // Alone, 16:10 may be a ratio or minutes and seconds, and times of day in different zones have no order.
    if (relation !== "=" && relation !== "!=") return undefined;
    if (!(a.zoned ?? b.zoned) && !a.hasDate && !/hour|minute|[ap]m/i.test(left)) return undefined;
    if ([a, b].some(({ precision }) => precision === "day")) return undefined;
  }
  const there = a.zoned && b.zoned?.timeZoneId ? a.zoned.withTimeZone(b.zoned.timeZoneId) : undefined;
  const actual = show(
    there && a.precision !== "day" ? { ...a, zoned: there, local: there.toPlainDateTime() } : a,
  );
  const sign = order(a, b);
  if (sign === 0 && /[<>]/.test(relation) && (a.precision === "day") !== (b.precision === "day"))
    throw new DeclinedClaim("One side is a whole day, and the other is within it. Give both a time.");
  const place = sign === 0 ? "the same as" : sign < 0 ? "before" : "after";
  const facts = [
    left !== actual && `${left} is ${actual}.`,
    right !== show(b) && `${right} is ${show(b)}.`,
    `${actual} is ${place} ${show(b)}.`,
  ];
  return verdict(
    satisfies(sign, relation),
    `${show(a)} ${relation} ${show(b)}`,
    facts.filter(Boolean).join(" "),
  );
}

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
  const exact = secondsBetween(a, b, size >= 86_400 && a.zoned?.timeZoneId === b.zoned?.timeZoneId);
  const amount = Math.round((signed ? exact : Math.abs(exact)) * 1000) / (size * 1000) + (inclusive ? 1 : 0);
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

function onDate(
  text: string,
  claim: Claim,
  read: (date: Temporal.PlainDateTime, name: string) => Finding | undefined,
): Finding | undefined {
  const moment = readMoment(text, claim);
  return moment?.hasDate ? read(moment.local, show(moment)) : undefined;
}

function weekday(text: string, claimed: string, claim: Claim): Finding | undefined {
  return onDate(text, claim, ({ dayOfWeek }, name) => {
    const actual = WEEKDAYS[dayOfWeek - 1] ?? "";
    if (claimed === "?") return answer(`The weekday of ${name}`, actual);
    const holds = /^week/i.test(claimed)
      ? dayOfWeek > 5 === /end/i.test(claimed)
      : dayOfWeek === numberIn(WEEKDAYS, claimed);
    return verdict(holds, `${name} is a ${claimed}`, `${name} is a ${actual}.`);
  });
}

function lengthOf(month: string, year: string, claimed: string): Finding | undefined {
  const first = new Temporal.PlainDate(Number(year), month ? numberIn(MONTHS, month) : 1, 1);
  return compareCount(
    `The number of days in ${`${month} ${year}`.trim()}`,
    month ? first.daysInMonth : first.daysInYear,
    claimed,
  );
}

function epochOf(text: string, unit: string, claimed: string, claim: Claim): Finding | undefined {
  const moment = readMoment(text, claim);
  if (!moment?.hasDate) return undefined;
  if (!moment.zoned)
    throw new DeclinedClaim(`${text} has no time zone, so it is no one instant. Add one, such as UTC.`);
  const inMillis =
    /^m/i.test(unit) ||
    (!unit &&
      /\d{12}/.test(claimed) &&
      claim.choose({ "it counts milliseconds": true, "it counts seconds": false }));
  const { epochMilliseconds: millis } = moment.zoned;
  return compareCount(
    `The Unix time of ${show(moment)} in ${inMillis ? "milli" : ""}seconds`,
    inMillis ? millis : Math.floor(millis / 1000),
    claimed,
  );
}

function occurrences(text: string, claim: Claim): { name: string; count: number } | undefined {
  const [, date = "", time = "", time2 = "", date2 = "", place = ""] =
    wording`(?:(${DATE})(?:T| | at )(${TIME})|(${TIME}) on (${DATE})) (?:in )?(.+)`.exec(text) ?? [];
  const [day, zone] = [findDate(date || date2, claim), readZone(place, claim)];
  const local = zone && day?.toPlainDateTime(readTime(time || time2));
  return local
    ? { name: `${local.toString()} in ${zone}`, count: instantsAt(local, zone).length }
    : undefined;
}

function offset(place: string, when: string, claimed: string, claim: Claim): Finding | undefined {
  const zone = readZone(place, claim);
  const day = zone && findDate(when, claim)?.toZonedDateTime(zone);
  if (!day) return undefined;
  const end = day.add({ days: 1 }).subtract({ seconds: 1 });
  const actual =
    day.offset === end.offset
      ? day.offset
      : claim.choose({ "it is before the clocks change": day.offset, "it is after": end.offset });
  const subject = `The offset of ${zone} on ${day.toPlainDate().toString()}`;
  if (claimed === "?") return answer(subject, actual);
  const stated = readZone(claimed, claim)?.replace("UTC", "+00:00");
  return stated
    ? verdict(stated === actual, `${subject} = ${stated}`, `${subject} is ${actual}.`)
    : undefined;
}

const OFFSET = String.raw`(?:UTC|GMT)? ?[+-][\d:]+|\?`;
const EPOCH =
  "(?:an? |the )?(?:unix|epoch)(?: epoch)?(?: time(?:stamp)?)?(?: (?:in )?(seconds|milliseconds|ms))?";

/** Summer time is the later of a year's two offsets, whatever the law calls it. */
function daylightSaving(place: string, when: string, claim: Claim): Finding | undefined {
  const zone = readZone(place, claim);
  const day =
    zone?.includes("/") && findDate(when, claim)?.toZonedDateTime({ timeZone: zone, plainTime: "12:00" });
  if (!day) return undefined;
  const [winter = 0, summer = 0] = [1, 7]
    .map((month) => day.with({ month, day: 15 }).offsetNanoseconds)
    .sort((a, b) => a - b);
  const returns = day.with({ month: 1, day: 1 }).offset === day.with({ month: 12, day: 31 }).offset;
  if (
    day.hoursInDay !== 24 ||
    !returns ||
    /Casablanca|El_Aaiun/.test(day.timeZoneId) ||
    ![winter, summer].includes(day.offsetNanoseconds)
  )
    throw new DeclinedClaim(
      `The clocks of ${zone} change on that day, or irregularly that year. Ask for its offset.`,
    );
  return property(
    day.offsetNanoseconds > winter,
    `${zone} on ${when}`,
    "on daylight saving time",
    `its offset is ${day.offset}`,
  );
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

const DST = "(?:daylight[ -]savings?(?: time)?|DST|summer time)";

const RULES: Rule[] = [
  [
    wording`(.+) (?:is (?:on|in|observing)|observes?) ${DST} on (${DATE})`,
    ([place = "", when = ""], claim) => daylightSaving(place, when, claim),
  ],
  [
    wording`${DST} is (?:in effect|active) in (.+) on (${DATE})`,
    ([place = "", when = ""], claim) => daylightSaving(place, when, claim),
  ],
  [
    wording`there are (${COUNT}) (month|year)s? between (${DATE}) and (${DATE})`,
    ([claimed = "", unit = "", from = "", to = ""], claim) =>
      calendarDistance(from, to, unit, claimed, claim),
  ],
  [
    wording`(${DATE}) and (${DATE}) (?:are|fall) on the same (?:weekday|day of the week)`,
    ([a = "", b = ""], claim) =>
      onDate(b, claim, ({ dayOfWeek }) => weekday(a, WEEKDAYS[dayOfWeek - 1] ?? "", claim)),
  ],
  [
    wording`(.+) (?:is|falls?) in (?:(?:(${MONTH}) )|the year )?(\d{4})`,
    ([text = "", month = "", year = ""], claim) =>
      onDate(text, claim, (date, name) =>
        verdict(
          date.year === Number(year) && (!month || date.month === numberIn(MONTHS, month)),
          `${name} is in ${`${month} ${year}`.trim()}`,
          `It is ${name}.`,
        ),
      ),
  ],
  [
    wording`(\d{4}) (?:has|have) (${COUNT}) ISO weeks`,
    ([year = "", claimed = ""]) =>
      compareCount(
        `The number of ISO weeks in ${year}`,
        new Temporal.PlainDate(Number(year), 12, 28).weekOfYear ?? 0,
        claimed,
      ),
  ],
  [
    wording`(?:(${MONTH}) )?(\d{4}) (?:has|have) (${COUNT}) (${WEEKDAY})s`,
    ([month = "", year = "", claimed = "", name = ""]) => {
      const first = new Temporal.PlainDate(Number(year), month ? numberIn(MONTHS, month) : 1, 1);
      const wait = (numberIn(WEEKDAYS, name) - first.dayOfWeek + 7) % 7;
      return compareCount(
        `The number of ${name}s in ${`${month} ${year}`.trim()}`,
        Math.ceil(((month ? first.daysInMonth : first.daysInYear) - wait) / 7),
        claimed,
      );
    },
  ],
  [
    wording`(?:the )?(?:weekday|day of (?:the )?week) (?:of|for|on) (.+) ${IS} (?:a )?(${WEEKDAY}|\?)`,
    ([text = "", day = ""], claim) => weekday(text, day, claim),
  ],
  [
    wording`(.+?) (?:(?:falls?|fell|lands?|is|was) on|${IS}) (?:a |the )?(${WEEKDAY}|weekday|weekend)(?: day)?`,
    ([text = "", day = ""], claim) => weekday(text, day, claim),
  ],
  [
    wording`(?:the year )?(\d{4}) (?:is|was|will be|be) a leap year`,
    ([year = ""]) => property(new Temporal.PlainDate(Number(year), 1, 1).inLeapYear, year, "a leap year"),
  ],
  [
    wording`(?:(${MONTH}),? (?:of )?|the year )?(\d{4}) (?:has|had|have|will have) (${COUNT}) days`,
    ([month = "", year = "", claimed = ""]) => lengthOf(month, year, claimed),
  ],
  [
    wording`there (?:are|were) (${COUNT}) days in (?:(${MONTH}),? |the year )?(\d{4})`,
    ([claimed = "", month = "", year = ""]) => lengthOf(month, year, claimed),
  ],
  [
    wording`(?:the )?number of days in (?:(${MONTH}),? )?(\d{4}) ${IS} (${COUNT})`,
    ([month = "", year = "", claimed = ""]) => lengthOf(month, year, claimed),
  ],
  [
    wording`(${DATE}) (?:is an? (?:valid|real)(?: calendar)? date|is valid|exists?)`,
    ([text = ""], claim) => property(findDate(text, claim) !== undefined, text, "a date in the calendar"),
  ],
  [
    wording`(${DATE}) is (?:an )?invalid(?: date)?`,
    ([text = ""], claim) =>
      opposite(property(findDate(text, claim) !== undefined, text, "a date in the calendar")),
  ],
  [
    wording`(.+?) (?:(exists?)|is ambiguous|(?:occurs?|happens?) twice)( in .+)?`,
    ([text = "", exists = "", place = ""], claim) => {
      const found = occurrences(text + place, claim);
      const often = ["never", "once", "twice"][found?.count ?? 0];
      return (
        found &&
        verdict(
          exists ? found.count > 0 : found.count === 2,
          `${found.name} ${exists ? "exists" : "occurs twice"}`,
          `The clocks show ${found.name} ${often}.`,
        )
      );
    },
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
    wording`(?:the day )?(${DATE}) (?:in (.+) )?(?:has|have|is|lasts?) (${COUNT}) hours(?: long)?(?: in (.+))?`,
    ([date = "", before = "", claimed = "", after = ""], claim) => {
      const zone = readZone(before || after, claim);
      const day = zone && findDate(date, claim)?.toZonedDateTime(zone);
      return day
        ? compareCount(`The number of hours in ${date} in ${zone}`, day.hoursInDay, claimed)
        : undefined;
    },
  ],
  [
    wording`(.+) (?:is|falls?) in ISO week (?:number )?(\d+)(?: of (\d{4}))?|(?:the )?ISO week(?: number)? (?:of|for) (.+) ${IS} (\d+|\?)`,
    ([text = "", week = "", year = "", text2 = "", week2 = ""], claim) =>
      onDate(text || text2, claim, ({ weekOfYear = 0, yearOfWeek }, name) =>
        year
          ? verdict(
              weekOfYear === Number(week) && yearOfWeek === Number(year),
              `${name} is in ${year}-W${week}`,
              `${name} is in ISO week ${weekOfYear} of ${yearOfWeek}.`,
            )
          : compareCount(`The ISO week of ${name}`, weekOfYear, week || week2),
      ),
  ],
  [
    wording`(.+) is (?:day (\d+)|the (\d+)(?:st|nd|rd|th) day) of (?:the year|(\d{4}))|(?:the )?day of (?:the )?year (?:of|for) (.+) ${IS} (\d+|\?)`,
    ([text = "", day = "", nth = "", year = "", text2 = "", day2 = ""], claim) =>
      onDate(text || text2, claim, (date, name) =>
        year && date.year !== Number(year)
          ? undefined
          : compareCount(`The day of the year of ${name}`, date.dayOfYear, day || nth || day2),
      ),
  ],
  [
    wording`${EPOCH} (?:of|for) (.+) ${IS} (${COUNT})`,
    ([unit = "", text = "", claimed = ""], claim) => epochOf(text, unit, claimed, claim),
  ],
  [
    wording`(.+) (?:in|as|to) ${EPOCH} ${IS} (${COUNT})`,
    ([text = "", unit = "", claimed = ""], claim) => epochOf(text, unit, claimed, claim),
  ],
  [
    wording`(.+) (?:is (?:at |on )?|has (?:an? )?(?:UTC )?offset (?:of )?)(${OFFSET}) on (${DATE})`,
    ([place = "", claimed = "", when = ""], claim) => offset(place, when, claimed, claim),
  ],
  [
    wording`on (${DATE}),? (.+) is (?:at |on )?(${OFFSET})`,
    ([when = "", place = "", claimed = ""], claim) => offset(place, when, claimed, claim),
  ],
  [
    wording`(?:the )?(?:UTC )?offset (?:of|for|in) (.+) on (${DATE}) ${IS} (${OFFSET})`,
    ([place = "", when = "", claimed = ""], claim) => offset(place, when, claimed, claim),
  ],
  [
    wording`(.+) is (${SPAN}) (ahead of|behind) (.+) on (${DATE})`,
    ([here = "", span = "", way = "", there = "", when = ""], claim) => {
      const [a, b] = [here, there].map((place) => readMoment(`${when} 12:00 ${place}`, claim)?.zoned);
      if (!a || !b || /year|month|week/i.test(span)) return undefined;
      if (a.hoursInDay !== 24 || b.hoursInDay !== 24)
        throw new DeclinedClaim(`The clocks change on ${when}. Compare two times.`);
      const hours = a.until(b, { largestUnit: "hours" }).total("hours");
      const holds = hours === readSpan(span).total("hours") * (/behind/i.test(way) ? -1 : 1);
      const explanation = `On ${when}, ${here} is at ${a.offset} and ${there} at ${b.offset}.`;
      return verdict(holds, `${a.timeZoneId} is ${span} ${way} ${b.timeZoneId} on ${when}`, explanation);
    },
  ],
];

export function checkDate(claim: Claim): Finding | undefined {
  const text = unquoted(claim.text)
    .replace(/ (?:=>|->|→) /, " = ")
    .replace(wording`on (${DATE}),? ((?:${TIME}) .+)`, "$1 $2")
    .replace(wording`((?:${TIME}) .+ in .+) on (${DATE}) is \?`, "$2 $1 is ?");
  try {
    return firstRule(RULES, text, claim) ?? readComparison(text, (comparison) => compare(comparison, claim));
  } catch (cause) {
    if (cause instanceof RangeError)
      throw new DeclinedClaim("A date or a span of time in it is out of range.", { cause });
    throw cause;
  }
}
