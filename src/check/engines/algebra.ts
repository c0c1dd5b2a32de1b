// Statements about unknowns, written as SMT-LIB with no model.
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
import { DeclinedClaim, UnreadableClaim } from "../arithmetic/errors.ts";
import { decideProblem, type Problem } from "../smt/decide.ts";
import { type Claim, type Finding, type Workers, wording } from "./engine.ts";

const mathjs = create({ parseDependencies: parseDependencies ?? {} });
const MAX_DEGREE = 12;
const MAX_TERM = 20_000;

const DOMAIN =
  "(?:(positive|negative|non-?negative|non-?zero|even|odd) )?(integer|int|natural|real)(?: number)?s?";
const NAMES = "([a-z](?:(?:, ?|,? and )[a-z](?=[,: ]|$))*)";
const BOUND = `(?:${DOMAIN} )?${NAMES}((?: ?(?:[<>]=?|!=) ?-?[\\d.]+)?)`;
const ALL = "for (?:all|every|any|each)";
const UNIVERSAL = wording`${ALL} ${BOUND}(?: (?:with|where|such that) ([^,]+))?[,:] (.+)`;
const TRAILING = wording`(.+?),? ${ALL} ${BOUND}`;
const EXISTENTIAL = wording`there (?:is|are|exists?) (?:(no)|an?|some)? ?${BOUND},? (?:such that|with|where|for which) (.+)`;
const SOLVABLE = wording`(.+) has (?:(no)|an?) (integer|real) (?:solution|root)s?`;

const SPELLINGS: [RegExp, string][] = [
  [/`/g, ""],
  [/\*\*/g, "^"],
  [/²/g, "^2"],
  [/³/g, "^3"],
  [/[×·]/g, "*"],
  [/≥| is (?:always )?(?:at least|greater than or equal to) /g, " >= "],
  [/≤| is (?:always )?(?:at most|less than or equal to) /g, " <= "],
  [/ is (?:always )?greater than /g, " > "],
  [/ is (?:always )?less than /g, " < "],
  [/ (?:always )?(?:equals|is equal to) /g, " = "],
  [/≠/g, "!="],
  [/\|([^|]+)\|/g, "abs($1)"],
];

const SIGNS: Record<string, string> = {
  positive: ">",
  negative: "<",
  nonnegative: ">=",
  nonzero: "distinct",
};
const RELATIONS: Record<string, string> = {
  equal: "=",
  unequal: "distinct",
  smaller: "<",
  smallerEq: "<=",
  larger: ">",
  largerEq: ">=",
};

const unreadable = (): UnreadableClaim => new UnreadableClaim("It is not algebra.");

/** Writes terms, and notes the unknowns in them. */
class Writer {
  readonly unknowns = new Set<string>();
  readonly integers: boolean;

  constructor(integers: boolean) {
    this.integers = integers;
  }

  statement(text: string): string {
    const [, premise, conclusion] =
      /^if (.+?),? then (.+)$/i.exec(text) ?? /^(.+?) (?:implies|=>) (.+)$/.exec(text) ?? [];
    if (premise && conclusion) return `(=> ${this.statement(premise)} ${this.statement(conclusion)})`;
    const [joiner, other] = ["and", "or"].filter((word) => text.includes(` ${word} `));
    if (other) throw unreadable();
    if (joiner)
      return `(${joiner} ${text
        .split(` ${joiner} `)
        .map((part) => this.statement(part))
        .join(" ")})`;
    const [, subject, denial, quality] = /^(.+) is (?:always )?(not |never )?([a-z].+)$/.exec(text) ?? [];
    if (subject && quality)
      return denial ? `(not ${this.quality(subject, quality)})` : this.quality(subject, quality);
    const node = parse(text);
    const [sides, names] = isRelationalNode(node)
      ? [node.params, node.conditionals]
      : isOperatorNode(node)
        ? [node.args, [node.fn]]
        : [[], []];
    const terms = sides.map((side) => this.term(side));
    const links = names.map(
      (name, at) => RELATIONS[name] && `(${RELATIONS[name]} ${terms[at]} ${terms[at + 1]})`,
    );
    if (links.length === 0 || !links.every(Boolean)) throw unreadable();
    return links.length === 1 ? links.join("") : `(and ${links.join(" ")})`;
  }

  quality(subject: string, quality: string): string {
    const term = this.term(parse(subject));
    const sign = SIGNS[quality.replace("-", "")];
    if (typeof sign === "string") return `(${sign} ${term} 0)`;
    const divisor = /^(?:even|odd)$/.test(quality)
      ? "2"
      : /^(?:divisible by|a multiple of) ([1-9]\d*)$/.exec(quality)?.[1];
    if (!divisor || !this.integers || /[/.]/.test(term)) throw unreadable();
    return `(= (mod ${term} ${divisor}) ${quality === "odd" ? 1 : 0})`;
  }

  private term(node: MathNode): string {
    if (isParenthesisNode(node)) return this.term(node.content);
    if (isConstantNode(node) && /^[\d.]+$/.test(String(node.value))) return String(node.value);
    // e and i may be constants.
    if (isSymbolNode(node) && /^[a-df-hj-z]$/i.test(node.name)) {
      this.unknowns.add(node.name);
      return node.name;
    }
    if (!isFunctionNode(node) && !isOperatorNode(node)) throw unreadable();
    const name = isFunctionNode(node) ? node.fn.name : node.op;
    const [a = "", b, extra] = node.args.map((arg) => this.term(arg));
    if (extra || a.length > MAX_TERM) throw unreadable();
    if (b === undefined) {
      if (name === "-" || name === "abs") return `(${name} ${a})`;
    } else if (["+", "-", "*", "min", "max"].includes(name)) return `(${name} ${a} ${b})`;
    else if (name === "/") return `(/ ${this.integers ? `(* 1.0 ${a})` : a} ${b})`;
    else if (name === "^" && /^[1-9]\d*$/.test(b) && Number(b) <= MAX_DEGREE)
      return b === "1" ? a : `(* ${`${a} `.repeat(Number(b)).trim()})`;
    else if (name === "mod" && this.integers && /^[1-9]\d*$/.test(b) && !/[/.]/.test(a))
      return `(mod ${a} ${b})`;
    throw unreadable();
  }
}

function parse(text: string): MathNode {
  const words = text.replace(/\b(?:abs|min|max)(?=\()|\bmod\b/g, "#");
  // A longer word, a space between operands or f(x) is prose or a program, and 1/2x has two readings.
  if (
    /[^a-z\d\s#.,+*/^()<>=!-]|[a-z]{3}|\d{16}|[a-z]\d|[a-z\d] +[a-z\d]|\b[fgh]\(|\/ ?[\w.]+[a-z(]/i.test(
      words,
    ) ||
    /\b(?:is|in|of|to|or|on|at|by|as|if|it|ms)\b/i.test(words)
  )
    throw unreadable();
  const source = text
    .replace(/\b(?:abs|min|max|mod)\b|([a-z])(?=[a-z(])/gi, (whole, letter?: string) =>
      letter ? `${letter}*` : whole,
    )
    .replace(/(?<=\d)(?=[a-z])/gi, "*")
    .replace(/(?<![<>!=])=(?!=)/g, "==");
  try {
    return mathjs.parse(source);
  } catch {
    throw unreadable();
  }
}

interface Statement {
  body: string;
  /** Undefined if the claim does not say which values it is about. */
  quantifier?: "all" | "some" | "no";
  quality?: string | undefined;
  domain?: string | undefined;
  names?: string | undefined;
  bound?: string | undefined;
  condition?: string | undefined;
}

function readStatement(text: string): Statement {
  let groups = UNIVERSAL.exec(text);
  if (groups)
    return { quantifier: "all", ...binding(groups.slice(1)), condition: groups[5], body: groups[6] ?? "" };
  groups = TRAILING.exec(text);
  // "Not even for all n" may mean for none, or not for every one.
  if (groups && !/\bnot\b/.test(text))
    return { quantifier: "all", ...binding(groups.slice(2)), body: groups[1] ?? "" };
  groups = EXISTENTIAL.exec(text);
  if (groups)
    return { quantifier: groups[1] ? "no" : "some", ...binding(groups.slice(2)), body: groups[6] ?? "" };
  groups = SOLVABLE.exec(text);
  return groups
    ? { quantifier: groups[2] ? "no" : "some", domain: groups[3], body: groups[1] ?? "" }
    : { body: text };
}

const binding = ([quality, domain, names, bound]: string[]): Partial<Statement> => ({
  quality,
  domain,
  names,
  bound,
});

function writeProblem(
  { body, quantifier, quality, domain, names, bound, condition }: Statement,
  { choose }: Claim,
): Problem {
  const integers = domain
    ? !/real/i.test(domain)
    : /\b(?:even|odd|divisible|multiple|mod)\b/.test(body) ||
      choose({ "the unknowns are real numbers": false, "they are integers": true });
  const writer = new Writer(integers);
  const goal = writer.statement(body);
  const listed = names?.split(/,? and |, ?/) ?? [...writer.unknowns];
  const least =
    /natural/i.test(domain ?? "") && choose({ "natural numbers start at 0": 0, "they start at 1": 1 });
  const premises = listed.flatMap((name) => [
    ...(quality ? [writer.quality(name, quality.toLowerCase())] : []),
    ...(bound ? [writer.statement(name + bound)] : []),
    ...(least === false ? [] : [`(>= ${name} ${least})`]),
  ]);
  if (condition) premises.push(writer.statement(condition));
  if (writer.unknowns.size === 0 || [...writer.unknowns].some((name) => !listed.includes(name)))
    throw unreadable();
  const sort = writer.integers ? "Int" : "Real";
  const isSought = quantifier === "some" || quantifier === "no";
  const smt = [
    ...[...new Set(listed)].map((name) => `(declare-const ${name} ${sort})`),
    ...[...premises, ...(isSought ? [goal] : [])].map((term) => `(assert ${term})`),
  ].join("\n");
  return isSought ? { smt, expect: quantifier === "some" ? "sat" : "unsat" } : { smt, prove: goal };
}

/** With no "for all", `2x + 1 = 7` is an equation to solve. Only an expansion or a rule is taken to be about every value. */
function claimsEveryValue(body: string): boolean {
  const sides = body
    .split(/(?<![<>!])=+/)
    .map((side) => [...new Set(side.replace(/abs|min|max|mod/g, "").match(/[a-z]/gi))].sort().join(""));
  return (
    /^if |implies|always|never/i.test(body) ||
    (sides.length === 2 && sides[0] === sides[1] && /[(^]/.test(body))
  );
}

export async function checkAlgebra(claim: Claim, { solver, signal }: Workers): Promise<Finding | undefined> {
  if (!solver || claim.language) return undefined;
  const statement = readStatement(
    SPELLINGS.reduce((text, [shape, spelling]) => text.replace(shape, spelling), claim.text),
  );
  // 5m > 3m and 2x = 200% have units, not unknowns.
  if (
    !statement.quantifier &&
    !/(?<![\d.a-z] ?)[a-z](?![a-z])|(?<![a-z])[a-z]\^|[a-z] [a-z] /i.test(statement.body)
  )
    return undefined;
  let problem: Problem;
  try {
    problem = writeProblem(statement, claim);
  } catch (error) {
    if (error instanceof UnreadableClaim) return undefined;
    throw error;
  }
  const {
    verdict,
    reason,
    witness,
    formal_form: formalForm,
  } = await decideProblem(problem, await solver(), signal);
  if (verdict === "not_checkable") throw new DeclinedClaim(reason ?? "");
  const holds = verdict === "supported";
  if (!holds && !statement.quantifier && !claimsEveryValue(statement.body)) return undefined;
  const example = witness?.replaceAll("\n", ", ");
  const proof = holds
    ? "It holds for every value."
    : `It does not hold for every value: it fails at ${example}.`;
  const explanation = problem.prove ? proof : example ? `It holds at ${example}.` : "No value satisfies it.";
  return { status: "decided", holds, explanation, witness, formalForm };
}
