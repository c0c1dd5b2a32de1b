import { createRequire } from "node:module";
import type Sqlite from "better-sqlite3";
import { installedPath } from "../installation.ts";

export type Database = Sqlite.Database;

/** The version that ships with us crashes on Node 20, for which scripts/install-sqlite.mjs fetches an older one. */
const OLDER =
  Number.parseInt(process.versions.node, 10) < 22 &&
  installedPath("node_modules/.node20/node_modules/better-sqlite3");

/** Opens a file as it is. A lock fails at once, since a wait inside SQLite would stall every other call. */
export function openSqlite(path: string, options: Sqlite.Options = {}): Database {
  const Driver: typeof Sqlite = createRequire(import.meta.url)(OLDER || "better-sqlite3");
  // The older one would try a dozen places for it, at every hook's start.
  const addon = OLDER && { nativeBinding: `${OLDER}/build/Release/better_sqlite3.node` };
  return new Driver(path, { timeout: 0, ...addon, ...options });
}
