import { messageOf } from "../../errors.ts";
import { birthOf } from "../../git/birth.ts";
import { log } from "../../log.ts";
import type { Database } from "../../store/driver.ts";
import type { Store } from "../../store/store.ts";

/**
 * Reviews are kept under a clone's git folder, since two clones may have different work on a branch of one name.
 * This brings them along if the clone has been moved. Call it before reading any.
 */
export async function followMove(store: Store, folder: string): Promise<void> {
  const birth = birthOf(folder);
  const sql = "SELECT 1 FROM reviewed_clones WHERE folder = ? AND birth = ?";
  try {
    if (!(await store.read((db) => db.prepare(sql).get(folder, birth))))
      await store.write((db) => settle(db, folder, birth));
  } catch (error) {
    // Whoever reads the reviews next says what is wrong with the database.
    log.debug(`Whether ${folder} was moved could not be learned. ${messageOf(error)}`);
  }
}

function settle(db: Database, to: string, birth: string): void {
  const from = db
    .prepare<[string], string>("SELECT folder FROM reviewed_clones WHERE birth = ?")
    .pluck()
    .all(birth)
    .find((folder) => birthOf(folder) !== birth);
  if (from) {
    for (const sql of [
      "UPDATE OR REPLACE lineages SET project = @to WHERE project = @from",
      "UPDATE OR REPLACE review_lanes SET project = @to WHERE project = @from",
      "UPDATE review_sessions SET project = @to, session = json_set(session, '$.project', @to) WHERE project = @from AND json_valid(session)",
      "DELETE FROM reviewed_clones WHERE folder = @from",
    ])
      db.prepare(sql).run({ from, to });
  }
  db.prepare("REPLACE INTO reviewed_clones VALUES (?, ?)").run(to, birth);
}
