import { Temporal } from "temporal-polyfill";
import {
  answer,
  type Claim,
  type Finding,
  opposite,
  property,
  type Rule,
  verdict,
  wording,
} from "../engine.ts";
import { COUNT, compareCount, IS } from "../relations.ts";
import { DATE, findDate, MONTH, MONTHS, numberIn, readMoment, show, WEEKDAY, WEEKDAYS } from "./moments.ts";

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

export const CALENDAR_RULES: Rule[] = [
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
];
