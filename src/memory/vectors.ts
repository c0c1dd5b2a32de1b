// The vector index. A space is one model's vectors; a memory may have a vector in several.
import { createRequire } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "../errors.ts";
import { log } from "../log.ts";
import type { Database } from "../store/driver.ts";
import { LIST, statement } from "../store/statement.ts";
import type { Store, WaitOptions } from "../store/store.ts";
import { type Sketches, scan, sketchOf, tableFor } from "./sketches.ts";
import { createShortlist, type Filter } from "./slots.ts";

const SHORTLIST = 200;
const PAGE = 4096;

export interface Embedding {
  space: string;
  vector: Float32Array;
}

const insert = statement(
  "INSERT OR IGNORE INTO memory_vectors (slot, space, project, sketch, vector) VALUES (?, ?, ?, ?, ?)",
);
const remove = statement("DELETE FROM memory_vectors WHERE slot = ?");
const vectorAt = statement<{ vector: Buffer }>(
  "SELECT vector FROM memory_vectors WHERE slot = ? AND space = ?",
);
const cosines = statement<{ slot: number; cosine: number | null }>(`
  SELECT slot, 1 - vec_distance_cosine(vector, ?) AS cosine FROM memory_vectors
  WHERE slot IN ${LIST} AND +space = ? AND length(vector) = ?`);
const page = statement<{ last: number | null; slots: string; hex: string }>(`
  SELECT max(serial) AS last, json_group_array(slot) AS slots, group_concat(hex(sketch), '') AS hex FROM (
    SELECT serial, slot, sketch FROM memory_vectors
    WHERE space = ? AND project = ? AND serial > ? ORDER BY serial LIMIT ${PAGE})`);

const markAt = statement<{ mark: string }>(
  "SELECT slot || ' ' || hex(sketch) AS mark FROM memory_vectors WHERE serial = ?",
);

export function indexVector(db: Database, slot: number, project: string, { space, vector }: Embedding): void {
  insert(db).run(slot, space, project, sketchOf(vector), bytesOf(vector));
}

export function unindexVectors(db: Database, slot: number): void {
  remove(db).run(slot);
}

export function vectorOf(db: Database, slot: number, space: string): Float32Array | undefined {
  const row = vectorAt(db).get(slot, space);
  return row && floatsOf(row.vector);
}

/** The exact cosine to `query` of each slot that has a vector in its space. */
export function cosinesTo(db: Database, query: Embedding, slots: readonly number[]): Map<number, number> {
  loadExtension(db);
  const rows = cosines(db).all(
    bytesOf(query.vector),
    JSON.stringify(slots),
    query.space,
    query.vector.byteLength,
  );
  return new Map(rows.map(({ slot, cosine }) => [slot, cosine ?? 0]));
}

/** Shortlists the slots nearest to a vector. Some may since have been forgotten or replaced. */
export type Neighbours = (
  query: Embedding,
  scopes: readonly string[],
  filter: Filter,
  waitOptions?: WaitOptions,
) => Promise<number[]>;

/** Keeps the sketches in this process. Each search first reads any that were added since the last. */
export function createNeighbours(store: Store): Neighbours {
  const shelves = new Map<string, { last: number; mark?: string | undefined; pages: Sketches[] }>();

  async function pagesOf(space: string, project: string, waitOptions?: WaitOptions): Promise<Sketches[]> {
    const key = JSON.stringify([space, project]);
    const shelf = shelves.get(key) ?? { last: 0, pages: [] };
    shelves.set(key, shelf);
    const readPage = (db: Database): number => {
      // If the last row read is no longer there, this may be another database, with other rows before it.
      if (markAt(db).get(shelf.last)?.mark !== shelf.mark) Object.assign(shelf, { last: 0, pages: [] });
      const row = page(db).get(space, project, shelf.last);
      shelf.last = row?.last ?? shelf.last;
      shelf.mark = markAt(db).get(shelf.last)?.mark;
      if (!row?.last) return 0;
      const slots: number[] = JSON.parse(row.slots);
      shelf.pages.push({ slots, bytes: Buffer.from(row.hex, "hex") });
      return slots.length;
    };
    while ((await store.read(readPage, waitOptions)) === PAGE) await nextTurn();
    return shelf.pages;
  }

  return async ({ space, vector }, scopes, filter, waitOptions) => {
    const table = tableFor(vector);
    const shortlist = createShortlist(SHORTLIST, filter);
    for (const project of scopes) {
      for (const sketches of await pagesOf(space, project, waitOptions)) scan(sketches, table, shortlist);
    }
    return shortlist.slots();
  };
}

const extended = new WeakSet<Database>();

function loadExtension(db: Database): void {
  if (extended.has(db)) return;
  extended.add(db);
  try {
    createRequire(import.meta.url)("sqlite-vec").load(db);
  } catch (error) {
    // It has no build for Alpine or for Windows on Arm.
    log.debug(`Comparing vectors without sqlite-vec: ${messageOf(error)}`);
    db.function("vec_distance_cosine", (a: Buffer, b: Buffer) => unitDistance(floatsOf(a), floatsOf(b)));
  }
}

function unitDistance(a: Float32Array, b: Float32Array): number {
  return 1 - a.reduce((dot, value, index) => dot + value * (b[index] ?? 0), 0);
}

function bytesOf(vector: Float32Array): Buffer {
  return Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);
}

function floatsOf(bytes: Buffer): Float32Array {
  return new Float32Array(Uint8Array.from(bytes).buffer);
}
