import { join } from "node:path";
import { Journal } from "../session/journal.ts";
import { CALLERS } from "../store/schema/callers.ts";
import { JOURNAL, JOURNAL_HOLDS, JOURNAL_TYPES } from "../store/schema/journal.ts";
import { createStore, type Store } from "../store/store.ts";
import { type Runtime, service } from "./runtime.ts";

export const journalOf = service((runtime): Journal => {
  const journal = new Journal(createJournalStore(runtime), runtime.settings.BACKSIGHT_UNDO_DAYS);
  runtime.onClose(() => journal.close());
  return journal;
});

/** A file of its own, so that long work on the memories, such as an import, never keeps a hook from writing. */
export function createJournalStore({ settings, home }: Runtime): Store {
  return createStore(settings.DATABASE_PATH === ":memory:" ? ":memory:" : join(home, "journal.db"), [
    JOURNAL,
    CALLERS,
    JOURNAL_HOLDS,
    JOURNAL_TYPES,
  ]);
}
