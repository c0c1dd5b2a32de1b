import { serveRequests } from "../processes/worker-host.ts";
import { createStore } from "../store/store.ts";
import { listUnerased, markErased } from "./team/outbox.ts";

// Deleting a row zeroes it where it is. SQLite also leaves copies of rows in the gaps of pages that it has
// rebalanced, and FTS5 keeps the start of some words as signposts. Only writing both afresh removes those.
serveRequests<string, void>(async (path) => {
  const store = createStore(path);
  try {
    const forgotten = await store.read(listUnerased);
    await store.write((db) => db.exec("INSERT INTO memory_words (memory_words) VALUES ('rebuild')"));
    await store.read((db) => db.exec("VACUUM"));
    await store.write((db) => markErased(db, forgotten));
    // The server checks that the log is empty, but the slow part of emptying it is better done here.
    await store.read((db) => db.pragma("wal_checkpoint(TRUNCATE)"));
  } finally {
    store.close();
  }
});
