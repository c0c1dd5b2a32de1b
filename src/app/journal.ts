import { join } from "node:path";
import { Journal } from "../session/journal.ts";
import { CALLERS } from "../store/schema/callers.ts";
import { JOURNAL } from "../store/schema/journal.ts";
import { createStore } from "../store/store.ts";
import { service } from "./runtime.ts";

/** A file of its own, so that long work on the memories, such as an import, never keeps a hook from writing. */
export const journalOf = service((runtime): Journal => {
  const { settings, home } = runtime;
  const path = settings.DATABASE_PATH === ":memory:" ? ":memory:" : join(home, "journal.db");
  const journal = new Journal(createStore(path, [JOURNAL, CALLERS]), settings.BACKSIGHT_UNDO_DAYS);
  runtime.onClose(() => journal.close());
  return journal;
});
