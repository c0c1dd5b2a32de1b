// The team's memories as this machine has them.
import { InputError } from "../../errors.ts";
import type { Database } from "../../store/driver.ts";
import { statement } from "../../store/statement.ts";
import { deleteWithHistory } from "../forget.ts";
import { awaitsAcceptance } from "../memory.ts";
import { findMemory, findShared, insertMemory, markShared, relabel, requireMemory } from "../rows.ts";
import { absorb } from "../save.ts";
import { type StoredMemory, selection } from "../selection.ts";
import { isForgotten, markForgotten, queueChange } from "./outbox.ts";
import { type Change, decode } from "./shared.ts";

export type Receipt = "added" | "changed" | "forgotten" | "unreadable" | "known";

/** How far a project's changes have been read. */
export interface Cursor {
  /** The id of the database that they were read from. */
  team: string;
  /** The first commits whose memories were taken. */
  roots: string;
  version: number;
  /** Of the push that ended at `version`. */
  mark: string;
}

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

const cursorAt = statement<Cursor>("SELECT team, roots, version, mark FROM team_cursors WHERE project = ?");
const putCursor = statement(`
  INSERT OR REPLACE INTO team_cursors (project, team, roots, version, mark)
  VALUES (@project, @team, @roots, @version, @mark)`);
const removeCursor = statement("DELETE FROM team_cursors WHERE project = ?");
const offering = selection(
  "INDEXED BY memories_offering WHERE team_guards IS NOT NULL AND project = ? ORDER BY seq",
);

export function cursorOf(db: Database, project: string): Cursor | undefined {
  return cursorAt(db).get(project);
}

export function setCursor(db: Database, project: string, cursor: Cursor | undefined): void {
  if (cursor) putCursor(db).run({ project, ...cursor });
  else removeCursor(db).run(project);
}

/** Applies one of the team's changes. It can reach no memory but that project's team memories and their remains. */
export function receive(db: Database, project: string, { id, memory: json }: Change): Receipt {
  const known = findShared(db, project, id);
  if (json === null) {
    markForgotten(db, project, id, !known);
    if (known) deleteWithHistory(db, known);
    return known ? "forgotten" : "known";
  }
  if (isForgotten(db, project, id)) return "known";
  const shared = decode(id, json);
  if (!shared) return "unreadable";
  if (!known) {
    insertMemory(db, {
      ...shared,
      id: findMemory(db, id) ? crypto.randomUUID() : id,
      project,
      team_id: id,
      guards: null,
      team_guards: shared.guards,
    });
    return "added";
  }
  if (shared.tags.every((tag) => known.tags.includes(tag))) return "known";
  absorb(db, known, { tags: shared.tags });
  return "changed";
}

export function listAwaiting(db: Database, project: string): StoredMemory[] {
  return offering(db, project).filter(awaitsAcceptance);
}

export function acceptGuards(db: Database, id: string): StoredMemory {
  const memory = requireMemory(db, id);
  if (!memory.team_guards) throw new InputError(`${memory.id} is not waiting to be accepted.`);
  const accepted = { ...memory, guards: memory.team_guards };
  relabel(db, accepted);
  return accepted;
}

/** Makes one of a project's own memories the team's. If it has no author, it gets this one. */
export function shareMemory(db: Database, id: string, author: string | undefined): StoredMemory {
  const memory = requireMemory(db, id);
  if (memory.team_id) return memory;
  if (!memory.project || memory.status !== "active")
    throw new InputError(
      `${memory.id} is ${memory.project ? memory.status : "global"}. Only a project's active memory can be shared.`,
    );
  // A teammate may have used a hand-written id for another text.
  const isFree =
    UUID.test(memory.id) &&
    !findShared(db, memory.project, memory.id) &&
    !isForgotten(db, memory.project, memory.id);
  const shared = {
    ...memory,
    team_id: isFree ? memory.id : crypto.randomUUID(),
    author: memory.author ?? author ?? null,
  };
  markShared(db, shared);
  queueChange(db, shared);
  return shared;
}
