// A lock is an open transaction on an empty file. The operating system lets go of it however the process ends,
// so there is no stale lock and no process id to misjudge.
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../errors.ts";
import { openSqlite } from "./driver.ts";

const isBusy = (error: unknown): boolean => codeOf(error)?.startsWith("SQLITE_BUSY") ?? false;

/** Undefined if it is taken. It is lost if the value is collected as garbage, so keep that until it is disposed. */
export function tryLock(path: string): Disposable | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const db = openSqlite(path);
  try {
    db.pragma("journal_mode = MEMORY");
    db.exec("BEGIN EXCLUSIVE");
    return { [Symbol.dispose]: () => void db.close() };
  } catch (error) {
    db.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}

/** It only reads, so those who ask at once do not take each other for the holder. */
export function isLocked(path: string): boolean {
  let db: ReturnType<typeof openSqlite> | undefined;
  try {
    db = openSqlite(path, { readonly: true, fileMustExist: true });
    db.pragma("schema_version");
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    if (existsSync(path)) throw error;
    return false;
  } finally {
    db?.close();
  }
}
