// Brings memories along when a project's name changes. Both functions must run in a transaction.
import type { Database } from "../../store/driver.ts";
import { findMemory, idOfCopy, insertMemory, moveMemory, retire } from "../rows.ts";
import { absorb, peerOf } from "../save.ts";
import { selection } from "../selection.ts";
import { statement } from "../statement.ts";

const inProject = selection("WHERE project = ? ORDER BY seq");
const shelf = statement("SELECT 1 FROM memory_shelves WHERE project = ?");
const dropShelf = statement("DELETE FROM memory_shelves WHERE project = ?");

/** Ids are kept. A text that both projects have is merged. */
export function moveProject(db: Database, from: string, to: string): void {
  if (from === to || !shelf(db).get(from)) return;
  for (const memory of inProject(db, from)) {
    const peer = peerOf(db, { ...memory, project: to });
    const moved = moveMemory(db, memory, to);
    if (peer) retire(db, moved, "merged", absorb(db, peer, moved).id);
  }
  dropShelf(db).run(from);
}

/** For a clone that leaves a project which other clones stay in. It keeps what it knew, and they lose nothing. */
export function copyProject(db: Database, from: string, to: string): void {
  for (const memory of inProject(db, from).filter(({ status }) => status === "active")) {
    const copy = { ...memory, project: to, id: idOfCopy(memory.id, to) };
    if (findMemory(db, copy.id)) continue;
    const peer = peerOf(db, copy);
    if (peer) absorb(db, peer, copy);
    else insertMemory(db, copy);
  }
}
