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
    details TEXT
  ) STRICT;
  CREATE INDEX invocation_records_by_time ON invocation_records (created_at);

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
