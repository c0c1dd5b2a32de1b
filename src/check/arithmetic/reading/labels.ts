import { findUnit } from "../units.ts";
import { type Cursor, type Token, unknownWord } from "./tokens.ts";
import { ASIDES, looksPlural, mayLabel, stem } from "./vocabulary.ts";

const MAX_WORDS = 3;

/**
 * Reads the name of what is counted. No list could hold every word that changes a claim, so a name must also
 * look like one: it ends in a plural, or counts one thing, or is used as a name elsewhere in the claim.
 */
export function readLabel(cursor: Cursor, countsOne: boolean): string[] {
  const names: string[] = [];
  while (names.length < MAX_WORDS && isLabelWord(cursor.peek(names.length))) {
    names.push(cursor.peek(names.length).text);
    if (looksPlural(names.at(-1) ?? "")) break;
  }
  const head = names.at(-1);
  if (!head) return [];
  // At the end or before more words it may be a remark: "2 + 2 = 1 nope", "2 + 1 seldom equals 5".
  const { text, inWords } = cursor.peek(names.length);
  const isName =
    looksPlural(head) || (countsOne && text !== "" && !inWords) || isNamedElsewhere(cursor, head);
  if (!isName) throw unknownWord(cursor.peek(names.length - 1));
  cursor.take(names.length);
  return names;
}

function isLabelWord({ kind, text, spaced }: Token): boolean {
  // `Mwatts` is no unit of ours, but it is a multiple of one.
  const isUnit = findUnit(text) ?? findUnit(text.replace(/^[kKMGTPmnu]i?(?=...)/, ""));
  return kind === "word" && spaced && mayLabel(text) && !isUnit && !ASIDES.has(text);
}

function isNamedElsewhere({ tokens }: Cursor, word: string): boolean {
  const wanted = stem(word);
  return tokens.some(
    ({ kind, text }, at) =>
      kind === "word" &&
      (looksPlural(text) || looksPlural(tokens[at + 1]?.text ?? "")) &&
      stem(text) === wanted,
  );
}
