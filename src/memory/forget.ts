import type { Database } from "../store/driver.ts";
import { statement } from "../store/statement.ts";
import { copiesOf, deleteMemory, requireMemory } from "./rows.ts";
import { type StoredMemory, selection } from "./selection.ts";
import { markForgotten, queueChange } from "./team/outbox.ts";

/** What was deleted, and the ids of memories that stay and that whoever forgets one may want gone as well. */
export interface Deletion {
  id: string;
  /** It was the team's. */
  shared: boolean;
  /** Active memories with the same text. */
  copies: string[];
  /** What it superseded. No search shows these, and they may hold the same secret. */
  superseded: string[];
}

const replacedBy = selection("WHERE replaced_by = ?");
const unlink = statement("UPDATE memories SET replaced_by = NULL WHERE replaced_by = ?");

/** Deletes a memory here and, if it is the team's, for everyone. */
export function forgetMemory(db: Database, id: string): Deletion {
  const target = requireMemory(db, id);
  if (target.project && target.team_id) markForgotten(db, target.project, target.team_id, true);
  queueChange(db, target);
  return deleteWithHistory(db, target);
}

/** Retired copies, and whatever was merged into the memory, say the same thing and go with it. */
export function deleteWithHistory(db: Database, target: StoredMemory): Deletion {
  const copies = copiesOf(db, target.content).filter((copy) => copy.id !== target.id);
  const retired = copies.filter((copy) => copy.status !== "active");
  const doomed = new Map<string, StoredMemory>([target, ...retired].map((memory) => [memory.id, memory]));
  const superseded: StoredMemory[] = [];
  for (const memory of doomed.values()) {
    for (const earlier of replacedBy(db, memory.id)) {
      if (earlier.status === "merged") doomed.set(earlier.id, earlier);
      if (earlier.status === "superseded") superseded.push(earlier);
    }
    deleteMemory(db, memory);
    unlink(db).run(memory.id);
  }
  const staying = (memories: StoredMemory[]): string[] =>
    memories.map((memory) => memory.id).filter((other) => !doomed.has(other));
  return {
    id: target.id,
    shared: target.team_id !== null,
    copies: staying(copies),
    superseded: staying(superseded),
  };
}
