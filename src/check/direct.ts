import { Failure } from "../errors.ts";
import { checkArithmetic } from "./arithmetic/check.ts";
import { type Language, readDialects } from "./engines/dialects.ts";
import type { Workers } from "./engines/engine.ts";
import type { EngineFinding } from "./engines/registry.ts";
import { type CheckResult, computed, decided, notCheckable } from "./result.ts";

export interface Question {
  claim: string;
  context?: string | undefined;
  language?: Language | undefined;
}

export type Settlement =
  | EngineFinding
  | { status: "unread"; reason: string }
  /** The verdict may turn on the context, which only a model can read. `plain` is how it stands without. */
  | { status: "open"; reason: string; plain: EngineFinding };

/**
 * Settles a claim that an engine can read, with no model. A context can be in any language, so it is not searched
 * for hints: either it only names a dialect, or the claim must come out the same however it is read.
 */
export async function checkWithoutModel(
  { claim, context = "", language }: Question,
  workers: Workers,
): Promise<Settlement> {
  const hasContext = context.trim() !== "";
  const named = hasContext ? readDialects(context) : [];
  const dialects = [...(named ?? []), ...(language ? [language] : [])];
  const sum = checkArithmetic(claim, { seekRival: hasContext || language !== undefined });
  const isPlainSum = sum.status === "decided" && !language && (!sum.rival || !named);
  const found = isPlainSum
    ? undefined
    : await (await import("./engines/registry.ts")).runEngines(claim, dialects, workers);
  // The other engines were asked only since a dialect may change this sum, so the same sum again is no answer.
  if (
    found &&
    !(found.engine === "arithmetic" && sum.status !== "unread" && found.formalForm === sum.formalForm)
  ) {
    if (named) return found;
    const without = found.status === "declined" ? found.reason : found.explanation;
    const reason = `The context has to be read, as it could change the result. Leave it out to get this one: ${without}`;
    return { status: "open", reason, plain: found };
  }
  if (sum.status === "unread") return sum;
  const plain = { ...sum, engine: "arithmetic" } as const;
  if (!hasContext && !language) return plain;
  if (plain.status === "declined") return { status: "open", reason: plain.reason, plain };
  if (plain.rival) {
    const cause = hasContext ? "context" : "language";
    const reason = `The ${cause} has to be read, as it could change the verdict: for example, if ${plain.rival}. For the verdict of ordinary mathematics, leave the ${cause} out.`;
    return { status: "open", reason, plain };
  }
  if (!hasContext) return plain;
  const explanation = `${plain.explanation} No model read the context: versions, dates, times, machine numbers and other bases do not change this verdict.`;
  return { ...plain, explanation };
}

/** If asking a model fails, says also why one was needed, which is often the easier thing to put right. */
export async function explainingWhy<T>(reason: string, ask: () => Promise<T>, advice = ""): Promise<T> {
  try {
    return await ask();
  } catch (error) {
    if (!(error instanceof Failure) || error.kind === "cancelled") throw error;
    const message = `${reason} So a model was needed, and that failed: ${error.message} ${advice}`;
    throw new Failure(error.kind, message.trim(), { cause: error });
  }
}

export function resultOf(finding: EngineFinding): CheckResult {
  const form = { engine: finding.engine, formal_form: finding.formalForm };
  if (finding.status === "declined") return notCheckable(finding.reason, form);
  if (finding.status === "computed") return computed(finding.value, finding.explanation, form);
  const { holds, explanation, witness = null } = finding;
  return decided(holds, explanation, { ...form, witness, engine_result: holds ? "true" : "false" });
}
