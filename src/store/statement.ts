import type Sqlite from "better-sqlite3";
import type { Database } from "./driver.ts";

/** SQL that is prepared once for each connection. */
export function statement<Row = never>(sql: string): (db: Database) => Sqlite.Statement<unknown[], Row> {
  const prepared = new WeakMap<Database, Sqlite.Statement<unknown[], Row>>();
  return (db) => {
    const ready = prepared.get(db) ?? db.prepare<unknown[], Row>(sql);
    prepared.set(db, ready);
    return ready;
  };
}

/** Stands for a list that is bound as one JSON array. */
export const LIST = "(SELECT value FROM json_each(?))";
