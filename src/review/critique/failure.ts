import { asFailure, Failure } from "../../errors.ts";
import type { Route } from "../../models/routing.ts";
import type { Critique } from "./result.ts";

/** A review that broke off. It has changed no finding. */
export class UnfinishedReview extends Failure {
  constructor(
    cause: unknown,
    readonly phase: Critique["phase"],
    readonly route: Route,
  ) {
    const { kind, message } = asFailure(cause);
    super(kind, message, { cause });
  }
}

/** A cancellation or a bug of ours stays as it is. */
export function asUnfinished(error: unknown, phase: Critique["phase"], route: Route): unknown {
  const { kind } = asFailure(error);
  return kind === "cancelled" || kind === "internal_error"
    ? error
    : new UnfinishedReview(error, phase, route);
}
