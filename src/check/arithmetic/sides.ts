import type { Evaluator } from "./evaluate.ts";
import type { Expression } from "./expression.ts";
import type { Value } from "./value.ts";

/** The two sides of a comparison. If one is only a number, it is `claimed`. */
export interface Sides {
  worked: Expression;
  claimed: Expression;
  /** The values of `worked` and `claimed`, in the same units. */
  actual: Value;
  stated: Value;
  evaluator: Evaluator;
}
