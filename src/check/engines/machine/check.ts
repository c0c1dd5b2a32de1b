import { computeArithmetic } from "../../arithmetic/check.ts";
import { DeclinedClaim, UnreadableClaim } from "../../arithmetic/errors.ts";
import * as Q from "../../arithmetic/numbers/rational.ts";
import { answer, type Claim, type Finding, verdict, wording } from "../engine.ts";
import { evaluate, operandsOf } from "./evaluate.ts";
import { binaryOperation, truth, WRAPS } from "./operators.ts";
import { COMPARISONS, type Code, parseCode } from "./syntax.ts";
import {
  big,
  bool,
  compareExactly,
  Fault,
  float,
  type Machine,
  show,
  toNumber,
  unsigned,
  type Value,
  wrap,
} from "./values.ts";

const GIVES = wording`(.+?)(?: (?:is(?: exactly| equal to)?|equals?|evaluates? to|gives?|yields?|returns?|produces?|results? in|be|(?:wraps?(?: around)?|overflows?) to) | ?(?<![<>=!])=(?!=) ?)(.+)`;
const FAILS = wording`(.+?) (?:(?:is|has|causes?|invokes?) (undefined behaviou?r|UB|undefined)|(overflows?|wraps?(?: around)?)|(panics?|(?:throws?|raises?)(?: an?)?(?: (\w*(?:Error|Exception)))?))`;

/** It would parse as two subtractions or divisions. */
const DATE = /\b(?:\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d{4})\b/;

/** Reads an expression as one language does. With none named, only a mask such as `a & ~b` or `0xF0 ^ 0x0F`. */
export function checkCode(claim: Claim): Finding | undefined {
  const text = claim.text
    .replaceAll("`", "")
    .replace(
      /^(.+) is (?:(negative)|positive)$/,
      (_, code: string, negative?: string) => `(${code}) ${negative ? "<" : ">"} 0`,
    )
    .replace(/^the (?:expression|result of|value of) /i, "");
  const isMask =
    !claim.language &&
    /~|\^/.test(text) &&
    /^(?:0[xob][\da-f_]+\b(?: ?\^ ?(?=0[xob]))?|[1-9]\d*\b|0\b|& ?~|[&|() =?]|!=|is|equals)+$/i.test(text);
  const language = claim.language ?? (isMask ? "python" : undefined);
  // Two such numbers are as likely to be releases of the language as floats in it.
  if (!language || isVersionOrder(text) || DATE.test(text)) return undefined;
  const machine = { ...claim, language, notes: new Set<string>() };
  try {
    const finding =
      readFailure(text, machine) ??
      readFixed(text, machine) ??
      readChecked(text, machine) ??
      readValue(text, machine) ??
      readCondition(text, machine);
    if (!finding || finding.status === "declined" || isMask) return finding;
    const explanation = [finding.explanation, ...machine.notes].join(" ");
    return { ...finding, explanation, formalForm: `${language}: ${finding.formalForm}` };
  } catch (error) {
    if (error instanceof UnreadableClaim) return undefined;
    throw error;
  }
}

function isVersionOrder(text: string): boolean {
  const [, a = "", minorA, b = "", minorB] = /^(\d+\.(\d+)) ?(?:[<>=!]=?|is) ?(\d+\.(\d+))$/.exec(text) ?? [];
  return (
    Number.parseInt(a) === Number.parseInt(b) &&
    Math.sign(Number(a) - Number(b)) !== Math.sign(Number(minorA) - Number(minorB))
  );
}

function readFailure(text: string, machine: Machine): Finding | undefined {
  const [, source, isUndefined, overflows, fails, error = ""] = FAILS.exec(text) ?? [];
  if (!source || (isUndefined && machine.language !== "c")) return undefined;
  const code = parseCode(source, machine.language);
  try {
    const value = evaluate(code, machine);
    // A float overflows to an infinity, and a cast or a constant may be said to overflow too.
    if (overflows && !machine.notes.has(WRAPS) && (value.kind !== "int" || /[(~<]|\bas\b/.test(source)))
      return undefined;
    return verdict(
      Boolean(overflows) && machine.notes.has(WRAPS),
      text,
      `${source} is ${show(value, machine.language)}.`,
    );
  } catch (fault) {
    if (!(fault instanceof Fault)) throw fault;
    if (isUndefined) return verdict(true, text, fault.message);
    if (/^over/i.test(overflows ?? "") && /overflows/.test(fault.message))
      return verdict(true, text, fault.message);
    if (
      !fails ||
      fault.kind !== "throws" ||
      !new RegExp(`\\b${error}`, "i").test(fault.message.replace(/Error|Exception/, "$& $&"))
    )
      throw fault;
    return verdict(true, text, fault.message);
  }
}

/** Rust's `a.checked_add(b)` is None just where `a + b` would panic. */
function readChecked(text: string, machine: Machine): Finding | undefined {
  const [, receiver, method = "", operand, claimed = ""] =
    /^([\w:]+|\([^()]+\))\.checked_(add|sub|mul|div)\(([^()]+)\) (?:is|==|returns|gives|equals|evaluates to) (None|Some\(-?\d+\)|\?)$/.exec(
      text,
    ) ?? [];
  if (!receiver || machine.language !== "rust") return undefined;
  const code = parseCode(
    `${receiver} ${{ add: "+", sub: "-", mul: "*" }[method] ?? "/"} (${operand})`,
    "rust",
  );
  if (code.kind !== "binary") return undefined;
  const operands = operandsOf(code, machine);
  let shown = "None";
  try {
    shown = `Some(${show(binaryOperation(code.operator, ...operands, machine), "rust")})`;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
  }
  const subject = `${receiver}.checked_${method}(${operand})`;
  return claimed === "?"
    ? answer(subject, shown)
    : verdict(claimed === shown, text, `${subject} is ${shown}.`);
}

function readFixed(text: string, machine: Machine): Finding | undefined {
  const [, source, places, claimed] =
    /^(\(.+\)|\d+\.\d+)\.toFixed\((\d\d?)\) (?:is|===?|equals|gives|returns|evaluates to) (\?|"[-\d.]+"|'[-\d.]+')$/.exec(
      text,
    ) ?? [];
  const code = source && machine.language === "javascript" && parseCode(source, "javascript");
  const value = code && code.kind !== "binary" && evaluate(code, machine);
  if (!value || value.kind !== "float") return undefined;
  const [subject, shown] = [`${source}.toFixed(${places})`, `"${value.value.toFixed(Number(places))}"`];
  return claimed === "?"
    ? answer(subject, shown)
    : verdict(claimed?.replaceAll("'", '"') === shown, text, `${subject} is ${shown}.`);
}

/** A result as it is printed, which has no type of its own. */
function printed(text: string, like: Value): Value | undefined {
  if (/^(?:true|false)$/i.test(text)) return bool(/^t/i.test(text));
  if (/^(?:nan|[+-]?inf(?:inity)?)$/i.test(text)) return float(Number(text.replace(/inf.*/i, "Infinity")));
  if (!/^-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?(?:e[+-]?\d{1,3})?$/i.test(text)) return undefined;
  const numeral = text.replaceAll(",", "");
  if (like.kind === "float" || (like.kind === "constant" && !like.whole))
    return float(Number(numeral), like.kind === "float" ? like.bits : 64);
  const whole = Q.toInteger(Q.fromDecimal(numeral));
  return whole === undefined ? float(Number(numeral)) : big(whole);
}

const POWER = /^[-(]*(?:2|10)\^\d/;

/** "Is" between two NaNs or two plain numbers asks about equality or identity, not for a result. */
function isIdentity(source: string, claimed: string, { language }: Machine): boolean {
  const sides = [source, claimed];
  return (
    sides.every((side) => /^(?:\w+(?:\.|::)|float\(["'])?nan(?:["']\))?$/i.test(side)) ||
    (/^(?:python|javascript)$/.test(language) && sides.every((side) => /^\d{1,9}(?:\.0|n)?$/.test(side)))
  );
}

function readValue(text: string, machine: Machine): Finding | undefined {
  const [, source, written = ""] = GIVES.exec(text) ?? [];
  if (!source || isIdentity(source, written, machine)) return undefined;
  const { language, choose, perhaps } = machine;
  // A result is written in prose, where ^ is a power.
  const power = POWER.test(written) ? computeArithmetic(written) : undefined;
  if ((power && power.status !== "computed") || (POWER.test(source) && /MAX|MIN/i.test(written)))
    return undefined;
  const claimed = power?.value ?? written;
  const actual = evaluate(parseCode(source, language), machine);
  const shown = show(actual, language);
  if (claimed === "?") return answer(source, shown);
  const stated =
    printed(claimed, actual) ??
    evaluate(
      parseCode(claimed, language),
      machine,
      actual.kind === "int" || actual.kind === "float" ? actual : undefined,
    );
  if ((actual.kind === "bool") !== (stated.kind === "bool") && language !== "c") return undefined;
  const [x, y] = [toNumber(actual), toNumber(stated)];
  let holds = compareExactly(actual, stated) === 0 || (Number.isNaN(x) && Number.isNaN(y));
  if (
    actual.kind === "int" &&
    actual.bits <= 64 &&
    /^0[xob]\w+$/i.test(claimed) &&
    perhaps(`${claimed} gives its bits`)
  )
    holds = compareExactly(wrap(actual.value, unsigned(actual.bits)), stated) === 0;
  if (holds && language === "python" && actual.kind === "int" && /^-?\d+\.0$/.test(claimed))
    holds = choose({ "only the value counts": true, "the type counts too": false });
  if (stated.kind === "bool") holds = truth(actual, machine) === stated.value;
  if (holds && actual.kind === "float" && x === 0 && !Object.is(x, y))
    holds = choose({ "the sign of zero is ignored": true, "it counts": false });
  // 2 ** 53 + 1 is not 9007199254740993, though that numeral is read as the same float.
  if (
    holds &&
    actual.kind === "float" &&
    /^-?\d+$/.test(claimed) &&
    Number.isFinite(x) &&
    BigInt(claimed) !== BigInt(x) &&
    !shown.startsWith(claimed)
  )
    holds = choose({ [`${claimed} is the exact result`]: false, "it is rounded to a float too": true });
  return verdict(holds, `${source} is ${claimed}`, `${source} is ${shown}.`);
}

const isComparison = (code: Code): code is Extract<Code, { kind: "binary" }> =>
  code.kind === "binary" && COMPARISONS.includes(code.operator);

function readCondition(text: string, machine: Machine): Finding | undefined {
  const { language } = machine;
  const code = parseCode(text, language);
  if (code.kind === "binary" && "&|^".includes(code.operator) && [code.left, code.right].some(isComparison))
    throw new DeclinedClaim(
      `In ${language} a comparison binds more tightly than ${code.operator}, which is seldom meant. Add brackets.`,
    );
  const value = evaluate(code, machine);
  if (value.kind !== "bool") return answer(text, show(value, language));
  const sides = isComparison(code) ? operandsOf(code, machine).map((side) => show(side, language)) : [];
  const explanation = sides.length === 2 ? `The left side is ${sides[0]} and the right is ${sides[1]}.` : "";
  return verdict(value.value, text, `${explanation} In ${language} it is ${show(value, language)}.`.trim());
}
