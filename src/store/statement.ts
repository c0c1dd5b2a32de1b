import type Sqlite from "better-sqlite3";
import { memoize } from "../memoize.ts";
import type { Database } from "./driver.ts";

/** SQL that is prepared once for each connection. */
export function statement<Row = never>(sql: string): (db: Database) => Sqlite.Statement<unknown[], Row> {
  return memoize((db) => db.prepare<unknown[], Row>(sql));
}

/** Stands for a list that is bound as one JSON array. */
export const LIST = "(SELECT value FROM json_each(?))";
