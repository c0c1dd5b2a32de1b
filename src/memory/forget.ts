import { setTimeout as sleep } from "node:timers/promises";
import type { Database } from "../store/driver.ts";
import type { Store } from "../store/store.ts";
import { copiesOf, deleteMemory, requireMemory, type Stored, selection } from "./rows.ts";
import { statement } from "./statement.ts";

const WAIT_FOR_READERS_MS = 2000;

export interface Forgotten {
  /** False while another process's reading keeps the old pages in the write-ahead log. */
  erased: boolean;
  /** Other active memories with the same text, which stay. */
  copies: string[];
}

const mergedInto = selection("WHERE replaced_by = ? AND status = 'merged'");
const unlink = statement("UPDATE memories SET replaced_by = NULL WHERE replaced_by = ?");
const checkpoint = statement<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)");

export async function forgetMemory(store: Store, id: string, signal: AbortSignal): Promise<Forgotten> {
  const copies = await store.write((db) => deleteWithHistory(db, id), { signal });
  return { erased: await emptyLog(store, WAIT_FOR_READERS_MS), copies };
}

/** Retired copies, and whatever was merged into the memory, say the same thing and go with it. */
function deleteWithHistory(db: Database, id: string): string[] {
  const target = requireMemory(db, id);
  const copies = copiesOf(db, target.content).filter((copy) => copy.id !== target.id);
  const retired = copies.filter((copy) => copy.status !== "active");
  const doomed = new Map<string, Stored>([target, ...retired].map((memory) => [memory.id, memory]));
  for (const memory of doomed.values()) {
    for (const earlier of mergedInto(db, memory.id)) doomed.set(earlier.id, earlier);
    deleteMemory(db, memory);
    unlink(db).run(memory.id);
  }
  return copies.filter((copy) => copy.status === "active").map((copy) => copy.id);
}

/** Deleting zeroes the text in new pages. This writes them over the old ones, and empties the log. */
export async function emptyLog(store: Store, waitMs: number): Promise<boolean> {
  const deadline = performance.now() + waitMs;
  while (await store.read((db) => checkpoint(db).get()?.busy)) {
    if (performance.now() >= deadline) return false;
    await sleep(25);
  }
  return true;
}
