import { type LineRange, placeOf, splitLines } from "./lines.ts";
import { memoize } from "./memoize.ts";
import { holdsMask, maskSecrets } from "./secrets/mask.ts";
import { flatten } from "./text.ts";

export interface Citation extends LineRange {
  path: string;
  quote: string;
}

/** Consecutive lines of a file or page. One path may have several. */
export interface Source {
  path: string;
  lines: readonly string[];
  /** The number of `lines[0]`; 1 if absent. */
  firstLine?: number;
}

/** A text to look for quotes in. It is indexed once, so keep one object for many quotes. */
export type Quotable = Omit<Source, "path">;

export type CitationCheck =
  /** `citation` has the source's own path, and just the lines that the quote covers. */
  | { ok: true; citation: Citation }
  | {
      ok: false;
      problem: "unknown_path" | "trivial_quote" | "not_found" | "wrong_lines";
      /** A sentence that can go back to the model, or on to the caller. */
      message: string;
      /** With `wrong_lines`, when the quote stands in exactly one other place. */
      corrected?: Citation;
    };

/** Scripts written without spaces, in which any character may start a word. */
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const LETTER = String.raw`(?:(?!${UNSPACED})[\p{L}\p{M}\p{N}_])`;
const WORDS = new RegExp(String.raw`${LETTER}+|\p{L}`, "gu");

/** Places where a quote may not start or end: inside `unsafe`, `can't`, `10.5`, `-5`, `!ready` or `!==`. */
const INSIDE_A_WORD = new RegExp(
  [
    `(?<=${LETTER})(?=${LETTER})`,
    `(?<=n)(?='t(?!${LETTER}))`,
    String.raw`(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)`,
    String.raw`(?<=(?<!${LETTER})-)(?=\d)`,
    `(?<=(?<!${LETTER})!)(?=${LETTER}|\\()`,
    "(?<=[!<>=])(?==)",
  ].join("|"),
  "uy",
);

/** As left by `numberLines`, `cat -n`, `grep -n` and agents' file readers. */
const LINE_NUMBER = /^\s*L?(\d+)(?: *[|:→│]|\t)/;

/**
 * The lines on which `quote` first stands in `text`. Spacing, line ends, typographic quotes and dashes,
 * Unicode composition and copied line numbers may differ. Words, their case and their order may not.
 * A secret may be quoted as its mask. A quote too slight to prove anything is never found.
 */
export function findQuote(text: string | Quotable, quote: string): LineRange | undefined {
  const source = typeof text === "string" ? { lines: splitLines(text) } : text;
  for (const match of matches(source, quote)) {
    if (match.telling) return match.range;
  }
  return undefined;
}

/** Whether the quote stands within the cited lines of one of `sources`, and if not, exactly what is wrong. */
export function checkCitation(citation: Citation, sources: readonly Source[]): CitationCheck {
  const { quote, start_line, end_line } = citation;
  const exact = sources.filter((source) => source.path === citation.path);
  const named = exact.length > 0 ? exact : sources.filter(({ path }) => tidy(path) === tidy(citation.path));
  const path = named[0]?.path;
  if (path === undefined) {
    return { ok: false, problem: "unknown_path", message: `${citation.path} is not among the sources.` };
  }

  const elsewhere: LineRange[] = [];
  let slight = fold(quote) === "";
  for (const source of named) {
    for (const { range, telling } of matches(source, quote)) {
      if (!telling) slight = true;
      else if (range.start_line < start_line || range.end_line > end_line) elsewhere.push(range);
      else return { ok: true, citation: { path, ...range, quote } };
    }
  }

  const cited = placeOf(path, citation);
  const [first] = elsewhere;
  if (first) {
    const places = [...new Set(elsewhere.map((range) => placeOf(path, range)))];
    const message = `The quote is not within ${cited}; it is at ${places.slice(0, 3).join(", ")}.`;
    const corrected = places.length === 1 ? { path, ...first, quote } : undefined;
    return { ok: false, problem: "wrong_lines", message, ...(corrected && { corrected }) };
  }
  if (slight) {
    const message = `The quote for ${cited} is too short to prove anything; quote a whole statement.`;
    return { ok: false, problem: "trivial_quote", message };
  }
  return { ok: false, problem: "not_found", message: `The quote for ${cited} is not in that source.` };
}

function tidy(path: string): string {
  return path.trim().normalize("NFC").replaceAll("\\", "/").replace(/^\.\//, "");
}

/** NFKC is not used on the whole, because it would make 10² equal 102. */
function fold(text: string): string {
  const folded = text
    .replaceAll(/[\u00ad\u200b\u2060\ufeff]/g, "")
    .normalize("NFC")
    .replaceAll(/[\ufb00-\ufb06…]/g, (joined) => joined.normalize("NFKC"))
    .replaceAll(/[‘’‚‛ʼ]/g, "'")
    .replaceAll(/[“”„‟]/g, '"')
    .replaceAll(/[\u2010-\u2015\u2212]/g, "-");
  return flatten(folded);
}

/** A source's folded lines, joined by spaces, and where each one that is not blank starts. */
interface Index {
  text: string;
  rows: { line: number; offset: number; text: string }[];
}

const indexOf = memoize(buildIndex);

function buildIndex({ lines, firstLine = 1 }: Quotable): Index {
  const rows: Index["rows"] = [];
  let offset = 0;
  for (const [position, line] of lines.entries()) {
    const text = fold(line);
    if (!text) continue;
    rows.push({ line: firstLine + position, offset, text });
    offset += text.length + 1;
  }
  return { text: rows.map(({ text }) => text).join(" "), rows };
}

/** A source as a model is shown it. */
const maskedOf = memoize(
  (source: Quotable): Quotable => ({ ...source, lines: maskSecrets(source.lines.join("\n")).split("\n") }),
);

function* matches(source: Quotable, quote: string): Generator<{ range: LineRange; telling: boolean }> {
  const index = indexOf(holdsMask(quote) ? maskedOf(source) : source);
  const { text, rows } = index;
  for (const { needle, line } of readings(quote)) {
    if (!needle) continue;
    const telling = isTelling(needle, index);
    let first = 0;
    let last = 0;
    for (let start = text.indexOf(needle); start >= 0; start = text.indexOf(needle, start + 1)) {
      const end = start + needle.length;
      if (cutsWord(text, start) || cutsWord(text, end)) continue;
      while ((rows[first + 1]?.offset ?? Infinity) <= start) first++;
      while ((rows[last + 1]?.offset ?? Infinity) < end) last++;
      const range = { start_line: rows[first]?.line ?? 0, end_line: rows[last]?.line ?? 0 };
      if (line === undefined || line === range.start_line) yield { range, telling };
    }
  }
}

/**
 * The quote as written, then without its line numbers. That reading holds only at the `line` which the
 * numbers give, or `404: page is gone` would match `410: page is gone`.
 */
function readings(quote: string): { needle: string; line?: number }[] {
  const lines = splitLines(quote);
  const starts = lines.map((line, position) => Number(LINE_NUMBER.exec(line)?.[1]) - position);
  const start = starts.findLast((number) => !Number.isNaN(number));
  if (start === undefined) return [{ needle: fold(quote) }];
  const bare = lines.map((line, at) => (starts[at] === start ? line.replace(LINE_NUMBER, "") : line));
  const blanks = bare.findIndex((line) => fold(line) !== "");
  return [{ needle: fold(quote) }, { needle: fold(bare.join("\n")), line: start + blanks }];
}

function cutsWord(text: string, offset: number): boolean {
  INSIDE_A_WORD.lastIndex = offset;
  return INSIDE_A_WORD.test(text);
}

/** `}` or `return` could be quoted from any file. `k = 3` counts only as a whole line that stands once. */
function isTelling(needle: string, { text, rows }: Index): boolean {
  const words = needle.match(WORDS) ?? [];
  const letters = words.join("").length;
  if (letters >= 12 || words.length >= 5 || (words.length >= 2 && letters >= 8)) return true;
  if (needle === text) return words.length > 0;
  return words.length >= 2 && rows.filter((row) => row.text === needle).length === 1;
}
