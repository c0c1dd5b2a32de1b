// The wording that every engine shares: code spans, a named dialect, questions and negations.
import { type Dialect, readDialects } from "./dialects.ts";

/** A string, a /pattern/ or a code span, whose contents are not words of the sentence. */
export const LITERAL =
  /`[^`]*`|"(?:[^"\\]|\\.)*"|(?<![\p{L}\d])r?'(?:[^'\\]|\\.)*'|(?<![^\s(])\/(?![ /])(?:\[(?:[^\]\\]|\\.)*\]|[^/\\[]|\\.)+\/[a-z]*(?![^\s.,)?:])/gu;

/** A last `.` or `?` may belong to a bare pattern, or to the sentence. */
const ENDS_IN_PATTERN =
  /^(?!does |is ).* match(?:es|ed by) (?:the )?(?:reg\w+|glob|pattern) [!-~]+[.?]$|^(?!does |is ).* matches \^[!-~]*\?$/i;

const PRIVATE_USE = /[\ue000-\uf8ff]/g;
const FIRST_MARK = 0xe000;

export interface Sentence {
  /** Each way to read it as a statement. Only a question such as "Is 97 prime?" has several. */
  statements: { text: string; affirmative: string | undefined; negated: boolean }[];
  dialects: Dialect[];
}

/** Questions, and other wordings that every engine would have to read. */
const REWORDINGS: [RegExp, string][] = [
  [
    /^(?!is |are )(.+) and (.+) (are|are not) (?:equal|equivalent|the same(?: instant| address| version| schedule)?)$/i,
    "$1 $3 equivalent to $2",
  ],
  [/^(.+) and (.+) have (?:the same|equal) precedence$/i, "$1 has the same precedence as $2"],
  [/^how many (.+?) (?:are there )?until (.+) from (.+)$/i, "there are ? $1 from $3 to $2"],
  [
    /^(?:what|which) (?:day of the week|weekday|day) (?:is|was|will|does|did) (.+?)(?: be| fall)?(?: on)?$/i,
    "the weekday of $1 is ?",
  ],
  [/^(?:what|which) (?:date|time) (?:is|was) (?:it )?(.+)$/i, "$1 is ?"],
  [/^what does (.+) (?:evaluate to|equal|return|give)$/i, "$1 is ?"],
  [/^what does (.+) capture(.*)$/i, "$1 captures ?$2"],
  [/^(?:what(?: is|'s| was| are)|when is|compute|calculate|evaluate) (.+)$/i, "$1 is ?"],
  [/^which (?:version |date )?(?:is|comes) (\w+)[,:] (.+) or (.+)$/i, "the $1 of $2 and $3 is ?"],
  [/^convert (.+) (?:to|into) (.+)$/i, "$1 in $2 is ?"],
  [/^when does (.+)$/i, "$1 at ?"],
  [/^how many (.+?) (?:is|are) (.+) (in UTF-?\d+)$/i, "$2 is ? $1 $3"],
  [/^how long is (.+)$/i, "the length of $1 is ?"],
  [/^how many (.+?) (?:does|do|did) (.+) (?:have|contain|hold|take)( in \S+)?$/i, "$2 has ? $1$3"],
  [/^how many (times .+?) does (.+ (?:fire|run))$/i, "$2 ? $1"],
  [/^how many times does (.+ (?:fire|run)) (.+)$/i, "$1 ? times $2"],
  [
    /^how many (.+?) (?:(?:are|is|were) (?:there |it )?|elapse |pass |fit )?((?:between|from|in) .+)$/i,
    "there are ? $1 $2",
  ],
  [/^how many (.+?) (?:is|are) (.+)$/i, "$2 is ? $1"],
];

/** As in "the npm range". */
const DIALECT_BEFORE_NOUN =
  /(?<!valid )\b(?:pep 440|(?!the |an? )[a-z]+) (?=range|specifier|constraint|requirement|precedence|glob|regex)/gi;

const NEGATIONS: [RegExp, string][] = [
  [/\b(is|are|was|were)(?: not|n't)(?= )/gi, "$1"],
  [/\bwill not be\b|\bwon't be\b/gi, "is"],
  [/\b(?:(?:does|do|did|will)(?: not|n't)|won't|fails to|never(?= (?:fires|runs) on)) /gi, ""],
];

/** Undefined if the text is more than one sentence could be. */
export function readSentence(claim: string): Sentence | undefined {
  const trimmed = claim.trim().replace(/^```[a-z]*\r?\n([^]*?)\s*```$/, "$1");
  if (trimmed.match(PRIVATE_USE)) return undefined;
  const literals: string[] = [];
  const masked = trimmed
    .replace(/^`([^`]*)`([.?]?)$/, "$1$2")
    .replace(/“([^”"]*)”/g, '"$1"')
    .replace(/ (?:the|an) empty string(?=[.?]?$)/, ' ""')
    .replace(LITERAL, (literal) => String.fromCharCode(FIRST_MARK + literals.push(literal) - 1));
  if (/[\r\n]/.test(masked) || ENDS_IN_PATTERN.test(masked)) return undefined;
  const unmask = (text: string): string =>
    text.replace(PRIVATE_USE, (mark) => literals[mark.charCodeAt(0) - FIRST_MARK] ?? "");
  const tidy = masked
    .replace(/\s+/g, " ")
    .replaceAll("’", "'")
    .replaceAll("−", "-")
    .replace(/ ?(?:={1,3}|\bis) ?(?:\?|what\?)$|(?<=[^=<>!]) ?=$/, " is ?")
    .replace(/(?<!\.)[.;]$|(?<! )\?$/, "");
  const { rest: named, dialects } = withoutDialects(tidy);
  const rest = named.replace(DIALECT_BEFORE_NOUN, (words) => {
    const found = readDialects(words);
    dialects.push(...(found ?? []));
    return found ? "" : words;
  });
  const statements = statementsOf(rest).map((text) => {
    const count = NEGATIONS.reduce((total, [shape]) => total + (text.match(shape)?.length ?? 0), 0);
    const plain = NEGATIONS.reduce((sofar, [shape, kept]) => sofar.replace(shape, kept), text);
    // What a negation covers is plain only in a sentence of one clause.
    const isClear = count === 0 || (count === 1 && !/&&|\|\||\bor\b(?! (?:equal|after|before))/.test(plain));
    return { text: unmask(text), affirmative: isClear ? unmask(plain) : undefined, negated: count === 1 };
  });
  return { statements, dialects };
}

function withoutDialects(text: string): { rest: string; dialects: Dialect[] } {
  const splits = [
    ...[...text.matchAll(/[,:] /g)].map(({ index }) => [text.slice(0, index), text.slice(index + 2)]),
    ...[...text.matchAll(/,? (?=(?:in|under|per|by|using|with|as|according to) |\()/gi)].map(({ index }) => [
      text.slice(index),
      text.slice(0, index),
    ]),
    /^((?:in|under) (?:pep 440|\S+)) (.+)$/i.exec(text)?.slice(1) ?? [],
  ];
  for (const [phrase = "", rest = ""] of splits) {
    const dialects = readDialects(phrase);
    if (dialects) return { rest, dialects };
  }
  return { rest: text, dialects: [] };
}

function statementsOf(text: string): string[] {
  const asked = REWORDINGS.find(([shape]) => shape.test(text));
  if (asked) return [text.replace(...asked)];
  const [, verb, rest = ""] = /^(?:(is|was|are)|does|do|did|will) (.+)$/i.exec(text) ?? [];
  if (!rest) return [text];
  if (!verb || / (?:[<>=!]=?|[≤≥≠≈]) /.test(rest)) return [rest];
  // "Is" belongs after the subject, which ends at some space that is not beside an operator.
  const gaps = [
    ...rest.matchAll(/(?<![-+*/^%]) (?![-+*/^%] |(?:plus|minus|times|of|mod|divided|and|or) )/g),
  ].slice(0, 16);
  return gaps.map(({ index }) => `${rest.slice(0, index)} ${verb.toLowerCase()}${rest.slice(index)}`);
}

/** For engines to which code marks and quotes mean nothing. */
export function unquoted(text: string): string {
  return text.replace(/[`"]|(?<![\p{L}\d])'|'(?![\p{L}\d])/gu, "");
}
