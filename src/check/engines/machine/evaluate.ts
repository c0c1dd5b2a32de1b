import { DeclinedClaim } from "../../arithmetic/errors.ts";
import * as Q from "../../arithmetic/numbers/rational.ts";
import { constantNamed, LIBRARIES } from "./library.ts";
import { binaryOperation, convert, truth, unaryOperation } from "./operators.ts";
import { COMPARISONS, type Code, unreadable } from "./syntax.ts";
import {
  big,
  bool,
  fits,
  float,
  type IntType,
  type Machine,
  type NumberType,
  signed,
  typeNamed,
  unsigned,
  type Value,
  wrap,
} from "./values.ts";

const NUMERAL = /^(0x[\da-f]+|0b[01]+|0o[0-7]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?)(\w*)$/i;
const SUFFIXES = {
  c: /^(?:u?l{0,2}|ll?u|f)$/i,
  java: /^[lfd]?$/i,
  javascript: /^n?$/,
  python: /^$/,
  go: /^$/,
  rust: /^(?:[iuf](?:\d+|size))?$/,
};

/** `hint` is the type that Rust would infer. A sign is passed in since the least integer has no positive. */
function readNumber(text: string, machine: Machine, hint: NumberType | undefined, sign = 1n): Value {
  const { language } = machine;
  const [, digits = "", suffix = ""] = NUMERAL.exec(text.replaceAll("_", "")) ?? [];
  if (!digits || !SUFFIXES[language].test(suffix) || (language === "c" && text.includes("_")))
    throw unreadable();
  const isFloat = !/^0x/i.test(digits) && (/[.e]/i.test(digits) || /^[fd]/i.test(suffix));
  const named = language === "rust" ? (typeNamed(suffix, machine) ?? hint) : undefined;
  if (isFloat && language === "go") return { kind: "constant", whole: false, value: Q.fromDecimal(digits) };
  if (isFloat && /^[^fd]/i.test(suffix)) throw unreadable();
  if (isFloat)
    return float(
      Number(sign) * Number(digits),
      /^f$/i.test(suffix) || (named?.kind === "float" && named.bits === 32) ? 32 : 64,
    );
  const isOctal = /^0\d/.test(digits) && language !== "rust";
  if (isOctal && (language === "python" || /[89]/.test(digits)))
    throw new DeclinedClaim(`${text} is not a number in ${language}. Write 0o before octal digits.`);
  const value = sign * BigInt(isOctal ? `0o${digits}` : digits);
  if (language === "go") return { kind: "constant", whole: true, value: Q.rational(value) };
  if (language === "javascript" && !suffix) return float(Number(value));
  if (language === "javascript" || language === "python") return big(value);
  const isPattern = /^0./.test(digits);
  const type = integerTypes(suffix, isPattern, named, machine).find((each) => fits(value, each));
  if (!type)
    throw new DeclinedClaim(`It does not compile: ${text} is too large for its type. Give it a wider one.`);
  return wrap(value, language === "java" ? signed(type.bits) : type);
}

/** The types that a literal may have, in the order in which they are tried. */
function integerTypes(
  suffix: string,
  isPattern: boolean,
  named: NumberType | undefined,
  machine: Machine,
): IntType[] {
  if (machine.language === "rust") return [named?.kind === "int" ? named : signed(32)];
  const long = /l/i.test(suffix) && typeNamed(/ll/i.test(suffix) ? "long long" : "long", machine);
  const least = long ? long.bits : 32;
  const widths = machine.language === "java" ? [least] : [least, 64];
  return widths.flatMap((bits) =>
    /u/i.test(suffix) ? [unsigned(bits)] : isPattern ? [signed(bits), unsigned(bits)] : [signed(bits)],
  );
}

/** The type that a Rust expression states for itself, if any. */
function statedType(code: Code, machine: Machine): NumberType | undefined {
  switch (code.kind) {
    case "number":
      return typeNamed(NUMERAL.exec(code.text.replaceAll("_", ""))?.[2] ?? "", machine);
    case "name":
      return typeNamed(code.text.split("::").at(-2) ?? "", machine);
    case "cast":
      return typeNamed(code.type, machine);
    case "call":
      return code.args[0] && statedType(code.args[0], machine);
    case "binary":
      if (COMPARISONS.includes(code.operator)) return undefined;
      return (
        statedType(code.left, machine) ??
        (/<<|>>/.test(code.operator) ? undefined : statedType(code.right, machine))
      );
    default:
      return statedType(code.operand, machine);
  }
}

export function evaluate(code: Code, machine: Machine, hint?: NumberType): Value {
  const { language } = machine;
  switch (code.kind) {
    case "number":
      return readNumber(code.text, machine, hint);
    case "name":
      return known(constantNamed(code.text, machine));
    case "group":
      return evaluate(code.operand, machine, hint);
    case "unary": {
      const { operator, operand } = code;
      const isSigned =
        operator === "-" &&
        operand.kind === "number" &&
        (language === "rust" || (language === "java" && /^[1-9]/.test(operand.text)));
      return isSigned
        ? readNumber(operand.text, machine, hint, -1n)
        : unaryOperation(operator, evaluate(operand, machine, hint), machine);
    }
    case "cast": {
      const type = known(typeNamed(code.type, machine));
      if (language === "go")
        machine.notes.add(
          "A converted number is taken to be in a variable, as Go rejects a constant that overflows.",
        );
      const isLiteral = code.operand.kind === "number" && (type.kind === "float" || type.bits >= 32);
      return convert(evaluate(code.operand, machine, isLiteral ? type : undefined), type, machine);
    }
    case "call": {
      const [first, second, third] = code.args;
      if (!first || third) throw unreadable();
      const type = language === "rust" && !code.name.endsWith("pow") ? statedType(first, machine) : undefined;
      return known(
        LIBRARIES[language](
          code.name,
          evaluate(first, machine),
          second && evaluate(second, machine, type),
          machine,
        ),
      );
    }
    case "binary":
      return evaluateBinary(code, machine, hint);
  }
}

function evaluateBinary(
  code: Extract<Code, { kind: "binary" }>,
  machine: Machine,
  hint: NumberType | undefined,
): Value {
  const { operator, left, right } = code;
  if (/^(?:&&|\|\||and|or)$/.test(operator)) {
    const first = evaluate(left, machine);
    const last = truth(first, machine) === /&&|and/.test(operator) ? evaluate(right, machine) : first;
    return machine.language === "python" || machine.language === "javascript"
      ? last
      : bool(truth(last, machine));
  }
  return binaryOperation(operator, ...operandsOf(code, machine, hint), machine);
}

export function operandsOf(
  { operator, left, right }: Extract<Code, { kind: "binary" }>,
  machine: Machine,
  hint?: NumberType,
): [Value, Value] {
  const isShift = /<<|>>/.test(operator);
  const type =
    machine.language === "rust"
      ? (statedType(left, machine) ?? (isShift ? undefined : statedType(right, machine)) ?? hint)
      : undefined;
  return [evaluate(left, machine, type), evaluate(right, machine, isShift ? undefined : type)];
}

function known<Thing>(thing: Thing | undefined): Thing {
  if (thing === undefined) throw unreadable();
  return thing;
}
