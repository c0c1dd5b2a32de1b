export const FLAGS = `
  -- When each subject was last flagged. A subject is a hash, so no command or message is kept.
  CREATE TABLE flag_cooldowns (
    session TEXT NOT NULL,
    subject TEXT NOT NULL,
    flagged_at INTEGER NOT NULL,
    PRIMARY KEY (session, subject)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX flag_cooldowns_by_time ON flag_cooldowns (flagged_at);

  -- What the end-of-turn review has used: its passes on a day, and its captures in a session.
  CREATE TABLE review_allowances (
    name TEXT PRIMARY KEY,
    used INTEGER NOT NULL,
    used_at INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
`;
