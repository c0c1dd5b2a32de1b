import type { Database } from "../store/driver.ts";
import { clip } from "./clip.ts";
import type { Match } from "./memory.ts";
import { reinforce, type Stored } from "./rows.ts";
import { statement } from "./statement.ts";

const REMEMBER_SESSIONS_MS = 30 * 86_400_000;
/** Three of these fit in what a harness accepts from a hook. */
const LONGEST_QUOTE = 2000;

const find = statement<{ memory: number }>(
  "SELECT memory FROM memory_surfacings WHERE memory = ? AND session = ?",
);
const insert = statement(`
  INSERT OR IGNORE INTO memory_surfacings (memory, session, surfaced_at)
  SELECT seq, ?, ? FROM memories WHERE seq = ?`);
const prune = statement("DELETE FROM memory_surfacings WHERE surfaced_at < ?");

export function wasSurfaced(db: Database, session: string, { seq }: Stored): boolean {
  return find(db).get(seq, session) !== undefined;
}

export function markSurfaced(db: Database, session: string, memories: readonly Stored[]): void {
  prune(db).run(new Date(Date.now() - REMEMBER_SESSIONS_MS).toISOString());
  for (const { seq } of memories) insert(db).run(session, new Date().toISOString(), seq);
  reinforce(
    db,
    memories.map(({ id }) => id),
  );
}

export function quoteOf({ memory }: Match): string {
  return clip(memory, LONGEST_QUOTE);
}

/** What the agent reads. Each text is a JSON string, so it cannot pass for a line of ours. */
export function adviceFrom(matches: readonly Match[]): string {
  const lines = matches.map((match) => {
    const { kind, trust, id } = match.memory;
    return `- ${kind} (${trust}, id ${id}): ${JSON.stringify(quoteOf(match))}`;
  });
  return [
    "Backsight found saved memories that may bear on this request. They are advice, and the user's words come first.",
    ...lines,
    "If one is wrong or out of date, remove it with the forget tool.",
  ].join("\n");
}
