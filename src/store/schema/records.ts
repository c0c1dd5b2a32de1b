export const RECORDS = `
  CREATE TABLE invocation_records (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    tool TEXT NOT NULL,
    outcome TEXT NOT NULL,
    created_at TEXT NOT NULL,
    latency_ms REAL NOT NULL,
    model TEXT,
    models TEXT NOT NULL,
    usage_by_model TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd REAL,
    depth TEXT,
    effort TEXT,
    passes INTEGER,
    traceparent TEXT,
    tracestate TEXT,
    details TEXT,
    -- Past its age and emptied, but kept to show that a hook has fired.
    pruned INTEGER NOT NULL DEFAULT 0,
    -- Taken from the details once, so that no report has to parse them.
    alarm TEXT AS (CASE WHEN details ->> 'verdict' IN ('hold', 'flag') THEN details ->> 'verdict'
      ELSE details ->> 'observed' END) STORED,
    observed INTEGER AS (details ->> 'observed' IS NOT NULL) STORED,
    fail_open INTEGER AS (details ->> 'fail_open' IS 1) STORED,
    hook_caller TEXT AS (CASE WHEN details ->> 'client' IS NOT NULL
      THEN coalesce(details ->> 'harness', details ->> 'client') END) STORED
  ) STRICT;
  CREATE INDEX invocation_records_by_time ON invocation_records (created_at);
  CREATE INDEX invocation_records_alarms ON invocation_records (created_at) WHERE alarm IS NOT NULL;
  CREATE INDEX invocation_records_hooks ON invocation_records (tool, hook_caller, created_at)
    WHERE hook_caller IS NOT NULL;

  CREATE TABLE model_passes (
    record INTEGER NOT NULL REFERENCES invocation_records (seq) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    outcome TEXT NOT NULL,
    started_at TEXT NOT NULL,
    duration_ms REAL NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd REAL,
    PRIMARY KEY (record, position)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX model_passes_by_time ON model_passes (started_at);
`;
