import { DeclinedClaim } from "../../arithmetic/errors.ts";
import * as Q from "../../arithmetic/numbers/rational.ts";
import type { Language } from "../dialects.ts";
import type { Claim } from "../engine.ts";

/** `bits` is infinite for Python's int and JavaScript's BigInt. */
export interface IntType {
  kind: "int";
  bits: number;
  signed: boolean;
}

export type NumberType = IntType | { kind: "float"; bits: number };
export type Int = IntType & { value: bigint };
export type Float = { kind: "float"; bits: number; value: number };

export type Value =
  | Int
  | Float
  | { kind: "bool"; value: boolean }
  /** An untyped constant of Go, which is exact. */
  | { kind: "constant"; value: Q.Rational; whole: boolean };

export interface Machine extends Pick<Claim, "choose" | "perhaps" | "dialects"> {
  language: Language;
  /** What the explanation should add. */
  notes: Set<string>;
}

/** The expression has no value: it throws, or the language leaves it open. */
export class Fault extends DeclinedClaim {
  readonly kind: "undefined" | "overflow" | "throws";

  constructor(kind: Fault["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

export const signed = (bits: number): IntType => ({ kind: "int", bits, signed: true });
export const unsigned = (bits: number): IntType => ({ kind: "int", bits, signed: false });
export const float = (value: number, bits = 64): Float => ({
  kind: "float",
  bits,
  value: bits === 32 ? Math.fround(value) : value,
});
export const zeroLike = (x: number): number => (x < 0 || Object.is(x, -0) ? -0 : 0);
export const bool = (value: boolean): Value => ({ kind: "bool", value });
export const big = (value: bigint): Int => ({ ...signed(Infinity), value });

export function wrap(value: bigint, { bits, signed }: IntType): Int {
  const kept = bits === Infinity ? value : signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
  return { kind: "int", bits, signed, value: kept };
}

export const fits = (value: bigint, type: IntType): boolean => wrap(value, type).value === value;

export function limits({ bits, signed }: IntType): [least: bigint, most: bigint] {
  const size = 1n << BigInt(signed ? bits - 1 : bits);
  return [signed ? -size : 0n, size - 1n];
}

export function clamp(value: bigint, type: IntType): Int {
  const [least, most] = limits(type);
  return wrap(value < least ? least : value > most ? most : value, type);
}

const TYPE_NAMES: Partial<Record<Language, RegExp>> = {
  c: /^(?:u?int(?:8|16|32|64)_t|size_t|float|double|unsigned|(?:(?:un)?signed )?(?:char|int|(?:short|long|long long)(?: int)?))$/,
  java: /^(?:byte|short|char|int|long|float|double)$/,
  go: /^(?:u?int(?:8|16|32|64)?|byte|rune|float(?:32|64))$/,
  rust: /^(?:[iu](?:8|16|32|64|128|size)|f32|f64)$/,
};

export const isTypeName = (name: string, language: Language): boolean =>
  TYPE_NAMES[language]?.test(name) ?? false;

export function typeNamed(name: string, { language, choose, dialects }: Machine): NumberType | undefined {
  if (!isTypeName(name, language)) return undefined;
  const written = Number(/\d+/.exec(name)?.[0]);
  if (/^[fd]/.test(name)) return { kind: "float", bits: written || (name === "float" ? 32 : 64) };
  if (language === "java")
    return name === "char" ? unsigned(16) : signed({ byte: 8, short: 16, long: 64 }[name] ?? 32);
  const type = /^(?:u|byte|size_t)/.test(name) ? unsigned : signed;
  if (language !== "c") return type(written || ({ byte: 8, rune: 32 }[name] ?? 64));
  if (name === "char")
    return choose({
      "char is signed, as on x86": signed(8),
      "char is unsigned, as on ARM Linux": unsigned(8),
    });
  if (/long long|size_t/.test(name) || (/long/.test(name) && dialects.has("lp64"))) return type(64);
  if (/long/.test(name))
    return type(
      choose({ "long has 64 bits, as on Linux and macOS": 64, "long has 32 bits, as on Windows": 32 }),
    );
  return type(written || (/char/.test(name) ? 8 : /short/.test(name) ? 16 : 32));
}

/** The exact value of a finite double. */
export function exactly(value: number): Q.Rational {
  let [scaled, d] = [value, 1n];
  for (; !Number.isInteger(scaled); d *= 2n) scaled *= 2;
  return { n: BigInt(scaled), d };
}

/** The nearest double. A double has under 1,100 decimal places, and the last digit here says whether more follow. */
export function nearest({ n, d }: Q.Rational): number {
  const scaled = n * 10n ** 1100n;
  return n < 0n ? -nearest({ n: -n, d }) : Number(`${scaled / d}${scaled % d === 0n ? 0 : 1}e-1101`);
}

export function toNumber(x: Value): number {
  return x.kind === "constant" ? nearest(x.value) : Number(x.value);
}

/** The order of the numbers themselves, whatever their types. NaN if either is. */
export function compareExactly(a: Value, b: Value): number {
  if (a.kind === "constant" && b.kind === "constant") return Q.compare(a.value, b.value);
  const [x = 0, y = 0] = [a, b].map((side) =>
    side.kind === "int" ? side.value : side.kind === "constant" && side.whole ? side.value.n : toNumber(side),
  );
  return x < y ? -1 : x > y ? 1 : x >= y ? 0 : Number.NaN;
}

export function show(x: Value, language: Language): string {
  if (x.kind === "bool") return language === "python" ? (x.value ? "True" : "False") : String(x.value);
  if (x.kind === "int") return `${x.value}${language === "javascript" ? "n" : ""}`;
  if (x.kind === "constant" && x.whole) return String(x.value.n);
  const value = toNumber(x);
  // The fewest digits that give the same float again.
  const digits =
    x.kind === "float" &&
    x.bits === 32 &&
    [1, 2, 3, 4, 5, 6, 7, 8, 9].find((count) => Math.fround(Number(value.toPrecision(count))) === value);
  const text = Object.is(value, -0) ? "-0" : String(digits ? Number(value.toPrecision(digits)) : value);
  return language !== "javascript" && /^-?\d+$/.test(text) ? `${text}.0` : text;
}
