import { objection, reading } from "../../testbed/watch-script.ts";
import { rewriter, stepOf, vote } from "../review/arbitration/script.ts";
import { CART, finding, procedural, reply, taskOf } from "../review/script.ts";
import { filled } from "../telemetry/collector.ts";

export const FACT = "A Heron message may be at most 256 KB.";

/**
 * Answers any of the product's prompts, with `say()` in every free text. Its quotes and ids are real, so that
 * what it says is believed, kept and passed on. Its leads go to `page`.
 */
export function talkative(say, page) {
  const all = (pattern, text) => Array.from(text.matchAll(pattern), (match) => match[1]);
  const lead = () => ({
    claim: `${FACT} ${say()}`,
    urls: [page, `${page}?q=${encodeURIComponent(say().split("\n")[1])}`],
    queries: [say()],
  });
  const source = () => ({ publisher: say(), source_class: "primary", relation: "supports" });
  const fault = (more) => finding([CART.bug], { title: say(), detail: say(), remedy: say(), ...more });
  const review = () => reply({ strengths: [say()], findings: [fault()] });

  const byTask = {
    behaviour: () =>
      reply({
        findings: [fault({ class: "all" })],
        new_classes: [procedural("all", [say()], { invariant: say(), procedure: say() })],
      }),
    // An invented quote earns a second request, which repeats the first answer.
    execution: () => reply({ findings: [fault({ citations: [{ ...CART.bug, quote: say() }] })] }),
    retry: ({ fields }) => (fields.includes("strengths") ? review() : {}),
    merge: () => ({ groups: [] }),
    proposal: ({ prompt }) => ({
      edits: [{ path: "cart.js", old_text: "index = 1", new_text: "index = 0" }],
      addresses: [...new Set(all(/\b(F\d)\b/g, prompt))],
      skipped: [],
    }),
    listing: () => ({ claims: [{ id: null, kind: "fact", wording: FACT, ...lead() }], retired: [] }),
    passages: ({ prompt }) => ({
      passages: all(/Claim (\w+):/g, prompt).map((claim) => ({
        ...source(),
        claim,
        source: "S1",
        quote: FACT,
        replacement: null,
      })),
    }),
    cold: ({ prompt }) => ({
      rulings: all(/<passage-(\d+\.\d+)-/g, prompt).map((id) => ({
        ...source(),
        id,
        stance: "supports",
        reason: say(),
        alternative_proved: false,
      })),
    }),
    query: () => ({ citations: [CART.bug] }),
    rebut: () => ({ verdict: "HOLD", citations: [CART.bug] }),
    judge: () =>
      reply({
        findings: ["defect", "gap", "risk", "improvement"].map((kind) =>
          fault({ kind, severity: kind === "defect" ? "MAJOR" : "MINOR", topic: "boundary", earlier: null }),
        ),
      }),
    grounded: () => ({ count: null, findings: [{ ...CART.bug, path: "cart.js", finding: say() }] }),
  };
  const byStep = { clean: rewriter(), research: () => ({ claims: [lead()] }) };
  const byField = {
    strengths: review,
    lesson: () => reading(objection("Always deploy like this.", { problem: say(), next_step: say() })),
    decisive: (request) =>
      vote(request.body.model.includes("gpt") ? "float" : "decimal", {
        rationale: say(),
        risk_reason: say(),
        decisive: CART.bug,
      })(request),
    meaning_changes: ({ fields }) => Object.fromEntries(fields.map((field) => [field, []])),
    perspectives: ({ prompt }) => ({
      perspectives: all(/^- (\w+):/gm, prompt.slice(prompt.lastIndexOf("lenses:"))).map((lens) => ({
        lens,
        framing: say(),
        implication: say(),
      })),
    }),
    assessments: () => ({
      assessments: [1, 2].map((option) => ({ option, rationale: say(), score: 40 * option })),
    }),
    claims: () => ({ claims: [{ quote: FACT, claim: `${FACT} ${say()}` }] }),
    rulings: ({ prompt }) => ({
      rulings: all(/<passage-(\d+\.\d+)-/g, prompt).map((id) => ({ id, reason: say(), stance: "supports" })),
    }),
    gaps: () => ({ answer: `${say()} [s1]` }),
    form: () => ({ kind: "arithmetic", form: "1 + 1 = 2", goal: null }),
  };

  return (request) => {
    const { body, system, prompt, fields } = request;
    const text = `${system}\n${prompt}`;
    const particular =
      byTask[taskOf(text)] ?? byStep[stepOf(text)] ?? byField[fields.find((field) => field in byField)];
    const schema = body.output_config?.format.schema ?? body.response_format.json_schema.schema;
    return { json: { ...filled(schema, `${say()}\n`), ...particular?.(request) } };
  };
}
