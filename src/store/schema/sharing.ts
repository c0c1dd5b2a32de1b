export const SHARING = `
  ALTER TABLE memories ADD author TEXT;
  -- Set for a team memory. It equals id, unless that was taken.
  ALTER TABLE memories ADD team_id TEXT;
  -- The guards that a teammate gave it. They hold once they are accepted into guards.
  ALTER TABLE memories ADD team_guards TEXT;
  CREATE UNIQUE INDEX memories_shared ON memories (project, team_id) WHERE team_id IS NOT NULL;
  CREATE INDEX memories_offering ON memories (project) WHERE team_guards IS NOT NULL;

  -- Which project each clone on this machine belongs to.
  CREATE TABLE checkouts (
    folder TEXT NOT NULL,
    birth TEXT NOT NULL,
    project TEXT NOT NULL,
    stamp TEXT NOT NULL,
    tip TEXT NOT NULL,
    roots TEXT NOT NULL,
    PRIMARY KEY (folder, birth)
  ) STRICT;

  -- Team memories that were saved, changed or forgotten here, and that the team has yet to hear of.
  CREATE TABLE team_outbox (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    team_id TEXT NOT NULL,
    UNIQUE (project, team_id)
  ) STRICT;

  -- Kept for good, so that nothing brings a forgotten memory back.
  CREATE TABLE team_forgotten (
    project TEXT NOT NULL,
    team_id TEXT NOT NULL,
    erased INTEGER NOT NULL,
    PRIMARY KEY (project, team_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX team_unerased ON team_forgotten (erased) WHERE erased = 0;

  -- How far each project's changes have been read.
  CREATE TABLE team_cursors (
    project TEXT PRIMARY KEY,
    team TEXT NOT NULL,
    roots TEXT NOT NULL,
    version INTEGER NOT NULL,
    mark TEXT NOT NULL
  ) STRICT;
`;
