export const REMINDERS = `
  -- The memories that a session's prompt came close to bringing up.
  CREATE TABLE memory_leads (
    session TEXT NOT NULL,
    memory INTEGER NOT NULL REFERENCES memories (seq) ON DELETE CASCADE,
    -- The memory's terms that the prompt had too, with spaces between.
    shared TEXT NOT NULL,
    time INTEGER NOT NULL,
    PRIMARY KEY (session, memory)
  ) STRICT, WITHOUT ROWID;

  -- The files that a memory names, as they were when it was saved here.
  CREATE TABLE memory_files (
    memory INTEGER NOT NULL REFERENCES memories (seq) ON DELETE CASCADE,
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (memory, path)
  ) STRICT, WITHOUT ROWID;
`;
