import type { Evaluator } from "./evaluate.ts";
import {
  type Comparison,
  type Expression,
  literal,
  type Relation,
  type Statement,
  show,
} from "./expression.ts";
import { refuseDoubtfulRefutation, refuseNonArithmetic } from "./lookalikes.ts";
import { formatNumber } from "./numbers/format.ts";
import * as Q from "./numbers/rational.ts";
import * as R from "./numbers/real.ts";
import { Declined } from "./refusal.ts";
import { type Fit, fit } from "./rounding.ts";
import type { Sides } from "./sides.ts";
import { withUnits } from "./units.ts";
import { align, type Value } from "./value.ts";

export interface Judgement {
  holds: boolean;
  /** The comparisons that settle it, each as a sentence that is written only if it will be shown. */
  grounds: (() => string)[];
}

const SIGNS: Record<Exclude<Relation, "≈" | "about">, number[]> = {
  "==": [0],
  "!=": [-1, 1],
  "<": [-1],
  "<=": [-1, 0],
  ">": [1],
  ">=": [0, 1],
};
const MAX_QUOTED = 120;

export function judge(statement: Statement, evaluator: Evaluator): Judgement {
  switch (statement.kind) {
    case "comparison":
      return judgeComparison(statement, evaluator);
    case "chain":
      refuseRunningTotal(statement.links, evaluator);
      return join(
        true,
        statement.links.map((link) => judge(link, evaluator)),
      );
    case "not": {
      const { holds, grounds } = judge(statement.operand, evaluator);
      return { holds: !holds, grounds };
    }
    default:
      return join(statement.kind === "&&", [
        judge(statement.left, evaluator),
        judge(statement.right, evaluator),
      ]);
  }
}

function join(needsAll: boolean, parts: Judgement[]): Judgement {
  const holds = needsAll ? parts.every((part) => part.holds) : parts.some((part) => part.holds);
  return { holds, grounds: parts.filter((part) => part.holds === holds).flatMap((part) => part.grounds) };
}

/** In `2 + 3 = 5 * 2 = 10` each `=` means "which gives". */
function refuseRunningTotal(links: Comparison[], evaluator: Evaluator): void {
  for (const { relation, left, right } of links.slice(0, -1)) {
    let start = right;
    while (start.kind === "operation") start = start.left;
    const equalsLeft = (side: Expression): boolean =>
      R.order(evaluator.value(left).real, evaluator.value(side).real) === 0;
    if (relation === "==" && equalsLeft(start) && !equalsLeft(right)) {
      throw new Declined(
        "It reads as a running total, in which = does not mean equal. Join the steps with &&.",
      );
    }
  }
}

function judgeComparison(comparison: Comparison, evaluator: Evaluator): Judgement {
  const { relation, left, right } = comparison;
  // The side that is only a number is the one claimed, and the other is shown in its units.
  const isReversed = literal(left) !== undefined && literal(right) === undefined;
  const [worked, claimed] = isReversed ? [right, left] : [left, right];
  const [actual, stated] = align(evaluator.value(worked), evaluator.value(claimed), evaluator);
  refuseNonArithmetic(comparison, actual, stated);
  const sides = { worked, claimed, actual, stated, evaluator };
  const judgement =
    relation === "≈" || relation === "about"
      ? judgeApproximation(sides, relation)
      : judgeOrder(sides, isReversed ? SIGNS[relation].map((sign) => 0 - sign) : SIGNS[relation]);
  const isEquation = ["==", "≈", "about"].includes(relation);
  if ((actual.unitAssumed || stated.unitAssumed) && !(isEquation && judgement.holds && !literal(worked))) {
    throw new Declined(
      "A number has no unit, and the verdict depends on which is meant. Give each its unit.",
    );
  }
  if (relation === "==" && !judgement.holds) refuseDoubtfulRefutation(comparison, sides);
  return judgement;
}

function judgeOrder(sides: Sides, signs: number[]): Judgement {
  const sign = R.compare(sides.actual.real, sides.stated.real);
  const holds = signs.includes(sign);
  const sentence = (): string => {
    if (sign === 0)
      return literal(sides.claimed)
        ? `${statement(sides, "is exactly")}.`
        : `Both sides are ${amount(sides.actual, sides)}.`;
    if (holds || signs.length > 1 || signs[0] !== 0)
      return contrast(sides, sign < 0 ? "less than" : "greater than");
    const rounding =
      roundingFit(sides, true) === "rounded"
        ? " The claim is right as a rounding: write ≈ to claim that."
        : "";
    return contrast(sides, "not") + rounding;
  };
  return { holds, grounds: [sentence] };
}

function judgeApproximation(sides: Sides, relation: "≈" | "about"): Judgement {
  if (R.order(sides.actual.real, sides.stated.real) === 0) return judgeOrder(sides, [0]);
  const found = roundingFit(sides);
  // In words, "about" asks for less than a rounding, and does not say how much less.
  if (found === "rounded" || (found === "wrong" && relation === "≈")) {
    const holds = found === "rounded";
    return {
      holds,
      grounds: [
        () => `${statement(sides)}, which ${holds ? "rounds" : "does not round"} to ${quote(sides.claimed)}.`,
      ],
    };
  }
  throw new Declined(
    `${statement(sides)}. Whether ${quote(sides.claimed)} is close enough depends on a tolerance: state one, as in abs(a - b) < 0.01.`,
  );
}

function roundingFit({ claimed, actual, stated, evaluator }: Sides, unlessWhole = false): Fit | undefined {
  const quantity = literal(claimed);
  const written = R.exactly(stated.real);
  if (!quantity?.step || !written) return undefined;
  // A whole number that is claimed for another whole number is a slip far more often than a rounding.
  const scale = R.exact(evaluator.multiplierOf(quantity));
  if (unlessWhole && R.toInteger(R.divide(actual.real, scale)) !== undefined) return undefined;
  return fit(R.divide(actual.real, scale), Q.divide(written, scale.low), quantity.step);
}

function statement(sides: Sides, verb = "is"): string {
  return `${quote(sides.worked)} ${verb} ${amount(sides.actual, sides)}`;
}

function contrast(sides: Sides, relation: string): string {
  const { worked, claimed, actual, stated } = sides;
  const other = literal(claimed) ? quote(claimed) : `${quote(claimed)}, which is ${amount(stated, sides)}`;
  const shown = amount(actual, sides);
  const said =
    quote(worked) === shown
      ? `${shown} is ${relation}`
      : `${statement(sides)},${relation === "not" ? "" : " which is"} ${relation}`;
  const lookAlike = formatNumber(actual.real) === formatNumber(stated.real);
  const gap = lookAlike
    ? ` They differ by ${formatNumber(R.abs(R.subtract(actual.real, stated.real)), 6)}.`
    : "";
  return `${said} ${other}.${gap}`;
}

/** A value in the terms of the claimed side, with at least as many digits. */
function amount({ real, units }: Value, { claimed }: Sides): string {
  const quantity = literal(claimed);
  const digits = Math.min(38, Math.max(15, (quantity?.text.replace(/\D/g, "").length ?? 0) + 3));
  if (quantity?.percent)
    return withUnits(`${formatNumber(R.multiply(real, R.integer(100n)), digits)}%`, units);
  return withUnits(formatNumber(real, digits), units);
}

function quote(expression: Expression): string {
  const text = show(expression);
  return text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text;
}
