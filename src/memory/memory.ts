import type { Guards } from "../settings/guards.ts";

export type { Guards };

export const KINDS = ["skill", "lesson", "fact"] as const;
export type Kind = (typeof KINDS)[number];

export const TRUSTS = ["first_hand", "verified", "untrusted"] as const;
export type Trust = (typeof TRUSTS)[number];

export const STATUSES = ["active", "superseded", "merged"] as const;
export type Status = (typeof STATUSES)[number];

/** The kinds that can forbid something. */
export const CONSTRAINT_KINDS: readonly Kind[] = ["lesson", "fact"];

/** A memory as it is stored and exported. */
export interface Memory {
  id: string;
  content: string;
  kind: Kind;
  origin: string;
  /** Who saved it, if that is known. */
  author: string | null;
  external: boolean;
  trust: Trust;
  tags: string[];
  guards: Guards | null;
  /** The project's name, or null for a global memory. */
  project: string | null;
  /** Set if the project's team shares it: its id in their database. */
  team_id: string | null;
  /** The guards that a teammate gave it. They hold once they are accepted into `guards`. */
  team_guards: Guards | null;
  status: Status;
  replaced_by: string | null;
  created_at: string;
  last_reinforced_at: string;
}

export interface Match {
  memory: Memory;
  /** Relevance alone, from 0 to 1. */
  score: number;
  /** The files that it names and that have changed since it was saved, if any. */
  changed?: string[];
}

export function isTrusted({ trust }: { trust: Trust }): boolean {
  return trust !== "untrusted";
}

export const SCOPES = ["project", "global", "team"] as const;
export type Scope = (typeof SCOPES)[number];

export function scopeOf({ project, team_id }: Memory): Scope {
  return team_id ? "team" : project ? "project" : "global";
}

export function awaitsAcceptance({ guards, team_guards }: Memory): boolean {
  return team_guards !== null && guards === null;
}

/** How the tables spell the global scope, since a null would not compare equal. */
export const GLOBAL = "";

/** The scopes that a call from `project` sees. */
export function scopesOf(project: string | undefined): string[] {
  return project ? [project, GLOBAL] : [GLOBAL];
}
