import { checkClaim, checkProblem } from "../check/check.ts";
import type { Language } from "../check/engines/dialects.ts";
import type { CheckResult } from "../check/result.ts";
import type { Problem } from "../check/smt/decide.ts";
import { InputError } from "../errors.ts";
import type { Effort } from "../settings/sections/models.ts";
import { panelFor } from "./panels.ts";
import { service } from "./runtime.ts";
import type { Call } from "./tool.ts";

const MAX_SMT = 100_000;

const solverOf = service(async (runtime) => {
  const { createSolver } = await import("../check/smt/solver.ts");
  const { BACKSIGHT_SOLVER_TIMEOUT_MS: timeoutMs, BACKSIGHT_SOLVER_MEMORY_MB: memoryMb } = runtime.settings;
  const solver = createSolver({ timeoutMs, memoryMb });
  runtime.onClose(() => solver.close());
  return solver;
});

export const matcherOf = service(async (runtime) => {
  const matcher = (await import("../check/engines/patterns/matcher.ts")).createMatcher();
  runtime.onClose(() => matcher.close());
  return matcher;
});

/** Callers that fill in every argument send a blank for the ones that they do not mean. */
const given = (text: string | undefined): string | undefined => (text?.trim() ? text : undefined);

interface CheckRequest {
  claim?: string | undefined;
  context?: string | undefined;
  language?: Language | undefined;
  smt?: string | undefined;
  prove?: string | undefined;
  expect?: Problem["expect"];
  effort?: Effort | undefined;
}

/** Decides the caller's SMT-LIB if there is any, and otherwise the claim. */
export async function runCheck(
  { context, language, expect, ...input }: CheckRequest,
  call: Call,
): Promise<CheckResult> {
  const [claim, smt, prove] = [input.claim, input.smt, input.prove].map(given);
  const engines = {
    solver: () => solverOf(call.runtime),
    matcher: () => matcherOf(call.runtime),
    panel: () => panelFor(call, "CHECK_TRANSLATE", input.effort),
    signal: call.signal,
  };
  if (smt === undefined && prove === undefined) {
    if (expect)
      throw new InputError("expect applies to smt, which is missing. Pass smt, or leave expect out.");
    if (claim === undefined) throw new InputError("claim must not be blank, unless you pass SMT-LIB in smt.");
    return checkClaim({ claim, context, language }, engines);
  }
  if (expect && prove) throw new InputError("Pass expect or prove, not both: they ask different questions.");
  const length = (smt?.length ?? 0) + (prove?.length ?? 0);
  if (length > MAX_SMT)
    throw new InputError(`The SMT-LIB is ${length} characters; the limit is ${MAX_SMT}. Send less.`);
  const result = await checkProblem({ smt: smt ?? "", expect, prove }, engines);
  if (!given(context)) return result;
  return {
    ...result,
    explanation: `${result.explanation} The context was not read: only what smt asserts counts.`,
  };
}
