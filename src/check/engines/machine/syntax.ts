// The expressions that the six languages share, with each one's own precedence. Nothing here is executed.
import { UnreadableClaim } from "../../arithmetic/errors.ts";
import type { Language } from "../dialects.ts";
import { isTypeName } from "./values.ts";

export type Code =
  | { kind: "number" | "name"; text: string }
  | { kind: "group"; operand: Code }
  | { kind: "unary"; operator: string; operand: Code }
  | { kind: "binary"; operator: string; left: Code; right: Code }
  | { kind: "cast"; type: string; operand: Code }
  /** A method's receiver is its first argument, and its name starts with a dot. */
  | { kind: "call"; name: string; args: Code[] };

export const COMPARISONS = "== != === !== < <= > >=".split(" ");

/** From the loosest to the tightest. */
const PRECEDENCE: Record<Language, string> = {
  c: "||, &&, |, ^, &, == !=, < <= > >=, << >>, + -, * / %",
  java: "||, &&, |, ^, &, == !=, < <= > >=, << >> >>>, + -, * / %",
  javascript: "||, &&, |, ^, &, == != === !==, < <= > >=, << >> >>>, + -, * / %",
  python: "or, and, == != < <= > >=, |, ^, &, << >>, + -, * / // %",
  go: "||, &&, == != < <= > >=, + - | ^, * / % << >> & &^",
  rust: "||, &&, == != < <= > >=, |, ^, &, << >>, + -, * / %",
};

const PREFIXES: Record<Language, string> = {
  c: "-+~!",
  java: "-+~!",
  javascript: "-+~!",
  python: "-+~",
  go: "-+^!",
  rust: "-!",
};

const TOKEN =
  /0[xob]\w+|(?:\d[\d_]*(?:\.(?![a-z_]{2})[\d_]*)?|\.\d+)(?:e[+-]?\d+)?\w*|[a-z_]\w*(?:(?:\.|::)[a-z_]\w*)*|\.[a-z_]\w*|"[\w+-]+"|'[\w+-]+'|>>>|[=!]==|[<>=!]=|<<|>>|&&|\|\||\*\*|\/\/|\+\+|--|&\^|\S/gi;
const MAX_TOKENS = 200;

export const unreadable = (): UnreadableClaim => new UnreadableClaim("It is not an expression of numbers.");

export function parseCode(text: string, language: Language): Code {
  const tokens: string[] = text.match(TOKEN) ?? [];
  if (tokens.length > MAX_TOKENS) throw unreadable();
  const levels = PRECEDENCE[language].split(", ").map((level) => level.split(" "));
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;

  function binary(level: number): Code {
    const operators = levels[level];
    if (!operators) return cast();
    if (language === "python" && operators.includes("==") && take("not"))
      return { kind: "unary", operator: "!", operand: binary(level) };
    let left = binary(level + 1);
    let previous: Code | undefined;
    while (operators.includes(tokens[0] ?? "")) {
      const operator = tokens.shift() ?? "";
      const right = binary(level + 1);
      const chains = language === "python" && COMPARISONS.includes(operator);
      left =
        chains && previous
          ? {
              kind: "binary",
              operator: "and",
              left,
              right: { kind: "binary", operator, left: previous, right },
            }
          : { kind: "binary", operator, left, right };
      previous = right;
    }
    return left;
  }

  function cast(): Code {
    let operand = unary();
    while (language === "rust" && take("as")) operand = { kind: "cast", type: tokens.shift() ?? "", operand };
    return operand;
  }

  function unary(): Code {
    const [first = ""] = tokens;
    if (first.length === 1 && PREFIXES[language].includes(first) && take(first)) {
      const operand = unary();
      if (language === "javascript" && operand.kind === "binary") throw unreadable();
      return { kind: "unary", operator: first, operand };
    }
    const type =
      first === "(" && (language === "c" || language === "java")
        ? tokens.slice(1, tokens.indexOf(")")).join(" ")
        : "";
    if (isTypeName(type, language)) {
      tokens.splice(0, tokens.indexOf(")") + 1);
      return { kind: "cast", type, operand: unary() };
    }
    let left = primary();
    while (/^\.[a-z]/i.test(tokens[0] ?? ""))
      left = { kind: "call", name: tokens.shift() ?? "", args: [left, ...list()] };
    const hasPower = language === "python" || language === "javascript";
    return hasPower && take("**") ? { kind: "binary", operator: "**", left, right: unary() } : left;
  }

  function primary(): Code {
    if (tokens[0] === "(") {
      const [operand, extra] = list();
      if (!operand || extra) throw unreadable();
      return { kind: "group", operand };
    }
    const text = tokens.shift() ?? "";
    if (/^\.?\d/.test(text)) return { kind: "number", text };
    if (!/^[a-z_"']/i.test(text) || text in Object.prototype) throw unreadable();
    if (tokens[0] !== "(") return { kind: "name", text: text.replaceAll("'", '"') };
    const args = list();
    const [operand] = args;
    if (language === "go" && isTypeName(text, language) && operand && args.length === 1)
      return { kind: "cast", type: text, operand };
    const [, receiver, method] = (language === "rust" && /^(.+)(\.\w+)$/.exec(text)) || [];
    return receiver && method
      ? { kind: "call", name: method, args: [{ kind: "name", text: receiver }, ...args] }
      : { kind: "call", name: text, args };
  }

  function list(): Code[] {
    if (!take("(")) throw unreadable();
    const items: Code[] = [];
    while (!take(")")) {
      if (items.length > 0 && !take(",")) throw unreadable();
      items.push(binary(0));
    }
    return items;
  }

  const code = binary(0);
  if (tokens.length > 0) throw unreadable();
  return code;
}
