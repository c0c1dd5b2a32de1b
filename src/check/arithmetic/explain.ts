import { type Expression, literal, show } from "./expression.ts";
import { formatNumber, fractionBehind } from "./numbers/format.ts";
import * as R from "./numbers/real.ts";
import { roundingFit } from "./rounding.ts";
import type { Sides } from "./sides.ts";
import { withUnits } from "./units.ts";
import type { Value } from "./value.ts";

const MAX_QUOTED = 120;
/** The digits shown of a number that goes on. The most is fewer than are known of an irrational. */
const DIGITS = { least: 15, most: 38 };

/** `sign` is the order of the actual value against the stated one. */
export function explainOrder(sides: Sides, sign: number): string {
  if (sign !== 0) return contrast(sides, sign < 0 ? "less than" : "greater than");
  const both = amount(sides.actual, sides);
  return literal(sides.claimed) ? `${quote(sides.worked)} is exactly ${both}.` : `Both sides are ${both}.`;
}

export function explainFalseEquation(sides: Sides): string {
  // One whole number claimed for another is a slip far more often than a rounding.
  const isWhole = R.toInteger(sides.actual.real) !== undefined && !/[a-z]/.test(show(sides.claimed));
  const isRounding = !isWhole && roundingFit(sides) === "rounded";
  return (
    contrast(sides, "not") + (isRounding ? " The claim is right as a rounding: write ≈ to claim that." : "")
  );
}

export function explainRounding(sides: Sides, holds: boolean): string {
  return `${subject(sides, ", which")} ${holds ? "rounds" : "does not round"} to ${quote(sides.claimed)}.`;
}

export function askForTolerance(sides: Sides): string {
  const near = `${subject(sides, ", which")} may or may not be close enough to ${quote(sides.claimed)}.`;
  return `${near} State a tolerance, as in abs(a - b) < 0.01.`;
}

function isEvident(sides: Sides): boolean {
  return quote(sides.worked) === amount(sides.actual, sides);
}

/** `2 + 2 is 4, which`, or just `4`. */
function subject(sides: Sides, link: string): string {
  const worked = quote(sides.worked);
  return isEvident(sides) ? worked : `${worked} is ${amount(sides.actual, sides)}${link}`;
}

function contrast(sides: Sides, relation: string): string {
  const { claimed, stated } = sides;
  const opening =
    relation === "not" && !isEvident(sides) ? subject(sides, ",") : `${subject(sides, ", which")} is`;
  const other = literal(claimed) ? quote(claimed) : `${quote(claimed)}, which is ${amount(stated, sides)}`;
  return `${opening} ${relation} ${other}.${hiddenGap(sides)}`;
}

/** The difference, when it lies beyond the digits shown. */
function hiddenGap({ actual, stated }: Sides): string {
  const gap = R.abs(R.subtract(actual.real, stated.real));
  const isCut = [actual, stated].some(({ real }) => /…|about/.test(formatNumber(real)));
  const isSmall =
    R.order(R.multiply(gap, R.integer(10n ** BigInt(DIGITS.least - 2))), R.abs(stated.real)) === -1;
  return isCut && isSmall ? ` They differ by ${formatNumber(gap, 6)}.` : "";
}

/** A value in the terms of the claimed side, with more digits than that has. */
function amount({ real, units }: Value, { claimed, worked }: Sides): string {
  const quantity = literal(claimed);
  const written = quantity?.text.replace(/\D/g, "").length ?? 0;
  const digits = Math.min(DIGITS.most, Math.max(DIGITS.least, written + 3));
  if (quantity?.percent)
    return withUnits(`${formatNumber(R.multiply(real, R.integer(100n)), digits)}%`, units);
  const fraction = fractionBehind(real);
  const isNews = fraction !== undefined && fraction !== show(worked).replaceAll(" ", "");
  return withUnits(formatNumber(real, digits), units) + (isNews ? ` (${withUnits(fraction, units)})` : "");
}

function quote(expression: Expression): string {
  const text = show(expression);
  return text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text;
}
