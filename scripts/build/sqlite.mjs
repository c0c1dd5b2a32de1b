import { cpSync } from "node:fs";

/**
 * Ships SQLite prebuilt for every platform, where dist/ finds it by its name. As a dependency it would be left out
 * of an install on Node 20, and be missing once that Node is upgraded.
 */
export function copySqlite() {
  for (const part of ["package.json", "LICENSE", "lib", "prebuilds"])
    cpSync(`node_modules/better-sqlite3/${part}`, `dist/node_modules/better-sqlite3/${part}`, {
      recursive: true,
    });
}
