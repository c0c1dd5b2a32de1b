// Reading whole memories. Apart from the indexes, which the gate would otherwise load before every action.
import type { Database } from "../store/driver.ts";
import { LIST, statement } from "../store/statement.ts";
import { CONSTRAINT_KINDS, GLOBAL, type Guards, isTrusted, type Memory } from "./memory.ts";

export interface StoredMemory extends Memory {
  seq: number;
}

export interface GuardedMemory extends Memory {
  guards: Guards;
}

type Row = Omit<StoredMemory, "external" | "tags" | "guards" | "team_guards" | "project"> & {
  external: number;
  tags: string;
  guards: string | null;
  team_guards: string | null;
  project: string;
};

export const COLUMNS = `id, content, kind, origin, author, external, trust, tags, guards, project, status, replaced_by,
  team_id, team_guards, created_at, last_reinforced_at`;

/** A query for whole memories. `rest` is the SQL that follows `FROM memories`. */
export function selection(rest: string): (db: Database, ...parameters: unknown[]) => StoredMemory[] {
  const select = statement<Row>(`SELECT seq, ${COLUMNS} FROM memories ${rest}`);
  return (db, ...parameters) =>
    select(db)
      .all(...parameters)
      .map((row) => ({
        ...row,
        external: row.external === 1,
        tags: JSON.parse(row.tags),
        guards: row.guards === null ? null : JSON.parse(row.guards),
        team_guards: row.team_guards === null ? null : JSON.parse(row.team_guards),
        project: row.project === GLOBAL ? null : row.project,
      }));
}

const guarded = selection(`INDEXED BY memories_guarded WHERE guards IS NOT NULL AND project IN ${LIST}`);

export function guardedConstraints(db: Database, scopes: readonly string[]): GuardedMemory[] {
  return guarded(db, JSON.stringify(scopes)).flatMap(({ guards, ...memory }) =>
    guards && memory.status === "active" && isTrusted(memory) && CONSTRAINT_KINDS.includes(memory.kind)
      ? [{ ...memory, guards }]
      : [],
  );
}

const anyGuarded = statement(
  "SELECT 1 FROM memories INDEXED BY memories_guarded WHERE guards IS NOT NULL AND project > ''",
);

/** If not, the gate has no need to learn what project it is in. */
export function hasProjectGuards(db: Database): boolean {
  return anyGuarded(db).get() !== undefined;
}

const anyIndexed = statement("SELECT 1 FROM memory_shelves WHERE memories > 0");

/** If not, a hook has nothing to look up. */
export function hasMemories(db: Database): boolean {
  return anyIndexed(db).get() !== undefined;
}
