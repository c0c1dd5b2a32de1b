import type { Panel } from "../models/panel.ts";
import { checkWithoutModel, explainingWhy, type Question, resultOf } from "./direct.ts";
import type { Workers } from "./engines/engine.ts";
import { type CheckResult, notCheckable, RejectedForm } from "./result.ts";
import type { Problem } from "./smt/decide.ts";

/** Each is built only if the claim needs it. */
export interface Engines extends Required<Workers> {
  panel: () => Promise<Panel>;
}

const PASS_THE_FORM =
  'With no model, pass the formal form: as `claim`, one statement such as "0.15 * 240 = 36", "2026-03-08 is a Sunday" or "2.0.0 satisfies ^1.2.3"; or as `smt`, SMT-LIB ' +
  'such as "(declare-const x Int) (assert (> x 2))", with `expect` ("sat" or "unsat") or `prove` (a term such as "(> x 0)").';

async function decide(problem: Problem, { solver, signal }: Engines): Promise<CheckResult> {
  const { decideProblem } = await import("./smt/decide.ts");
  return decideProblem(problem, await solver(), signal);
}

/** Decides the caller's own SMT-LIB. */
export async function checkProblem(problem: Problem, engines: Engines): Promise<CheckResult> {
  try {
    return await decide(problem, engines);
  } catch (error) {
    if (error instanceof RejectedForm) return notCheckable(error.message, { engine: "constraints" });
    throw error;
  }
}

/** Executes a claim that an engine can read, and has any other translated first. */
export async function checkClaim(question: Question, engines: Engines): Promise<CheckResult> {
  const settlement = await checkWithoutModel(question, engines);
  if (settlement.status !== "open" && settlement.status !== "unread") return resultOf(settlement);
  const { status, reason } = settlement;
  const [task, advice] =
    status === "open" ? ["read the context", ""] : ["translate the claim", PASS_THE_FORM];
  async function translate(): Promise<CheckResult> {
    const panel = await engines.panel();
    if (panel.models.length === 0)
      return notCheckable(`${reason} No model is configured to ${task}. ${advice}`.trim());
    const { checkProse } = await import("./translate.ts");
    return checkProse(panel, engines, question);
  }
  return explainingWhy(reason, translate, advice);
}
