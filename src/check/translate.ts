import { fenceAll } from "../models/fence.ts";
import type { Panel, Pass } from "../models/panel.ts";
import { quorum } from "../models/quorum.ts";
import { checkWithoutModel, type Question, resultOf } from "./direct.ts";
import type { Workers } from "./engines/engine.ts";
import { type CheckResult, notCheckable, RejectedForm, shorten } from "./result.ts";
import { decideProblem, type Problem } from "./smt/decide.ts";
import { APPROACHES, INSTRUCTIONS, Translation } from "./translation-prompt.ts";

const MAX_SMT = 20_000;
/** A form is shown twice, and the whole result must fit inline. */
const MAX_SHOWN = 2500;

/** Has prose translated twice, independently, and executes both forms. Only agreement gives a verdict. */
export async function checkProse(
  panel: Panel,
  workers: Required<Workers>,
  { claim, context, language }: Question,
): Promise<CheckResult> {
  const evidence = fenceAll({ language, context, claim });
  const executed = new Map<Translation, CheckResult>();
  // Running a form is the only full test of it, so that happens while the pass can still be retried.
  async function violation(translation: Translation): Promise<string | undefined> {
    try {
      executed.set(translation, await execute(translation, workers));
      return undefined;
    } catch (error) {
      if (error instanceof RejectedForm) return `The engine rejected the form. ${error.message}`;
      throw error;
    }
  }
  const passes = APPROACHES.map(
    (prompt): Pass<Translation> => ({
      instructions: INSTRUCTIONS,
      evidence,
      prompt,
      schema: Translation,
      violation,
      retry: true,
    }),
  );
  const answers = quorum(await panel.convene(passes), passes.length);
  const results = answers.flatMap(({ value }) => executed.get(value) ?? []);
  const [first, second] = results;
  if (!first || !second) throw new Error("A translation was accepted without being executed");
  return {
    ...reconcile(first, second),
    translation_attempts: Math.max(...answers.map(({ attempts }) => attempts)),
    translations: results.map(({ verdict, formal_form: form }, seat) => ({
      model: answers[seat]?.model ?? "",
      verdict,
      formal_form: form && shorten(form, MAX_SHOWN),
    })),
  };
}

async function execute(
  { kind, form, goal, note }: Translation,
  workers: Required<Workers>,
): Promise<CheckResult> {
  const decide = async (problem: Problem): Promise<CheckResult> =>
    decideProblem(problem, await workers.solver(), workers.signal);
  if (kind === "none") return notCheckable(`The claim has no exact form: ${shorten(note, 600)}`);
  const text = form ?? "";
  if (text.length + (goal?.length ?? 0) > MAX_SMT)
    throw new RejectedForm(`It is over ${MAX_SMT} characters.`);
  if (kind === "entailment") {
    if (!goal?.trim()) throw new RejectedForm("An entailment needs a goal.");
    return decide({ smt: text, prove: goal });
  }
  if (goal?.trim()) throw new RejectedForm("Only an entailment has a goal; this one would be ignored.");
  if (kind !== "arithmetic" && kind !== "statement")
    return decide({ smt: text, expect: kind === "satisfiable" ? "sat" : "unsat" });
  const settlement = await checkWithoutModel(
    { claim: text },
    { matcher: workers.matcher, signal: workers.signal },
  );
  if (settlement.status === "unread" || settlement.status === "open")
    throw new RejectedForm(kind === "statement" ? "It has none of the listed shapes." : settlement.reason);
  return resultOf(settlement);
}

function reconcile(first: CheckResult, second: CheckResult): CheckResult {
  if (first.verdict === second.verdict && first.value === second.value) {
    if (first.verdict === "not_checkable") return first;
    const explanation = `${first.explanation} Two independent translations agree; see that formal_form says what you meant.`;
    return { ...first, explanation };
  }
  const why = first.reason ?? second.reason;
  const reason =
    `Two independent translations gave different results: ${first.value ?? first.verdict} and ${second.value ?? second.verdict}. ${why ? `${why} ` : ""}` +
    "Reword the claim, or pass the form that you meant as `claim` or `smt`.";
  const forms = [first, second].map(
    ({ verdict, formal_form: form }, index) =>
      `; translation ${index + 1}: ${verdict}\n${shorten(form ?? "; none", MAX_SHOWN)}`,
  );
  return notCheckable(reason, { formal_form: forms.join("\n\n") });
}
