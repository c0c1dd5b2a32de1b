// Removes what deleted memories have left in the database's files.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../errors.ts";
import { createWorkerPool } from "../processes/workers.ts";
import { statement } from "../store/statement.ts";
import type { Store } from "../store/store.ts";

const REWRITE_MS = 300_000;
const WAIT_FOR_READERS_MS = 2000;
const TRY_AGAIN_MS = 2000;

const checkpoint = statement<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)");

export interface Eraser {
  /** Resolves to nothing once no deleted text is on disk, or else to what stood in the way. Never throws. */
  erase(): Promise<string | undefined>;
  close(): Promise<void>;
}

export function createEraser(store: Store): Eraser {
  // The rewrite takes as long as the file is large, so it runs where no other call waits behind it.
  const pool = createWorkerPool<string, void>({ name: "erase", size: 1, memoryMb: 2048, idleMs: 1000 });
  // The text is already deleted, so a cancelled call is no reason to stop.
  const { signal } = new AbortController();
  let retry: NodeJS.Timeout | undefined;

  async function tryAgain(): Promise<void> {
    if (await emptyLog(store, 0).catch(() => false)) clearInterval(retry);
  }

  return {
    async erase() {
      if (store.path === ":memory:") return undefined;
      try {
        await pool.run(store.path, { timeoutMs: REWRITE_MS, signal });
        if (await emptyLog(store, WAIT_FOR_READERS_MS)) return undefined;
      } catch (error) {
        return `The database could not be rewritten. ${messageOf(error)}`;
      }
      clearInterval(retry);
      retry = setInterval(() => void tryAgain(), TRY_AGAIN_MS).unref();
      return "Another process is reading the database. This one wipes the text when that read ends, if it is still running.";
    },
    close() {
      clearInterval(retry);
      return pool.close();
    },
  };
}

/** Writes the new pages over the old ones, and empties the write-ahead log. */
async function emptyLog(store: Store, waitMs: number): Promise<boolean> {
  const deadline = performance.now() + waitMs;
  while (await store.read((db) => checkpoint(db).get()?.busy)) {
    if (performance.now() >= deadline) return false;
    await sleep(25);
  }
  return true;
}
