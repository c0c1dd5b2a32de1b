import type { Reading } from "./evaluate.ts";
import type { Quantity } from "./expression.ts";
import * as Q from "./numbers/rational.ts";
import type { Unit } from "./units.ts";

export interface OtherReading {
  /** The claim to read, where that is not the one given. */
  text?: string;
  reading: Reading;
  /** Completes "the verdict may differ if …". */
  condition: string;
}

const MAX_FACTORS = 6;
const MAX_UNITS = 6;
/** The end of the 2 in `2 + 3 million`. */
const SHARED_SCALE = /(?<=\d)(?= ?[+-] ?[\d.]+ (dozen|hundred|thousand|[mb]illion|trillion)\b)/g;

/** What the author of a false claim may have meant instead. It is refuted only if none of these makes it true. */
export function otherReadings(text: string, quantities: Quantity[]): OtherReading[] {
  const units = [...new Set(quantities.flatMap((quantity) => [...quantity.units.keys()]))];
  const readings: OtherReading[] = [];
  const binaryPrefixes = mayMeanBinary(quantities, units);
  if (binaryPrefixes) {
    const condition = "kilo, mega and giga are powers of 1,024. Write KiB, MiB or GiB for those";
    readings.push({ reading: { binaryPrefixes }, condition });
  }
  if (mayConvertByHand(quantities, units)) {
    const condition = "a bare number in it converts between units. Give that number its unit, as in 60 min/h";
    readings.push({ reading: { noConversions: true }, condition });
  }
  const inBillions = text.replace(/(?<=\d)B\b/g, " billion");
  if (inBillions !== text && units.some(({ symbol }) => symbol === "bytes")) {
    readings.push({ text: inBillions, reading: {}, condition: "B means billion. Write bytes or billion" });
  }
  const scaledAlike = text.replace(SHARED_SCALE, " $1");
  if (scaledAlike !== text) {
    const condition = "a word such as million applies to both terms of a sum. Write the numbers in full";
    readings.push({ text: scaledAlike, reading: {}, condition });
  }
  if (text.endsWith("!")) {
    const condition = "the closing ! is punctuation. Remove it, or write factorial(n)";
    readings.push({ text: text.slice(0, -1), reading: {}, condition });
  }
  return readings;
}

/** Whoever writes GiB knows the difference. */
function mayMeanBinary(quantities: Quantity[], units: Unit[]): boolean {
  if (units.some(({ symbol }) => /^.i(?:B|bit)$/.test(symbol))) return false;
  return (
    units.some(({ binarySize }) => binarySize) ||
    quantities.some(({ multiplier, binaryMultiplier }) => Q.compare(multiplier, binaryMultiplier) !== 0)
  );
}

/** `2 hours * 60 = 120 minutes`: some of the bare numbers multiply to the ratio of two units. */
function mayConvertByHand(quantities: Quantity[], units: Unit[]): boolean {
  if (units.length < 2) return false;
  const products = quantities
    .filter((quantity) => quantity.units.size === 0 && Q.bits(quantity.numeral) < 64)
    .slice(0, MAX_FACTORS)
    .reduce((found, { numeral }) => [...found, ...found.map((product) => product * toNumber(numeral))], [1])
    .filter((product) => product !== 1);
  const some = units.slice(0, MAX_UNITS);
  const ratios = some.flatMap((a) =>
    some
      .filter((b) => b !== a && b.dimension === a.dimension)
      .flatMap((b) => [Q.divide(a.size, b.size), Q.divide(a.binarySize ?? a.size, b.binarySize ?? b.size)]),
  );
  // Areas, volumes and rates need several ratios at once: `10 m/s * 3.6 = 36 km/h`.
  const single = [...new Set(ratios.map(toNumber))];
  const factors = single.flatMap((a) => [a, a ** 3, ...single.map((b) => a * b)]);
  // People round their factors: 2.2 pounds to the kilogram, 1.6 kilometres to the mile.
  return factors.some((factor) => products.some((product) => Math.abs(product / factor - 1) < 0.02));
}

function toNumber({ n, d }: Q.Rational): number {
  return Number(n) / Number(d);
}
