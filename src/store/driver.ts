import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { compileFunction } from "node:vm";
import type Sqlite from "better-sqlite3";
import { installedPath } from "../installation.ts";

export type Database = Sqlite.Database;

/** The version that ships with us crashes on Node 20, for which scripts/install-sqlite.mjs fetches an older one. */
const OLDER =
  Number.parseInt(process.versions.node, 10) < 22 &&
  installedPath("node_modules/.node20/node_modules/better-sqlite3");

let Driver: typeof Sqlite | undefined;

/** Opens a file as it is. A lock fails at once, since a wait inside SQLite would stall every other call. */
export function openSqlite(path: string, options: Sqlite.Options = {}): Database {
  Driver ??= loadDriver();
  // The older one would try a dozen places for it, at every hook's start.
  const addon = OLDER && { nativeBinding: `${OLDER}/build/Release/better_sqlite3.node` };
  return new Driver(path, { timeout: 0, ...addon, ...options });
}

/** Node's loader would take twice as long over the package's dozen files, at every hook's start. */
function loadDriver(): typeof Sqlite {
  const requireOther = createRequire(import.meta.url);
  const modules = new Map<string, { exports: typeof Sqlite }>();
  function load(filename: string): typeof Sqlite {
    const known = modules.get(filename);
    if (known) return known.exports;
    const module = { exports: Object.create(null) };
    modules.set(filename, module);
    const folder = dirname(filename);
    const requireFrom = (name: string): unknown =>
      name.startsWith(".") ? load(join(folder, `${name}.js`)) : requireOther(name);
    const names = ["module", "exports", "require", "__dirname"];
    const run = compileFunction(readFileSync(filename, "utf8"), names, { filename });
    run(module, module.exports, requireFrom, folder);
    return module.exports;
  }
  return load(OLDER ? join(OLDER, "lib/index.js") : requireOther.resolve("better-sqlite3"));
}
