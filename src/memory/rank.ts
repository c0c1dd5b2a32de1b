import type { Calibration } from "../models/embedding/embedder.ts";
import type { Database } from "../store/driver.ts";
import { searchWords } from "./keywords.ts";
import { isTrusted, type Match } from "./memory.ts";
import { createScorer, type Relevance } from "./relevance.ts";
import { activeMemories } from "./rows.ts";
import { type StoredMemory } from "./selection.ts";
import { createShortlist, type Filter, seqOf, slotOf } from "./slots.ts";
import { cosinesTo, type Embedding } from "./vectors.ts";

/** More than all of recency, so an untrusted memory never passes an equally relevant trusted one. */
const TRUST_BONUS = 0.05;
const RECENCY_BONUS = 0.02;
const HALF_LIFE_MS = 30 * 86_400_000;
const NEAREST = 40;

export interface RankQuery {
  query: string;
  scopes: string[];
  filter: Filter;
  /** The query's vector, and the slots that may be near it. */
  meaning?: (Embedding & { calibration: Calibration; neighbours: number[] }) | undefined;
}

export interface RankedMemory extends Match, Relevance {
  memory: StoredMemory;
}

/** The candidates from both indexes, best first. */
export function rank(db: Database, { query, scopes, filter, meaning }: RankQuery): RankedMemory[] {
  const words = searchWords(db, query, scopes, filter);
  const cosines = meaning
    ? cosinesTo(db, meaning, [...meaning.neighbours, ...words.slots])
    : new Map<number, number>();
  const slots = new Set([...words.slots, ...nearestOf(cosines)]);
  const judge = createScorer(query, words.count, meaning?.calibration);
  const partlyEmbedded = meaning && words.slots.some((slot) => !cosines.has(slot));

  function relevanceOf(memory: StoredMemory): Relevance {
    const [scores, cosine] = [words.scoresOf(slotOf(memory)), cosines.get(slotOf(memory))];
    if (isTrusted(memory) || !partlyEmbedded) return judge(scores, cosine);
    // Scores with and without a vector do not compare, so an untrusted memory gets the lower of the two.
    const [fused, byWords] = [judge(scores, cosine ?? 0), judge(scores, undefined)];
    return fused.score < byWords.score ? fused : byWords;
  }

  return inOrder(
    activeMemories(db, Array.from(slots, seqOf)).map((memory) => ({ memory, ...relevanceOf(memory) })),
  );
}

/** By relevance, then trust, then recency. */
export function inOrder(matches: readonly RankedMemory[]): RankedMemory[] {
  const now = Date.now();
  return matches
    .map((match) => ({ ...match, standing: match.score + bonusOf(match.memory, now) }))
    .sort((a, b) => b.standing - a.standing || (a.memory.id < b.memory.id ? -1 : 1));
}

function nearestOf(cosines: ReadonlyMap<number, number>): number[] {
  const shortlist = createShortlist(NEAREST, {});
  cosines.forEach((cosine, slot) => shortlist.offer(slot, cosine));
  return shortlist.slots();
}

function bonusOf(memory: StoredMemory, now: number): number {
  const age = Math.max(0, now - Date.parse(memory.last_reinforced_at));
  return (isTrusted(memory) ? TRUST_BONUS : 0) + RECENCY_BONUS * 2 ** (-age / HALF_LIFE_MS);
}
