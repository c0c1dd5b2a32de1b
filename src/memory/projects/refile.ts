// Brings memories, muted rules and records along when a project's name changes. Both functions need a transaction.
// Team memories are sent again, so that new clones find them under the new name. The team keeps them under the old.
import type { Database } from "../../store/driver.ts";
import { statement } from "../../store/statement.ts";
import type { Memory } from "../memory.ts";
import { deleteMemory, findMemory, idOfCopy, insertMemory, moveMemory, retire } from "../rows.ts";
import { absorb, peerOf } from "../save.ts";
import { selection } from "../selection.ts";
import { isForgotten, queueChange } from "../team/outbox.ts";
import { setCursor } from "../team/replica.ts";
import { renameRecordedProject } from "./recorded.ts";

const inProject = selection("WHERE project = ? ORDER BY seq");
const shelf = statement("SELECT 1 FROM memory_shelves WHERE project = ?");
const dropShelf = statement("DELETE FROM memory_shelves WHERE project = ?");
const copyMuted = statement(
  "INSERT OR IGNORE INTO muted_rules (rule, project) SELECT rule, @to FROM muted_rules WHERE project = @from",
);
const dropMuted = statement("DELETE FROM muted_rules WHERE project = ?");

/** Ids are kept. A text that both projects have is merged. */
export function moveProject(db: Database, from: string, to: string): void {
  if (from === to) return;
  copyMuted(db).run({ from, to });
  dropMuted(db).run(from);
  renameRecordedProject(db, from, to);
  if (!shelf(db).get(from)) return;
  for (const memory of inProject(db, from)) {
    const peer = peerOf(db, { ...memory, project: to });
    if (peer) absorb(db, peer, memory);
    if (memory.team_id && (peer || isGoneFrom(db, to, memory))) deleteMemory(db, memory);
    else if (peer) retire(db, moveMemory(db, memory, to), "merged", peer.id);
    else moveMemory(db, memory, to);
    queueChange(db, { ...memory, project: to });
  }
  dropShelf(db).run(from);
  setCursor(db, from, undefined);
}

/** For a clone that leaves a project which other clones stay in. It keeps what it knew, and they lose nothing. */
export function copyProject(db: Database, from: string, to: string): void {
  copyMuted(db).run({ from, to });
  for (const memory of inProject(db, from).filter(({ status }) => status === "active")) {
    const copy = { ...memory, project: to, id: idOfCopy(memory.id, to) };
    if (findMemory(db, copy.id) || isGoneFrom(db, to, copy)) continue;
    const peer = peerOf(db, copy);
    if (peer) absorb(db, peer, copy);
    else insertMemory(db, copy);
    queueChange(db, copy);
  }
}

function isGoneFrom(db: Database, project: string, { team_id }: Memory): boolean {
  return team_id !== null && isForgotten(db, project, team_id);
}
