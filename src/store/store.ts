import { setTimeout as sleep } from "node:timers/promises";
import { ConfigError, codeOf, DiskFull, Failure, isDiskFull, messageOf } from "../errors.ts";
import { type Connection, connect } from "./connection.ts";
import type { Database } from "./driver.ts";

export interface WaitOptions {
  signal?: AbortSignal;
  /** How long to wait, off the event loop, for another process's lock. */
  waitMs?: number | undefined;
}

/** A database that many processes share. `work` is synchronous and may be run more than once. */
export interface Store {
  path: string;
  /** Runs `work` outside any transaction. */
  read<T>(work: (db: Database) => T, waitOptions?: WaitOptions): Promise<T>;
  /** Runs `work` in one transaction that holds the write lock from its start. */
  write<T>(work: (db: Database) => T, waitOptions?: WaitOptions): Promise<T>;
  close(): void;
}

const DEFAULT_WAIT_MS = 15_000;
/** The last process to close the file locks it for a moment, which even a caller in a hurry sits out. */
const OPENING_WAIT_MS = 100;
/**
 * An open database is three files, and moving or restoring one of them alone loses or mixes pages. So it is
 * closed between bursts of work, which leaves one whole file that people can copy, move or replace.
 */
const IDLE_MS = 250;

/** The file is opened on demand. If that fails, the use fails with `config_error` and the next tries again. */
export function createStore(path: string, migrations?: readonly string[]): Store {
  let connection: Connection | undefined;
  let idle: NodeJS.Timeout | undefined;

  function close(): void {
    clearTimeout(idle);
    connection?.close();
    connection = undefined;
  }

  function connected(): Connection {
    if (connection && !connection.isAtPath()) close();
    connection ??= connect(path, migrations);
    clearTimeout(idle);
    if (!connection.db.memory) idle = setTimeout(close, IDLE_MS).unref();
    return connection;
  }

  async function read<T>(
    work: (db: Database) => T,
    { signal, waitMs = DEFAULT_WAIT_MS }: WaitOptions = {},
  ): Promise<T> {
    const started = performance.now();
    for (let pause = 1; ; pause = Math.min(pause * 2, 32)) {
      signal?.throwIfAborted();
      try {
        const { db, isAtPath } = connected();
        const result = work(db);
        // What went into a file that was deleted meanwhile is lost, so it is done again.
        if (isAtPath()) return result;
      } catch (error) {
        const code = codeOf(error) ?? "";
        const locked = /^SQLITE_(BUSY|PROTOCOL)/.test(code);
        const deadline = started + (connection ? waitMs : Math.max(waitMs, OPENING_WAIT_MS));
        if (locked && performance.now() < deadline) await sleep(pause * (0.5 + Math.random()));
        else if (error instanceof Failure || (connection && !isStorageFault(code))) throw error;
        else throw unusable(path, error);
      } finally {
        if (connection?.isExclusive) close();
      }
    }
  }

  return {
    path,
    read,
    write: (work, waitOptions) => read((handle) => handle.transaction(work).immediate(handle), waitOptions),
    close,
  };
}

/** What to do about a damaged database. */
export const RESCUE =
  "Save the memories that can be read with `backsight memory export --all ~/rescued.jsonl`. Move the database aside, " +
  "and a new one will be made. Then run `backsight memory import ~/rescued.jsonl`. " +
  "Keep the old file: sqlite3's `.recover` may find more in it.";

const REMEDIES: [RegExp, string][] = [
  [/^SQLITE_(BUSY|PROTOCOL)/, "Another process holds its lock; try again."],
  [/^SQLITE_CORRUPT/, RESCUE],
  [/^SQLITE_NOTADB/, "Move the file aside, and a new one will be made."],
  [/^SQLITE_(READONLY|CANTOPEN|PERM|IOERR)|^E[A-Z]+$/, "Make it writable, or point DATABASE_PATH elsewhere."],
];

function isStorageFault(code: string): boolean {
  return (
    code === "SQLITE_FULL" || (code.startsWith("SQLITE_") && REMEDIES.some(([pattern]) => pattern.test(code)))
  );
}

function unusable(path: string, error: unknown): ConfigError {
  if (isDiskFull(error)) return new DiskFull(path, { cause: error });
  const remedy =
    REMEDIES.find(([pattern]) => pattern.test(codeOf(error) ?? ""))?.[1] ??
    "If SQLite is missing, as after a move back to Node 20, reinstall Backsight with install scripts allowed, or use Node 22 or later.";
  const [cause] = messageOf(error).split("\n");
  return new ConfigError(`Cannot use the database ${path}: ${cause}. ${remedy}`, { cause: error });
}
