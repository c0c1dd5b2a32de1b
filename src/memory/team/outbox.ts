// What the team has yet to hear of. An entry is written in the transaction of its change, so none is ever lost.
import { InputError } from "../../errors.ts";
import type { Database } from "../../store/driver.ts";
import { LIST, statement } from "../../store/statement.ts";
import type { Memory } from "../memory.ts";
import { isFolderName } from "../projects/name.ts";

export interface Unsent {
  /** A later change to the same memory gets another. */
  serial: number;
  team_id: string;
}

const enqueue = statement("INSERT OR REPLACE INTO team_outbox (project, team_id) VALUES (?, ?)");
const enqueueAll = statement(`
  INSERT OR REPLACE INTO team_outbox (project, team_id)
  SELECT project, team_id FROM memories WHERE project = @project AND team_id IS NOT NULL
  UNION ALL SELECT project, team_id FROM team_forgotten WHERE project = @project`);
const oldest = statement<Unsent>(
  "SELECT serial, team_id FROM team_outbox WHERE +project = ? ORDER BY serial LIMIT ?",
);
const dequeue = statement(`DELETE FROM team_outbox WHERE serial IN ${LIST}`);
const counts = statement<{ project: string; count: number }>(
  "SELECT project, count(*) AS count FROM team_outbox GROUP BY project",
);
const bury = statement("INSERT OR IGNORE INTO team_forgotten (project, team_id, erased) VALUES (?, ?, ?)");
const buried = statement("SELECT 1 FROM team_forgotten WHERE project = ? AND team_id = ?");
const unerased = statement<{ row: string }>(
  "SELECT json_array(project, team_id) AS row FROM team_forgotten WHERE erased = 0",
);
const setErased = statement(
  "UPDATE team_forgotten SET erased = 1 WHERE project = @row ->> 0 AND team_id = @row ->> 1",
);

/** Does nothing for a memory that is not the team's. */
export function queueChange(db: Database, { project, team_id }: Pick<Memory, "project" | "team_id">): void {
  if (!team_id) return;
  if (isFolderName(project ?? ""))
    throw new InputError(
      `git cannot read ${project}, so its team is unknown. Run git status there to see why.`,
    );
  enqueue(db).run(project, team_id);
}

export function queueProject(db: Database, project: string): void {
  enqueueAll(db).run({ project });
}

export function unsentOf(db: Database, project: string, limit: number): Unsent[] {
  return oldest(db).all(project, limit);
}

export function markSent(db: Database, sent: readonly Unsent[]): void {
  dequeue(db).run(JSON.stringify(sent.map(({ serial }) => serial)));
}

export function countUnsent(db: Database): Map<string, number> {
  return new Map(
    counts(db)
      .all()
      .map(({ project, count }) => [project, count]),
  );
}

/** `erased` is false while traces of its text may be in the database's files, with nobody about to wipe them. */
export function markForgotten(db: Database, project: string, teamId: string, erased: boolean): void {
  bury(db).run(project, teamId, Number(erased));
}

export function isForgotten(db: Database, project: string, teamId: string): boolean {
  return buried(db).get(project, teamId) !== undefined;
}

/** What teammates forgot, to be handed to `markErased` once the files have been rewritten. */
export function listUnerased(db: Database): { row: string }[] {
  return unerased(db).all();
}

export function markErased(db: Database, rows: readonly { row: string }[]): void {
  for (const row of rows) setErased(db).run(row);
}
