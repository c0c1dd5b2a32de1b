import * as Q from "../numbers/rational.ts";

function words(list: string): string[] {
  return list.trim().split(/\s+/);
}

/** Operators in words. A phrase is listed before any other that it starts with. */
export const PHRASES: [phrase: string, symbol: string][] = [
  ["is greater than or equal to", ">="],
  ["is less than or equal to", "<="],
  ["is not equal to", "!="],
  ["does not equal", "!="],
  ["doesn't equal", "!="],
  ["is not greater than", "<="],
  ["is not less than", ">="],
  ["is no more than", "<="],
  ["is no less than", ">="],
  ["is greater than", ">"],
  ["is larger than", ">"],
  ["is bigger than", ">"],
  ["is more than", ">"],
  ["is less than", "<"],
  ["is smaller than", "<"],
  ["is fewer than", "<"],
  ["is at least", ">="],
  ["is at most", "<="],
  ["is approximately equal to", "about"],
  ["is approximately", "about"],
  ["is roughly", "about"],
  ["is about", "about"],
  ["is approx", "about"],
  ["is around", "about"],
  ["is equal to", "=="],
  ["is exactly", "=="],
  ["is not", "!="],
  ["isn't", "!="],
  ["is", "=="],
  ["equals", "=="],
  ["equal", "=="],
  ["are", "=="],
  ["exceeds", ">"],
  ["plus", "+"],
  ["minus", "-"],
  ["times", "*"],
  ["multiplied by", "*"],
  ["divided by", "/"],
  ["modulo", "mod"],
  ["mod", "mod"],
  ["raised to the power of", "^"],
  ["to the power of", "^"],
  ["squared", "squared"],
  ["cubed", "cubed"],
  ["factorial of", "factorial of"],
  ["the factorial of", "factorial of"],
  ["the square root of", "sqrt of"],
  ["square root of", "sqrt of"],
  ["the cube root of", "cbrt of"],
  ["cube root of", "cbrt of"],
  ["half of", "half of"],
  ["per cent", "percent"],
  ["percent", "percent"],
  ["of", "of"],
  ["and", "&&"],
  ["or", "||"],
  ["not", "not"],
];

export const NUMBER_WORDS = new Map([
  ...words(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen`).map((word, value) => [word, value] as const),
  ...words("twenty thirty forty fifty sixty seventy eighty ninety").map(
    (word, index) => [word, 20 + 10 * index] as const,
  ),
]);

export const MULTIPLIERS = new Map([
  ["dozen", Q.rational(12n)],
  ["hundred", Q.powerOfTen(2)],
  ["thousand", Q.powerOfTen(3)],
  ["million", Q.powerOfTen(6)],
  ["billion", Q.powerOfTen(9)],
  ["bn", Q.powerOfTen(9)],
  ["trillion", Q.powerOfTen(12)],
]);

/** Words that say nothing about a value, as in `25 feet long` or `$36 remaining`. */
export const ASIDES = new Set(words("total remaining left altogether wide long deep tall high each apiece"));

/** Words that say what a size or a duration is of, as in `8 GB RAM` or `30 s timeout`. */
export const MEASURED = new Set(
  words(`RAM VRAM memory disk storage heap cache buffer payload header overhead bandwidth
    timeout delay backoff interval latency window TTL budget quota limit`),
);

/** Names of many things that have no plural ending. */
const IRREGULAR_PLURALS = new Set(
  words(`people men women children teeth mice geese oxen sheep fish deer cattle staff aircraft data indices
    vertices dice req ops msg tok cpu vcpu gpu loc passed failed skipped`),
);

/** Words that can change a value or the sense of a claim, in the singular. */
const MEANINGFUL = new Set(
  words(`half halve third quarter fourth fifth sixth seventh eighth ninth tenth twelfth sixteenth hundredth
    thousandth millionth billionth quadrillion quintillion zillion lakh crore myriad gross score grand pair couple
    brace trio triplet twin double triple quadruple twice thrice fold time percentage permille basis pct bip
    square sq cubic cube root power factorial log exponent inverse reciprocal negative positive opposite absolute
    remainder modulu average mean median sum product difference ratio factor multiple order magnitude digit place
    decimal binary octal hex hexadecimal base radix roman float integer int unsigned signed bitwise xor
    overflow underflow wrap round truncate ceil ceiling max min maximum minimum
    no non none never nor neither cannot false wrong untrue incorrect invalid fail lie differ exceed beat
    more less fewer extra additional short over under above below off up down out about around approx almost
    circa ish maybe perhap sometime alway unless if when except but than then versu vs
    a an the in on at to by for from with without per as was were are be has doe make give yield become
    am pm bc ad bce ce ago early late before after celsiu fahrenheit centigrade penny pennie
    gig meg kib mib gib tib percent mil tsp tbsp cal kcal nautical fluid loss debit debt deficit refund discount decrease increase troy metric imperial light leap business working`),
);

/** `kilocalories` and `megapixels` are multiples of something. */
const PREFIXED =
  /^(?:kilo|mega|giga|tera|peta|centi|deci|milli|micro(?!service|phone|wave)|nano|pico|semi|demi)/;

/** The same for a noun and its plural. */
export function stem(word: string): string {
  return word
    .toLowerCase()
    .replace(/(?<=..)(?:ies|ie|y)$/, "i")
    .replace(/(?<!s)s$/, "")
    .replace(/e$/, "");
}

export function looksPlural(word: string): boolean {
  if (IRREGULAR_PLURALS.has(word.toLowerCase())) return true;
  return /^[A-Z]{2,}s$/.test(word) || (/^[A-Za-z]{3,}s$/.test(word) && !/(?:ss|us|is)$/.test(word));
}

/** Whether a word could be part of the name of a thing that is counted. */
export function mayLabel(word: string): boolean {
  const lower = word.toLowerCase();
  if (IRREGULAR_PLURALS.has(lower)) return true;
  const meaningful = [
    lower,
    lower.replace(/s$/, ""),
    lower.replace(/es$/, ""),
    lower.replace(/ies$/, "y"),
  ].some((form) => MEANINGFUL.has(form) || MULTIPLIERS.has(form) || NUMBER_WORDS.has(form));
  return (
    !meaningful &&
    /^[a-z]{3,}$/.test(lower) &&
    !PREFIXED.test(lower) &&
    !/(?:...ly|[^e].ed|(?:teen|tie|leven)ths?)$/.test(lower)
  );
}
