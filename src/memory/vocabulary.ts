// What is known about words before any memory is stored. Most stores are too small to learn it from.
import { termsOf } from "./terms.ts";

const FUNCTION_WORDS = new Set(
  termsOf(`a about after again all also am an and any are as at be because been before being both but by ca
    can could did do does doing during each for from had has have having he her here hers him his how i if in
    into is it its just me more most my no nor not of on only or other our own same she should so some such
    than that the their them then there these they this those through to too until very was we were what when
    where which while who whom why will with wo would you your`),
);

/** Words that say little about the subject of a request. */
const EVERYDAY_WORDS = new Set(
  termsOf(`add always another anything back bad better bug call change check code continue create current done
    down error even every everything example explain fail file find first fix function get give go going good
    great help instead issue keep know last let like line look made make many may maybe method might much must
    name need never new next nothing now off ok okay old once one out over please problem project put really
    remove repo right run say see seem set show since something src start still sure take tell thanks thing
    think time try two under up update use using value want way well why without work write wrong yes yet
    eg ie etc http https www com`),
);

/** Words that turn up in the paths, commands and errors of any project. */
const CODE_WORDS = new Set(
  termsOf(`app lib pkg cmd bin dist internal common core shared util helper index main script test spec doc
    data type string number object array list key id user path dir public private import export return const
    class default result request response message line exit status true false null none self tmp
    package api version config template
    ts tsx js jsx mjs py rs rb md txt sh json yaml yml toml git`),
);

const FOREIGN_FUNCTION_WORDS = new Set(
  termsOf(`al como con cual cuando de del el en es esta este hay la las lo los para pero por que se sin su un una y
    au aux avec ce cette dans des du elle est et il je le les ne nous ou pas pour qui sont sur une vous
    auf aus bei bitte das dem den der die diese ein eine einen fur ich im ist kann mit nicht noch oder sind und
    von warum wenn werden wie wir wird zu da dos em na nao os um uma che di gli sono het een van voor niet
    в все для если и из или к как когда на не нет но о от по почему пожалуйста при с только у что это этот эту`),
);

/** Terms that are only part of a word, so that it takes several to make one. The first that fits counts. */
const FRAGMENTS: [shape: RegExp, worth: number][] = [
  [/\p{sc=Hiragana}/u, 0.05],
  [/^\p{sc=Han}$/u, 0.1],
  [/^[\p{sc=Han}\p{sc=Hangul}]{2}$/u, 0.5],
  [/^(?:.|\d\d)$|[\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u, 0.25],
];

/** The distinct terms that are worth searching for. A query of nothing but function words keeps them. */
export function queryTerms(query: string): string[] {
  const terms = [...new Set(termsOf(query))];
  const telling = terms.filter((term) => !FUNCTION_WORDS.has(term));
  return telling.length > 0 ? telling : terms;
}

/** True also of punctuation, which has no terms. */
export function isFunctionWord(word: string): boolean {
  return termsOf(word).every((term) => FUNCTION_WORDS.has(term) || term === "s");
}

/** How much a shared term suggests a shared subject, from 0 to 1, before its rarity in the store. */
export function significance(term: string): number {
  if (FUNCTION_WORDS.has(term)) return 0;
  if (EVERYDAY_WORDS.has(term)) return 0.25;
  if (FOREIGN_FUNCTION_WORDS.has(term)) return 0.1;
  return FRAGMENTS.find(([shape]) => shape.test(term))?.[1] ?? 1;
}

/** The same, for a term in a path, a command or an error. */
export function significanceInCode(term: string): number {
  return Math.min(significance(term), CODE_WORDS.has(term) ? 0.4 : 1);
}

/** False for a text mostly in another script, or with more foreign function words than English ones. */
export function looksEnglish(text: string): boolean {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  if (count(/[^\P{L}\p{sc=Latin}]/gu) > count(/\p{sc=Latin}/gu) / 3) return false;
  const terms = termsOf(text);
  const among = (words: ReadonlySet<string>): number => terms.filter((term) => words.has(term)).length;
  return among(FOREIGN_FUNCTION_WORDS) <= among(FUNCTION_WORDS) + among(EVERYDAY_WORDS);
}
