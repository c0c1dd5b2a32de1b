import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "../errors.ts";
import { log } from "../log.ts";
import { type CallRecord, insertRecords, type ProjectLookup } from "./records.ts";
import type { Store } from "./store.ts";

/** While the database is unusable, this many records wait for it; older ones are dropped. */
const MAX_WAITING = 2000;

export interface Recorder {
  /** Never throws and never waits: the record is written after the call has been answered. */
  add(record: CallRecord): void;
  /** Resolves when every record is written, or the database has refused them. */
  flush(): Promise<void>;
}

export function createRecorder(
  store: Store,
  projectOf: ProjectLookup,
  afterWriting: () => void,
  waitMs?: number,
): Recorder {
  let waiting: CallRecord[] = [];
  let writing: Promise<void> | undefined;
  let complaint: string | undefined;

  async function drain(): Promise<void> {
    await nextTurn();
    try {
      while (waiting.length > 0) {
        const written = await store.write(
          (db) => {
            insertRecords(db, waiting, projectOf);
            return waiting.length;
          },
          { waitMs },
        );
        waiting = waiting.slice(written);
        afterWriting();
      }
    } catch (error) {
      waiting = waiting.slice(-MAX_WAITING);
      if (complaint !== messageOf(error)) log.warn(`Calls are not being recorded. ${messageOf(error)}`);
      complaint = messageOf(error);
    } finally {
      writing = undefined;
    }
  }

  const flush = (): Promise<void> => (writing ??= drain());
  return {
    add(record) {
      waiting.push(record);
      void flush();
    },
    flush,
  };
}
