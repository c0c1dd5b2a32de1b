// Gives memories their vectors. A save stores only text, so this can fail or be stopped at any point.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Embedder, EmbedOptions } from "../models/embedding/embedder.ts";
import type { Database } from "../store/driver.ts";
import { LIST, statement } from "../store/statement.ts";
import type { Store } from "../store/store.ts";
import { GLOBAL, type Kind, type Trust } from "./memory.ts";
import { activeMemories } from "./rows.ts";
import { type StoredMemory } from "./selection.ts";
import { slotOf } from "./slots.ts";
import { indexVector } from "./vectors.ts";

const PAGE = 1000;

const activeAfter = statement<{ id: string; seq: number; kind: Kind; trust: Trust }>(`
  SELECT id, seq, kind, trust FROM memories
  WHERE project = ? AND status = 'active' AND seq > coalesce((SELECT seq FROM memories WHERE id = ?), 0)
  ORDER BY seq LIMIT ${PAGE}`);
const embedded = statement<{ slot: number }>(
  `SELECT slot FROM memory_vectors WHERE slot IN ${LIST} AND +space = ?`,
);

export async function embedMemories(
  store: Store,
  embedder: Embedder,
  memories: readonly StoredMemory[],
  options: EmbedOptions,
): Promise<void> {
  if (memories.length === 0) return;
  const texts = memories.map(({ content }) => content);
  const vectors = await embedder.embed(texts, "document", options);
  await store.write((db) => {
    // One that was forgotten meanwhile must not leave a vector behind.
    const seqs = memories.map(({ seq }) => seq);
    for (const memory of activeMemories(db, seqs)) {
      const vector = vectors[seqs.indexOf(memory.seq)];
      if (vector)
        indexVector(db, slotOf(memory), memory.project ?? GLOBAL, { space: embedder.space, vector });
    }
  }, options);
}

/** How far a project's memories all have vectors. */
export interface Cursor {
  project: string;
  /** A memory's id. Unlike a row number, it means nothing in a database that has replaced this one. */
  after?: string | undefined;
}

/** Embeds a project's memories that lack a vector, from the cursor, which it moves on. */
export async function embedBacklog(
  store: Store,
  embedder: Embedder,
  cursor: Cursor,
  options: EmbedOptions & { advance?: (count: number) => void },
): Promise<void> {
  for (;;) {
    const rows = await store.read((db) => activeAfter(db).all(cursor.project, cursor.after ?? null), options);
    if (rows.length === 0) return;
    const waiting = await store.read((db) => unembedded(db, rows, embedder.space), options);
    for (let start = 0; start < waiting.length; start += embedder.batch) {
      const batch = waiting.slice(start, start + embedder.batch);
      // Asked again, because another process may be working through the same backlog.
      const memories = await store.read((db) => {
        const seqs = unembedded(db, batch, embedder.space).map(({ seq }) => seq);
        return activeMemories(db, seqs);
      }, options);
      await embedMemories(store, embedder, memories, options);
      options.advance?.(batch.length);
    }
    cursor.after = rows.at(-1)?.id;
    await nextTurn();
  }
}

function unembedded<Row extends Parameters<typeof slotOf>[0]>(
  db: Database,
  rows: Row[],
  space: string,
): Row[] {
  const found = embedded(db).all(JSON.stringify(rows.map(slotOf)), space);
  const done = new Set(found.map(({ slot }) => slot));
  return rows.filter((row) => !done.has(slotOf(row)));
}
