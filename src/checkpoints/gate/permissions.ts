import { InputError } from "../../errors.ts";
import { sha256 } from "../../hash.ts";
import type { Database } from "../../store/driver.ts";

/** How long a code can be redeemed for, and how long the permission then lasts. */
const CODE_MS = 24 * 3_600_000;
const PERMISSION_MS = 3_600_000;

export interface HeldAction {
  code: string;
  command: string;
  folder: string;
  reason: string;
  held_at: number;
  allowed_at: number | null;
}

/** The same action in the same folder has the same code, so that the agent's second try finds the permission. */
export function codeFor(action: string, folder: string): string {
  return sha256(`${folder}\0${action.trim()}`).slice(0, 8);
}

export function noteHeld(
  db: Database,
  action: Omit<HeldAction, "held_at" | "allowed_at">,
  now: number,
): void {
  db.prepare("DELETE FROM held_actions WHERE coalesce(allowed_at, held_at) < ?").run(now - CODE_MS);
  db.prepare(
    `INSERT INTO held_actions (code, command, folder, reason, held_at) VALUES (:code, :command, :folder, :reason, :now)
     ON CONFLICT DO UPDATE SET reason = :reason, held_at = :now`,
  ).run({ ...action, now });
}

/** The actions whose codes can still be redeemed, latest first. */
export function heldActions(db: Database, now: number): HeldAction[] {
  return db
    .prepare<[number], HeldAction>("SELECT * FROM held_actions WHERE held_at >= ? ORDER BY held_at DESC")
    .all(now - CODE_MS);
}

export function allow(db: Database, typed: string, now: number): HeldAction {
  const code = typed.replaceAll(/[\s`.]/g, "").toLowerCase();
  const action = heldActions(db, now).find((held) => held.code === code);
  if (!action) {
    throw new InputError(
      `No action was held with the code ${typed} in the last day. Run backsight allow to list the codes.`,
    );
  }
  db.prepare("UPDATE held_actions SET allowed_at = ? WHERE code = ?").run(now, code);
  return action;
}

export function isPermitted(db: Database, code: string, now: number): boolean {
  return heldActions(db, now).some(
    (held) => held.code === code && (held.allowed_at ?? 0) >= now - PERMISSION_MS,
  );
}

/** Uses up the user's permission for an action, if there is one. */
export function usePermission(db: Database, code: string, now: number): boolean {
  return (
    db.prepare("DELETE FROM held_actions WHERE code = ? AND allowed_at >= ?").run(code, now - PERMISSION_MS)
      .changes > 0
  );
}

/** The rules that are off in a project, and whether for that project alone. */
export function mutedRules(db: Database, project: string | undefined): Map<string, "here" | "everywhere"> {
  const muted = db
    .prepare<[string], { rule: string; project: string }>(
      "SELECT rule, project FROM muted_rules WHERE project IN ('', ?) ORDER BY project DESC",
    )
    .all(project ?? "");
  return new Map(muted.map((row) => [row.rule, row.project ? "here" : "everywhere"]));
}

/** The rules that are off in at least one project. */
export function rulesMutedAnywhere(db: Database): string[] {
  return db.prepare<[], string>("SELECT DISTINCT rule FROM muted_rules").pluck().all();
}

export function mute(db: Database, rule: string, project: string | undefined): void {
  db.prepare("INSERT OR IGNORE INTO muted_rules (rule, project) VALUES (?, ?)").run(rule, project ?? "");
}

/** Puts a rule back in force, as seen from `project`. False if it was not muted. */
export function unmute(db: Database, rule: string, project: string | undefined): boolean {
  return (
    db.prepare("DELETE FROM muted_rules WHERE rule = ? AND project IN ('', ?)").run(rule, project ?? "")
      .changes > 0
  );
}
