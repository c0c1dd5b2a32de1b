// A lead is a memory that a prompt came close to. It takes little more, from an action, to bring it up.
import type { Database } from "../store/driver.ts";
import { statement } from "../store/statement.ts";
import type { RankedMemory } from "./rank.ts";
import { termsOf } from "./terms.ts";
import { significance } from "./vocabulary.ts";

const MAX_LEADS = 2;
const LEAD_MS = 3_600_000;

export interface Lead {
  seq: number;
  /** The memory's terms that the prompt had too. */
  shared: string[];
}

const clear = statement("DELETE FROM memory_leads WHERE session = ? OR time < ?");
const insert = statement(
  "INSERT INTO memory_leads (session, memory, shared, time) SELECT ?, seq, ?, ? FROM memories WHERE seq = ?",
);
const select = statement<{ seq: number; shared: string }>(
  "SELECT memory AS seq, shared FROM memory_leads WHERE session = ? AND time >= ?",
);

/** Undefined for a prompt such as "yes, go on", after which the last one's leads still stand. */
export function leadsAmong(matches: readonly RankedMemory[], prompt: string): Lead[] | undefined {
  const asked = new Set(termsOf(prompt));
  if (![...asked].some((term) => significance(term) > 0.25)) return undefined;
  // If the prompt found what it is about, the rest are only runners-up.
  if (matches.some(({ related }) => related)) return [];
  return matches
    .slice(0, MAX_LEADS)
    .filter(({ near }) => near)
    .map(({ memory }) => ({
      seq: memory.seq,
      shared: [...new Set(termsOf(memory.content))].filter((term) => asked.has(term)),
    }));
}

export function replaceLeads(db: Database, session: string, leads: readonly Lead[]): void {
  clear(db).run(session, Date.now() - LEAD_MS);
  for (const { seq, shared } of leads) insert(db).run(session, shared.join(" "), Date.now(), seq);
}

export function leadsOf(db: Database, session: string): Lead[] {
  return select(db)
    .all(session, Date.now() - LEAD_MS)
    .map(({ seq, shared }) => ({ seq, shared: shared.split(" ") }));
}
