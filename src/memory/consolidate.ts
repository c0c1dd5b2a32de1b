import * as z from "zod";
import { sumOf } from "../lists.ts";
import type { Embedder } from "../models/embedding/embedder.ts";
import { FENCE_RULE, fenceAll } from "../models/fence.ts";
import type { Panel } from "../models/panel.ts";
import type { Database } from "../store/driver.ts";
import type { Store } from "../store/store.ts";
import { GLOBAL, isTrusted } from "./memory.ts";
import { rank } from "./rank.ts";
import { activeMemories, retire } from "./rows.ts";
import { type StoredMemory } from "./selection.ts";
import { type Filter, seqOf, slotOf } from "./slots.ts";
import { termsOf } from "./terms.ts";
import { cosinesTo, type Neighbours, vectorOf } from "./vectors.ts";
import { significance } from "./vocabulary.ts";

/** An agent CLI needs several seconds just to start. */
const TIMEOUT_MS = { api: 5000, cli: 30_000 };
/** The bars for `wordOverlap`, which stands in for the cosine when there is no vector. */
const BY_WORDS = { overlapping: 0.5, same: 0.7 };

const INSTRUCTIONS = `A coding agent keeps notes from one session to the next. It has just written a new note that resembles an older one. Decide how the two relate. If you choose "updates" or "same_assertion", the older note will never be shown again, so whatever only it says is lost. Keeping both costs little.

- "updates": both are about the same thing in the same circumstances, they cannot both be true now, and the new note leaves nothing of the older one still useful.
- "same_assertion": the new note says everything that the older one says, in other words.
- "context_specific": they differ because each applies to its own case, such as another environment, version, platform or component.
- "distinct": anything else, including when each adds something, and whenever you are unsure.

Give one sentence of reason, then the relation.

${FENCE_RULE}`;

const Comparison = z.object({
  reason: z.string(),
  relation: z.enum(["updates", "same_assertion", "context_specific", "distinct"]),
});

export interface Replaced {
  id: string;
  status: "superseded" | "merged";
}

interface SimilarMemory {
  older: StoredMemory;
  mergeable: boolean;
}

interface ConsolidateDeps {
  store: Store;
  neighbours: Neighbours;
  embedder: Embedder | undefined;
  panel: Panel;
}

/** Retires the nearest older memory if a model finds that `memory` updates or repeats it. */
export async function consolidate(
  memory: StoredMemory,
  tools: ConsolidateDeps,
): Promise<Replaced | undefined> {
  const rival = await findSimilar(memory, tools);
  // A guard is switched off only by forgetting it, never by a model's reading of two notes.
  if (!rival || rival.older.guards) return undefined;
  const { older, mergeable } = rival;
  const { value } = await tools.panel.ask({
    instructions: INSTRUCTIONS,
    prompt: `${fenceAll({ "older-note": older.content, "new-note": memory.content })}\n\nHow does the new note relate to the older one?`,
    schema: Comparison,
    timeoutMs: tools.panel.models[0]?.provider === "cli" ? TIMEOUT_MS.cli : TIMEOUT_MS.api,
  });
  const merges = value.relation === "same_assertion" && mergeable;
  if (!merges && value.relation !== "updates") return undefined;
  const status = merges ? "merged" : "superseded";
  return tools.store.write((db) => {
    // Either may have been forgotten, replaced or given guards while the model was thinking.
    const pair = activeMemories(db, [older.seq, memory.seq]);
    const current = pair.find(({ id }) => id === older.id);
    if (pair.length < 2 || !current || current.guards || current.team_id) return undefined;
    retire(db, current, status, memory.id);
    return { id: older.id, status };
  });
}

/** Looks only in the memory's own scope and kind and, if it is untrusted, only at untrusted ones. */
async function findSimilar(
  memory: StoredMemory,
  { store, neighbours, embedder }: ConsolidateDeps,
): Promise<SimilarMemory | undefined> {
  const scopes = [memory.project ?? GLOBAL];
  const filter: Filter = { kinds: [memory.kind], trusted: isTrusted(memory) ? undefined : false };
  const vector = embedder && (await store.read((db) => vectorOf(db, slotOf(memory), embedder.space)));
  if (!embedder || !vector) {
    const matches = await store.read((db) => rank(db, { query: memory.content, scopes, filter }));
    const scored = matches.map(({ memory: other }) => ({ other, likeness: wordOverlap(memory, other) }));
    return closest(memory, scored, BY_WORDS);
  }
  const embedding = { space: embedder.space, vector };
  const slots = await neighbours(embedding, scopes, filter);
  const compare = (db: Database): Similarity[] => {
    const cosines = cosinesTo(db, embedding, slots);
    const others = activeMemories(db, [...cosines.keys()].map(seqOf));
    return others.map((other) => ({ other, likeness: cosines.get(slotOf(other)) ?? 0 }));
  };
  return closest(memory, await store.read(compare), embedder.calibration);
}

interface Similarity {
  other: StoredMemory;
  likeness: number;
}

/** A trusted rival comes first, so that an untrusted lookalike cannot shield it from an update. */
function closest(
  memory: StoredMemory,
  scored: Similarity[],
  bars: typeof BY_WORDS,
): SimilarMemory | undefined {
  const [best] = scored
    .filter(({ other, likeness }) => other.seq < memory.seq && !other.team_id && likeness >= bars.overlapping)
    .sort((a, b) => Number(isTrusted(b.other)) - Number(isTrusted(a.other)) || b.likeness - a.likeness);
  return best && { older: best.other, mergeable: best.likeness >= bars.same };
}

/** The share of two memories' terms that they have in common, from 0 to 1. */
function wordOverlap(a: StoredMemory, b: StoredMemory): number {
  const [ours, theirs] = [new Set(termsOf(a.content)), new Set(termsOf(b.content))];
  const weigh = (terms: string[]): number => sumOf(terms, significance);
  return (2 * weigh([...ours].filter((term) => theirs.has(term)))) / weigh([...ours, ...theirs]) || 0;
}
