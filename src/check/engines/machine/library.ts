// The constants and functions of each language's standard library whose results it defines exactly.
import * as Q from "../../arithmetic/numbers/rational.ts";
import type { Language } from "../dialects.ts";
import { binaryOperation, convert, exactPower, store, throws, unaryOperation } from "./operators.ts";
import {
  big,
  bool,
  clamp,
  exactly,
  float,
  type Int,
  limits,
  type Machine,
  nearest,
  signed,
  toNumber,
  typeNamed,
  type Value,
  wrap,
  zeroLike,
} from "./values.ts";

const FLOATS: Record<Language, Record<string, number>> = {
  javascript: {
    NaN: Number.NaN,
    Infinity,
    "Number.NaN": Number.NaN,
    "Number.MAX_SAFE_INTEGER": Number.MAX_SAFE_INTEGER,
    "Number.MIN_SAFE_INTEGER": Number.MIN_SAFE_INTEGER,
    "Number.EPSILON": Number.EPSILON,
    "Number.MAX_VALUE": Number.MAX_VALUE,
    "Number.MIN_VALUE": Number.MIN_VALUE,
    "Math.PI": Math.PI,
  },
  python: {
    "math.inf": Infinity,
    "math.nan": Number.NaN,
    "math.pi": Math.PI,
    '"inf"': Infinity,
    '"-inf"': -Infinity,
    '"nan"': Number.NaN,
  },
  java: {
    "Double.NaN": Number.NaN,
    "Double.POSITIVE_INFINITY": Infinity,
    "Double.NEGATIVE_INFINITY": -Infinity,
    "Double.MAX_VALUE": Number.MAX_VALUE,
    "Double.MIN_VALUE": Number.MIN_VALUE,
  },
  rust: {
    "f64::NAN": Number.NaN,
    "f64::INFINITY": Infinity,
    "f64::NEG_INFINITY": -Infinity,
    "f64::EPSILON": Number.EPSILON,
    "f64::MAX": Number.MAX_VALUE,
  },
  c: { DBL_EPSILON: Number.EPSILON, DBL_MAX: Number.MAX_VALUE },
  go: {},
};

const C_LIMITS: Record<string, string> = {
  INT: "int",
  LONG: "long",
  LLONG: "long long",
  SHRT: "short",
  CHAR: "char",
  SCHAR: "signed char",
};

/** The type whose limit a name such as `INT_MAX` is. */
function limitedType(name: string, language: Language): string | undefined {
  if (language === "rust") return /^(?:std::)?(\w+)::M(?:AX|IN)$/.exec(name)?.[1];
  if (language === "go") return /^math\.M(?:ax|in(?!U))(U?[iI]nt\d*)$/.exec(name)?.[1]?.toLowerCase();
  if (language === "java")
    return /^(Int(?=eger)|Long|Short|Byte)(?:eger)?\.M(?:AX|IN)_VALUE$/.exec(name)?.[1]?.toLowerCase();
  const [, u = "", base = "", bits] = (language === "c" && /^(U?)([A-Z]+)(\d*)_M(?:AX|IN)$/.exec(name)) || [];
  return bits
    ? `${u}${base}${bits}_t`.toLowerCase()
    : C_LIMITS[base] && `${u && "unsigned "}${C_LIMITS[base]}`;
}

export function constantNamed(name: string, machine: Machine): Value | undefined {
  const { language } = machine;
  if ((language === "python" ? /^(?:True|False)$/ : /^(?:true|false)$/).test(name))
    return bool(/^t/i.test(name));
  if (Object.hasOwn(FLOATS[language], name)) return float(FLOATS[language][name] ?? 0);
  const type = typeNamed(limitedType(name, language) ?? "", machine);
  if (type?.kind !== "int") return undefined;
  const limit = limits(type)[/max/i.test(name) ? 1 : 0];
  return language === "go" ? { kind: "constant", whole: true, value: Q.rational(limit) } : wrap(limit, type);
}

const halfAway = (x: number): number => Math.sign(x) * Math.round(Math.abs(x));

function halfEven(x: Q.Rational): bigint {
  const up = Q.add(x, Q.HALF);
  const rounded = Q.floor(up);
  return Q.toInteger(up) !== undefined && rounded % 2n !== 0n ? rounded - 1n : rounded;
}

const ON_DOUBLES = new Map<string, (x: number) => number>(
  Object.entries({
    floor: Math.floor,
    ceil: Math.ceil,
    trunc: Math.trunc,
    sqrt: Math.sqrt,
    abs: Math.abs,
    round: halfAway,
  }),
);

const ON_PAIRS = new Map<string, (x: number, y: number) => number>(
  Object.entries({
    "Math.imul": Math.imul,
    "Math.max": Math.max,
    "Math.min": Math.min,
    "Math.pow": exactPower,
  }),
);

type Library = (name: string, x: Value, y: Value | undefined, machine: Machine) => Value | undefined;

function onDouble(name: string, x: Value, y: Value | undefined, bits = 64): Value | undefined {
  if (y) return name === "pow" ? float(exactPower(toNumber(x), toNumber(y))) : undefined;
  const compute = ON_DOUBLES.get(name);
  return compute && float(compute(toNumber(x)), bits);
}

const absolute = (x: Value, machine: Machine): Value =>
  x.kind === "float"
    ? { ...x, value: Math.abs(x.value) }
    : unaryOperation(toNumber(x) < 0 ? "-" : "+", x, machine);

const javascript: Library = (name, x, y) => {
  const value = toNumber(x);
  if (name === "Number" && !y) return float(value);
  if (x.kind === "int" || (y && y.kind !== "float")) return undefined;
  if (x.kind === "bool" && !name.startsWith("Math.")) return undefined;
  if (y) {
    const result = ON_PAIRS.get(name)?.(value, y.value);
    return name === "Object.is"
      ? bool(Object.is(value, y.value))
      : result === undefined
        ? undefined
        : float(result);
  }
  const test = {
    "Number.isSafeInteger": Number.isSafeInteger,
    "Number.isInteger": Number.isInteger,
    "Number.isNaN": Number.isNaN,
    "Number.isFinite": Number.isFinite,
  }[name];
  if (test) return bool(test(value));
  if (name === "BigInt" && Number.isInteger(value)) return big(BigInt(value));
  if (name === "Math.round") return float(Math.round(value));
  return name === "Math.fround"
    ? float(Math.fround(value))
    : name.startsWith("Math.")
      ? onDouble(name.slice(5), x, y)
      : undefined;
};

const python: Library = (name, x, y, machine) => {
  if (name === "pow" && y) return binaryOperation("**", x, y, machine);
  if (name === "abs" && !y) return absolute(x, machine);
  if (/^m(?:in|ax)$/.test(name) && y)
    return binaryOperation(name === "min" ? "<" : ">", y, x, machine).value ? y : x;
  if (name === "float" && !y) return binaryOperation("*", x, float(1), machine);
  if (x.kind === "bool" || x.kind === "constant" || (x.kind === "float" && !Number.isFinite(x.value)))
    return undefined;
  const exact = x.kind === "int" ? Q.rational(x.value) : exactly(x.value);
  if (name === "round" && y?.kind === "int" && Math.abs(Number(y.value)) < 300) {
    const scale = Q.powerOfTen(Number(y.value));
    const rounded = Q.divide(Q.rational(halfEven(Q.multiply(exact, scale))), scale);
    return x.kind === "int" ? big(Q.floor(rounded)) : float(nearest(rounded) || zeroLike(x.value));
  }
  if (y) return undefined;
  if (name === "math.sqrt" && exact.n >= 0n && Q.bits(exact) < 1000) return float(Math.sqrt(toNumber(x)));
  const cut = ({ n, d }: Q.Rational): bigint => n / d;
  const round = new Map(
    Object.entries({
      round: halfEven,
      int: cut,
      "math.trunc": cut,
      "math.floor": Q.floor,
      "math.ceil": Q.ceil,
    }),
  ).get(name);
  return round && big(round(exact));
};

const java: Library = (name, x, y, machine) => {
  if (x.kind === "bool" || x.kind === "constant") return undefined;
  if (name === "Math.abs" && !y) return absolute(x, machine);
  if (name === "Math.round" && !y && x.kind === "float")
    return convert(float(Math.round(x.value)), signed(x.bits), machine);
  if (/^Math\.floor(?:Div|Mod)$/.test(name) && x.kind === "int" && y?.kind === "int") {
    if (y.value === 0n) throw throws("dividing by zero throws ArithmeticException");
    const quotient = Q.floor(Q.rational(x.value, y.value));
    return name.endsWith("Div")
      ? wrap(quotient, signed(Math.max(32, x.bits, y.bits)))
      : wrap(x.value - quotient * y.value, signed(Math.max(32, y.bits)));
  }
  return /^Math\.(?:floor|ceil|sqrt|pow)$/.test(name) ? onDouble(name.slice(5), x, y) : undefined;
};

function rustInteger(name: string, x: Int, y: bigint, machine: Machine): Value | undefined {
  const [, mode, operation = ""] = /^\.(?:(wrapping|saturating)_(?=add|sub|mul|pow))?(\w+)$/.exec(name) ?? [];
  if (/^(?:rem|div)_euclid$/.test(operation)) {
    binaryOperation("/", x, wrap(y, x), machine);
    const rest = Q.modulo(Q.rational(x.value), Q.abs(Q.rational(y))).n;
    return wrap(operation.startsWith("rem") ? rest : (x.value - rest) / y, x);
  }
  const exact =
    operation === "pow" && y >= 0n
      ? Q.power(Q.rational(x.value), y).n
      : mode && { add: x.value + y, sub: x.value - y, mul: x.value * y }[operation];
  if (typeof exact !== "bigint") return undefined;
  return mode === "wrapping" ? wrap(exact, x) : mode ? clamp(exact, x) : store(exact, x, machine);
}

const rust: Library = (name, x, y, machine) => {
  if (x.kind === "float")
    return y || !name.startsWith(".") ? undefined : onDouble(name.slice(1), x, y, x.bits);
  if (x.kind !== "int") return undefined;
  if (y) return y.kind === "int" ? rustInteger(name, x, y.value, machine) : undefined;
  return name === ".abs" ? absolute(x, machine) : undefined;
};

export const LIBRARIES: Record<Language, Library> = {
  javascript,
  python,
  java,
  rust,
  go: (name, x, y) => (/^math\.[A-Z]/.test(name) ? onDouble(name.slice(5).toLowerCase(), x, y) : undefined),
  c: (name, x, y, machine) =>
    name === "abs"
      ? y
        ? undefined
        : absolute(convert(x, signed(32), machine), machine)
      : onDouble(name === "fabs" ? "abs" : name, x, y),
};
