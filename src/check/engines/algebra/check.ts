// Statements about unknowns, written as SMT-LIB with no model.
import { DeclinedClaim, UnreadableClaim } from "../../arithmetic/errors.ts";
import { type CheckResult, RejectedForm } from "../../result.ts";
import { decideProblem, type Problem } from "../../smt/decide.ts";
import { answer, type Claim, type Finding, firstRule, type Rule, type Workers, wording } from "../engine.ts";
import { unreadable, Writer } from "./writer.ts";

interface Statement {
  body: string;
  /** Absent if the claim does not say which values it is about. `which` asks for the one solution. */
  quantifier?: "all" | "some" | "no" | "which";
  /** What `BINDING` matched. */
  binding?: string[];
}

const NAME = String.raw`(?!(?:if|for|with|where|such|there|when)\b)[a-z]\w*`;
/** A quality, a domain, the names, a bound on each, and a condition. */
const BINDING = `(?:(positive|negative|non-?negative|non-?zero|even|odd) )?(?:(integer|int|natural|real)(?: number)?s? )?(${NAME}(?:(?:, ?|,? and )${NAME})*?)((?: ?(?:[<>]=?|!=) ?-?[\\d.]+)?)`;
const CONDITION = "(?: (?:with|where|such that) ([^,:]+))?";
const ALL = "for (?:all|every|any|each)";

const STATEMENTS: Rule<Statement>[] = [
  [
    wording`${ALL} ${BINDING}${CONDITION}[,:] (?!\w+(?:,|:| and \w+[,:]| with | where | such that ))(.+)`,
    (groups) => ({ quantifier: "all", binding: groups.slice(0, 5), body: groups[5] ?? "" }),
  ],
  // "Not even for all n" may mean for none, or not for every one.
  [
    wording`(?!solve )((?:(?! not ).)+?),? (?:holds )?(?:${ALL}|for(?! some| no| an? )) ${BINDING}${CONDITION}`,
    ([body = "", ...binding], { text }) =>
      // With a bare "for", x + 1 = 3 is an equation to solve.
      / = -?[\d.]+$/.test(body) && !new RegExp(ALL).test(text)
        ? undefined
        : { quantifier: "all", binding, body },
  ],
  [
    wording`there (?:is|are|exists?) (?:(no) |an? |some )?${BINDING},? (?:such that|with|where|for which|satisfying) (.+)`,
    (groups) => ({
      quantifier: groups[0] ? "no" : "some",
      binding: groups.slice(1, 5),
      body: groups[5] ?? "",
    }),
  ],
  [
    wording`(?:for (?:some|(no))|(no)) ${BINDING}(?:,| satisfies) (.+)`,
    (groups) => ({
      quantifier: groups[0] || groups[1] ? "no" : "some",
      binding: groups.slice(2, 6),
      body: groups[6] ?? "",
    }),
  ],
  [
    wording`(?:the equation )?(.+) has (?:(no) |an? )?(?:(integer|real) )(?:solution|root)s?`,
    ([body = "", no, domain = ""]) => ({
      quantifier: no ? "no" : "some",
      binding: ["", domain],
      body: /[<>=]/.test(body) ? body : `${body} = 0`,
    }),
  ],
  [
    wording`(\w+ ?= ?-?[\d./]+(?:(?:, | and )\w+ ?= ?-?[\d./]+)*) (?:is (not )?a (?:solution|root) (?:of|to)|solves|satisfies) (.+)`,
    ([values = "", denial, body = ""]) => {
      const equation = /[<>=]/.test(body) ? body : `${body} = 0`;
      const given = values.replaceAll(", ", " and ");
      return {
        quantifier: denial ? "no" : "some",
        binding: ["", "real", [...values.matchAll(/[a-z]\w*/gi)].join(", ")],
        body: `${given} and ${equation}`,
      };
    },
  ],
  [
    wording`(?:if|given) (.+), what is (\w+)|solve (.+) for (\w+)|solve for (\w+)[:,] (.+)|(\w+) (?:if|when|in|given) (.+) is \?`,
    ([a, x, b, y, z, c, w, d]) => ({
      quantifier: "which",
      binding: ["", "real", x || y || z || w || ""],
      body: a || b || c || d || "",
    }),
  ],
];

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
  [/ (?:expands|simplifies|reduces|factors|factori[sz]es) (?:to|as|into) /g, " is equivalent to "],
  [/≠/g, "!="],
  [/ && /g, " and "],
  [/ \|\| /g, " or "],
  [/\|([^|]+)\|/g, "abs($1)"],
];

function writeProblem({ body, quantifier, binding = [] }: Statement, claim: Claim): Problem {
  const [quality, domain, names, bound, condition] = binding;
  if (/^int$/i.test(domain ?? ""))
    throw new DeclinedClaim('An int may overflow and drop remainders. For mathematics, write "integers".');
  const integers = domain
    ? !/real/i.test(domain)
    : /\b(?:even|odd|divisible|multiple|mod)\b|%/.test(`${quality} ${body}`) ||
      claim.choose({ "the unknowns are real numbers": false, "they are integers": true });
  const declared = names?.split(/,? and |, ?/);
  const writer = new Writer(integers, declared ?? [], claim);
  const goal = writer.statement(body);
  const unknowns = [...new Set(declared ?? writer.unknowns)];
  const least =
    /natural/i.test(domain ?? "") && claim.choose({ "natural numbers start at 0": 0, "they start at 1": 1 });
  const premises = unknowns.flatMap((name) => [
    ...(quality ? [writer.quality(name, quality.toLowerCase())] : []),
    ...(bound ? [writer.statement(name + bound)] : []),
    ...(least === false ? [] : [`(>= ${name} ${least})`]),
  ]);
  if (condition) premises.push(writer.statement(condition));
  if (writer.unknowns.size === 0 || [...writer.unknowns].some((name) => !unknowns.includes(name)))
    throw unreadable();
  const isSought = quantifier !== undefined && quantifier !== "all";
  const smt = [
    ...unknowns.map((name) => `(declare-const ${name} ${integers ? "Int" : "Real"})`),
    ...writer.roots,
    ...[...premises, ...(isSought ? [goal] : [])].map((term) => `(assert ${term})`),
  ].join("\n");
  return isSought ? { smt, expect: quantifier === "no" ? "unsat" : "sat" } : { smt, prove: goal };
}

/** With no "for all", `2x + 1 = 7` is an equation to solve. Only an expansion or a rule is taken to be about every value. */
function claimsEveryValue(body: string): boolean {
  const sides = body
    .split(/(?<![<>!])=+/)
    .map((side) => [...new Set(side.replace(/\w{3,}\(/g, "").match(/[a-z]/gi))].sort().join(""));
  const isRule =
    /^if |implies|always|never|equivalent| iff /i.test(body) &&
    !/[a-z]{3}/i.test(
      body.replace(
        /if|then|implies|always|never|equivalent|and|even|odd|positive|negative|divisible|abs|min|max/gi,
        "",
      ),
    );
  if (isRule) return true;
  if (sides.length !== 2 || sides[0] !== sides[1] || !/[(^]/.test(body)) return false;
  if (sides[0]?.length !== 1 || /\w{3}\(/.test(body)) return true;
  // In one unknown, x^2 = 2x and 2(x+1) = x+5 are to be solved. A rewriting keeps a power or a factor on both sides.
  const written = body.split(/=+/);
  return (
    written.every((side) => /\^|[a-z)] ?\*? ?\(|[a-z] ?\* ?[a-z]/i.test(side)) ||
    /(\d+|-) ?\*? ?\([a-z].*= ?\1\*?[a-z]/i.test(body)
  );
}

type Decide = (problem: Problem) => Promise<CheckResult>;

async function onlySolution({ smt }: Problem, { witness }: CheckResult, decide: Decide): Promise<Finding> {
  const [, name = "", value = ""] = /^(\w+) = (.+)$/m.exec(witness ?? "") ?? [];
  const [, minus, top, bottom = "1"] = /^(-?)([\d.]+)(?:\/(\d+))?$/.exec(value) ?? [];
  if (!top)
    throw new DeclinedClaim(
      witness ? `It has an irrational solution: ${witness}` : "It has no real solution.",
    );
  const other = await decide({ smt, prove: `(= ${name} (${minus || "+"} 0 (/ (* 1.0 ${top}) ${bottom})))` });
  if (other.verdict !== "supported")
    throw new DeclinedClaim(`It has several solutions, such as ${witness} and ${other.witness}.`);
  return { ...answer(name, value, "There is no other real solution."), formalForm: smt };
}

export async function checkAlgebra(claim: Claim, { solver, signal }: Workers): Promise<Finding | undefined> {
  if (!solver || claim.language) return undefined;
  const text = SPELLINGS.reduce((sofar, [shape, spelling]) => sofar.replace(shape, spelling), claim.text);
  const statement = firstRule(STATEMENTS, text, claim) ?? { body: text };
  // 5m > 3m has units, not unknowns, and "x is positive" is about something that we have not seen.
  if (
    !statement.quantifier &&
    !(/[-+*/^(]|implies|^if /i.test(text) && /(?<![\d.a-z] ?)[a-z]|[a-z]\^|\dx/i.test(text))
  )
    return undefined;
  const decide: Decide = async (problem) => {
    const result = await decideProblem(problem, await solver(), signal);
    if (result.verdict === "not_checkable") throw new DeclinedClaim(result.reason ?? "");
    return result;
  };
  try {
    const problem = writeProblem(statement, claim);
    const result = await decide(problem);
    if (statement.quantifier === "which") return await onlySolution(problem, result, decide);
    const { witness, formal_form: formalForm } = result;
    const holds = result.verdict === "supported";
    if (!holds && !statement.quantifier && !claimsEveryValue(statement.body)) return undefined;
    const example = witness?.replaceAll("\n", ", ");
    const proof = holds
      ? "It holds for every value."
      : `It does not hold for every value: it fails at ${example}.`;
    const explanation = problem.prove
      ? proof
      : example
        ? `It holds at ${example}.`
        : "No value satisfies it.";
    return { status: "decided", holds, explanation, witness, formalForm };
  } catch (error) {
    if (error instanceof UnreadableClaim || error instanceof RejectedForm) return undefined;
    throw error;
  }
}
