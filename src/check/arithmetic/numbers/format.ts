import * as Q from "./rational.ts";
import * as R from "./real.ts";

/** About 300 digits. */
const MAX_BITS_IN_FULL = 1030;
const MAX_PLACES = 60;
const MAX_SHOWN_DENOMINATOR = 10_000n;

/** In full where that is short; otherwise its leading digits, and a mark that they go on. */
export function formatNumber(x: R.Real, digits = 15): string {
  const value = R.exactly(x);
  if (value) return inFull(value) ?? leadingDigits(value, digits);
  if (R.mayBeZero(x)) return "about 0";
  const [low, high] = [leadingDigits(x.low, digits), leadingDigits(x.high, digits)];
  return low === high ? low : `about ${(x.low.n > 0n ? high : low).replace(/\.?0*…/, "")}`;
}

/** `1/3`, for a number that has no end as a decimal but is short as a fraction. */
export function fractionBehind(x: R.Real): string | undefined {
  const value = R.exactly(x);
  if (!value || value.d > MAX_SHOWN_DENOMINATOR || Q.bits(value) > MAX_BITS_IN_FULL) return undefined;
  return inFull(value) === undefined ? `${value.n}/${value.d}` : undefined;
}

function inFull(value: Q.Rational): string | undefined {
  if (Q.bits(value) > MAX_BITS_IN_FULL) return undefined;
  const scaled = Q.toInteger(Q.multiply(value, Q.powerOfTen(MAX_PLACES)));
  return scaled === undefined ? undefined : trimZeros(withPoint(scaled, MAX_PLACES));
}

function withPoint(scaled: bigint, places: number): string {
  if (scaled < 0n) return `-${withPoint(-scaled, places)}`;
  const text = scaled.toString().padStart(places + 1, "0");
  return `${text.slice(0, text.length - places)}.${text.slice(text.length - places)}`;
}

function trimZeros(decimal: string): string {
  return decimal.replace(/\.0*$|(?<=[1-9])0+$/, "");
}

function leadingDigits(value: Q.Rational, digits: number): string {
  if (value.n === 0n) return "0";
  if (value.n < 0n) return `-${leadingDigits(Q.negate(value), digits)}`;
  const magnitude = Math.floor((Q.bitLength(value.n) - Q.bitLength(value.d)) * Math.log10(2));
  const places = digits - 1 - magnitude;
  const shift = 10n ** BigInt(Math.abs(places));
  const [top, bottom] = places < 0 ? [value.n, value.d * shift] : [value.n * shift, value.d];
  const scaled = top / bottom;
  const end = (text: string): string => (scaled * bottom === top ? trimZeros(text) : `${text}…`);
  if (places > 0 && magnitude > -10) return end(withPoint(scaled, places));
  const length = scaled.toString().length;
  return `${end(withPoint(scaled, length - 1))}e${length - 1 - places}`;
}
