import { DeclinedClaim } from "./errors.ts";
import { factorial, naturalNumber, nearest } from "./numbers/integers.ts";
import { exp, ln, logarithm, type OnSlowStep, power, root } from "./numbers/powers.ts";
import * as Q from "./numbers/rational.ts";
import * as R from "./numbers/real.ts";
import { align, merge, raiseUnits, type UnitOptions, unitless, type Value } from "./value.ts";

export interface FunctionContext extends UnitOptions {
  charge: OnSlowStep;
}

interface MathFunction {
  /** The most arguments that it takes. */
  most: number;
  apply(first: Value, rest: Value[], workspace: FunctionContext): Value;
}

const MAX_GCD_BITS = 2048;
const MAX_PLACES = 1000;

/** A function of plain numbers. Its second argument is undefined if the claim gives none. */
function numeric(
  most: number,
  compute: (x: R.Real, y: R.Real | undefined, charge: OnSlowStep) => R.Real,
): MathFunction {
  return {
    most,
    apply(first, [second], workspace) {
      const [x, y] = [first, second].map((value) => value && unitless(value, "This function", workspace));
      return { ...first, real: compute(x ?? first.real, y, workspace.charge) };
    },
  };
}

function required<Argument>(second: Argument | undefined, name: string): Argument {
  if (second === undefined) throw new DeclinedClaim(`${name} needs two arguments.`);
  return second;
}

function rounding(round: (value: Q.Rational) => bigint): MathFunction {
  return numeric(1, (x) => R.integer(R.rounded(x, round)));
}

function roundTo(x: R.Real, places: R.Real | undefined): R.Real {
  const whole = places ? R.toInteger(places) : 0n;
  if (whole === undefined || Math.abs(Number(whole)) > MAX_PLACES) {
    throw new DeclinedClaim(`round needs a whole number of places, at most ${MAX_PLACES}.`);
  }
  const scale = R.exact(Q.powerOfTen(Number(whole)));
  return R.divide(R.integer(nearest(R.multiply(x, scale))), scale);
}

function extreme(pick: (a: Q.Rational, b: Q.Rational) => Q.Rational): MathFunction {
  const join = (a: R.Real, b: R.Real): R.Real => R.between(pick(a.low, b.low), pick(a.high, b.high));
  return {
    most: Infinity,
    apply: (first, rest, workspace) => rest.reduce((best, next) => merge(best, next, workspace, join), first),
  };
}

function sum(first: Value, rest: Value[], workspace: FunctionContext): Value {
  return rest.reduce((total, next) => merge(total, next, workspace, R.add), first);
}

function mean(first: Value, rest: Value[], workspace: FunctionContext): Value {
  const total = sum(first, rest, workspace);
  return { ...total, real: R.divide(total.real, R.integer(BigInt(rest.length + 1))) };
}

function median(first: Value, rest: Value[], workspace: FunctionContext): Value {
  const sorted = [first, ...rest].sort((a, b) => {
    const [x, y] = align(a, b, workspace);
    return R.compare(x.real, y.real);
  });
  const [low = first, ...high] = sorted.slice(rest.length >> 1, ((rest.length + 1) >> 1) + 1);
  return mean(low, high, workspace);
}

function ofTwoNaturals(name: string, compute: (a: bigint, b: bigint) => bigint): MathFunction {
  return numeric(2, (x, y, charge) => {
    const [a, b] = [naturalNumber(x, name), naturalNumber(required(y, name), name)];
    const size = Q.bitLength(a | b);
    if (size > MAX_GCD_BITS) throw new DeclinedClaim(`${name} takes numbers of up to ${MAX_GCD_BITS} bits.`);
    if (size > 128) charge();
    return R.integer(compute(a, b));
  });
}

function takeRoot(x: Value, degree: bigint, { charge }: FunctionContext): Value {
  const real = root(x.real, degree, charge);
  return { ...x, real, units: raiseUnits(x.units, R.exact(Q.rational(1n, degree))) };
}

export function raise(base: Value, exponent: Value, workspace: FunctionContext): Value {
  const times = unitless(exponent, "An exponent", workspace);
  return { ...base, real: power(base.real, times, workspace.charge), units: raiseUnits(base.units, times) };
}

function logToBase(x: R.Real, base: R.Real | undefined, charge: OnSlowStep): R.Real {
  if (base) return logarithm(x, base, charge);
  throw new DeclinedClaim("log has several readings. Write ln, log10, log2 or log(x, base).");
}

export const FUNCTIONS = new Map<string, MathFunction>(
  Object.entries<MathFunction>({
    abs: { most: 1, apply: (x) => ({ ...x, real: R.abs(x.real) }) },
    min: extreme(R.least),
    max: extreme(R.greatest),
    sum: { most: Infinity, apply: sum },
    mean: { most: Infinity, apply: mean },
    average: { most: Infinity, apply: mean },
    median: { most: Infinity, apply: median },
    floor: rounding(Q.floor),
    ceil: rounding(Q.ceil),
    trunc: rounding(({ n, d }) => n / d),
    round: numeric(2, roundTo),
    sqrt: { most: 1, apply: (x, _, workspace) => takeRoot(x, 2n, workspace) },
    cbrt: { most: 1, apply: (x, _, workspace) => takeRoot(x, 3n, workspace) },
    root: {
      most: 2,
      apply: (x, [degree], workspace) =>
        takeRoot(x, naturalNumber(unitless(required(degree, "root"), "root", workspace), "root"), workspace),
    },
    pow: { most: 2, apply: (x, [y], workspace) => raise(x, required(y, "pow"), workspace) },
    exp: numeric(1, (x, _, charge) => exp(x, charge)),
    ln: numeric(1, (x, _, charge) => ln(x, charge)),
    log: numeric(2, logToBase),
    log2: numeric(1, (x, _, charge) => logarithm(x, R.integer(2n), charge)),
    log10: numeric(1, (x, _, charge) => logarithm(x, R.integer(10n), charge)),
    factorial: numeric(1, (x) => R.integer(factorial(naturalNumber(x, "A factorial")))),
    gcd: ofTwoNaturals("gcd", Q.gcd),
    lcm: ofTwoNaturals("lcm", (a, b) => (a * b) / (Q.gcd(a, b) || 1n)),
    xor: ofTwoNaturals("xor", (a, b) => a ^ b),
  }),
);
