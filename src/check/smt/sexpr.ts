import { RejectedForm, shorten } from "../result.ts";

/** An atom is held in the one spelling that Z3 is sure to read as a single token with the same meaning. */
export type Sexpr = string | Sexpr[];

/** A top-level expression, and where it was written. */
export interface Form {
  expr: Sexpr;
  line: number;
  source: string;
}

/** Everything that walks an expression recurses. */
const MAX_DEPTH = 1000;
/** Z3's strings hold no later character. */
const LAST_CHARACTER = 0x2ffff;

const TOKEN = /\s+|;[^\n\r]*|[()]|(?:"[^"]*")+|\|[^|]*\||[^\s()|";]+|[^]/g;
const NUMBER = /^(?:-?\d+(?:\.\d+)?|#x[\da-fA-F]+|#b[01]+)$/;
const SIMPLE_SYMBOL = /^(?!-?\d)[\w~!@$%^&*+=<>.?/-]+$/;

export function readForms(text: string): Form[] {
  const forms: Form[] = [];
  const open: Sexpr[][] = [];
  let line = 1;
  let start = { line, index: 0 };
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (open.length === 0) start = { line, index };
    if (token === "(") {
      if (open.push([]) > MAX_DEPTH) reject(line, `brackets nest more than ${MAX_DEPTH} deep`);
    } else if (!/^[\s;]/.test(token)) {
      const expr = token === ")" ? (open.pop() ?? reject(line, "a ) closes nothing")) : atomOf(token, line);
      const parent = open.at(-1);
      if (parent) parent.push(expr);
      else forms.push({ expr, line: start.line, source: text.slice(start.index, index + token.length) });
    }
    if (token.includes("\n")) line += token.split("\n").length - 1;
  }
  if (open.length > 0) reject(start.line, "a ( is never closed");
  return forms;
}

export function reject(line: number, problem: string): never {
  throw new RejectedForm(`Line ${line}: ${problem}.`);
}

function atomOf(token: string, line: number): string {
  if (token === '"' || token === "|") reject(line, `a ${token} is never closed`);
  if (token.startsWith('"')) return escaped(token, line);
  if (token.startsWith("|")) return symbol(token.slice(1, -1));
  if (NUMBER.test(token) || /^:[\w.-]+$/.test(token)) return token;
  // Z3 would silently split 2x into 2 and x, and 1e5 into 1 and e5.
  if (/^-?\d|^#/.test(token)) {
    reject(
      line,
      `${shorten(token, 40)} is not a number or a name; write 1000, 0.5, (/ 1 3), (* 2 x) or #xff`,
    );
  }
  return symbol(token);
}

/** Z3 reads a string's bytes, so that "é" would have length 2. */
function escaped(literal: string, line: number): string {
  return literal.replaceAll(/[^ -~]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    if (code > LAST_CHARACTER) reject(line, "a string holds a character past U+2FFFF");
    return `\\u{${code.toString(16)}}`;
  });
}

/** Z3 takes a backslash between bars as an escape and a NUL as the end, so both are spelt out. */
export function symbol(name: string): string {
  if (SIMPLE_SYMBOL.test(name)) return name;
  return `|${name.normalize().replaceAll(/[\\\p{Cc}]/gu, encodeURIComponent)}|`;
}

export function nameOf(atom: string): string {
  return atom.startsWith("|") ? atom.slice(1, -1) : atom;
}

export function print(expr: Sexpr): string {
  return typeof expr === "string" ? expr : `(${expr.map(print).join(" ")})`;
}

/** The members of a list. Anything else has none, which leaves a malformed term for Z3 to report. */
export function itemsOf(expr: Sexpr | undefined): Sexpr[] {
  return Array.isArray(expr) ? expr : [];
}

/** The atom that opens a list. */
export function headOf(expr: Sexpr | undefined): string | undefined {
  const [head] = itemsOf(expr);
  return typeof head === "string" ? head : undefined;
}

export function atomsOf(expr: Sexpr): string[] {
  return typeof expr === "string" ? [expr] : expr.flatMap(atomsOf);
}
