// The keyword index. FTS5 holds the postings. BM25 is computed here, because FTS5's own cannot be limited
// to one project, has no upper bound to scale by, and gives every word a weight of zero in a small store.
import { sumOf } from "../lists.ts";
import type { Database } from "../store/driver.ts";
import { LIST, statement } from "../store/statement.ts";
import { createShortlist, type Filter } from "./slots.ts";
import { termsOf } from "./terms.ts";
import { queryTerms, significance } from "./vocabulary.ts";

const SHORTLIST = 60;
const MAX_QUERY_TERMS = 300;
const SATURATION = 0.9;
const LENGTH_WEIGHT = 0.4;
/** Rarity is judged as if the store held this many more memories, none of them with the term. */
const UNSEEN_MEMORIES = 20;

interface ProjectIndex {
  shelf: number;
  memories: number;
  words: number;
}

const addToCounts = statement<ProjectIndex>(`
  INSERT INTO memory_shelves (project, memories, words) VALUES (?, ?, ?)
  ON CONFLICT (project) DO UPDATE SET memories = memories + excluded.memories, words = words + excluded.words
  RETURNING *`);
const projectIndexes = statement<ProjectIndex>(`SELECT * FROM memory_shelves WHERE project IN ${LIST}`);
const insert = statement("INSERT INTO memory_words (rowid, words) VALUES (?, ?)");
const remove = statement("DELETE FROM memory_words WHERE rowid = ?");
const wordsAt = statement<{ words: string }>("SELECT words FROM memory_words WHERE rowid = ?");
const postings = statement<{ slots: string }>(
  "SELECT json_group_array(rowid) AS slots FROM memory_words WHERE memory_words MATCH ?",
);

/** Each term carries the number of its project's shelf, so other projects cost a search nothing. */
export function indexWords(db: Database, slot: number, project: string, text: string): void {
  const terms = termsOf(text);
  const shelf = addToCounts(db).get(project, 1, terms.length)?.shelf;
  insert(db).run(BigInt(slot), terms.map((term) => `${shelf}_${term}`).join(" "));
}

export function unindexWords(db: Database, slot: number, project: string): void {
  const { length } = storedTerms(db, slot);
  if (remove(db).run(BigInt(slot)).changes > 0) addToCounts(db).get(project, -1, -length);
}

export function countIndexed(db: Database, scopes: readonly string[]): number {
  return sumOf(projectIndexes(db).all(JSON.stringify(scopes)), ({ memories }) => memories);
}

export interface KeywordScores {
  /** BM25, as a share of what a memory of average length with each term once would score. */
  match: number;
  /** The number of telling terms in common, discounted for long texts, which share some by chance. */
  evidence: number;
}

export interface KeywordSearch {
  /** How many memories were searched. */
  count: number;
  slots: number[];
  /** Scores any memory, shortlisted or not. */
  scoresOf(slot: number): KeywordScores;
  /** The query's terms that a memory has, each with its rarity from 0 to 1, and how many terms it has in all. */
  sharedWith(slot: number): { terms: Map<string, number>; length: number };
}

export function searchWords(db: Database, query: string, scopes: string[], filter: Filter): KeywordSearch {
  const shelves = projectIndexes(db).all(JSON.stringify(scopes));
  const count = sumOf(shelves, ({ memories }) => memories);
  const averageLength = sumOf(shelves, ({ words }) => words) / count || 1;
  const rarityOf = (holders: number): number =>
    Math.log(1 + (count + UNSEEN_MEMORIES - holders) / Math.max(holders, 1));

  const terms = count > 0 ? queryTerms(query).slice(0, MAX_QUERY_TERMS) : [];
  const rarities = new Map<string, number>();
  const totals = new Map<number, number>();
  for (const term of terms) {
    const expression = shelves.map(({ shelf }) => `"${shelf}_${term}"`).join(" OR ");
    const slots: number[] = JSON.parse(postings(db).get(expression)?.slots ?? "[]");
    const rarity = rarityOf(slots.length);
    rarities.set(term, rarity);
    for (const slot of slots) totals.set(slot, (totals.get(slot) ?? 0) + rarity);
  }
  const shortlist = createShortlist(SHORTLIST, filter);
  totals.forEach((total, slot) => shortlist.offer(slot, total));
  const ideal = sumOf([...rarities.values()], (rarity) => rarity);
  const queryWeight = sumOf(terms, significance);
  const scaledRarityOf = (term: string): number => Math.sqrt((rarities.get(term) ?? 0) / rarityOf(1));

  function scoresOf(slot: number): KeywordScores {
    if (!totals.has(slot)) return { match: 0, evidence: 0 };
    const words = storedTerms(db, slot);
    const repeats = new Map<string, number>();
    for (const word of words) if (rarities.has(word)) repeats.set(word, (repeats.get(word) ?? 0) + 1);
    const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * words.length) / averageLength);
    let bm25 = 0;
    let shared = 0;
    for (const [term, times] of repeats) {
      const rarity = rarities.get(term) ?? 0;
      bm25 += (rarity * times * (SATURATION + 1)) / (times + damping);
      shared += significance(term) * scaledRarityOf(term);
    }
    return { match: bm25 / ideal, evidence: shared / chance(queryWeight, words.length) };
  }

  function sharedWith(slot: number): ReturnType<KeywordSearch["sharedWith"]> {
    const words = storedTerms(db, slot);
    const shared = words.filter((word) => rarities.has(word));
    return { terms: new Map(shared.map((term) => [term, scaledRarityOf(term)])), length: words.length };
  }

  return { count, slots: shortlist.slots(), scoresOf, sharedWith };
}

/** 1 for a sentence against a sentence, and more as either grows. */
export function chance(queryWeight: number, memoryLength: number): number {
  return Math.max(1, (queryWeight / 6) * Math.max(1, memoryLength / 40)) ** 0.4;
}

function storedTerms(db: Database, slot: number): string[] {
  const words = wordsAt(db).get(BigInt(slot))?.words;
  return words ? words.split(" ").map((word) => word.slice(word.indexOf("_") + 1)) : [];
}
