import { Temporal } from "temporal-polyfill";
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import { answer, type Claim, type Finding, property, type Rule, verdict, wording } from "../engine.ts";
import { COUNT, compareCount, IS } from "../relations.ts";
import { countsMillis, DATE, findDate, readMoment, readSpan, readTime, SPAN, show, TIME } from "./moments.ts";
import { instantsAt, readZone } from "./zones.ts";

function epochOf(text: string, unit: string, claimed: string, claim: Claim): Finding | undefined {
  const moment = readMoment(text, claim);
  if (!moment?.hasDate) return undefined;
  if (!moment.zoned)
    throw new DeclinedClaim(`${text} has no time zone, so it is no one instant. Add one, such as UTC.`);
  const inMillis = unit ? /^m/i.test(unit) : countsMillis(BigInt(claimed.replace(/\D/g, "")), claim);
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

const DST = "(?:daylight[ -]savings?(?: time)?|DST|summer time)";

/** With no date, a claim about a zone must hold in both halves of this year. */
function anyDay({ choose }: Claim): string {
  return `${Temporal.Now.plainDateISO("UTC").year}-${choose({ "it is January": "01-15", "it is July": "07-15" })}`;
}

export const CLOCK_RULES: Rule[] = [
  [
    wording`(\S+/\S+) is (?:at |on )?((?:UTC|GMT) ?[+-][\d:]+)`,
    ([place = "", claimed = ""], claim) => offset(place, anyDay(claim), claimed, claim),
  ],
  [
    wording`(?:${DST} (?:(starts|begins)|ends)|(?:the )?clocks (?:(?:go|spring) (forward)|(?:go|fall) back)) (?:on (${DATE}) in (.+)|in (.+) on (${DATE}))`,
    ([starts, forward, date = "", place = "", place2 = "", date2 = ""], claim) => {
      const zone = readZone(place || place2, claim);
      const day = zone?.includes("/") && findDate(date || date2, claim)?.toZonedDateTime(zone);
      if (!day) return undefined;
      const isForward = Boolean(starts || forward);
      // A change at midnight is said to be on either day.
      const change = day.subtract({ seconds: 1 }).getTimeZoneTransition("next");
      if (change && change.subtract({ seconds: 1 }).hour === 23) return undefined;
      const form = `the clocks of ${zone} go ${isForward ? "forward" : "back"} on ${date || date2}`;
      return verdict(
        isForward ? day.hoursInDay < 24 : day.hoursInDay > 24,
        form,
        `That day has ${day.hoursInDay} hours there.`,
      );
    },
  ],
  [
    wording`(.+) (?:is (?:on|in|observing)|observes?) ${DST} on (${DATE})`,
    ([place = "", when = ""], claim) => daylightSaving(place, when, claim),
  ],
  [
    wording`${DST} is (?:in effect|active) in (.+) on (${DATE})`,
    ([place = "", when = ""], claim) => daylightSaving(place, when, claim),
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
    wording`(.+) is (${SPAN}) (ahead of|behind) (.+?)(?: on (${DATE}))?`,
    ([here = "", span = "", way = "", there = "", date = ""], claim) => {
      const when = date || anyDay(claim);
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
