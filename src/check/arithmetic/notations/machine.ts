// A claim as a program would compute it.

import { memoize } from "../../../memoize.ts";
import { DeclinedClaim } from "../errors.ts";
import type { Reading } from "../evaluate.ts";
import type { Expression } from "../expression.ts";
import * as Q from "../numbers/rational.ts";
import type { ClaimFeatures, Notation } from "./notation.ts";

type Round = (value: Q.Rational) => bigint;

const WIDTHS = [32, 64, 128, 256];
/** Nobody keeps money in these. One bit is a truth value. */
const SMALL_WIDTHS = [1, 8, 16];
const DOUBLE = { name: "64-bit floating point, as in JavaScript or Python", digits: 53, maxExponent: 1023 };
const FLOATS = [DOUBLE, { name: "32-bit floating point", digits: 24, maxExponent: 127 }];
const SMALL_FLOATS = [
  { name: "16-bit floating point", digits: 11, maxExponent: 15 },
  { name: "bfloat16", digits: 8, maxExponent: 127 },
];

const truncate: Round = ({ n, d }) => n / d;

export function machineNotations(shape: ClaimFeatures): Notation[] {
  return [...floats(shape), ...divisions(shape), ...fixedWidths(shape), ...carets(shape)];
}

function floats({ quantities, isBare, isDecimal }: ClaimFeatures): Notation[] {
  const largest = Math.max(...quantities.map(({ numeral }) => exponentOf(numeral)));
  const formats = isDecimal ? FLOATS : [...FLOATS, ...SMALL_FLOATS];
  return formats
    .filter((format) => format === DOUBLE || largest <= format.maxExponent)
    .map((format) => ({
      condition: `it is computed in ${format.name}`,
      reading: { store: (value) => nearestFloat(value, format) },
      noted: isBare && format === DOUBLE ? "always" : undefined,
    }));
}

function powerOfTwo(exponent: number): Q.Rational {
  const size = 1n << BigInt(Math.abs(exponent));
  return exponent < 0 ? { n: 1n, d: size } : { n: size, d: 1n };
}

/** The place of the leading binary digit. */
function exponentOf(value: Q.Rational): number {
  const guess = Q.bitLength(value.n) - Q.bitLength(value.d);
  return Q.compare(Q.abs(value), powerOfTwo(guess)) < 0 ? guess - 1 : guess;
}

/** Rounds as IEEE 754 does: to the nearest, and a tie to the even. */
function nearestFloat(value: Q.Rational, { digits, maxExponent }: typeof DOUBLE): Q.Rational {
  const exponent = exponentOf(value);
  if (exponent > maxExponent) throw new DeclinedClaim("It overflows.");
  const step = powerOfTwo(Math.max(exponent, 1 - maxExponent) - digits + 1);
  const raised = Q.add(Q.divide(value, step), Q.HALF);
  const steps = Q.floor(raised);
  const isOddTie = Q.toInteger(raised) !== undefined && steps % 2n !== 0n;
  return Q.multiply(Q.rational(isOddTie ? steps - 1n : steps), step);
}

/**
 * Whether C would give it an integer type: `7 / 2`, but not `7.0 / 2`. Every part of a claim is asked about in every
 * notation, and each answer needs those of its own parts.
 */
const isInteger = memoize(hasIntegerParts);

function hasIntegerParts(expression: Expression): boolean {
  switch (expression.kind) {
    case "quantity":
      return !expression.percent && !/^\D*\d*\./.test(expression.text) && !/\de-/i.test(expression.text);
    case "operation":
      return isInteger(expression.left) && isInteger(expression.right);
    case "negation":
      return isInteger(expression.operand);
    case "ambiguity":
      return isInteger(expression.usual);
    case "call":
      return !/^(?:sqrt|cbrt|root|exp|ln|log)/.test(expression.name) && expression.args.every(isInteger);
    case "constant":
      return false;
  }
}

function divisions({ text }: ClaimFeatures): Notation[] {
  if (!/[/÷⁄∕]|divided|half/i.test(text)) return [];
  const rounding = (round: Round): Reading => ({
    store: (value, expression) => (isInteger(expression) ? Q.rational(round(value)) : value),
  });
  return [
    { condition: "its division is that of integers", reading: rounding(truncate), noted: "if equal" },
    { condition: "its division rounds down", reading: rounding(Q.floor) },
    { condition: "its division rounds up", reading: rounding(Q.ceil) },
  ];
}

function fixedWidths({ text, quantities, operands, stated, isBare, isDecimal }: ClaimFeatures): Notation[] {
  // Powers and functions are the writing of mathematics, and an overflow is no news there.
  const isCode =
    isBare && !/\^|\*\*|!(?![=(])|[^\d\s_()+\-*/%<>=&|!]/.test(text.replace(/0x[\da-f]+|0[bo]/gi, "0"));
  const integers = (fit: (value: bigint) => bigint, casts: boolean): Reading => ({
    store(value, expression) {
      if (!isInteger(expression) || (stated.has(expression) && !casts)) return value;
      // A quotient with a fraction is left to `divisions`.
      const whole = Q.toInteger(value);
      return whole === undefined ? value : Q.rational(fit(whole));
    },
  });
  return (isDecimal ? WIDTHS : [...SMALL_WIDTHS, ...WIDTHS]).flatMap((bits) => {
    const fits = ({ numeral }: { numeral: Q.Rational }): boolean => Q.floor(numeral) >> BigInt(bits) === 0n;
    const allFit = quantities.every(fits);
    if (!operands.every(fits) || (bits === 1 && !allFit)) return [];
    return (bits === 1 ? [false] : [false, true]).flatMap((signed): Notation[] => {
      const type = `${signed ? "signed" : "unsigned"} ${bits}-bit integers`;
      const wrap = (value: bigint): bigint =>
        signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
      const least = signed ? -(1n << BigInt(bits - 1)) : 0n;
      const most = least + (1n << BigInt(bits)) - 1n;
      const clamp = (value: bigint): bigint => (value < least ? least : value > most ? most : value);
      const condition = `it is computed in ${type}`;
      // Whoever writes out a result that the type cannot hold is not thinking of that type.
      const isLikely = text.includes("<<") || quantities.every(({ numeral }) => Q.floor(numeral) <= most);
      const isCommon = signed && (bits === 32 || bits === 64);
      const noted = !isCode || bits === 1 ? undefined : isCommon && isLikely ? "always" : "if equal";
      // JavaScript, Java and C# take a shift's distance modulo the width.
      const operate: Reading["operate"] = (operator, a, b) =>
        operator === "<<" && bits >= 32 ? a << BigInt.asUintN(Math.log2(bits), b) : undefined;
      const wrapping: Notation = { condition, reading: { ...integers(wrap, false), operate }, noted };
      if (!allFit) return [wrapping];
      return [
        wrapping,
        { condition, reading: integers(wrap, true) },
        { condition: `${condition} that saturate`, reading: integers(clamp, false) },
      ];
    });
  });
}

function carets({ text, isBare }: ClaimFeatures): Notation[] {
  if (!isBare || !text.includes("^")) return [];
  const operate: Reading["operate"] = (operator, a, b) => (operator === "^" ? a ^ b : undefined);
  return [{ condition: "^ is an exclusive or", reading: { operate }, noted: "if equal" }];
}
