import { DeclinedClaim, UnreadableClaim } from "./errors.ts";
import { Budget, Evaluator } from "./evaluate.ts";
import { denies, formalForm, show } from "./expression.ts";
import { judge } from "./judge.ts";
import { caveatOn, findDisagreeingNotation } from "./notations/alternatives.ts";
import { formatNumber } from "./numbers/format.ts";
import { type ParsedClaim, parseClaim } from "./reading/parse.ts";
import { respell } from "./reading/spellings.ts";
import { unwrap } from "./reading/tokens.ts";
import { otherReadings, verdictUnder } from "./readings.ts";
import { withUnits } from "./units.ts";

export { ARITHMETIC_SYNTAX } from "./syntax.ts";

interface ArithmeticVerdict {
  holds: boolean;
  explanation: string;
  /** A reading that gives another verdict, if one was sought. It completes "the verdict may differ if …". */
  rival?: string | undefined;
}

export type ArithmeticResult = ({ status: "decided"; formalForm: string } & ArithmeticVerdict) | Undecided;

type Computed = { status: "computed"; formalForm: string; value: string; explanation: string };

type Undecided =
  /** It is mathematics, but it cannot or must not be decided. */
  | { status: "declined"; formalForm: string | null; reason: string }
  /** It is not mathematics that we can read. A model may translate it. */
  | { status: "unread"; reason: string };

const MAX_LENGTH = 2000;
const MAX_GROUNDS = 3;

/** Decides a claim that is already mathematics. Its work is bounded, so it is safe to call on the event loop. */
export function checkArithmetic(claim: string, { seekRival = false } = {}): ArithmeticResult {
  return withParsed(claim, (text, parsed) => {
    const { holds, explanation } = decide(text, parsed);
    const rival = seekRival ? findDisagreeingNotation(text, parsed, holds) : undefined;
    return { status: "decided", formalForm: formalForm(parsed.statement), holds, explanation, rival };
  });
}

/** The value of a calculation. */
export function computeArithmetic(calculation: string): Computed | Undecided {
  const result = withParsed(`${calculation} == 0`, (_, { statement, quantities }): Computed => {
    if (statement.kind !== "comparison") throw new UnreadableClaim("It is a comparison, which has no value.");
    const { real, units } = new Evaluator(quantities, {}, new Budget()).value(statement.left);
    const [subject, value] = [show(statement.left), withUnits(formatNumber(real), units)];
    return {
      status: "computed",
      formalForm: `${subject} = ?`,
      value,
      explanation: `${subject} is ${value}.`,
    };
  });
  return result.status === "declined" ? { ...result, formalForm: null } : result;
}

function withParsed<Result>(
  claim: string,
  use: (text: string, parsed: ParsedClaim) => Result,
): Result | Undecided {
  let form: string | null = null;
  try {
    if (claim.length > MAX_LENGTH)
      throw new UnreadableClaim(`It is longer than the ${MAX_LENGTH} characters that a formula may have.`);
    const text = respell(unwrap(claim));
    const parsed = parseClaim(text);
    form = formalForm(parsed.statement);
    return use(text, parsed);
  } catch (error) {
    if (error instanceof UnreadableClaim) return { status: "unread", reason: error.message };
    if (error instanceof DeclinedClaim)
      return { status: "declined", formalForm: form, reason: error.message };
    throw error;
  }
}

function decide(text: string, claim: ParsedClaim): ArithmeticVerdict {
  const budget = new Budget();
  const { holds, grounds } = judge(claim.statement, new Evaluator(claim.quantities, {}, budget));
  // `a != b` holds just when `a == b` is refuted, so it needs the same care.
  const others = holds && !denies(claim.statement) ? [] : otherReadings(text, claim.quantities);
  const rival = others.find((other) => verdictUnder(other, claim, budget) !== holds);
  if (rival)
    throw new DeclinedClaim(`It has two readings, and the verdict may differ if ${rival.condition}.`);
  const sentences = grounds.slice(0, MAX_GROUNDS).map((sentence) => sentence());
  if (grounds.length > MAX_GROUNDS)
    sentences.push(`${grounds.length - MAX_GROUNDS} more comparisons are not shown.`);
  const caveat = caveatOn(text, claim, holds);
  if (caveat) sentences.push(caveat);
  return { holds, explanation: sentences.join(" ") };
}
