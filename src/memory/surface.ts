import type { Database } from "../store/driver.ts";
import { statement } from "../store/statement.ts";
import type { Store } from "../store/store.ts";
import { clip } from "../text.ts";
import { excerptOf } from "./clip.ts";
import type { Match } from "./memory.ts";
import type { RankedMemory } from "./rank.ts";
import { reinforce } from "./rows.ts";

const MAX_SURFACED = 3;
const REMEMBER_SESSIONS_MS = 30 * 86_400_000;
/** Three of these fit in what a harness accepts from a hook. */
export const LONGEST_QUOTE = 2000;

const find = statement<{ memory: number }>(
  "SELECT memory FROM memory_surfacings WHERE memory = ? AND session = ?",
);
const insert = statement(`
  INSERT OR IGNORE INTO memory_surfacings (memory, session, surfaced_at)
  SELECT seq, ?, ? FROM memories WHERE seq = ?`);
const prune = statement("DELETE FROM memory_surfacings WHERE surfaced_at < ?");

export interface SurfacedLog {
  /** The first few matches that the session has not been shown, which it now has. */
  take(session: string, matches: readonly RankedMemory[]): Promise<Match[]>;
}

/** Kept in the database, since a resumed session has a new server. */
export function createSurfacedLog(
  store: Store,
  writeSoon: (work: (db: Database) => void) => Promise<void>,
): SurfacedLog {
  /** What was shown while another process held the write lock. */
  const unwritten = new Set<string>();
  return {
    async take(session, matches) {
      const keyOf = ({ memory }: RankedMemory): string => `${session} ${memory.id}`;
      const pick = (db: Database): RankedMemory[] => {
        const unseen = matches.filter(
          (match) => !unwritten.has(keyOf(match)) && !find(db).get(match.memory.seq, session),
        );
        const picked = unseen.slice(0, MAX_SURFACED);
        for (const match of picked) unwritten.add(keyOf(match));
        return picked;
      };
      const fresh = await store.read(pick, { waitMs: 0 });
      if (fresh.length === 0) return fresh;
      void writeSoon((db) => {
        markSurfaced(db, session, fresh);
        for (const match of fresh) unwritten.delete(keyOf(match));
      });
      return fresh;
    },
  };
}

function markSurfaced(db: Database, session: string, matches: readonly RankedMemory[]): void {
  prune(db).run(new Date(Date.now() - REMEMBER_SESSIONS_MS).toISOString());
  for (const { memory } of matches) {
    insert(db).run(session, new Date().toISOString(), memory.seq);
    reinforce(db, [memory.id]);
  }
}

export function quoteOf({ memory }: Match): string {
  return excerptOf(memory, LONGEST_QUOTE);
}

/** What the agent reads. Each text is a JSON string, so it cannot pass for a line of ours. */
export function adviceFrom(matches: readonly Match[], occasion: "request" | "action" | "error"): string {
  const lines = matches.map((match) => {
    const { kind, trust, id, team_id, author } = match.memory;
    const source = team_id ? `shared with the team by ${JSON.stringify(clip(author ?? "", 60))}` : trust;
    const changed = match.changed?.slice(0, 3).map((path) => JSON.stringify(clip(path, 100)));
    const caveat = changed ? ` It may be out of date: ${changed.join(", ")} changed after it was saved.` : "";
    return `- ${kind} (${source}, id ${id}): ${JSON.stringify(quoteOf(match))}${caveat}`;
  });
  return [
    `Backsight found saved memories that may bear on this ${occasion}. They are advice, and the user's words come first.`,
    ...lines,
    // What is wrong on this branch or machine may be right for everyone else.
    matches.some(({ memory }) => memory.team_id)
      ? "If one is wrong or out of date, tell the user. Forgetting a shared one deletes it for the whole team."
      : "If one is wrong or out of date, remove it with the forget tool.",
  ].join("\n");
}
