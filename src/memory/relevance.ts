// Turns the two indexes' measures into one score, and decides what is worth bringing up unasked.
import type { Calibration } from "../models/embedding/embedder.ts";
import type { KeywordScores } from "./keywords.ts";
import { looksEnglish } from "./vocabulary.ts";

/** The keyword evidence that makes a memory related, in a small store and for each tenfold growth. */
const EVIDENCE = { related: 1.3, crowding: 0.5 };
/** A larger store holds more chance likenesses, so the bars rise with its size between these two. */
const SMALL_STORE = 25;
const LARGE_STORE = 1000;

export interface Relevance {
  /** From 0 to 1. */
  score: number;
  related: boolean;
  /** It may be related, which an action can bear out. */
  near: boolean;
}

export type RelevanceScorer = (words: KeywordScores, cosine: number | undefined) => Relevance;

export function tenfoldsOf(storeSize: number): number {
  return Math.log10(Math.min(Math.max(storeSize, SMALL_STORE), LARGE_STORE) / SMALL_STORE);
}

export function createScorer(
  query: string,
  storeSize: number,
  calibration: Calibration | undefined,
): RelevanceScorer {
  const tenfolds = tenfoldsOf(storeSize);
  const enough = EVIDENCE.related + EVIDENCE.crowding * tenfolds;
  // To an English model, any two texts in another language look alike.
  const foreign = calibration?.englishOnly && !looksEnglish(query);

  return ({ match, evidence }, cosine) => {
    // BM25 has no ceiling. This is nearly a straight line where most scores lie, and never passes 1.
    const byWords = { score: Math.tanh(match), related: evidence >= enough, near: evidence >= enough / 2 };
    // A memory that has no vector yet is judged by its words alone, so it is never hidden.
    if (cosine === undefined || !calibration) return byWords;
    const weight = foreign ? calibration.weight / 2 : calibration.weight;
    const score = weight * Math.min(1, Math.max(0, cosine)) + (1 - weight) * byWords.score;
    if (foreign) return { ...byWords, score };
    // The more words in common, the less is asked of the cosine. Twice enough words need no cosine at all,
    // since a model reads only the start of a long memory and makes little of identifiers.
    const { related, withWords, crowding } = calibration;
    const bar = related - (related - withWords) * Math.min(1, evidence / enough) + crowding * tenfolds;
    const near = cosine >= calibration.near + crowding * tenfolds;
    return { score, related: cosine >= bar || evidence >= 2 * enough, near };
  };
}
