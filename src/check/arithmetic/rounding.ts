import { literal } from "./expression.ts";
import * as Q from "./numbers/rational.ts";
import * as R from "./numbers/real.ts";
import type { Sides } from "./sides.ts";

/**
 * How a written number stands to the true one. `rounded`: it is the nearest at its own precision. `rough`: it is
 * only cut short, or only the nearest at a precision too coarse to mean much, as 1000 is for 1400.
 */
export type Fit = "rounded" | "rough" | "wrong";

// The largest errors that pass for a rounding, as shares of the true value.
const AT_LAST_DIGIT = Q.rational(1n, 4n);
const AT_TRAILING_ZEROS = Q.rational(1n, 20n);

/** Undefined when the claimed side is not a decimal number, and so has no precision. */
export function roundingFit({ claimed, actual, stated, evaluator }: Sides): Fit | undefined {
  const quantity = literal(claimed);
  const written = R.exactly(stated.real);
  if (!quantity?.step || !written) return undefined;
  const scale = evaluator.multiplierOf(quantity);
  return fit(R.divide(actual.real, R.exact(scale)), Q.divide(written, scale), quantity.step);
}

function fit(actual: R.Real, written: Q.Rational, step: Q.Rational): Fit {
  const error = R.abs(R.subtract(actual, R.exact(written)));
  const isWithin = (bound: Q.Rational): boolean => R.order(error, R.exact(bound)) !== 1;
  const unlessCoarse = (share: Q.Rational): Fit =>
    isWithin(Q.multiply(R.abs(actual).low, share)) ? "rounded" : "rough";
  if (isWithin(Q.multiply(step, Q.HALF))) return unlessCoarse(AT_LAST_DIGIT);
  if (isWithin(Q.multiply(withoutTrailingZeros(written, step), Q.HALF)))
    return unlessCoarse(AT_TRAILING_ZEROS);
  const isCutShort =
    R.order(error, R.exact(step)) === -1 && R.order(R.abs(actual), R.exact(Q.abs(written))) === 1;
  return isCutShort ? "rough" : "wrong";
}

/** The zeros that end 1200 may only hold places; those that end 1.200 are digits. */
function withoutTrailingZeros(written: Q.Rational, step: Q.Rational): Q.Rational {
  const digits = Q.toInteger(Q.divide(written, step));
  if (!digits || Q.toInteger(step) === undefined) return step;
  const text = digits.toString();
  return Q.multiply(
    step,
    Q.powerOfTen(text.length - 1 - Array.from(text).findLastIndex((digit) => digit !== "0")),
  );
}
