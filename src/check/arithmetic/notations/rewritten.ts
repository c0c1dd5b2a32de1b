// Notations that group the signs differently, so that the claim must be parsed afresh.
import { DAY_MS } from "../../../time.ts";
import type { Reading } from "../evaluate.ts";
import * as Q from "../numbers/rational.ts";
import type { ClaimFeatures, Notation } from "./notation.ts";

const SHORT_DATE = /(?<![\d.,])(\d\d?)(?:\/|-|\.| \/ )(\d\d?)(?![\d.,])/g;
const PACKED_DATE = /(?<![\d.,])((?:19|20)\d\d)(0[1-9]|1[0-2])(\d\d)?(?![\d.,])/g;
const MIXED_RUN = /(?<![\w.,])[\d.]+(?: ?[-+*/×÷] ?[\d.]+){2,8}/g;
const YEARS = [
  { year: 2023, days: 365n },
  { year: 2024, days: 366n },
];

export function rewrittenNotations({ text }: ClaimFeatures): Notation[] {
  const rewritten: Notation[] = [
    ...shortDates(text),
    { condition: "the numbers are dates such as 20240131", text: packedDates(text), reading: {} },
    { condition: "a comma is the decimal point", text: withDecimalCommas(text), reading: {} },
    { condition: "it is worked from left to right", text: text.replace(MIXED_RUN, leftToRight), reading: {} },
  ];
  return rewritten.filter((notation) => notation.text !== text);
}

/** Days since 1970, if there is such a date. */
function dayNumber(year: number, month: number, day: number): number | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 ? date.getTime() / DAY_MS : undefined;
}

function shortDates(text: string): Notation[] {
  // One alone has nothing to be compared with.
  if ((text.match(SHORT_DATE)?.length ?? 0) < 2) return [];
  return ["month and day", "day and month"].flatMap((order, dayFirst) =>
    YEARS.flatMap(({ year, days }): Notation[] => {
      let dates = 0;
      const counted = text.replace(SHORT_DATE, (written, first: string, second: string) => {
        const day = dayNumber(year, Number(dayFirst ? second : first), Number(dayFirst ? first : second));
        if (day === undefined) return written;
        dates++;
        return `${day - Date.UTC(year, 0, 1) / DAY_MS}`;
      });
      if (dates < 2) return [];
      const yearly: Reading = { store: (value) => Q.modulo(value, Q.rational(days)) };
      const notation = { condition: `the numbers are dates, as ${order}`, text: counted };
      return [
        { ...notation, reading: {} },
        { ...notation, reading: yearly },
      ];
    }),
  );
}

function packedDates(text: string): string {
  return text.replace(PACKED_DATE, (written, year: string, month: string, day?: string) => {
    if (day === undefined) return `${Number(year) * 12 + Number(month)}`;
    return `(${dayNumber(Number(year), Number(month), Number(day)) ?? written})`;
  });
}

function withDecimalCommas(text: string): string {
  return text.replace(/(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?![\d.,])/g, (number, mark: string) =>
    number.replace(mark, mark === "," ? "." : ""),
  );
}

function leftToRight(run: string): string {
  return run.split(/(?<=\d)(?= ?[-+*/×÷])/).reduce((sofar, step) => `(${sofar}${step})`);
}
