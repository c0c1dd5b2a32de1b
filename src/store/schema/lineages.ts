export const LINEAGES = `
  CREATE TABLE lineages (
    project TEXT NOT NULL,
    key TEXT NOT NULL,
    state TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    PRIMARY KEY (project, key)
  ) STRICT;

  CREATE TABLE review_lanes (
    project TEXT NOT NULL,
    key TEXT NOT NULL,
    lane TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (project, key, lane)
  ) STRICT;

  CREATE TABLE review_sessions (
    ref TEXT PRIMARY KEY,
    project TEXT,
    lineage TEXT,
    session TEXT NOT NULL,
    updated_at TEXT NOT NULL
  ) STRICT;
  CREATE INDEX review_sessions_by_lineage ON review_sessions (project, lineage);
  CREATE INDEX review_sessions_by_time ON review_sessions (updated_at);
`;
