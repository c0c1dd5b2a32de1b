// What goes into an export, and what an import does with it.

import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { InputError } from "../errors.ts";
import { maskSecrets } from "../secrets/mask.ts";
import { forEachList } from "../settings/guards.ts";
import type { Database } from "../store/driver.ts";
import { maskMemory } from "./masking.ts";
import { KINDS, type Memory, STATUSES, TRUSTS } from "./memory.ts";
import { expireCheckouts } from "./projects/checkouts.ts";
import { findMemory, idOfCopy, insertMemory } from "./rows.ts";
import { absorb, guardsFit, peerOf } from "./save.ts";
import { type StoredMemory } from "./selection.ts";
import { isForgotten, queueChange } from "./team/outbox.ts";

const text = z.string().refine((value) => value.trim() !== "", "must not be blank");
const id = z.string().regex(/^[\w.:-]{1,100}$/, "must be up to 100 letters, digits and dashes");
const time = z
  .string()
  .transform((value) => value.replace(" ", "T").replace(/([+-]\d\d)(\d\d)$/, "$1:$2"))
  .pipe(z.iso.datetime({ offset: true, error: "must be a time with its zone, as in 2026-01-31T09:30:00Z" }))
  .transform((value) => new Date(value).toISOString());
const guards = z
  .strictObject({ ...forEachList(z.array(text).optional()), existing_only: z.boolean().optional() })
  .nullish();

/** An exported memory. One written by hand needs only what `save` does. */
const Entry = z
  .strictObject({
    id: id.nullish(),
    content: text,
    kind: z.enum(KINDS),
    origin: text,
    author: text.nullish(),
    external: z.boolean(),
    trust: z.enum(TRUSTS).nullish(),
    tags: z.array(text).nullish(),
    guards,
    project: text.nullish(),
    team_id: id.nullish(),
    team_guards: guards,
    status: z.enum(STATUSES).nullish(),
    replaced_by: id.nullish(),
    created_at: time.nullish(),
    last_reinforced_at: time.nullish(),
  })
  .refine(({ external, trust }) => !(external && trust === "first_hand"), {
    path: ["trust"],
    error: "cannot be first_hand for an external memory",
  })
  .refine(({ team_id, project, status }) => !team_id || (project && (status ?? "active") === "active"), {
    path: ["team_id"],
    error: "only a project's active memory can have one",
  })
  .refine(guardsFit, { path: ["guards"], error: "only a lesson or a fact can have them" });

/** A memory on its way in, and where to find it in its file. */
export interface ImportEntry {
  place: string;
  memory: Memory;
  /** The file gave it an id, by which other memories may name it. */
  named: boolean;
}

export function refuse(place: string, problem: string, cause?: unknown): InputError {
  return new InputError(`${place}: ${problem.slice(0, 500)}. Nothing was imported.`, { cause });
}

export function parseEntry(place: string, value: unknown): ImportEntry {
  const parsed = Entry.safeParse(value, {
    error: (issue) => (issue.input === undefined ? "is required" : undefined),
  });
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) =>
      path.length > 0 ? `${toDotPath(path)}: ${message}` : message,
    );
    throw refuse(place, problems.join("; "));
  }
  const entry = parsed.data;
  const created = entry.created_at ?? new Date().toISOString();
  const memory: Memory = {
    ...entry,
    id: entry.id ?? crypto.randomUUID(),
    trust: entry.trust ?? (entry.external ? "untrusted" : "first_hand"),
    author: entry.author ?? null,
    tags: entry.tags ?? [],
    guards: entry.guards ?? null,
    project: entry.project ?? null,
    team_id: entry.team_id ?? null,
    team_guards: entry.team_guards ?? null,
    status: entry.status ?? "active",
    replaced_by: entry.replaced_by ?? null,
    created_at: created,
    last_reinforced_at: entry.last_reinforced_at ?? created,
  };
  return { place, memory, named: Boolean(entry.id) };
}

export function toJsonLine({ seq: _seq, ...memory }: StoredMemory): string {
  return JSON.stringify(memory);
}

export function parseJsonLines(name: string, bytes: Uint8Array): ImportEntry[] {
  return decode(name, bytes)
    .split(/\r\n?|\n/)
    .flatMap((line, index) => {
      if (!line.trim()) return [];
      const place = `${name}, line ${index + 1}`;
      return [parseEntry(place, parseLine(place, line))];
    });
}

function decode(name: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    throw refuse(name, "it is not UTF-8 text; save it as UTF-8", error);
  }
}

function parseLine(place: string, line: string): unknown {
  try {
    return JSON.parse(line.trim());
  } catch (error) {
    throw refuse(place, "it is not JSON; each line must hold one whole memory, in UTF-8", error);
  }
}

export interface Imported {
  added: number;
  /** Already stored, by id or by text. */
  known: number;
  /** Those added that held a secret, which was not stored. */
  masked: number;
}

export interface ImportOptions {
  /** Files every memory here, null being global, and copies those that are already stored elsewhere. */
  project?: string | null | undefined;
  advance?: (done: number) => void;
}

/** Must run in a transaction, which a refusal rolls back. */
export function importMemories(
  db: Database,
  incoming: readonly ImportEntry[],
  options: ImportOptions,
): Imported {
  let added = 0;
  let masked = 0;
  for (const [index, { place, memory: given, named }] of incoming.entries()) {
    const { memory, masked: heldSecret } = maskMemory(given);
    const known = findMemory(db, memory.id);
    if (known && maskSecrets(known.content) !== memory.content) {
      throw refuse(place, `the id ${memory.id} belongs to another text; forget that one or remove this id`);
    }
    const filed = options.project === undefined ? memory : refiled(db, memory, options.project);
    if (!findMemory(db, filed.id) && file(db, filed, named)) {
      added++;
      if (heldSecret) masked++;
    }
    options.advance?.(index + 1);
  }
  expireCheckouts(db);
  return { added, known: incoming.length - added, masked };
}

/** The memory as it stands in another scope, where it needs an id of its own if the original is stored too. */
function refiled(db: Database, memory: Memory, project: string | null): Memory {
  function idThere(original: string): string {
    const stored = findMemory(db, original);
    return stored && stored.project !== project ? idOfCopy(original, project) : original;
  }
  const successor = memory.replaced_by && idThere(memory.replaced_by);
  // A copy elsewhere is no longer the team's.
  const team_id = memory.project === project ? memory.team_id : null;
  return { ...memory, project, team_id, id: idThere(memory.id), replaced_by: successor };
}

/** False if the memory was merged into an exact copy, its row then being kept only if it is `named`, or if its team forgot it. */
function file(db: Database, memory: Memory, named: boolean): boolean {
  if (memory.project && memory.team_id && isForgotten(db, memory.project, memory.team_id)) return false;
  queueChange(db, memory);
  const peer = peerOf(db, memory);
  if (!peer) {
    insertMemory(db, memory);
    return true;
  }
  absorb(db, peer, memory);
  if (named && !memory.team_id) insertMemory(db, { ...memory, status: "merged", replaced_by: peer.id });
  return false;
}
