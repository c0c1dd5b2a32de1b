import { firstOf, shorten } from "../result.ts";
import { unmarked } from "./names.ts";
import { headOf, itemsOf, nameOf, readForms, type Sexpr } from "./sexpr.ts";

const MAX_VALUE = 1500;
const MAX_WITNESS = 6000;

/** Z3's model as one line for each declared name, in the order of declaration. Null if none is declared. */
export function witnessOf(model: string, commands: readonly Sexpr[][]): string | null {
  const definitions = new Map(
    itemsOf(readForms(model)[0]?.expr)
      .filter((entry) => headOf(entry) === "define-fun")
      .map((entry) => [itemsOf(entry)[1], itemsOf(entry)]),
  );
  const lines = commands.flatMap(([head, name = ""]) => {
    if (head !== "declare-const" && head !== "declare-fun") return [];
    const [, , parameters, , body] = definitions.get(name) ?? [];
    if (body === undefined) return [`${show(name)} = any value`];
    const inputs = itemsOf(parameters).map((parameter) => show(headOf(parameter) ?? ""));
    const call = inputs.length > 0 ? `(${inputs.join(", ")})` : "";
    return [shorten(`${show(name)}${call} = ${show(body)}`, MAX_VALUE)];
  });
  return firstOf(lines, MAX_WITNESS, "Declare first the names that you want to see.").join("\n") || null;
}

function show(value: Sexpr): string {
  if (typeof value === "string") return showAtom(value);
  const [head, first = "", second = "", third = ""] = value;
  const numbers = value.slice(1).every(isNumber);
  if (head === "-" && numbers && value.length === 2) return `-${show(first)}`;
  if (head === "/" && numbers && value.length === 3) return `${show(first)}/${show(second)}`;
  if (head === "ite") return `if ${show(first)} then ${show(second)} else ${show(third)}`;
  if (head === "=" && value.length === 3) return `(${show(first)} = ${show(second)})`;
  if (head === "root-obj")
    return `the irrational root number ${show(second)}, from the lowest, of ${show(first)}`;
  if (head === "fp") return showFloat([first, second, third].map((field) => bitsOf(String(field))));
  if (head === "_" && /^(?:NaN|[+-](?:oo|zero))$/.test(String(first))) {
    return String(first).replace("oo", "Infinity").replace("zero", "0");
  }
  return showArray(value) ?? `(${value.map(show).join(" ")})`;
}

function isNumber(value: Sexpr): boolean {
  if (typeof value === "string") return /^\d/.test(value);
  return (value[0] === "-" || value[0] === "/") && value.slice(1).every(isNumber);
}

function showAtom(atom: string): string {
  if (atom.startsWith('"')) {
    return atom.replaceAll(/\\u\{([\da-f]{1,5})\}/g, (escape, hex: string) => {
      const character = String.fromCodePoint(Number.parseInt(hex, 16));
      return /[\p{L}\p{N}\p{S}]/u.test(character) ? character : escape;
    });
  }
  if (/^#[xb]/.test(atom)) return `${atom} (${BigInt(`0${atom.slice(1)}`)})`;
  if (/^\d+\.0$/.test(atom)) return atom.slice(0, -2);
  return unmarked(nameOf(atom))
    .replace("!val!", "#")
    .replace(/^x!(?=\d+$)/, "arg");
}

function showArray(value: Sexpr): string | undefined {
  const entries: string[] = [];
  let [head, rest = "", index = "", element = ""] = itemsOf(value);
  while (head === "store") {
    entries.unshift(`${show(index)}: ${show(element)}`);
    [head, rest = "", index = "", element = ""] = itemsOf(rest);
  }
  if (headOf(head) !== "as" || itemsOf(head)[1] !== "const") return undefined;
  return `[${[...entries, `${entries.length > 0 ? "others" : "all"}: ${show(rest)}`].join(", ")}]`;
}

function bitsOf(literal: string): string {
  const digits = literal.slice(2);
  return literal.startsWith("#x")
    ? BigInt(`0x${digits}`)
        .toString(2)
        .padStart(4 * digits.length, "0")
    : digits;
}

/** A float in decimal if a double can hold it exactly, and otherwise as its bits. */
function showFloat([sign = "", exponent = "", fraction = ""]: readonly string[]): string {
  if (exponent.length > 11 || fraction.length > 52) return `(fp #b${sign} #b${exponent} #b${fraction})`;
  const biased = Number.parseInt(exponent, 2);
  const significand = Number.parseInt(`${biased > 0 ? 1 : 0}${fraction}`, 2) / 2 ** fraction.length;
  const power = Math.max(biased, 1) - (2 ** (exponent.length - 1) - 1);
  return `${sign === "1" ? "-" : ""}${significand * 2 ** power}`;
}
