// A second, closer look at the best matches. A text's one vector blurs its details, so here each word of the
// query looks for its own counterpart, in a memory or in the notes that were saved along with it.
import { sumOf, uniqueBy } from "../lists.ts";
import type { Alignment } from "../models/embedding/embedder.ts";
import type { Database } from "../store/driver.ts";
import { GLOBAL, isTrusted } from "./memory.ts";
import { inOrder, type RankedMemory } from "./rank.ts";
import { type StoredMemory, selection } from "./selection.ts";
import { slotOf } from "./slots.ts";
import { cosinesTo, vectorOf } from "./vectors.ts";
import { isFunctionWord } from "./vocabulary.ts";

/** No fewer than `recall` can return. */
const DEPTH = 20;
/** This many of the best bring their companions along. */
const WITH_COMPANIONS = 10;
/** Two memories are companions if one was saved right after the other, from one origin, on a like subject. */
const COMPANION = { withinMs: 10 * 60_000, cosine: 0.35 };
/** What a word counts for if only a companion has it. */
const BORROWED = 0.85;
/** The share of the new score that is the old one. */
const FIRST_LOOK = 0.35;

const ACTIVE = "INDEXED BY memories_active WHERE project = ? AND status = 'active'";
const before = selection(`${ACTIVE} AND seq < ? ORDER BY seq DESC LIMIT 1`);
const after = selection(`${ACTIVE} AND seq > ? ORDER BY seq LIMIT 1`);

export interface Candidate extends RankedMemory {
  /** By row number. */
  companions: number[];
}

/** The memories that are worth a closer look, best first. A companion has the kind and trust of its match. */
export function candidatesOf(db: Database, matches: readonly RankedMemory[], space: string): Candidate[] {
  const best = matches.slice(0, DEPTH);
  const brought = best
    .slice(0, WITH_COMPANIONS)
    .flatMap(({ memory }) => companionsOf(db, memory, space))
    .map(
      (memory) =>
        matches.find((match) => match.memory.seq === memory.seq) ?? {
          memory,
          score: 0,
          related: false,
          near: false,
        },
    );
  return uniqueBy([...best, ...brought], ({ memory }) => memory.id).map((match) => ({
    ...match,
    companions: companionsOf(db, match.memory, space).map(({ seq }) => seq),
  }));
}

function companionsOf(db: Database, memory: StoredMemory, space: string): StoredMemory[] {
  const vector = vectorOf(db, slotOf(memory), space);
  if (!vector) return [];
  const adjacent = [before, after]
    .flatMap((next) => next(db, memory.project ?? GLOBAL, memory.seq))
    .filter(
      (other) =>
        other.origin === memory.origin &&
        other.kind === memory.kind &&
        isTrusted(other) === isTrusted(memory) &&
        Math.abs(Date.parse(other.created_at) - Date.parse(memory.created_at)) <= COMPANION.withinMs,
    );
  const cosines = cosinesTo(db, { space, vector }, adjacent.map(slotOf));
  return adjacent.filter((other) => (cosines.get(slotOf(other)) ?? 0) >= COMPANION.cosine);
}

/** A score never falls, so a memory loses nothing by what the model did not read or had no time for. */
export function rerank(candidates: readonly Candidate[], { tokens, cosines }: Alignment): RankedMemory[] {
  const rows = new Map(candidates.map(({ memory }, at) => [memory.seq, cosines[at]]));
  // A word that every candidate has tells none of them apart.
  const weights = tokens.map((token, at) =>
    isFunctionWord(token) ? 0 : 1 - sumOf(cosines, (row) => row[at] ?? 0) / (cosines.length + 1),
  );
  const total = sumOf(weights, Number);

  function scoreOf({ memory, score, companions }: Candidate): number {
    if (!total || !rows.get(memory.seq)) return score;
    const cosineIn = (seq: number, at: number): number => Math.max(0, rows.get(seq)?.[at] ?? 0);
    const found = weights.map(
      (weight, at) =>
        weight * Math.max(cosineIn(memory.seq, at), ...companions.map((seq) => BORROWED * cosineIn(seq, at))),
    );
    return Math.max(score, FIRST_LOOK * score + ((1 - FIRST_LOOK) * sumOf(found, Number)) / total);
  }

  return inOrder(candidates.map((candidate) => ({ ...candidate, score: Math.min(1, scoreOf(candidate)) })));
}
