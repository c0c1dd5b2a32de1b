import { closeSync, constants, mkdirSync, openSync, readSync, realpathSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { ConfigError, codeOf, messageOf } from "../errors.ts";
import { log } from "../log.ts";
import { statsOf } from "../paths.ts";
import { type Database, openSqlite } from "./driver.ts";
import { APPLICATION_ID, migrate } from "./migrations.ts";

export interface Connection {
  db: Database;
  /** False once the open file has been deleted, moved or replaced. SQLite would carry on in it unawares. */
  isAtPath: () => boolean;
  /** It keeps every other process out for as long as it is open. */
  isExclusive?: boolean;
  close(): void;
}

/** Opens a database of ours in its current format, and makes it if there is none. */
export function connect(path: string, migrations?: readonly string[]): Connection {
  if (path === ":memory:") {
    const db = open(path, migrations);
    return { db, isAtPath: () => true, close: () => db.close() };
  }
  claimFile(path);
  const file = identify(path);
  let db: Database;
  let isExclusive = false;
  try {
    db = open(path, migrations);
  } catch (error) {
    if (codeOf(error) !== "SQLITE_IOERR_SHMSIZE") throw error;
    // The disk has no room for the index that readers share. Guards and memories must be read all the same.
    isExclusive = true;
    db = open(path, migrations, { isExclusive });
  }
  const isAtPath = (): boolean => identify(path) === file;
  return {
    db,
    isAtPath,
    isExclusive,
    close() {
      if (!isAtPath()) takeLogAlong(db);
      db.close();
    },
  };
}

function identify(path: string): string | undefined {
  const stats = statsOf(path, true);
  return stats && `${stats.dev}:${stats.ino}`;
}

function open(
  path: string,
  migrations: readonly string[] | undefined,
  { isExclusive = false } = {},
): Database {
  const db = openSqlite(path);
  try {
    if (isExclusive) db.pragma("locking_mode = EXCLUSIVE");
    db.pragma("secure_delete = ON");
    db.pragma("foreign_keys = ON");
    if (statsOf(path, true)?.size === 0) dropStaleIndex(db);
    // Before the switch to WAL, so that a new file has our mark in its header from its first write.
    migrate(db, migrations);
    db.pragma("journal_mode = WAL");
    db.pragma("synchronous = NORMAL");
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/**
 * Beside a new file, SQLite deletes the log of an earlier one, but trusts that log's index while any process
 * still has the earlier file open.
 */
function dropStaleIndex(db: Database): void {
  // Under the write lock, since another process may have begun to use the new file.
  db.exec("BEGIN IMMEDIATE");
  if (db.pragma("user_version", { simple: true }) === 0)
    rmSync(`${realpathSync(db.name)}-shm`, { force: true });
  // A commit would write a header without our mark.
  db.exec("ROLLBACK");
}

/** SQLite leaves the log of a moved file behind, where the file lacks it and its successor would replay it. */
function takeLogAlong(db: Database): void {
  try {
    db.pragma("wal_checkpoint(TRUNCATE)");
  } catch (error) {
    log.warn(`${db.name} was moved while in use, and may lack its latest records. ${messageOf(error)}`);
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
