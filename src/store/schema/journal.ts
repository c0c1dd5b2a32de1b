export const JOURNAL = `
  -- What hooks saw of each session, masked and cut to size.
  CREATE TABLE steps (
    seq INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    -- Empty outside a subagent.
    agent TEXT NOT NULL,
    time INTEGER NOT NULL,
    -- A "start" is the prompt that began the session. What is "owed" has yet to be told to the agent.
    type TEXT NOT NULL CHECK (type IN ('start', 'user', 'assistant', 'hook', 'owed', 'call')),
    -- The harness's id for a call, or empty.
    call_id TEXT NOT NULL DEFAULT '',
    -- Calls that ended together share a batch, which is the first seq among them.
    batch INTEGER,
    position INTEGER NOT NULL DEFAULT 0,
    -- A call is open until its result comes. The user may yet let a held one run.
    state TEXT CHECK (state IN ('started', 'held', 'ended')),
    -- The rest are JSON. The large ones come last, so that a search need not read past them.
    new_paths TEXT,
    -- The ids under which the snapshots around a call are logged, and where to find an outcome that no hook is told.
    receipt TEXT,
    -- A call's action, or a message.
    body TEXT NOT NULL,
    result TEXT
  ) STRICT;
  CREATE INDEX steps_by_session ON steps (session);
`;

/** For a call that the user is asked about, the id of the hold's record. */
export const JOURNAL_HOLDS = "ALTER TABLE steps ADD hold TEXT";

/** Every hook looks for flags or for what is owed, which are few among a long session's steps. */
export const JOURNAL_TYPES = "CREATE INDEX steps_by_type ON steps (session, agent, type)";
