export const CALLERS = `
  -- The agents that are at work now, and their calls of our tools that have yet to end.
  CREATE TABLE callers (
    session TEXT NOT NULL,
    agent TEXT NOT NULL,
    -- The harness's name for the tool, and a digest of the arguments. Both are empty in the row of a turn.
    tool TEXT NOT NULL,
    digest TEXT NOT NULL,
    harness TEXT NOT NULL,
    time INTEGER NOT NULL,
    folder TEXT NOT NULL,
    model TEXT,
    transcript TEXT,
    PRIMARY KEY (session, agent, tool, digest)
  ) STRICT, WITHOUT ROWID;
`;
