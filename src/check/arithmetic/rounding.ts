import * as Q from "./numbers/rational.ts";
import * as R from "./numbers/real.ts";

/**
 * How a written number stands to the true one. `rounded`: it is the nearest at its own precision. `rough`: it is
 * only cut short, or only the nearest at a precision too coarse to mean much, as 1000 is for 1400.
 */
export type Fit = "rounded" | "rough" | "wrong";

const COARSE_TOLERANCE = R.exact(Q.rational(1n, 20n));

/** `step` is the value of the last digit written. */
export function fit(actual: R.Real, written: Q.Rational, step: Q.Rational): Fit {
  const error = R.abs(R.subtract(actual, R.exact(written)));
  const isWithin = (bound: Q.Rational): boolean => R.compare(error, R.exact(bound)) <= 0;
  if (isWithin(Q.multiply(step, Q.HALF))) return "rounded";
  if (isWithin(Q.multiply(withoutTrailingZeros(written, step), Q.HALF))) {
    return R.compare(error, R.multiply(R.abs(actual), COARSE_TOLERANCE)) <= 0 ? "rounded" : "rough";
  }
  const isCutShort =
    R.compare(error, R.exact(step)) < 0 && R.compare(R.abs(actual), R.exact(Q.abs(written))) > 0;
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
