export const MEMORY_WORDS = `
  CREATE VIRTUAL TABLE memory_words USING fts5 (
    words, tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0
  );
  -- Without this, a deleted row's words stay in the index, even through VACUUM.
  INSERT INTO memory_words (memory_words, rank) VALUES ('secure-delete', 1);
`;

// `memories` is the only table that matters: shelves, words and vectors can all be rebuilt from it.
export const MEMORIES = `
  CREATE TABLE memories (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL, -- empty for a global memory
    kind TEXT NOT NULL,
    trust TEXT NOT NULL,
    external INTEGER NOT NULL,
    status TEXT NOT NULL,
    replaced_by TEXT,
    created_at TEXT NOT NULL,
    last_reinforced_at TEXT NOT NULL,
    digest BLOB NOT NULL,
    guards TEXT,
    tags TEXT NOT NULL,
    origin TEXT NOT NULL,
    content TEXT NOT NULL
  ) STRICT;
  CREATE INDEX memories_by_digest ON memories (digest);
  CREATE INDEX memories_active ON memories (project) WHERE status = 'active';
  CREATE INDEX memories_replaced ON memories (replaced_by) WHERE replaced_by IS NOT NULL;
  CREATE INDEX memories_guarded ON memories (project) WHERE guards IS NOT NULL;

  CREATE TABLE memory_shelves (
    shelf INTEGER PRIMARY KEY,
    project TEXT NOT NULL UNIQUE,
    memories INTEGER NOT NULL,
    words INTEGER NOT NULL
  ) STRICT;

  ${MEMORY_WORDS}

  CREATE TABLE memory_vectors (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    slot INTEGER NOT NULL,
    space TEXT NOT NULL,
    project TEXT NOT NULL,
    sketch BLOB NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (slot, space)
  ) STRICT;
  CREATE INDEX memory_sketches ON memory_vectors (space, project, serial, slot, sketch);

  CREATE TABLE memory_surfacings (
    memory INTEGER NOT NULL REFERENCES memories (seq) ON DELETE CASCADE,
    session TEXT NOT NULL,
    surfaced_at TEXT NOT NULL,
    PRIMARY KEY (memory, session)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX memory_surfacings_by_time ON memory_surfacings (surfaced_at);
`;
