import * as Q from "./rational.ts";
import * as R from "./real.ts";

const MAX_EXACT_DIGITS = 120;
const SHOWN_DIGITS = 15;

/** In full where that is short; otherwise its leading digits, and a mark that they go on. */
export function formatNumber(x: R.Real, digits = SHOWN_DIGITS): string {
  const value = R.exactly(x);
  if (!value) return R.mayBeZero(x) ? "about 0" : `about ${significant(x.low, digits, Q.HALF)}`;
  if (Q.bits(value) < MAX_EXACT_DIGITS * Math.log2(10)) {
    const places = value.d === 1n ? 0 : Q.bitLength(value.d);
    const scaled = Q.toInteger(Q.multiply(value, Q.powerOfTen(places)));
    if (scaled !== undefined && places <= MAX_EXACT_DIGITS) return withPoint(scaled, places);
    if (value.d < 1_000_000_000n) return `${value.n}/${value.d} (${significant(value, digits, Q.ZERO, "…")})`;
  }
  return `about ${significant(value, digits, Q.HALF)}`;
}

function withPoint(scaled: bigint, places: number): string {
  if (scaled < 0n) return `-${withPoint(-scaled, places)}`;
  const text = scaled.toString().padStart(places + 1, "0");
  const point = text.length - places;
  const fraction = text.slice(point).replace(/0+$/, "");
  return text.slice(0, point) + (fraction && `.${fraction}`);
}

function significant(value: Q.Rational, digits: number, carry: Q.Rational, mark = ""): string {
  if (value.n === 0n) return "0";
  if (value.n < 0n) return `-${significant(Q.negate(value), digits, carry, mark)}`;
  const magnitude = Math.floor((Q.bitLength(value.n) - Q.bitLength(value.d)) * Math.log10(2));
  const places = digits - 1 - magnitude;
  const shift = 10n ** BigInt(Math.abs(places));
  const scaled = Q.floor(
    Q.add(Q.multiply(value, places < 0 ? { n: 1n, d: shift } : { n: shift, d: 1n }), carry),
  );
  if (places > 0 && magnitude > -10) return withPoint(scaled, places) + mark;
  const length = scaled.toString().length;
  return `${withPoint(scaled, length - 1)}${mark}e${length - 1 - places}`;
}
