export const JOBS = `
  CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    session TEXT,
    project TEXT,
    snapshot TEXT,
    client TEXT,
    -- One that is "running" while nobody holds its lock was interrupted.
    state TEXT NOT NULL CHECK (state IN ('running', 'done', 'failed', 'cancelled')),
    resumes_left INTEGER NOT NULL,
    timeout_ms INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    -- When its latest process was started.
    launched_at INTEGER NOT NULL,
    ended_at INTEGER,
    -- Null until that process holds the lock. It is for people to see, and is never signalled.
    pid INTEGER,
    -- It has sent a request to a model, and so has read all that it was asked about.
    under_way INTEGER NOT NULL DEFAULT 0,
    collected INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    -- Null once any pass has an unknown price.
    cost_usd REAL DEFAULT 0,
    -- The rest are JSON, masked. The large ones come last, so that a search need not read past them.
    progress TEXT,
    failure TEXT,
    input TEXT NOT NULL,
    result TEXT
  ) STRICT;
  CREATE INDEX jobs_by_session ON jobs (session, started_at);
  CREATE INDEX jobs_by_time ON jobs (started_at);
`;

export const JOB_LABS = "ALTER TABLE jobs RENAME COLUMN client TO lab";
