import { Temporal } from "temporal-polyfill";
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import {
  MONTH,
  MONTHS,
  type Moment,
  numberIn,
  readMoment,
  readTime,
  show,
  TIME,
  WEEKDAY,
  WEEKDAYS,
} from "../dates/moments.ts";
import { answer, type Claim, type Finding, firstRule, type Rule, verdict, wording } from "../engine.ts";
import { COUNT, compareCount, IS } from "../relations.ts";
import { unquoted } from "../sentence.ts";
import { dayOf, daysOf, everyDay, nextRun, readSchedule, timesOf, validity } from "./cron.ts";

const FIELD = String.raw`(?:[\d*,/-]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)+`;
const CRON = String.raw`(?:the )?(?:cron(?:tab)? )?(?:(?:expression|schedule|job|entry) )?([\d*,/-]+ [\d*,/-]+ [\d*,/-]+ ${FIELD} ${FIELD}|@(?:yearly|annually|monthly|weekly|daily|hourly))`;
const FIRES = "(?:will )?(?:fires?|runs?|triggers?|executes?|match(?:es)?|means|is due|is scheduled)";
const NEXT = "(?:the )?(?:next|first) (?:run|fire|firing|execution|occurrence)(?: time)?";
function readLocal(text: string, claim: Claim): Moment | undefined {
  const moment = readMoment(text, claim);
  if (moment?.zoned && moment.zoned.timeZoneId !== "UTC")
    throw new DeclinedClaim(
      "A cron expression names no time zone. Give the time as its own clock shows it, with none.",
    );
  return moment;
}

function isAt({ local }: Moment, stated: Moment): boolean {
  if (stated.precision === "day") return local.toPlainDate().equals(stated.local);
  return stated.hasDate ? local.equals(stated.local) : local.toPlainTime().equals(stated.local);
}

function next(cron: string, from: string, claimed: string, claim: Claim): Finding | undefined {
  const [after, stated] = [readLocal(from, claim), readLocal(claimed, claim)];
  if (!after?.hasDate || (!stated && claimed !== "?")) return undefined;
  const late = after.precision === "day" && claim.choose({ "that day counts": false, "it does not": true });
  const start = late ? { ...after, local: after.local.with({ hour: 23, minute: 59 }) } : after;
  const run = nextRun(readSchedule(cron, claim), start);
  const subject = `The next run of ${cron} after ${show(after)}`;
  const shown = run ? show(run) : "never";
  return stated
    ? verdict(
        run !== undefined && isAt(run, stated),
        `${subject} = ${show(stated)}`,
        `${subject} is ${shown}.`,
      )
    : answer(subject, shown);
}

function firesAt(cron: string, when: string, claim: Claim): Finding | undefined {
  const moment = readLocal(when, claim);
  // "Means" describes the whole schedule, not one run.
  if (!moment || / means /i.test(claim.text)) return undefined;
  const schedule = readSchedule(cron, claim);
  const { hour, minute, dayOfWeek } = moment.local;
  const onTime =
    moment.precision === "day" ||
    (schedule.times.includes(60 * hour + minute) && moment.local.equals(moment.local.round("minute")));
  const onDay = moment.hasDate
    ? schedule.firesOn(new Date(dayOf(moment)))
    : everyDay().some((date) => schedule.firesOn(date));
  const day = moment.hasDate
    ? `${moment.local.toPlainDate().toString()}, a ${WEEKDAYS[dayOfWeek - 1]}, is ${onDay ? "" : "not "}one of its days. `
    : "";
  return verdict(
    onDay && onTime,
    `${cron} fires at ${show(moment)}`,
    `${day}On its days it fires at ${timesOf(schedule)}.`,
  );
}

function interval(cron: string, amount: string, unit: string, claim: Claim): Finding | undefined {
  const schedule = readSchedule(cron, claim);
  // On some days or hours only, "every 5 minutes" may be meant of those.
  if (!/^\S+ (?:\*\S*|\S+,\S+) \* \* \*$|^0 \S+ \* \* \*$|^@(?:hourly|daily)$/.test(cron)) return undefined;
  const { times } = schedule;
  const gaps = [...new Set(times.map((time, at) => (times[at + 1] ?? (times[0] ?? 0) + 1440) - time))];
  const minutes = Number(amount || 1) * (/hour/i.test(unit) ? 60 : 1);
  const explanation = `It fires at ${timesOf(schedule)}, which is ${gaps.join(" or ")} minutes apart.`;
  return verdict(
    gaps.every((gap) => gap === minutes),
    `${cron} fires every ${minutes} minutes`,
    explanation,
  );
}

function readDays(text: string): ((date: Date) => boolean) | undefined {
  if (/^(?:day|daily)$/i.test(text)) return () => true;
  const [, nth] = /^the (\d+|first)(?:st|nd|rd|th)?(?: day)? of (?:every|each|the) month$/i.exec(text) ?? [];
  if (nth) return (date) => date.getUTCDate() === (Number(nth) || 1);
  const listed = text
    .replace(/^weekdays?$|^Monday (?:to|through) Friday$/i, "Mon, Tue, Wed, Thu, Fri")
    .replace(/^weekends?$/i, "Sat, Sun");
  const names = listed.split(/,? and |, /);
  if (!names.every((name) => wording`(?:${WEEKDAY})s?`.test(name))) return undefined;
  const days = names.map((name) => numberIn(WEEKDAYS, name) % 7);
  return (date) => days.includes(date.getUTCDay());
}

/** "Fires on Mondays" may describe the whole schedule, or only say that Mondays are in it. */
function recurs(cron: string, only: string, days: string, time: string, claim: Claim): Finding | undefined {
  const isNamed = readDays(days);
  if (!isNamed) return undefined;
  const schedule = readSchedule(cron, claim);
  const minutes = time ? new Temporal.PlainTime().until(readTime(time)).total("minutes") : undefined;
  const missed = everyDay().find((date) => isNamed(date) && !schedule.firesOn(date));
  const extra = everyDay().find((date) => !isNamed(date) && schedule.firesOn(date));
  const sometimes = everyDay().some((date) => isNamed(date) && schedule.firesOn(date));
  const form = `${cron} fires ${only}on ${days}${time && ` at ${time}`}`;
  const at = `On its days it fires at ${timesOf(schedule)}.`;
  const example = (date: Date): string =>
    `${WEEKDAYS.at(date.getUTCDay() - 1)} ${date.toISOString().slice(0, 10)}`;
  if (minutes !== undefined && !schedule.times.includes(minutes)) return verdict(false, form, at);
  const needsAll = !sometimes || /every|each|daily/i.test(claim.text);
  if (
    missed &&
    ((needsAll && !only) ||
      !sometimes ||
      claim.choose({ "it must fire on all such days": true, "some are enough": false }))
  )
    return verdict(false, form, `It does not fire on ${example(missed)}, for example.`);
  const hasMore = extra !== undefined || (minutes !== undefined && schedule.times.length > 1);
  if (
    hasMore &&
    (only ||
      ((time || /every|each|daily|means/i.test(claim.text)) &&
        claim.choose({ "it may fire at other times too": false, "that is the whole schedule": true })))
  )
    return verdict(false, form, extra ? `It also fires on ${example(extra)}, for example.` : at);
  return verdict(true, form, `It fires on those days, at ${timesOf(schedule)}.`);
}

function frequency(cron: string, claimed: string, period: string, claim: Claim): Finding | undefined {
  const schedule = readSchedule(cron, claim);
  const { times } = schedule;
  const subject = `The number of runs of ${cron} in one ${period}`;
  if (/week/i.test(period)) {
    if (!/^\S+ \S+ \* \* /.test(cron)) return undefined;
    return compareCount(
      subject,
      everyDay()
        .slice(0, 7)
        .filter((date) => schedule.firesOn(date)).length * times.length,
      claimed,
    );
  }
  if (/year/i.test(period)) {
    const runs = Array.from(
      { length: 28 },
      (_, at) => daysOf(2000 + at).filter((date) => schedule.firesOn(date)).length * times.length,
    );
    return compareCount(
      subject,
      claim.choose({
        "it is a year with the fewest runs": Math.min(...runs),
        "it has the most": Math.max(...runs),
      }),
      claimed,
    );
  }
  const rests = everyDay().some((date) => !schedule.firesOn(date));
  if (
    /day/i.test(period) &&
    rests &&
    claim.choose({ "only the days on which it runs count": false, "every day counts": true })
  )
    return compareCount(`The least number of runs of ${cron} in one day`, 0, claimed);
  const hours = new Set(times.map((time) => Math.floor(time / 60))).size;
  if (
    /hour/i.test(period) &&
    hours < 24 &&
    claim.choose({ "only the hours in which it runs count": false, "every hour counts": true })
  )
    return compareCount(`The least number of runs of ${cron} in one hour`, 0, claimed);
  const perHour = times.length / hours;
  return compareCount(subject, /hour/i.test(period) ? perHour : times.length, claimed, {
    note: `That is one in which it runs at all.`,
  });
}

const RULES: Rule[] = [
  [wording`${CRON} ${FIRES} hourly`, ([cron = ""], claim) => interval(cron, "", "hour", claim)],
  [
    wording`${CRON} ${FIRES} in (${MONTH})(?: (\d{4}))?`,
    ([cron = "", month = "", year = ""], claim) => {
      const schedule = readSchedule(cron, claim);
      const days = (year ? daysOf(Number(year)) : everyDay()).filter(
        (date) => date.getUTCMonth() + 1 === numberIn(MONTHS, month),
      );
      const day = days
        .find((date) => schedule.firesOn(date))
        ?.toISOString()
        .slice(0, 10);
      return verdict(
        day !== undefined,
        `${cron} fires in ${month} ${year}`.trim(),
        day ? `It fires on ${day}, for example.` : "It fires on no day of that month.",
      );
    },
  ],
  [
    wording`(.+) (?:match(?:es)?|satisf(?:ies|y)|is (?:matched by|a (?:run|firing) of)) ${CRON}`,
    ([when = "", cron = ""], claim) => firesAt(cron, when, claim),
  ],
  [wording`${CRON} is (?:a )?valid(?: cron)?(?: expression| schedule)?`, ([cron = ""]) => validity(cron)],
  [
    wording`${CRON} (?:(?:is|are) equivalent to|is the same(?: schedule)? as|equals) ${CRON}`,
    (crons, claim) => {
      const [a, b] = crons.map((cron) => readSchedule(cron, claim));
      const odd = everyDay().find((date) => a?.firesOn(date) !== b?.firesOn(date));
      const explanation = odd
        ? `Only one fires on ${odd.toISOString().slice(0, 10)}.`
        : `They have the same days, and fire at ${[a, b].map((each) => each && timesOf(each)).join(" and at ")}.`;
      return verdict(
        !odd && String(a?.times) === String(b?.times),
        crons.join(" is equivalent to "),
        explanation,
      );
    },
  ],
  [
    wording`${NEXT} after (.+) (?:of|for) ${CRON} ${IS} (?:at |on )?(.+)`,
    ([from = "", cron = "", claimed = ""], claim) => next(cron, from, claimed, claim),
  ],
  [
    wording`after (.+?),? ${NEXT} (?:of|for) ${CRON} ${IS} (?:at |on )?(.+)`,
    ([from = "", cron = "", claimed = ""], claim) => next(cron, from, claimed, claim),
  ],
  [
    wording`${NEXT} (?:of|for) ${CRON} after (.+?) ${IS} (?:at |on )?(.+)`,
    ([cron = "", from = "", claimed = ""], claim) => next(cron, from, claimed, claim),
  ],
  [
    wording`after (.+?),? ${CRON} (?:next ${FIRES}|${FIRES} next) (?:at|on) (.+)`,
    ([from = "", cron = "", claimed = ""], claim) => next(cron, from, claimed, claim),
  ],
  [
    wording`${CRON} (?:next ${FIRES}|${FIRES} next) after (.+) (?:at|on) (.+)`,
    ([cron = "", from = "", claimed = ""], claim) => next(cron, from, claimed, claim),
  ],
  [
    wording`${CRON} (?:next ${FIRES}|${FIRES} next) (?:at|on) (.+) after (.+)`,
    ([cron = "", claimed = "", from = ""], claim) => next(cron, from, claimed, claim),
  ],
  [
    wording`${CRON} ${FIRES} (?:once )?every (\d+ )?(minute|hour)s?`,
    ([cron = "", amount = "", unit = ""], claim) => interval(cron, amount, unit, claim),
  ],
  [
    wording`${CRON} ${FIRES} (?:(${COUNT}) times|(once)|twice) (?:an?|per|each|every) (hour|day|week|year)`,
    ([cron = "", count = "", once = "", period = ""], claim) =>
      frequency(cron, count || (once ? "1" : "2"), period, claim),
  ],
  [
    wording`${CRON} ${FIRES} (?:(?:at|on) )?(.+)`,
    ([cron = "", when = ""], claim) => firesAt(cron, when, claim),
  ],
  [
    wording`${CRON} ${FIRES} (only )?(?:at (${TIME}) )?(?:on )?(?:every |each |a )?(.+?)(?: at (${TIME}))?`,
    ([cron = "", only = "", before = "", days = "", after = ""], claim) =>
      before && after ? undefined : recurs(cron, only, days, before || after, claim),
  ],
];

export function checkSchedule(claim: Claim): Finding | undefined {
  return firstRule(RULES, unquoted(claim.text), claim);
}
