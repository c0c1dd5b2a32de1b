export const OVERRIDES = `
  -- Records name their project by a number, so that a project with a million of them is renamed in one row.
  -- Several rows may come to share a name. It is empty outside a repository.
  CREATE TABLE recorded_projects (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL
  ) STRICT;
  CREATE INDEX recorded_projects_by_name ON recorded_projects (name);
  -- Null where an older Backsight wrote the row.
  ALTER TABLE invocation_records ADD project INTEGER;
  ALTER TABLE watch_passes ADD project INTEGER;

  ALTER TABLE invocation_records ADD overrides INTEGER
    AS (coalesce(details ->> 'approved', details ->> 'allowed', details ->> 'muted') IS NOT NULL);
  CREATE INDEX invocation_records_overrides ON invocation_records (created_at) WHERE overrides;
`;
