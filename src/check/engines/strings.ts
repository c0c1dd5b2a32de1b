import { DeclinedClaim } from "../arithmetic/errors.ts";
import type { Language } from "./dialects.ts";
import { type Claim, type Finding, firstRule, type Rule, wording } from "./engine.ts";
import { COUNT, compareCount, IS, type Relation, readComparison } from "./relations.ts";

export const QUOTED = String.raw`r?"(?:[^"\\]|\\.)*"|r?'(?:[^'\\]|\\.)*'|\x60[^\x60]*\x60`;

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\\": "\\", '"': '"', "'": "'" };

/** The text of a quoted string. A raw string and a code span have no escapes. */
export function readString(written: string, { choose }: Claim): string {
  const quoted = written.replace(/^`(".*"|'.*')`$/, "$1");
  const [, raw, quote, text] = /^(r?)(["'`])(.*)\2$/.exec(quoted) ?? [];
  if (text === undefined) return quoted;
  if (
    raw ||
    !text.includes("\\") ||
    (quote === "`" && choose({ "a backslash is itself": true, "it starts an escape": false }))
  )
    return text;
  return text.replace(
    /\\(?:u\{([\da-fA-F]{1,5})\}|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|x([0-7][\da-fA-F])|(.))/g,
    (escape, ...groups: unknown[]) => {
      const hex = groups.slice(0, 4).find((group) => typeof group === "string");
      const character = hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : ESCAPES[escape.slice(1)];
      if (character === undefined)
        throw new DeclinedClaim(
          `Languages read the escape ${escape} differently. Write \\\\ for a backslash, or \\uXXXX.`,
        );
      return character;
    },
  );
}

const MEASURES = {
  "UTF-8 bytes": (text: string): number => Buffer.byteLength(text),
  "UTF-16 bytes": (text: string): number => 2 * text.length,
  "UTF-16 code units": (text: string): number => text.length,
  "code points": (text: string): number => Array.from(text).length,
  graphemes: (text: string): number => Array.from(new Intl.Segmenter("en").segment(text)).length,
};

type Measure = keyof typeof MEASURES;

const LENGTHS: Record<Language, Measure> = {
  javascript: "UTF-16 code units",
  java: "UTF-16 code units",
  python: "code points",
  go: "UTF-8 bytes",
  rust: "UTF-8 bytes",
  c: "UTF-8 bytes",
};

function measureOf(unit: string, { language, choose, perhaps }: Claim): Measure {
  if (language === "java" && /^bytes?(?: long)?$/i.test(unit) && perhaps("it is in UTF-16"))
    return "UTF-16 bytes";
  if (/byte/i.test(unit)) return /16/.test(unit) ? "UTF-16 bytes" : "UTF-8 bytes";
  if (/unit/i.test(unit)) return /8/.test(unit) ? "UTF-8 bytes" : "UTF-16 code units";
  if (/point|rune/i.test(unit)) return "code points";
  if (/grapheme/i.test(unit)) return "graphemes";
  if (language && (!unit || language === "python")) return LENGTHS[language];
  const readings: Measure[] = [
    "code points",
    "UTF-16 code units",
    "graphemes",
    ...(unit ? [] : ["UTF-8 bytes" as const]),
  ];
  return choose(Object.fromEntries(readings.map((measure) => [`it counts ${measure}`, measure])));
}

/** `"config.json" is 120 bytes` is about a file, and `"password" is at least 8 characters` about a field. */
function mayNameSomething(
  written: string,
  size: number,
  claimed: string,
  relation: Relation,
  { text }: Claim,
): boolean {
  const name = written.slice(1, -1);
  if (
    !/^[a-z_./][\w./-]*$/i.test(name) ||
    claimed === "?" ||
    /string|word|UTF|\.length|len\(/i.test(text.replace(written, ""))
  )
    return false;
  const stated = Number(/\d+$/.exec(claimed.replaceAll(",", ""))?.[0] ?? size);
  if (relation !== "=" || claimed.includes(" ")) return size < 20;
  return written.startsWith("`") ? stated !== size : Math.abs(stated - size) > 1 + size / 5;
}

function length(
  written: string,
  measure: Measure,
  claimed: string,
  claim: Claim,
  relation: Relation = "=",
): Finding | undefined {
  const text = readString(written, claim);
  if (/\p{Surrogate}/u.test(text) || (claim.language === "python" && /\\ud[89ab]/i.test(written)))
    throw new DeclinedClaim("It has half of a surrogate pair, which languages count differently.");
  if (mayNameSomething(written, MEASURES[measure](text), claimed, relation, claim)) return undefined;
  if (/^`.*\$\{/.test(written)) return undefined;
  const hasEnd =
    claim.language === "c" && /bytes/.test(claim.text) && claim.perhaps("the closing NUL counts");
  return compareCount(
    `The number of ${measure} in ${JSON.stringify(text)}`,
    MEASURES[measure](text) + Number(hasEnd),
    claimed,
    { relation },
  );
}

const STRING = `(?:the (?:string|word|text|emoji|character) )?(${QUOTED})`;
const UNIT =
  "((?:(?:UTF-?(?:8|16)|Unicode) )?(?:bytes?|characters?|chars?|code ?points?|code units?|runes?|graphemes?(?: clusters?)?))";
const ENCODED = "((?: long)?(?: (?:when encoded )?(?:in|as) UTF-?(?:8|16))?(?: long)?)";

const RULES: Rule[] = [
  [
    wording`${STRING} (?:is (?:(shorter)|(longer)) than|(exceeds?)|fits? (?:in|within)) (\d+) ${UNIT}${ENCODED}`,
    ([text = "", shorter, longer, exceeds, claimed = "", unit = "", encoding = ""], claim) =>
      length(
        text,
        measureOf(unit + encoding, claim),
        claimed,
        claim,
        shorter ? "<" : longer || exceeds ? ">" : "<=",
      ),
  ],
  [
    wording`${STRING} (?:encoded )?(?:in|as) (UTF-?(?:8|16)) (?:is|has|takes) (${COUNT}) ${UNIT}(?: long)?`,
    ([text = "", encoding = "", claimed = "", unit = ""], claim) =>
      length(text, measureOf(unit + encoding, claim), claimed, claim),
  ],
  [
    wording`(?:the )?number of ${UNIT} in ${STRING}${ENCODED} ${IS} (${COUNT})`,
    ([unit = "", text = "", encoding = "", claimed = ""], claim) =>
      length(text, measureOf(unit + encoding, claim), claimed, claim),
  ],
  [
    wording`${STRING} (?:is|has|have|contains?|takes?(?: up)?|occupies|encodes to) (${COUNT}) ${UNIT}${ENCODED}`,
    ([text = "", claimed = "", unit = "", encoding = ""], claim) =>
      length(text, measureOf(unit + encoding, claim), claimed, claim),
  ],
  [
    wording`there are (${COUNT}) ${UNIT} in ${STRING}${ENCODED}`,
    ([claimed = "", unit = "", text = "", encoding = ""], claim) =>
      length(text, measureOf(unit + encoding, claim), claimed, claim),
  ],
  [
    wording`(?:the )?((?:UTF-8 )?byte |UTF-8 )?(?:length|size(?= .* bytes)) of ${STRING}(?: in ${UNIT})? ${IS} (${COUNT})(?: ${UNIT})?${ENCODED}`,
    ([bytes = "", text = "", before = "", claimed = "", after = "", encoding = ""], claim) =>
      length(text, measureOf((bytes && "bytes") + before + after + encoding, claim), claimed, claim),
  ],
  [
    wording`${STRING} has (?:a )?length (?:of )?(${COUNT})`,
    ([text = "", claimed = ""], claim) => length(text, measureOf("", claim), claimed, claim),
  ],
];

/** Code that measures a string, with what it counts where the code itself settles that. */
const CALLS: [RegExp, Measure | undefined][] = [
  [wording`(${QUOTED})\.length(?:\(\))?`, "UTF-16 code units"],
  [wording`len\((${QUOTED})\)`, undefined],
  [
    wording`(${QUOTED})\.len\(\)|strlen\((${QUOTED})\)|Buffer\.byteLength\((${QUOTED})\)|len\((${QUOTED})\.encode\((?:["']utf-?8["'])?\)\)`,
    "UTF-8 bytes",
  ],
  [
    wording`\[\.\.\.(${QUOTED})\]\.length|(${QUOTED})\.chars\(\)\.count\(\)|utf8\.RuneCountInString\((${QUOTED})\)|len\(\[\]rune\((${QUOTED})\)\)`,
    "code points",
  ],
];

export function checkString(claim: Claim): Finding | undefined {
  return (
    firstRule(RULES, claim.text, claim) ??
    readComparison(claim.text, ({ left, relation, right }) => {
      for (const [shape, measure] of CALLS) {
        const text = shape
          .exec(left.replace(/^`(.*)`$/, "$1"))
          ?.slice(1)
          .find(Boolean);
        if (text)
          return length(text, measure ?? measureOf("", claim), right.replaceAll("`", ""), claim, relation);
      }
      return undefined;
    })
  );
}
