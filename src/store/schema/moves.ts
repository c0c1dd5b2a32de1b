export const MOVES = `
  -- A server that was running before the upgrade still files memories under a clone's git folder.
  -- The clone takes them in when it is next identified.
  CREATE TRIGGER memories_by_folder AFTER INSERT ON memories BEGIN
    UPDATE checkouts SET stamp = '' WHERE folder = new.project;
  END;

  -- By its birth, a clone that has been moved is known again, and finds its reviews.
  CREATE TABLE reviewed_clones (
    folder TEXT PRIMARY KEY,
    birth TEXT NOT NULL
  ) STRICT;
`;
