import { ConfigError } from "../errors.ts";
import { log } from "../log.ts";
import type { Database } from "./driver.ts";
import { FLAGS } from "./schema/flags.ts";
import { GATE } from "./schema/gate.ts";
import { LINEAGES } from "./schema/lineages.ts";
import { MEMORIES } from "./schema/memories.ts";
import { MOVES } from "./schema/moves.ts";
import { OVERRIDES } from "./schema/overrides.ts";
import { RECORDS } from "./schema/records.ts";
import { REMINDERS } from "./schema/reminders.ts";
import { SHARING } from "./schema/sharing.ts";
import { WATCH } from "./schema/watch.ts";

/** "BkSt": marks the file as ours in its header. */
export const APPLICATION_ID = 0x426b5374;

/** Entry n takes the format from version n to n + 1. A released entry never changes: add another. */
export const MIGRATIONS: readonly string[] = [
  RECORDS,
  MEMORIES,
  GATE,
  FLAGS,
  LINEAGES,
  SHARING,
  WATCH,
  REMINDERS,
  OVERRIDES,
  MOVES,
];

export function migrate(db: Database, migrations: readonly string[] = MIGRATIONS): void {
  const pending = (): readonly string[] => {
    const version = Number(db.pragma("user_version", { simple: true }));
    if (version > migrations.length) {
      throw new ConfigError(
        `${db.name} was written by a newer Backsight (format ${version}). Upgrade to open it or, if you have, restart the agent.`,
      );
    }
    return migrations.slice(version);
  };
  if (pending().length === 0) return;
  const steps = db
    .transaction(() => {
      // Asked again under the write lock, because another process may have got here first.
      const due = pending();
      for (const sql of due) db.exec(sql);
      db.pragma(`application_id = ${APPLICATION_ID}`);
      db.pragma(`user_version = ${migrations.length}`);
      return due.length;
    })
    .immediate();
  if (migrations === MIGRATIONS && steps > 0 && steps < migrations.length)
    log.warn(
      `${db.name} now has this version's format. Restart any agent that was running before the upgrade: until then it may miss your memories and their guards.`,
    );
}
