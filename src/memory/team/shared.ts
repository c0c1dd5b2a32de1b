// A memory as the team's database holds it. Its text and guards never change, its tags only grow, and once it is
// forgotten it stays so. Changes therefore give the same result in any order, and however often they are applied.
import { InputError } from "../../errors.ts";
import { maskMemory } from "../masking.ts";
import type { Memory } from "../memory.ts";
import { parseEntry } from "../transfer.ts";

const FIELDS = ["content", "kind", "origin", "author", "external", "trust", "tags", "guards", "created_at"];

export interface Change {
  id: string;
  /** JSON, or null for a forgotten memory. */
  memory: string | null;
}

/** `mask` takes out what is secret here though it has no known shape. */
export function encode(memory: Memory, mask: (text: string) => string): string {
  const masked = maskMemory({ ...memory, guards: memory.team_guards ?? memory.guards }).memory;
  return JSON.stringify(sharedFields(masked), (_, value: unknown) =>
    typeof value === "string" ? mask(value) : value,
  );
}

/** Undefined if this version cannot read it. Anyone with the database's password may have written it. */
export function decode(id: string, json: string): Memory | undefined {
  try {
    return maskMemory(parseEntry(id, { ...sharedFields(JSON.parse(json) ?? {}), id }).memory).memory;
  } catch (error) {
    if (error instanceof InputError || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** What the team is to hold once it has heard of `change`. */
export function merge(stored: string | null, { id, memory }: Change): string | null {
  if (stored === null || memory === null) return null;
  const [theirs, ours] = [decode(id, stored), decode(id, memory)];
  if (!theirs || !ours) return stored;
  const tags = [...new Set([...theirs.tags, ...ours.tags])];
  // Fields that a later version wrote are kept.
  return ours.tags.every((tag) => theirs.tags.includes(tag))
    ? stored
    : JSON.stringify({ ...JSON.parse(stored), tags });
}

function sharedFields(memory: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(memory).filter(([name]) => FIELDS.includes(name)));
}
