export const WATCH = `
  DROP TABLE flag_cooldowns;
  DROP TABLE review_allowances;

  -- Each turn or commit that the watchdog was due to read, whether or not it could.
  CREATE TABLE watch_passes (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    -- An "outline" is a turn that is read without its diff.
    kind TEXT NOT NULL CHECK (kind IN ('turn', 'outline', 'commit')),
    -- The commit's id, or when the turn began.
    subject TEXT NOT NULL,
    root TEXT NOT NULL,
    -- For a commit, the git folder that all its work trees share, which outlasts any of them.
    repository TEXT,
    time INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('running', 'read', 'failed', 'capped', 'too large')),
    -- Why it failed, or what it left unread.
    note TEXT,
    job TEXT,
    -- The snapshot at the turn's end, and the files that the turn changed, as JSON.
    snapshot TEXT,
    files TEXT NOT NULL,
    -- The ids of the memories that it made. A proposal is emptied once the user has been shown it.
    lesson TEXT,
    proposal TEXT,
    UNIQUE (session, subject),
    UNIQUE (repository, subject)
  ) STRICT;
  CREATE INDEX watch_passes_by_time ON watch_passes (time);

  CREATE TABLE objections (
    id INTEGER PRIMARY KEY,
    pass INTEGER NOT NULL REFERENCES watch_passes (id) ON DELETE CASCADE,
    -- A "due" one has yet to be told. An "observed" one would have been, and an "outdated" one came too late.
    state TEXT NOT NULL CHECK (state IN ('kept', 'due', 'told', 'observed', 'outdated')),
    told_at INTEGER,
    -- Whether the agent then changed the work. Null until its turn has ended.
    changed INTEGER,
    body TEXT NOT NULL
  ) STRICT;
  CREATE INDEX objections_by_pass ON objections (pass);
`;
