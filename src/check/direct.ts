import { type Settlement, settleArithmetic } from "./arithmetic/settle.ts";
import { type CheckResult, decided, notCheckable } from "./result.ts";

export type { Settlement };

/** Ways in which a context says that notation does not have its schoolbook meaning. */
const OTHER_MEANINGS = new RegExp(
  [
    /base[- ]?(?:\d+|two|three|eight|twelve|sixteen|sixty)|radix|binary|ternary|octal|hex(?:adecimal)?/,
    /mod(?:ulo|ular|ulus)?|clock|finite field|gf ?\(?\d+|z\/\d*n?z?|boolean|bitwise|xor|tropical|concatenat\w+/,
    /u?int\d*(?:_t)?|[iuf](?:8|16|32|64|128)|\d+[- ]bit|(?:un)?signed|(?:over|under)flow\w*|wrap(?:s|ping|around)?|saturat\w+/,
    /float(?:s|ing|\d+)?|doubles|ieee|precision|(?:integer|floor) (?:division|arithmetic|maths?)|integers/,
    /round(?:s|ed|ing)?|truncat\w+|nearest|tolerance|approx\w*|roughly|significant|decimal places?|\d ?(?:d\.?p|s\.?f)|degrees/,
    /javascript|js|typescript|node(?:js)?|python\d?|java|rust|golang|ruby|php|sql\w*|postgres\w*|excel|bash|in (?:c|go|r)/,
    /c(?=\+\+|#)|kotlin|swift|scala|dart|lua|perl|solidity|(?:in|as|into) (?:a|one) (?:single )?(?:byte|char|short|long|double)/,
    /means|mean(?! (?:of|latency|time|value))|denotes?|(?:re)?defined?|stands? for|notation|convention|interpret\w*|treat\w*|precedence|left to right/,
    /separators?|decimal (?:comma|point|mark)|locale|german|european|1,?024|(?:business|working|work) ?(?:day|week)s?/,
  ]
    .map(({ source }) => `\\b(?:${source})\\b`)
    .join("|"),
  "i",
);

const wordsOf = (text: string): string[] =>
  (text.toLowerCase().match(/\p{L}+/gu) ?? []).map((word) => word.replace(/(?<=..)s$/, ""));

const FILLER = new Set(["a", "an", "the", "is", "are", "of", "x", "to", "and", "or", "than", "in", "per"]);

/** The words by which `context` may change what `claim` means, as "a day is 8 hours" does to "3 days". */
function redefinition(claim: string, context: string): string | undefined {
  const cue = OTHER_MEANINGS.exec(context)?.[0];
  if (cue) return cue;
  const terms = new Set(wordsOf(claim).filter((word) => !FILLER.has(word)));
  const definitions = context.matchAll(
    /(?<!\p{L})(\p{L}{1,30})(?: here)? ?(?:=|:=|\b(?:is|are|has|have|equals?|lasts?|be|as)\b) ?(?:\p{L}{1,12} )?\d[\d.,]{0,20}/gu,
  );
  for (const [definition, term = ""] of definitions) {
    if (wordsOf(term).some((word) => terms.has(word))) return definition;
  }
  return undefined;
}

/**
 * Settles a claim that is already mathematics, with no model. Most contexts only say where the numbers came
 * from. One that may change their meaning ("in base 8", "as uint8") leaves the claim unread.
 */
export function settleDirectly(claim: string, context?: string): Settlement {
  const settlement = settleArithmetic(claim);
  if (settlement.status === "unread" || !context?.trim()) return settlement;
  const cue = redefinition(claim, context);
  if (cue) {
    const reason = `The context ("${cue}") may change what the notation means. To have the claim read as ordinary arithmetic, leave the context out.`;
    return { status: "unread", reason };
  }
  if (settlement.status === "declined") return settlement;
  const explanation = `${settlement.explanation} This is ordinary arithmetic; the context played no part.`;
  return { ...settlement, explanation };
}

export function resultOf(settlement: Exclude<Settlement, { status: "unread" }>): CheckResult {
  const form = { engine: "arithmetic", formal_form: settlement.formalForm } as const;
  if (settlement.status === "declined") return notCheckable(settlement.reason, form);
  const { holds, explanation } = settlement;
  return decided(holds, explanation, { ...form, engine_result: holds ? "true" : "false" });
}
