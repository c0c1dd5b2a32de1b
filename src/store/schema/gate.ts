export const GATE = `
  CREATE TABLE held_actions (
    code TEXT PRIMARY KEY,
    command TEXT NOT NULL,
    folder TEXT NOT NULL,
    reason TEXT NOT NULL,
    held_at INTEGER NOT NULL,
    allowed_at INTEGER
  ) STRICT;

  -- An empty project means every project.
  CREATE TABLE muted_rules (
    rule TEXT NOT NULL,
    project TEXT NOT NULL,
    PRIMARY KEY (rule, project)
  ) STRICT;
`;
