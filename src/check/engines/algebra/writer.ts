import {
  create,
  isConstantNode,
  isFunctionNode,
  isOperatorNode,
  isParenthesisNode,
  isRelationalNode,
  isSymbolNode,
  type MathNode,
  parseDependencies,
} from "mathjs/number";
import { UnreadableClaim } from "../../arithmetic/errors.ts";
import type { Claim } from "../engine.ts";

const mathjs = create({ parseDependencies: parseDependencies ?? {} });
const MAX_DEGREE = 12;
const MAX_TERM = 20_000;

const SIGNS = new Map(
  Object.entries({ positive: ">", negative: "<", nonnegative: ">=", nonzero: "distinct" }),
);
const RELATIONS = new Map(
  Object.entries({
    equal: "=",
    unequal: "distinct",
    smaller: "<",
    smallerEq: "<=",
    larger: ">",
    largerEq: ">=",
  }),
);
const FUNCTIONS = /^(?:abs|min|max|floor|ceil|sqrt)$/;
const CONSTANTS = /^(?:e|pi|tau|inf|infinity|nan|true|false|null|none|undefined)$/i;

export const unreadable = (): UnreadableClaim => new UnreadableClaim("It is not algebra.");

/** Writes statements about unknowns as SMT-LIB terms. */
export class Writer {
  readonly unknowns = new Set<string>();
  /** The declaration and definition of each square root. */
  readonly roots: string[] = [];
  private readonly integers: boolean;
  private readonly declared: string[];
  private readonly claim: Claim;

  constructor(integers: boolean, declared: string[], claim: Claim) {
    this.integers = integers;
    this.declared = declared;
    this.claim = claim;
  }

  statement(text: string): string {
    const [, premise, conclusion] =
      /^if (.+?)(?:,? then|,) (.+)$/i.exec(text) ??
      /^(.+?) (?:implies(?: that)?|=>|->) (.+)$/.exec(text) ??
      [];
    if (premise && conclusion) return `(=> ${this.statement(premise)} ${this.statement(conclusion)})`;
    const [, left, right] =
      /^(.+?) (?:iff|if and only if|<=>|is equivalent to|is the same as) (.+)$/.exec(text) ?? [];
    if (left && right)
      return /[<>=]| is /.test(left)
        ? `(= ${this.statement(left)} ${this.statement(right)})`
        : this.statement(`${left} = ${right}`);
    const [, result, condition] = /^(.+?),? (?:when|whenever|if) (.+)$/.exec(text) ?? [];
    if (result && condition) return this.statement(`if ${condition} then ${result}`);
    const [, a, b, shared] = /^(\w+) and (\w+) are (?:both )?(even|odd|positive|negative)$/.exec(text) ?? [];
    if (shared) return this.statement(`${a} is ${shared} and ${b} is ${shared}`);
    const [, multiple, m, n] = /^(.+ is divisible by) (?:both )?(\d+) and (?:by )?(\d+)$/.exec(text) ?? [];
    if (multiple) return this.statement(`${multiple} ${m} and ${multiple} ${n}`);
    const [joiner, other] = ["and", "or"].filter((word) => text.includes(` ${word} `));
    if (other) throw unreadable();
    if (joiner)
      return `(${joiner} ${text
        .split(` ${joiner} `)
        .map((part) => this.statement(part))
        .join(" ")})`;
    const [, subject, denial, quality] = /^(.+) is (?:always )?(not |never )?(.+)$/.exec(text) ?? [];
    if (subject && quality)
      return denial ? `(not ${this.quality(subject, quality)})` : this.quality(subject, quality);
    return this.comparison(this.parse(text));
  }

  quality(subject: string, quality: string): string {
    const term = this.term(this.parse(subject));
    const sign = SIGNS.get(quality.replace("-", ""));
    if (sign) return `(${sign} ${term} 0)`;
    const [, top = "", bottom] = /^\(\/ \(\* 1\.0 (.+)\) ([1-9]\d*)\)$/.exec(term) ?? [];
    if (quality === "an integer" && bottom && this.isWhole(top)) return `(= (mod ${top} ${bottom}) 0)`;
    if (quality === "an integer") return `(is_int (* 1.0 ${term}))`;
    if (/^-?[\d.]+$/.test(quality)) return this.statement(`${subject} = ${quality}`);
    const divisor = /^(?:even|odd)$/.test(quality)
      ? "2"
      : /^(?:divisible by|a multiple of) ([1-9]\d*)$/.exec(quality)?.[1];
    if (!divisor || !this.isWhole(term)) throw unreadable();
    return `(= (mod ${term} ${divisor}) ${quality === "odd" ? 1 : 0})`;
  }

  private isWhole(term: string): boolean {
    return this.integers && !/[/.]/.test(term);
  }

  private comparison(node: MathNode): string {
    if (isParenthesisNode(node)) return this.comparison(node.content);
    const [sides, names] = isRelationalNode(node)
      ? [node.params, node.conditionals]
      : isOperatorNode(node)
        ? [node.args, [node.fn]]
        : [[], []];
    const terms = sides.map((side) => this.term(side));
    const links = names.map(
      (name, at) => RELATIONS.has(name) && `(${RELATIONS.get(name)} ${terms[at]} ${terms[at + 1]})`,
    );
    if (links.length === 0 || !links.every(Boolean)) throw unreadable();
    return links.length === 1 ? links.join("") : `(and ${links.join(" ")})`;
  }

  private term(node: MathNode): string {
    if (isParenthesisNode(node)) return this.term(node.content);
    if (isConstantNode(node) && /^[\d.]+$/.test(String(node.value))) return String(node.value);
    if (isSymbolNode(node) && node.name.startsWith("$")) {
      this.unknowns.add(node.name.slice(1));
      return node.name.slice(1);
    }
    if (!isFunctionNode(node) && !isOperatorNode(node)) throw unreadable();
    const name = isFunctionNode(node) ? node.fn.name : node.op;
    const [a = "", b, extra] = node.args.map((arg) => this.term(arg));
    if (extra || a.length > MAX_TERM) throw unreadable();
    return b === undefined ? this.unary(name, a) : this.binary(name, a, b);
  }

  private unary(name: string, a: string): string {
    if (name === "-" || name === "abs") return `(${name} ${a})`;
    if (name === "floor") return `(to_int (* 1.0 ${a}))`;
    if (name === "ceil") return `(- (to_int (* (- 1.0) ${a})))`;
    if (name !== "sqrt") throw unreadable();
    const root = `sqrt.${this.roots.length + 1}`;
    const meaning = `(and (>= ${root} 0) (= (* ${root} ${root}) ${a}))`;
    const always = this.claim.choose({
      "only values with a real root count": true,
      "all values count": false,
    });
    this.roots.push(
      `(declare-const ${root} Real)\n(assert ${always ? meaning : `(=> (>= ${a} 0) ${meaning})`})`,
    );
    return root;
  }

  private binary(name: string, a: string, b: string): string {
    if (["+", "-", "*", "min", "max"].includes(name)) return `(${name} ${a} ${b})`;
    if (name === "/") return `(/ ${this.integers ? `(* 1.0 ${a})` : a} ${b})`;
    if (name === "./") return this.unary("floor", this.binary("/", a, b));
    if (!/^[1-9]\d*$/.test(b)) throw unreadable();
    if (name === "^" && Number(b) <= MAX_DEGREE)
      return b === "1" ? a : `(* ${`${a} `.repeat(Number(b)).trim()})`;
    if ((name !== "mod" && name !== "%") || !this.isWhole(a)) throw unreadable();
    const truncates =
      name === "%" &&
      this.claim.choose({
        "% is never negative, as in Python": false,
        "it has the sign of the dividend, as in C": true,
      });
    return truncates ? `(ite (< ${a} 0) (- (mod (- ${a}) ${b})) (mod ${a} ${b}))` : `(mod ${a} ${b})`;
  }

  /** `xy` is a product if x and y are unknowns in their own right, and otherwise a name. */
  private factorsOf(word: string): string[] {
    if (this.declared.includes(word)) return [word];
    const letters = word.split("");
    const isProduct =
      word.length <= 3 &&
      letters.every((letter) => new RegExp(`(?<![a-z])${letter}(?![a-z])`).test(this.claim.text));
    // Squared, i may be the imaginary unit.
    if (CONSTANTS.test(word) || (word === "i" && /\^|\*\*|²|i ?\* ?i/.test(this.claim.text)))
      throw unreadable();
    return isProduct ? letters : [word];
  }

  private parse(text: string): MathNode {
    // Operands side by side are prose, f(x) is a function, and 1/2x has two readings.
    if (
      /[^\w\s.,+*/^%()<>=!-]|\d{16}|\w +\w|[a-z]\.|\de[\d+-]|\/ ?[\d.]+[a-z(]|\/ ?[a-z]\(|%(?! ?\d)/i.test(
        text.replaceAll(" mod ", " * "),
      )
    )
      throw unreadable();
    const source = text
      .replace(
        /(\/ ?)?(\d?)([a-z]\w*)(\(?)/gi,
        (whole, slash: string | undefined, digit: string, word: string, bracket: string) => {
          if (word === "mod") return whole;
          const before = `${slash ?? ""}${digit && `${digit}*`}`;
          if (bracket && FUNCTIONS.test(word)) return `${before}${word}(`;
          const factors = this.factorsOf(word);
          const isLetters = factors.every((factor) => factor.length === 1);
          if (
            ((digit || bracket) && !isLetters) ||
            (bracket && /[fgh]$/.test(word)) ||
            (slash && factors.length > 1)
          )
            throw unreadable();
          return `${before}${factors.map((factor) => `$${factor}`).join("*")}${bracket && "*("}`;
        },
      )
      .replaceAll("//", " ./ ")
      .replace(/===?|(?<![<>!=])=/g, "==");
    try {
      return mathjs.parse(source);
    } catch {
      throw unreadable();
    }
  }
}
