import { stemmer } from "stemmer";

const TOO_LONG = /^(.{80}).+/u;

/** Scripts that put no space between words, or that attach their particles to them. */
const UNSPACED =
  /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+)/u;
/** Words joined as in `foo-bar.ts`, `user_id` and `std::vector`; also `C++` and `C#`. */
const NAME = /[\p{L}\p{N}\p{M}]+(?:(?:_+|::|[.-])[\p{L}\p{N}\p{M}]+)*(?:(?:\+\+|#)(?![\p{L}\p{N}]))?/gu;
/** An operator that stands alone, such as `??` or `!==`, or an emoji. */
const SYMBOL = /(?<![^\s`'"(])[!#$%&*+\-./:<=>?@\\^|~]{2,4}(?![^\s`'"),])|\p{Extended_Pictographic}/gu;
const PLAIN_WORD = /^[A-Za-z][a-z]*$/;
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const CONTRACTION = /(?<=\p{L})(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b/giu;

/**
 * The terms by which a text is indexed and searched, with repeats. A name gives its parts and itself, so
 * `getUserId`, `get_user_id` and "user id" find one another and the exact name still counts for more.
 */
export function termsOf(text: string): string[] {
  const plain = withoutAccents(text).replaceAll(CONTRACTION, "");
  const words = plain
    .split(UNSPACED)
    .flatMap((run, index) => (index % 2 ? pairsOf(run) : (run.match(NAME) ?? []).flatMap(partsOf)));
  const symbols = (plain.match(SYMBOL) ?? []).map((symbol) => `_${Buffer.from(symbol).toString("hex")}`);
  return [...words, ...symbols];
}

function withoutAccents(text: string): string {
  return text
    .normalize("NFKD")
    .replaceAll(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replaceAll("ß", "ss");
}

function partsOf(name: string): string[] {
  if (PLAIN_WORD.test(name)) return [stem(name)];
  const parts = name
    .replace("++", "plusplus")
    .replace("#", "sharp")
    .split(/[_:.-]+/);
  const humps = parts.flatMap((part) => part.split(HUMP));
  return [...new Set([...humps, ...parts, parts.join("")])].map(stem);
}

function stem(word: string): string {
  const term = word.toLowerCase().replace(TOO_LONG, "$1");
  return /^[a-z]+$/.test(term) ? stemmer(term) : term;
}

/** Overlapping pairs of characters stand in for words. A Han character can be a word by itself. */
function pairsOf(run: string): string[] {
  const characters = Array.from(run);
  if (characters.length === 1) return characters;
  const pairs = characters.slice(1).map((second, index) => `${characters[index]}${second}`);
  return [...pairs, ...characters.filter((character) => /\p{sc=Han}/u.test(character))];
}
