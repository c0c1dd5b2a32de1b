import type { Project } from "../../git/project.ts";
import { recordedProject } from "../../memory/projects/recorded.ts";
import { findQuote } from "../../quotes.ts";
import type { Database } from "../../store/driver.ts";
import { cutoffOf } from "../../store/pruner.ts";
import type { Objection } from "./objection.ts";

export interface WatchPass {
  id: number;
  session: string;
  kind: "turn" | "outline" | "commit";
  subject: string;
  root: string;
  repository: string | null;
  project: number | null;
  time: number;
  state: "running" | "read" | "failed" | "capped" | "too large";
  note: string | null;
  job: string | null;
  snapshot: string | null;
  files: string[];
  lesson: string | null;
  proposal: string | null;
  objections: StoredObjection[];
}

export interface StoredObjection extends Objection {
  id: number;
  state: "kept" | "due" | "told" | "observed" | "outdated";
  told_at: number | null;
  changed: number | null;
}

export type NewPass = Pick<WatchPass, "session" | "kind" | "subject" | "root"> &
  Partial<Pick<WatchPass, "repository" | "snapshot" | "files" | "state" | "note">>;

export interface Limits {
  perDay: number;
  /** 0 keeps everything. */
  retentionDays: number;
}

/** Gives the pass's id if a model is to be asked: it is new, can be read, and is within the day's cap. */
export function addPass(db: Database, pass: NewPass, limits: Limits, now = new Date()): number | undefined {
  if (limits.retentionDays > 0)
    db.prepare("DELETE FROM watch_passes WHERE time < ?").run(cutoffOf(now, limits.retentionDays).getTime());
  const state = pass.state ?? (countToday(db, pass.kind, now) < limits.perDay ? "running" : "capped");
  const { changes, lastInsertRowid } = db
    .prepare(`
      INSERT INTO watch_passes (session, kind, subject, root, repository, time, state, note, snapshot, files, project)
      VALUES (@session, @kind, @subject, @root, @repository, @time, @state, @note, @snapshot, @files, @project)
      ON CONFLICT DO NOTHING`)
    .run({
      repository: null,
      note: null,
      snapshot: null,
      ...pass,
      state,
      time: now.getTime(),
      project: recordedProject(db, [pass.root]),
      files: JSON.stringify(pass.files ?? []),
    });
  return changes > 0 && state === "running" ? Number(lastInsertRowid) : undefined;
}

/** The passes that count towards the cap on those of `kind`. Outlines have a cap of their own. */
export function countToday(db: Database, kind: WatchPass["kind"], now = new Date()): number {
  const count = db.prepare<[number, string], number>(`
    SELECT count(*) FROM watch_passes
    WHERE time >= ? AND state NOT IN ('capped', 'too large') AND (kind = 'outline') = (? = 'outline')`);
  return count.pluck().get(cutoffOf(now, 0).getTime(), kind) ?? 0;
}

export function hasPass(db: Database, session: string, subject: string): boolean {
  return !!db.prepare("SELECT 1 FROM watch_passes WHERE session = ? AND subject = ?").get(session, subject);
}

export function notePass(
  db: Database,
  id: number,
  column: "job" | "lesson" | "proposal",
  value: string | null,
): boolean {
  const update = `UPDATE watch_passes SET ${column} = @value WHERE id = @id AND ${column} IS NOT @value`;
  return db.prepare(update).run({ id, value }).changes > 0;
}

export function failPass(db: Database, id: number, why: string): void {
  db.prepare("UPDATE watch_passes SET state = 'failed', note = ? WHERE id = ? AND state = 'running'").run(
    why,
    id,
  );
}

/** An objection that the session has had already is only kept. */
export function endPass(
  db: Database,
  { id, session }: Pick<WatchPass, "id" | "session">,
  objections: readonly Objection[],
  note?: string,
): void {
  const ending = db.prepare(
    "UPDATE watch_passes SET state = 'read', note = ? WHERE id = ? AND state != 'read'",
  );
  if (ending.run(note ?? null, id).changes === 0) return;
  const raised = readRaised(db, session);
  for (const objection of objections) {
    const isDue = objection.interrupts && !raised.some((other) => isSame(objection, other));
    db.prepare("INSERT INTO objections (pass, state, body) VALUES (?, ?, ?)").run(
      id,
      isDue ? "due" : "kept",
      JSON.stringify(objection),
    );
  }
}

function isSame(a: Objection, b: Objection): boolean {
  if (a.memory ?? b.memory) return a.memory === b.memory;
  return a.quote === b.quote || Boolean(findQuote(a.quote, b.quote) ?? findQuote(b.quote, a.quote));
}

/** What a session's agent has been told or is about to be, earliest first. */
export function readRaised(db: Database, session: string): StoredObjection[] {
  return readPasses(db, "session = ?", session)
    .flatMap(({ objections }) => objections)
    .filter(({ state }) => state !== "kept" && state !== "outdated");
}

const UNSETTLED = `(state = 'running' OR proposal IS NOT NULL OR EXISTS (SELECT 1 FROM objections
  WHERE pass = watch_passes.id AND (state = 'due' OR state = 'told' AND changed IS NULL)))`;

/** A session's passes of which something is still to come. */
export function readUnsettled(db: Database, session: string): WatchPass[] {
  return readPasses(db, `session = ? AND ${UNSETTLED}`, session);
}

/** The same for the commits that a push may send: any made in its work tree, and the session's own in the others. */
export function readUnsettledCommits(db: Database, { id, root }: Project, session: string): WatchPass[] {
  return readPasses(db, `repository = ? AND ${UNSETTLED}`, id).filter(
    (pass) => pass.root === root || pass.session === session,
  );
}

export function readPassesSince(db: Database, since: Date): WatchPass[] {
  return readPasses(db, "time >= ?", since.getTime());
}

export function countLessons(db: Database, session: string): number {
  const count = db.prepare<[string], number>("SELECT count(lesson) FROM watch_passes WHERE session = ?");
  return count.pluck().get(session) ?? 0;
}

/** Takes an objection that is due. True for one caller only. */
export function takeObjection(db: Database, id: number, state: "told" | "observed" | "outdated"): boolean {
  const update = db.prepare("UPDATE objections SET state = ?, told_at = ? WHERE id = ? AND state = 'due'");
  return update.run(state, state === "told" ? Date.now() : null, id).changes > 0;
}

export function noteChange(db: Database, id: number, changed: boolean): void {
  db.prepare("UPDATE objections SET changed = ? WHERE id = ?").run(Number(changed), id);
}

function readPasses(db: Database, where: string, value: string | number): WatchPass[] {
  return db
    .prepare<
      [string | number],
      Omit<WatchPass, "files" | "objections"> & Record<"files" | "objections", string>
    >(`
      SELECT *, (
        SELECT json_group_array(json_set(body, '$.id', id, '$.state', state, '$.told_at', told_at, '$.changed', changed))
        FROM objections WHERE pass = watch_passes.id) AS objections
      FROM watch_passes WHERE ${where} ORDER BY id`)
    .all(value)
    .map((row) => ({ ...row, files: JSON.parse(row.files), objections: JSON.parse(row.objections) }));
}
