// The `memories` table. Only active memories are in the indexes, and every change here keeps that true.
import { createHash } from "node:crypto";
import { InputError } from "../errors.ts";
import type { Database } from "../store/driver.ts";
import { LIST, statement } from "../store/statement.ts";
import { indexWords, unindexWords } from "./keywords.ts";
import { GLOBAL, type Memory, type Status } from "./memory.ts";
import { COLUMNS, type StoredMemory, selection } from "./selection.ts";
import { slotOf } from "./slots.ts";
import { unindexVectors } from "./vectors.ts";

const UUID_START = /^[\da-f]{6}[\da-f-]*$/;

const byId = selection("WHERE id = ?");
const byUuidStart = selection("WHERE id GLOB ? AND id GLOB '????????-????-????-????-????????????' LIMIT 5");
const bySeq = selection(`NOT INDEXED WHERE seq IN ${LIST} AND status = 'active'`);
const byDigest = selection("WHERE digest = ?");
const byTeamId = selection("WHERE project = ? AND team_id = ?");
const insert = statement(
  `INSERT INTO memories (digest, ${COLUMNS}) VALUES (@digest, ${COLUMNS.replaceAll(/\w+/g, "@$&")})`,
);
const setStatus = statement("UPDATE memories SET status = ?, replaced_by = ? WHERE seq = ?");
const setLabels = statement("UPDATE memories SET tags = ?, guards = ? WHERE seq = ?");
const setShared = statement("UPDATE memories SET team_id = ?, author = ? WHERE seq = ?");
const setProject = statement("UPDATE memories SET project = ? WHERE seq = ?");
// Each gets a new serial, by which running servers notice it.
const moveVectors = statement(`
  INSERT OR REPLACE INTO memory_vectors (slot, space, project, sketch, vector)
  SELECT slot, space, ?, sketch, vector FROM memory_vectors WHERE slot = ?`);
const setReinforced = statement(`UPDATE memories SET last_reinforced_at = ? WHERE id IN ${LIST}`);
const remove = statement("DELETE FROM memories WHERE seq = ?");

export function findMemory(db: Database, id: string): StoredMemory | undefined {
  return byId(db, id)[0];
}

export function findShared(db: Database, project: string, teamId: string): StoredMemory | undefined {
  return byTeamId(db, project, teamId)[0];
}

/**
 * The memory with an id that someone typed or pasted, or the start of one. Only a UUID may be cut short, since
 * a hand-written `rule-1` that is gone must not come to mean `rule-10`.
 */
export function requireMemory(db: Database, id: string): StoredMemory {
  const typed = id.trim().toLowerCase();
  const exact = findMemory(db, id.trim()) ?? findMemory(db, typed);
  if (exact) return exact;
  const [first, ...others] = UUID_START.test(typed) ? byUuidStart(db, `${typed}*`) : [];
  if (!first) {
    throw new InputError(
      `There is no memory with the id ${id.slice(0, 100)}. Give a whole id, or its first 6 characters or more.`,
    );
  }
  if (others.length === 0) return first;
  const ids = [first, ...others].map((memory) => memory.id).join(", ");
  throw new InputError(`More than one id starts with ${typed}: ${ids}. Give more of it.`);
}

export function activeMemories(db: Database, seqs: readonly number[]): StoredMemory[] {
  return bySeq(db, JSON.stringify(seqs));
}

/** Every memory with this text, whatever its scope, kind, trust or status. */
export function copiesOf(db: Database, content: string): StoredMemory[] {
  return byDigest(db, digestOf(content));
}

export function insertMemory(db: Database, memory: Memory): StoredMemory {
  const { lastInsertRowid } = insert(db).run({
    ...memory,
    digest: digestOf(memory.content),
    external: Number(memory.external),
    tags: JSON.stringify(memory.tags),
    guards: memory.guards && JSON.stringify(memory.guards),
    team_guards: memory.team_guards && JSON.stringify(memory.team_guards),
    project: memory.project ?? GLOBAL,
  });
  const stored = { ...memory, seq: Number(lastInsertRowid) };
  if (memory.status === "active") indexMemory(db, stored);
  return stored;
}

export function indexMemory(db: Database, memory: StoredMemory): void {
  indexWords(db, slotOf(memory), memory.project ?? GLOBAL, [memory.content, ...memory.tags].join("\n"));
}

export function relabel(db: Database, memory: StoredMemory): void {
  setLabels(db).run(JSON.stringify(memory.tags), memory.guards && JSON.stringify(memory.guards), memory.seq);
  unindexWords(db, slotOf(memory), memory.project ?? GLOBAL);
  indexMemory(db, memory);
}

export function markShared(db: Database, { team_id, author, seq }: StoredMemory): void {
  setShared(db).run(team_id, author, seq);
}

export function moveMemory(db: Database, memory: StoredMemory, project: string): StoredMemory {
  const moved = { ...memory, project };
  unindexWords(db, slotOf(memory), memory.project ?? GLOBAL);
  setProject(db).run(project, memory.seq);
  moveVectors(db).run(project, slotOf(memory));
  if (memory.status === "active") indexMemory(db, moved);
  return moved;
}

export function retire(
  db: Database,
  memory: StoredMemory,
  status: Exclude<Status, "active">,
  by: string,
): void {
  unindex(db, memory);
  setStatus(db).run(status, by, memory.seq);
}

export function deleteMemory(db: Database, memory: StoredMemory): void {
  unindex(db, memory);
  remove(db).run(memory.seq);
}

export function reinforce(db: Database, ids: readonly string[]): void {
  setReinforced(db).run(new Date().toISOString(), JSON.stringify(ids));
}

function unindex(db: Database, memory: StoredMemory): void {
  unindexWords(db, slotOf(memory), memory.project ?? GLOBAL);
  unindexVectors(db, slotOf(memory));
}

/** The same for two texts that differ only in line endings, outer space or how accents are encoded. */
export function digestOf(content: string): Buffer {
  const text = content.normalize("NFC").replaceAll("\r\n", "\n").trim();
  return createHash("sha256").update(text).digest().subarray(0, 16);
}

/** The id of a memory's copy in another scope. It is always the same, so that copying again adds nothing. */
export function idOfCopy(original: string, project: string | null): string {
  const hash = createHash("sha256")
    .update(`${original}\0${project ?? GLOBAL}`)
    .digest("hex");
  return hash.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}
