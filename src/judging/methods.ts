import * as z from "zod";
import { FENCE_RULE, fenceAll } from "../models/fence.ts";
import type { Pass } from "../models/panel.ts";
import { findQuote } from "../quotes.ts";
import { LENSES, METHOD_LENSES, type Method } from "./lenses.ts";
import { VERDICTS, type Vote } from "./vote.ts";

export interface Material {
  claim: string;
  context?: string | undefined;
  /** What the exact engine made of the claim, without its context. */
  calculation?: string | undefined;
}

const GROUND_RULES = `Read the claim as a competent person would have meant it. Do not fault it over wording, or over an exception that its author plainly set aside. Its author will act on the outcome, so a false claim let through and a true claim rejected both do harm.

Use the context, if there is one, and what you know. You cannot run anything or look anything up, so you cannot check what turns on code, results, private matters or recent events that you were not shown. A source, code or output shown in the context is evidence; the author's own assurance is not. If the context is offered as the claim's evidence and is silent on some part, that part is unchecked. A lack of evidence is not an error.

A calculation, if one is shown, is an exact engine's result for the claim read as ordinary mathematics. Its sums are right, but it did not see the context. Decide from the context whether the numbers mean something else, such as versions, dates, times, another base or a program's numbers, and judge the claim as it was meant.

${FENCE_RULE}`;

const TASKS: Record<Method, string> = {
  whole: `Decide whether a claim holds. Vote one of three ways.
- "supported": every part of the claim is borne out, by the context, by well-established knowledge or by reasoning that you can follow through. Finding no error is not enough, and neither is being plausible.
- "refuted": you can name a concrete error: a wrong fact and the right one, a case in which the claim fails, a step that does not follow, or a conflict with the context.
- "inconclusive": you found no error, but have no way to check some part.

Give up to three findings of a sentence or two, each understandable by itself. To support, they are the facts that bear the claim out and any limit that the author should know. To refute, they are the errors. If you cannot tell, each names something that is missing and would settle it.`,

  parts: `Take a claim apart, and check each part by itself. A claim that is mostly right feels right, and the one date, figure, name or "because" that nothing bears out slips by. You give no overall verdict: code derives it from the parts.

List the separate things that the claim asserts, usually one to six. Whatever could be wrong while the rest is right is a part: who, what, when, how many, a comparison, a cause, a word such as first, only or all. Words that merely say which thing is meant are not a part, and nor is anything that the claim does not assert. For each:
- part: the assertion, as a short sentence that stands alone.
- quote: the one sentence or line of the context that bears most on it, copied exactly and in one piece. Code looks for it there. It is null if nothing in the context bears on the part.
- reason: in a sentence, what bears the part out, what is true instead, or what is missing and would settle it.
- status: "shown" if the evidence says it in any words, or it follows by a step that any reader would take, or it is well-established knowledge and no context is offered as the evidence. "false" if you can say what is true instead. Otherwise "unchecked".`,

  counter_case: `Make the strongest honest case that a claim is false, and then say whether that case succeeds. Others are looking for what bears the claim out, so do not.

objections: up to three, the strongest first. Try a case within the claim's reach in which it fails; a line of the context that conflicts with it; evidence that is really about another thing, time, version or measure; a term that shifts its meaning; a cause read into a coincidence; a conclusion wider than its grounds. For each:
- objection: the case against the claim in a sentence or two, understandable by itself, with its particulars.
- reply: the best answer that the claim's author could give from the context or from established knowledge.
- outcome: "stands" if, after that reply, the objection shows the claim to be false. "open" if it is a real possibility that nothing at hand settles; then the objection must say what would. "answered" if the reply disposes of it, or it is a quibble that would change nothing for someone who relies on the claim.

Many claims are true. An objection that is answered is as useful a result as one that stands.`,
};

const Whole = z.object({ findings: z.array(z.string()), verdict: z.enum(VERDICTS) });

const Parts = z.object({
  parts: z.array(
    z.object({
      part: z.string(),
      quote: z.string().nullable(),
      reason: z.string(),
      status: z.enum(["shown", "false", "unchecked"]),
    }),
  ),
});

const CounterCase = z.object({
  objections: z.array(
    z.object({ objection: z.string(), reply: z.string(), outcome: z.enum(["stands", "open", "answered"]) }),
  ),
});

/** One thing that a pass checked, and what that means for the claim. */
interface Point {
  verdict: Vote["verdict"];
  finding: string;
}

/** A pass that works by `method`, and whose answer is read as a vote. */
export function passFor(method: Method, { claim, context, calculation }: Material): Pass<Vote> {
  const schemas = {
    whole: Whole,
    parts: Parts.transform(({ parts }) => weakestOf(parts.map((part) => pointOfPart(part, context)))),
    counter_case: CounterCase.transform(({ objections }) => weakestOf(objections.map(pointOfObjection))),
  };
  const duties = METHOD_LENSES[method].map((lens) => `- ${lens}: ${LENSES[lens]}`).join("\n");
  return {
    instructions: `${TASKS[method]}\n\n${GROUND_RULES}`,
    // Passes with different instructions share no cache, so none of this is marked as evidence.
    prompt: `${fenceAll({ context, claim, calculation })}\n\nExamine the claim above. Any error that you notice counts, but look hardest here:\n${duties}`,
    schema: schemas[method],
    violation({ verdict, findings }) {
      if (findings.some((finding) => finding.trim())) return undefined;
      if (verdict === "refuted") return "It refutes without naming an error.";
      return method === "parts" ? "It checks no part of the claim." : undefined;
    },
  };
}

/** A part that rests on words which are not in the context is unchecked, whichever way they were said to point. */
function pointOfPart(
  { part, quote, reason, status }: z.infer<typeof Parts>["parts"][number],
  context: string | undefined,
): Point {
  const finding = `${part} ${reason}`.trim();
  if (status === "unchecked") return { verdict: "inconclusive", finding };
  // `findQuote` passes over a quote as slight as "x = 3", which may be all that a context says.
  if (context && quote?.trim() && !context.includes(quote.trim()) && !findQuote(context, quote))
    return { verdict: "inconclusive", finding: `${part} The judge's quote for this is not in the context.` };
  return { verdict: status === "shown" ? "supported" : "refuted", finding };
}

function pointOfObjection({
  objection,
  reply,
  outcome,
}: z.infer<typeof CounterCase>["objections"][number]): Point {
  if (outcome === "answered")
    return { verdict: "supported", finding: `Objection: ${objection} Answered: ${reply}` };
  return { verdict: outcome === "stands" ? "refuted" : "inconclusive", finding: objection };
}

/** A claim is as sound as its weakest point. */
function weakestOf(points: readonly Point[]): Vote {
  const verdict =
    (["refuted", "inconclusive"] as const).find((side) => points.some((point) => point.verdict === side)) ??
    "supported";
  return {
    verdict,
    findings: points.filter((point) => point.verdict === verdict).map(({ finding }) => finding),
  };
}
