import { answer, type Finding, verdict } from "./engine.ts";

const SIGNS = { "=": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };

export type Relation = keyof typeof SIGNS;

const BE = "(?:is|was|are|will be|be|comes?|falls?|sorts?|ranks?)";
const MORE = "(?:(?:greater|higher|larger|bigger|more|later|newer|longer) than|after|above)";
const LESS = "(?:(?:less|lower|smaller|fewer|earlier|older|shorter) than|before|below)";

/** A verb that says "equals". */
export const IS =
  "(?:={1,3}|(?:is|was|are) (?:exactly|equal to|equivalent to|the same(?: instant| time| moment| address| version)? as)|is|was|are|will be|be|equals?|corresponds? to|converts? to|evaluates? to|gives?|yields?|returns?)";

const WORDINGS: [Relation, string][] = [
  [">=", `>=|≥|${BE} (?:${MORE} or equal to|at least|on or after)`],
  ["<=", `<=|≤|${BE} (?:${LESS} or equal to|at most|on or before)`],
  [">", `>|${BE} ${MORE}|(?:has|have) higher precedence than`],
  ["<", `<|${BE} ${LESS}|precedes?|(?:has|have) lower precedence than`],
  ["!=", "!==?|≠|differs? from"],
  ["=", `(?:has|have) (?:the same|equal) precedence (?:as|to)|(?:falls?|fell|lands?|is|was) on|${IS}`],
];

const RELATION = new RegExp(
  `(?:(?<= )(?=[a-z])|(?<![<>=!~])(?![a-z]))(?:${WORDINGS.map(([, words]) => `(${words})`).join("|")})(?:(?<=[a-z])(?= )|(?<![a-z])(?![<>=]))`,
  "gi",
);

export interface Comparison {
  left: string;
  relation: Relation;
  right: string;
}

/** The first way to split a text at a relation that `read` can make something of. */
export function readComparison(
  text: string,
  read: (comparison: Comparison) => Finding | undefined,
): Finding | undefined {
  for (const match of text.matchAll(RELATION)) {
    const relation = WORDINGS[match.slice(1).findIndex(Boolean)]?.[0] ?? "=";
    const left = text.slice(0, match.index).trim();
    const finding = read({ left, relation, right: text.slice(match.index + match[0].length).trim() });
    if (finding) return finding;
  }
  return undefined;
}

/** `order` is negative, zero or positive, as for sorting. */
export function satisfies(order: number, relation: Relation): boolean {
  return SIGNS[relation].includes(Math.sign(order));
}

/** A whole number that is claimed, bounded or asked for. */
export const COUNT = String.raw`(?:(?:exactly|only|at least|at most|(?:more|fewer|less) than|over|under) )?(?:\?|-?\d{1,3}(?:,\d{3})+|2\^\d{1,3}|-?\d+|one|two|three|four|five|six|seven|eight|nine|ten)`;

const SMALL = "zero one two three four five six seven eight nine ten".split(" ");
const BOUNDS: [RegExp, Relation][] = [
  [/^at least/i, ">="],
  [/^at most/i, "<="],
  [/^(?:more|over)/i, ">"],
  [/^(?:fewer|less|under)/i, "<"],
];

/** Holds a count against what `COUNT` matched. */
export function compareCount(
  subject: string,
  actual: number | bigint,
  claimed: string,
  { relation = "=", note = "" }: { relation?: Relation; note?: string } = {},
): Finding | undefined {
  if (!new RegExp(`^${COUNT}$`, "i").test(claimed)) return undefined;
  const numeral = claimed.replace(/^.* |,/g, "").toLowerCase();
  if (numeral === "?") return answer(subject, String(actual), note);
  const bound = BOUNDS.find(([shape]) => shape.test(claimed))?.[1];
  if (bound && relation !== "=") return undefined;
  const stated = numeral.startsWith("2^")
    ? 2n ** BigInt(numeral.slice(2))
    : BigInt(SMALL.includes(numeral) ? SMALL.indexOf(numeral) : numeral);
  const holds = satisfies(actual < stated ? -1 : Number(actual > stated), bound ?? relation);
  return verdict(
    holds,
    `${subject} ${bound ?? relation} ${stated}`,
    `${subject} is ${actual}. ${note}`.trim(),
  );
}
