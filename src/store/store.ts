import { closeSync, constants, mkdirSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ConfigError, codeOf, Failure, messageOf } from "../errors.ts";
import { type Database, openSqlite } from "./driver.ts";
import { APPLICATION_ID, migrate } from "./migrations.ts";

export interface Patience {
  signal?: AbortSignal;
  /** How long to wait, off the event loop, for another process's lock. */
  waitMs?: number;
}

/** The one database, which many processes share. `work` is synchronous and may be run more than once. */
export interface Store {
  path: string;
  /** Runs `work` outside any transaction. */
  read<T>(work: (db: Database) => T, patience?: Patience): Promise<T>;
  /** Runs `work` in one transaction that holds the write lock from its start. */
  write<T>(work: (db: Database) => T, patience?: Patience): Promise<T>;
  close(): void;
}

const DEFAULT_WAIT_MS = 15_000;

/** The file is opened on first use. If that fails, the use fails with `config_error` and the next tries again. */
export function createStore(path: string): Store {
  let db: Database | undefined;

  async function read<T>(
    work: (db: Database) => T,
    { signal, waitMs = DEFAULT_WAIT_MS }: Patience = {},
  ): Promise<T> {
    const deadline = performance.now() + waitMs;
    for (let pause = 1; ; pause = Math.min(pause * 2, 32)) {
      signal?.throwIfAborted();
      try {
        db ??= open(path);
        return work(db);
      } catch (error) {
        const code = codeOf(error) ?? "";
        const locked = /^SQLITE_(BUSY|PROTOCOL)/.test(code);
        if (locked && performance.now() < deadline) await sleep(pause * (0.5 + Math.random()));
        else throw error instanceof Failure || (db && !isStorageFault(code)) ? error : unusable(path, error);
      }
    }
  }

  return {
    path,
    read,
    write: (work, patience) => read((handle) => handle.transaction(work).immediate(handle), patience),
    close() {
      db?.close();
      db = undefined;
    },
  };
}

function open(path: string): Database {
  if (path !== ":memory:") claimFile(path);
  const db = openSqlite(path);
  try {
    db.pragma("secure_delete = ON");
    db.pragma("foreign_keys = ON");
    // Before the switch to WAL, so that a new file has our mark in its header from its first write.
    migrate(db);
    db.pragma("journal_mode = WAL");
    db.pragma("synchronous = NORMAL");
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Creates the file for this user alone. Reads the header itself, as SQLite may write to a file that it opens. */
function claimFile(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const header = Buffer.alloc(72);
  const file = openSync(path, constants.O_RDONLY | constants.O_CREAT, 0o600);
  try {
    readSync(file, header, 0, header.length, 0);
  } finally {
    closeSync(file);
  }
  if (header.toString("latin1", 0, 6) === "SQLite" && header.readUInt32BE(68) !== APPLICATION_ID) {
    throw new ConfigError(
      `${path} is another program's database, and was left unchanged. Unset DATABASE_PATH. ` +
        `If it is Parallax's, then copy its memories with: backsight memory import ${JSON.stringify(path)}`,
    );
  }
}

const REMEDIES: [RegExp, string][] = [
  [/^SQLITE_(BUSY|PROTOCOL)/, "Another process holds its lock; try again."],
  [/^SQLITE_FULL|^ENOSPC/, "Free some disk space."],
  [/^SQLITE_(CORRUPT|NOTADB)/, "Move the file aside, and a new one will be made."],
  [/^SQLITE_(READONLY|CANTOPEN|PERM|IOERR)|^E[A-Z]+$/, "Make it writable, or point DATABASE_PATH elsewhere."],
];

function isStorageFault(code: string): boolean {
  return code.startsWith("SQLITE_") && REMEDIES.some(([pattern]) => pattern.test(code));
}

function unusable(path: string, error: unknown): ConfigError {
  const remedy =
    REMEDIES.find(([pattern]) => pattern.test(codeOf(error) ?? ""))?.[1] ??
    "If SQLite is missing, reinstall Backsight with this version of Node and install scripts allowed.";
  const [cause] = messageOf(error).split("\n");
  return new ConfigError(`Cannot use the database ${path}: ${cause}. ${remedy}`, { cause: error });
}
