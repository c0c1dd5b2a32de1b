// Reading and rebuilding the whole store, for the command line.
import { sumOf } from "../lists.ts";
import type { Database } from "../store/driver.ts";
import { MEMORY_WORDS } from "../store/schema/memories.ts";
import { LIST, statement } from "../store/statement.ts";
import type { Kind } from "./memory.ts";
import { indexMemory } from "./rows.ts";
import { type StoredMemory, selection } from "./selection.ts";

export interface ListOptions {
  /** Without them, every project's memories and the global ones. */
  scopes?: readonly string[] | undefined;
  kind?: Kind | undefined;
  /** Only the team's. */
  team?: boolean | undefined;
  /** Superseded and merged memories as well. */
  retired?: boolean | undefined;
  /** Only the newest so many. */
  limit?: number | undefined;
}

const listed = selection(`
  WHERE (? OR project IN ${LIST}) AND kind = coalesce(?, kind) AND (? OR status = 'active')
    AND (? OR team_id IS NOT NULL)
  ORDER BY seq DESC LIMIT ?`);
const projectIndexes = statement<{ project: string; memories: number }>(
  "SELECT project, count(*) AS memories FROM memories WHERE status = 'active' GROUP BY project",
);
const vectors = statement<{ count: number }>("SELECT count(*) AS count FROM memory_vectors WHERE space = ?");

/** Oldest first. */
export function listMemories(
  db: Database,
  { scopes, kind, team, retired = false, limit = -1 }: ListOptions,
): StoredMemory[] {
  return listed(
    db,
    Number(!scopes),
    JSON.stringify(scopes ?? []),
    kind ?? null,
    Number(retired),
    Number(!team),
    limit,
  ).reverse();
}

export interface MemoryCounts {
  projects: string[];
  active: number;
  /** Active memories with no vector in the space. */
  waiting: number;
}

export function countMemories(db: Database, space = ""): MemoryCounts {
  const rows = projectIndexes(db).all();
  const active = sumOf(rows, ({ memories }) => memories);
  const waiting = active - (vectors(db).get(space)?.count ?? 0);
  return { projects: rows.map(({ project }) => project), active, waiting };
}

/** Must run in a transaction. The table is made anew, which works even if its contents are damaged. */
export function rebuildWords(db: Database, advance?: (done: number) => void): void {
  db.exec(`DELETE FROM memory_shelves; DROP TABLE IF EXISTS memory_words; ${MEMORY_WORDS}`);
  for (const [index, memory] of listMemories(db, {}).entries()) {
    indexMemory(db, memory);
    advance?.(index + 1);
  }
}

export function dropVectors(db: Database): void {
  db.exec("DELETE FROM memory_vectors");
}
