// The `recorded_projects` table, by which the record of a call belongs to a project.
import { findProject } from "../../git/project.ts";
import type { Database } from "../../store/driver.ts";
import { statement } from "../../store/statement.ts";
import { lastProject } from "./checkouts.ts";

const named = statement<{ id: number }>("SELECT id FROM recorded_projects WHERE name = ? LIMIT 1");
const add = statement("INSERT INTO recorded_projects (name) VALUES (?)");

/**
 * The number for the project of the first folder that is in one. It starts no process: a clone that has yet to be
 * identified goes by its git folder, and is renamed with its memories.
 */
export function recordedProject(db: Database, folders: readonly string[]): number {
  let clone: string | undefined;
  for (const folder of folders) clone ??= cloneAround(folder);
  const name = clone ? lastProject(db, clone) : "";
  return named(db).get(name)?.id ?? Number(add(db).run(name).lastInsertRowid);
}

/** A caller may name a folder that cannot be read, and its call is still to be recorded. */
function cloneAround(folder: string): string | undefined {
  try {
    return findProject(folder)?.id;
  } catch {
    return undefined;
  }
}

export function listRecordedProjects(db: Database): { id: number; name: string }[] {
  return db
    .prepare<[], { id: number; name: string }>(
      "SELECT id, name FROM recorded_projects WHERE name != '' ORDER BY name",
    )
    .all();
}

export function renameRecordedProject(db: Database, from: string, to: string): void {
  db.prepare("UPDATE recorded_projects SET name = ? WHERE name = ?").run(to, from);
}
