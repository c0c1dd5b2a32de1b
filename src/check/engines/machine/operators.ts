import { DeclinedClaim } from "../../arithmetic/errors.ts";
import * as Q from "../../arithmetic/numbers/rational.ts";
import { COMPARISONS, unreadable } from "./syntax.ts";
import {
  big,
  bool,
  clamp,
  compareExactly,
  exactly,
  Fault,
  fits,
  float,
  type Int,
  type IntType,
  type Machine,
  type NumberType,
  nearest,
  signed,
  toNumber,
  unsigned,
  type Value,
  wrap,
  zeroLike,
} from "./values.ts";

const MAX_BITS = 8192;

export const undefinedBehaviour = (what: string): Fault =>
  new Fault("undefined", `It is undefined behaviour in C: ${what}. No result can be relied on.`);
export const throws = (what: string): Fault => new Fault("throws", `It has no value: ${what}.`);
const mismatch = (): DeclinedClaim =>
  new DeclinedClaim("The language does not allow that operator on those types. Convert one of them.");

export function truth(x: Value, { language }: Machine): boolean {
  if (x.kind === "bool") return x.value;
  if (language === "java" || language === "go" || language === "rust") throw mismatch();
  return language === "javascript" ? Boolean(x.value) : toNumber(x) !== 0;
}

/** A cast, or a conversion. */
export function convert(x: Value, type: NumberType, machine: Machine): Value {
  if (x.kind === "bool" && (machine.language === "java" || machine.language === "go")) throw mismatch();
  if (type.kind === "float") return float(toNumber(x), type.bits);
  if (x.kind === "int" || x.kind === "bool") return wrap(BigInt(x.value), type);
  if (x.kind === "constant" && x.whole) return wrap(x.value.n, type);
  const value = toNumber(x);
  const whole = BigInt(Math.trunc(Math.max(-1e300, Math.min(1e300, value || 0))));
  if (machine.language === "rust") return clamp(whole, type);
  if (machine.language === "java") return wrap(clamp(whole, signed(Math.max(32, type.bits))).value, type);
  if (Number.isFinite(value) && fits(whole, type)) return wrap(whole, type);
  if (machine.language === "c") throw undefinedBehaviour(`${value} does not fit the integer type`);
  throw new DeclinedClaim(`${value} does not fit the integer type, so the result depends on the processor.`);
}

/** What an operand becomes before any operator sees it. */
function promote(x: Value, { language }: Machine): Value {
  if (x.kind === "bool" && language === "python") return big(BigInt(x.value));
  if (x.kind === "bool" && language === "javascript") return float(Number(x.value));
  const isNarrow = x.kind === "int" ? x.bits < 32 : x.kind === "bool" && language === "c";
  return isNarrow && (language === "c" || language === "java") ? wrap(BigInt(toNumber(x)), signed(32)) : x;
}

/** Both operands in one type. */
function balance(a: Value, b: Value, machine: Machine): [Value, Value] {
  const { language } = machine;
  if (a.kind === "bool" || b.kind === "bool" || (a.kind === "constant" && b.kind === "constant"))
    return [a, b];
  if (a.kind === "constant") {
    const [y, x] = balance(b, a, machine);
    return [x, y];
  }
  if (b.kind === "constant") {
    const whole = Q.toInteger(b.value);
    if (a.kind === "int" && (whole === undefined || !fits(whole, a)))
      throw new DeclinedClaim("It does not compile: a constant does not fit the type beside it.");
    return [a, convert(b, a, machine)];
  }
  if (
    a.kind === b.kind &&
    a.bits === b.bits &&
    (a.kind === "float" || (b.kind === "int" && a.signed === b.signed))
  )
    return [a, b];
  if (language === "javascript") throw throws("mixing a BigInt with a number throws a TypeError");
  if (language === "go" || language === "rust") throw mismatch();
  const rank = (x: NumberType): number =>
    x.kind === "float" ? 1000 + x.bits : Math.min(x.bits, 999) + (x.signed ? 0 : 1);
  const type = rank(a) > rank(b) ? a : b;
  if (language === "python" && [a, b].some((x) => x.kind === "int" && !Number.isFinite(Number(x.value))))
    throw throws("an int too large for a float raises OverflowError");
  return [convert(a, type, machine), convert(b, type, machine)];
}

/** What the language does with a result that may not fit. */
export function store(value: bigint, type: IntType, machine: Machine): Int {
  if (Q.bitLength(value) > MAX_BITS) throw tooLarge();
  const wrapped = wrap(value, type);
  if (wrapped.value === value) return wrapped;
  if (machine.language === "c" && type.signed)
    throw undefinedBehaviour(`${value} overflows a signed ${type.bits}-bit integer`);
  if (machine.language === "rust")
    throw new Fault(
      "overflow",
      `It overflows: a debug build panics, and a release build gives ${wrapped.value}. Use a wrapping_ method to say which.`,
    );
  machine.notes.add(WRAPS);
  return wrapped;
}

export const WRAPS = "An integer wraps around.";
const tooLarge = (): DeclinedClaim => new DeclinedClaim(`A number in it has over ${MAX_BITS} bits.`);

export function unaryOperation(operator: string, operand: Value, machine: Machine): Value {
  const { language } = machine;
  if (operator === "!" && !(language === "rust" && operand.kind === "int"))
    return bool(!truth(operand, machine));
  const x = promote(operand, machine);
  if (x.kind === "bool") throw mismatch();
  if (operator === "+")
    return x.kind === "int" && language === "javascript" ? binaryOperation("+", x, float(0), machine) : x;
  if (operator === "-") {
    if (x.kind === "int" && !x.signed && language === "rust") throw mismatch();
    if (x.kind === "constant") return { ...x, value: Q.negate(x.value) };
    return x.kind === "int" ? store(-x.value, x, machine) : { ...x, value: -x.value };
  }
  if (x.kind === "int") return wrap(~x.value, x);
  if (x.kind === "constant" && x.whole) return { ...x, value: Q.rational(~x.value.n) };
  if (language === "javascript") return float(~toNumber(x));
  throw mismatch();
}

function compare(operator: string, left: Value, right: Value, machine: Machine): boolean {
  const { language } = machine;
  if (operator.length === 3 && left.kind !== right.kind) return operator === "!==";
  const [a, b] = [promote(left, machine), promote(right, machine)];
  if ((a.kind === "bool") !== (b.kind === "bool")) throw mismatch();
  const order =
    language === "python" || language === "javascript"
      ? compareExactly(a, b)
      : compareExactly(...balance(a, b, machine));
  if (operator.startsWith("!")) return order !== 0;
  return (
    (order === 0 && operator.endsWith("=")) ||
    (order < 0 && operator.startsWith("<")) ||
    (order > 0 && operator.startsWith(">"))
  );
}

export function binaryOperation(operator: string, left: Value, right: Value, machine: Machine): Value {
  if (COMPARISONS.includes(operator)) return bool(compare(operator, left, right, machine));
  const [x, y] = [promote(left, machine), promote(right, machine)];
  if (operator === "^") machine.notes.add("Here ^ is XOR, not a power.");
  if (
    machine.language === "python" &&
    left.kind === "bool" &&
    right.kind === "bool" &&
    "&|^".includes(operator)
  )
    return bool(truth(binaryOperation(operator, x, y, machine), machine));
  if (/<<|>>/.test(operator) && machine.language !== "javascript") return shift(operator, x, y, machine);
  const [a, b] = balance(x, y, machine);
  if (a.kind === "float" && b.kind === "float")
    return float(onFloats(operator, a.value, b.value, machine), a.bits);
  if (a.kind === "int" && b.kind === "int")
    return /<<|>>/.test(operator) ? shift(operator, a, b, machine) : onInts(operator, a, b.value, machine);
  if (a.kind !== "constant" || b.kind !== "constant") throw mismatch();
  if (b.value.n === 0n && "/%".includes(operator))
    throw new DeclinedClaim(
      "It does not compile as constants. In variables, an integer divided by zero panics and a float gives an infinity or NaN.",
    );
  if (a.whole && b.whole) return constant(onInts(operator, big(a.value.n), b.value.n, machine));
  const exact = { "+": Q.add, "-": Q.subtract, "*": Q.multiply, "/": Q.divide }[operator];
  if (!exact) throw mismatch();
  machine.notes.add("Untyped constants are exact in Go. In float64 variables the result may differ.");
  const value = exact(a.value, b.value);
  if (Q.bits(value) > MAX_BITS) throw tooLarge();
  if (!Number.isFinite(nearest(value))) throw new DeclinedClaim("The constant is too large for a float64.");
  return { kind: "constant", whole: false, value };
}

function constant(x: Value): Value {
  if (x.kind !== "int") throw mismatch();
  return { kind: "constant", whole: true, value: Q.rational(x.value) };
}

function shift(operator: string, x: Value, by: Value, machine: Machine): Value {
  const { language } = machine;
  if (x.kind === "constant" && x.whole) return constant(shift(operator, big(x.value.n), by, machine));
  if (x.kind !== "int" || by.kind === "float" || by.kind === "bool" || (by.kind === "constant" && !by.whole))
    throw mismatch();
  if (operator === ">>>" && language === "javascript") throw throws(">>> on a BigInt throws a TypeError");
  let count = by.kind === "int" ? by.value : by.value.n;
  if (language === "java") count &= BigInt(x.bits - 1);
  if (count < 0n || count >= x.bits) {
    if (language === "c") throw undefinedBehaviour(`it shifts a ${x.bits}-bit integer by ${count}`);
    if (language === "rust")
      throw new Fault(
        "overflow",
        `It shifts a ${x.bits}-bit integer by ${count}: a debug build panics, and a release build masks the count.`,
      );
    if (count < 0n && language !== "javascript")
      throw throws(`a negative shift ${language === "go" ? "panics" : "raises ValueError"}`);
  }
  if (count > MAX_BITS || count < -MAX_BITS) throw tooLarge();
  if (operator !== "<<")
    return wrap((operator === ">>>" ? wrap(x.value, unsigned(x.bits)) : x).value >> count, x);
  if (language === "c" && x.value < 0n) throw undefinedBehaviour("it shifts a negative number left");
  return language === "rust" ? wrap(x.value << count, x) : store(x.value << count, x, machine);
}

const DIVISION_BY_ZERO = {
  python: "raises ZeroDivisionError",
  java: "throws ArithmeticException",
  javascript: "throws a RangeError",
  go: "panics",
  rust: "panics",
};

function onInts(operator: string, left: Int, b: bigint, machine: Machine): Value {
  const { language } = machine;
  const a = left.value;
  if (/[/%]/.test(operator)) {
    if (b === 0n)
      throw language === "c"
        ? undefinedBehaviour("it divides by zero")
        : throws(`dividing by zero ${DIVISION_BY_ZERO[language]}`);
    if (language === "rust" && !fits(a / b, left)) throw throws("the quotient overflows, which panics");
    if (language !== "python") {
      const quotient = store(a / b, left, machine);
      return operator === "/" ? quotient : wrap(a % b, left);
    }
    const ratio = Q.rational(a, b);
    if (operator === "/") return a === 0n ? float(zeroLike(Number(b))) : finite(nearest(ratio));
    return big(operator === "//" ? Q.floor(ratio) : a - b * Q.floor(ratio));
  }
  if (operator === "**") {
    if (b < 0n && language === "python") return float(onFloats("**", Number(a), Number(b), machine));
    if (b < 0n) throw throws("a negative exponent throws a RangeError");
    return store(Q.power(Q.rational(a), b).n, left, machine);
  }
  const value = { "+": a + b, "-": a - b, "*": a * b, "&": a & b, "|": a | b, "^": a ^ b, "&^": a & ~b }[
    operator
  ];
  if (value === undefined) throw unreadable();
  return store(value, left, machine);
}

function finite(value: number): Value {
  if (!Number.isFinite(value)) throw throws("the result raises OverflowError");
  return float(value);
}

/** Libraries round powers differently, so only one that needs no rounding is certain. */
export function exactPower(a: number, b: number): number {
  const exact =
    Number.isFinite(a) && a !== 0 && Number.isInteger(b) && Math.abs(b) <= 1100
      ? Q.power(exactly(a), BigInt(b))
      : undefined;
  const value = exact ? nearest(exact) : Number.NaN;
  if (exact && (!Number.isFinite(value) || Q.compare(exactly(value), exact) === 0)) return value;
  if (b === 0 || (a === 0 && Number.isFinite(b))) return a ** b;
  throw new DeclinedClaim(`The last digit of this power, about ${a ** b}, depends on the maths library.`);
}

function onFloats(operator: string, a: number, b: number, { language }: Machine): number {
  if (language === "python") {
    if ((b === 0 && /[/%]/.test(operator)) || (operator === "**" && a === 0 && b < 0))
      throw throws("dividing by zero raises ZeroDivisionError");
    if (operator === "**") return toNumber(finite(exactPower(a, b)));
    const rest = a % b;
    const isBehind = rest !== 0 && rest < 0 !== b < 0;
    if (operator === "%") return isBehind ? rest + b : rest === 0 ? zeroLike(b) : rest;
    const quotient = (a - rest) / b - Number(isBehind);
    if (operator === "//")
      return quotient === 0
        ? zeroLike(a / b)
        : Math.floor(quotient) + Number(quotient - Math.floor(quotient) > 0.5);
  }
  if (operator === "**") return exactPower(a, b);
  if (operator === "%" && (language === "c" || language === "go")) throw mismatch();
  const onBits =
    language === "javascript"
      ? { "&": a & b, "|": a | b, "^": a ^ b, "<<": a << b, ">>": a >> b, ">>>": a >>> b }[operator]
      : undefined;
  const value = { "+": a + b, "-": a - b, "*": a * b, "/": a / b, "%": a % b }[operator] ?? onBits;
  if (value === undefined) throw mismatch();
  return value;
}
