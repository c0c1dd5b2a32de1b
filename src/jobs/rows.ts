import { parseJson } from "../json.ts";
import type { Database } from "../store/driver.ts";
import type { Job, JobFilter, JobState } from "./job.ts";

export interface Row {
  id: string;
  kind: string;
  session: string | null;
  project: string | null;
  snapshot: string | null;
  lab: string | null;
  state: JobState;
  resumes_left: number;
  timeout_ms: number;
  started_at: number;
  launched_at: number;
  ended_at: number | null;
  pid: number | null;
  under_way: number;
  collected: number;
  input_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
  progress: string | null;
  failure: string | null;
  input: string;
  result: string | null;
}

export function findRow(db: Database, id: string): Row | undefined {
  return db.prepare<[string], Row>("SELECT * FROM jobs WHERE id = ?").get(id);
}

/** Latest first. */
export function findRows(db: Database, { session, project }: JobFilter): Row[] {
  return db
    .prepare<object, Row>(
      `SELECT * FROM jobs WHERE (@session IS NULL OR session = @session) AND (@project IS NULL OR project = @project)
       ORDER BY started_at DESC, rowid DESC`,
    )
    .all({ session: session ?? null, project: project ?? null });
}

export function toJob(row: Row): Job {
  return {
    id: row.id,
    kind: row.kind,
    session: row.session ?? undefined,
    project: row.project ?? undefined,
    snapshot: row.snapshot ?? undefined,
    lab: row.lab ?? undefined,
    state: row.state,
    timeoutMs: row.timeout_ms,
    resumable: row.resumes_left > 0,
    startedAt: new Date(row.started_at),
    endedAt: row.ended_at === null ? undefined : new Date(row.ended_at),
    pid: (row.state === "running" && row.pid) || undefined,
    progress: row.progress === null ? undefined : JSON.parse(row.progress),
    usage: {
      input_tokens: row.input_tokens,
      output_tokens: row.output_tokens,
      cost_usd: row.cost_usd && Number(row.cost_usd.toFixed(9)),
    },
    input: parseJson(row.input),
    result: parseJson(row.result),
    failure: row.failure === null ? undefined : JSON.parse(row.failure),
    underWay: row.under_way === 1,
    collected: row.collected === 1,
  };
}
