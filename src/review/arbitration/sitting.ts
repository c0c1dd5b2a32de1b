import type { Route } from "../../models/routing.ts";
import type { ModelSpec } from "../../models/spec.ts";
import type { Ballot } from "./framing.ts";

export interface Decider {
  spec: ModelSpec;
  route: Route;
  ballot: Ballot;
}

/**
 * Runs `work` for each decider at once. If one fails the other is still waited for: it is reading the
 * snapshot, and its answer belongs in the audit file.
 */
export async function forEach<D, T>(deciders: readonly D[], work: (decider: D) => Promise<T>): Promise<T[]> {
  const running = deciders.map(work);
  await Promise.allSettled(running);
  return Promise.all(running);
}
