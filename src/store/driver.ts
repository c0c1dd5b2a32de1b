import { createRequire } from "node:module";
import type Sqlite from "better-sqlite3";

export type Database = Sqlite.Database;

/** Version 13 ships prebuilt but crashes on Node 20; version 12 needs an install script. */
const PACKAGE = Number.parseInt(process.versions.node, 10) >= 22 ? "better-sqlite3-13" : "better-sqlite3-12";

/** Opens a file as it is. A lock fails at once, since a wait inside SQLite would stall every other call. */
export function openSqlite(path: string, options: Sqlite.Options = {}): Database {
  const Driver: typeof Sqlite = createRequire(import.meta.url)(PACKAGE);
  return new Driver(path, { timeout: 0, ...options });
}
