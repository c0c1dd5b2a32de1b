// Reading every memory from a database that may be damaged.
import { codeOf } from "../errors.ts";
import type { Database } from "../store/driver.ts";
import { statement } from "../store/statement.ts";
import { digestOf } from "./rows.ts";
import { type StoredMemory, selection } from "./selection.ts";

export interface Salvage {
  /** Oldest first, retired ones included. */
  memories: StoredMemory[];
  /** At most so many are on damaged pages. Some of those may have been forgotten. */
  unreadable: number;
  /** The ids of those among `memories` whose text is not the one saved, which SQLite cannot notice. */
  garbled: string[];
}

const between = selection("WHERE seq BETWEEN ? AND ? ORDER BY seq");
const at = selection("WHERE seq = ?");
const digestAt = statement<{ digest: Buffer }>("SELECT digest FROM memories WHERE seq = ?");
const counter = statement<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'memories'");

/** Uses no index, and reads around damaged pages. It cannot run in a transaction, which the first of them would end. */
export function salvageMemories(db: Database): Salvage {
  let unreadable = 0;

  function read(first: number, last: number): StoredMemory[] {
    try {
      // A range looks one row past its end, which may be on a damaged page.
      return first === last ? at(db, first) : between(db, first, last);
    } catch (error) {
      if (!isDamage(error)) throw error;
    }
    if (first >= last) {
      unreadable++;
      return [];
    }
    const end = Math.min(last, counter(db).get()?.seq ?? first);
    const middle = Math.floor((first + end) / 2);
    return [...read(first, middle), ...(middle < end ? read(middle + 1, end) : [])];
  }

  const memories = read(1, Number.MAX_SAFE_INTEGER);
  const garbled = memories.filter((memory) => !isAsSaved(db, memory)).map(({ id }) => id);
  return { memories, unreadable, garbled };
}

/** A row's tags and guards are JSON, which damage can reach while SQLite sees nothing wrong. */
export function isDamage(error: unknown): boolean {
  return error instanceof SyntaxError || Boolean(codeOf(error)?.startsWith("SQLITE_CORRUPT"));
}

function isAsSaved(db: Database, { seq, content }: StoredMemory): boolean {
  const saved = digestAt(db).get(seq)?.digest;
  // Half of a surrogate pair is hashed as one replacement character, and read back as three.
  const spellings = new Set([content, content.replaceAll("\ufffd\ufffd\ufffd", "\ufffd")]);
  return !saved || [...spellings].some((text) => saved.equals(digestOf(text)));
}
