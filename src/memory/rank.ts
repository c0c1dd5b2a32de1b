import type { Calibration } from "../models/embedding/embedder.ts";
import type { Database } from "../store/driver.ts";
import { type KeywordScores, searchWords } from "./keywords.ts";
import { isTrusted, type Match } from "./memory.ts";
import { activeMemories, type Stored } from "./rows.ts";
import { createShortlist, type Filter, seqOf } from "./slots.ts";
import { cosinesTo, type Embedding } from "./vectors.ts";

/** More than all of recency, so an untrusted memory never passes an equally relevant trusted one. */
const TRUST_BONUS = 0.05;
const RECENCY_BONUS = 0.02;
const HALF_LIFE_MS = 30 * 86_400_000;
/** The keyword evidence that makes a memory related to a prompt, when there is no vector to ask. */
const ENOUGH_EVIDENCE = 1.6;
const NEAREST = 40;

export interface Question {
  query: string;
  scopes: string[];
  filter: Filter;
  /** The query's vector, and the slots that may be near it. */
  meaning?: (Embedding & { calibration: Calibration; neighbours: number[] }) | undefined;
}

export interface Ranked extends Match {
  memory: Stored;
  /** Close enough to bring up unasked. */
  related: boolean;
}

/** The candidates from both indexes, best first: by relevance, then trust, then recency. */
export function rank(db: Database, { query, scopes, filter, meaning }: Question): Ranked[] {
  const words = searchWords(db, query, scopes, filter);
  const cosines = meaning
    ? cosinesTo(db, meaning, [...meaning.neighbours, ...words.slots])
    : new Map<number, number>();
  const slots = new Set([...words.slots, ...nearestOf(cosines)]);
  const scored = new Map(
    Array.from(slots, (slot) => [
      seqOf(slot),
      judge(words.scoresOf(slot), cosines.get(slot), meaning?.calibration),
    ]),
  );
  const now = Date.now();
  return activeMemories(db, [...scored.keys()])
    .map((memory) => {
      const { score = 0, related = false } = scored.get(memory.seq) ?? {};
      return { memory, score, related, standing: score + bonusOf(memory, now) };
    })
    .sort((a, b) => b.standing - a.standing || (a.memory.id < b.memory.id ? -1 : 1));
}

function nearestOf(cosines: ReadonlyMap<number, number>): number[] {
  const shortlist = createShortlist(NEAREST, {});
  cosines.forEach((cosine, slot) => shortlist.offer(slot, cosine));
  return shortlist.slots();
}

/** A memory that has no vector yet is judged by its words alone, so it is never hidden. */
function judge(
  { match, evidence }: KeywordScores,
  cosine: number | undefined,
  calibration: Calibration | undefined,
): Pick<Ranked, "score" | "related"> {
  // BM25 has no ceiling. This is nearly a straight line where most scores lie, and never reaches 1.
  const byWords = Math.tanh(match);
  if (cosine === undefined || !calibration) return { score: byWords, related: evidence >= ENOUGH_EVIDENCE };
  const { weight, related, unrelated } = calibration;
  // The more words in common, the less is asked of the cosine.
  const bar = related - (related - unrelated) * Math.min(1, evidence / ENOUGH_EVIDENCE);
  const byMeaning = Math.min(1, Math.max(0, cosine));
  return { score: weight * byMeaning + (1 - weight) * byWords, related: cosine >= bar };
}

function bonusOf(memory: Stored, now: number): number {
  const age = Math.max(0, now - Date.parse(memory.last_reinforced_at));
  return (isTrusted(memory) ? TRUST_BONUS : 0) + RECENCY_BONUS * 2 ** (-age / HALF_LIFE_MS);
}
