// An MCP request does not say which session or model made it. Hooks do, so they leave word for the server.
import type { Action } from "../harnesses/steps.ts";
import { sha256 } from "../hash.ts";
import { isTable } from "../json.ts";
import type { Database } from "../store/driver.ts";
import { DAY_MS } from "../time.ts";
import type { Speaker } from "./rows.ts";

/** The rows of an agent that was killed in a turn count for this long. */
const KEPT_MS = DAY_MS / 4;

/** An agent that is in a turn, as a hook saw it. */
export interface WorkingAgent extends Speaker {
  harness: string;
  folder: string;
  model: string | null;
  transcript: string | null;
}

/** With the call of our tools that it has begun. `tool` is empty in the row of the turn itself. */
export type CallerRow = WorkingAgent & { tool: string; digest: string };

/** The same for the same arguments, in whatever order a harness hands them on. */
export function digestOfArguments(args: unknown): string {
  const sorted = (_key: string, value: unknown): unknown =>
    isTable(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return sha256(JSON.stringify(args, sorted)).slice(0, 16);
}

/** Notes the start of a turn, or of a call in it. */
export function addCaller(db: Database, agent: WorkingAgent, time: number, call?: Action): void {
  if (!call) removeCaller(db, agent);
  db.prepare("DELETE FROM callers WHERE time < ?").run(time - KEPT_MS);
  db.prepare(`
    INSERT OR REPLACE INTO callers (session, agent, tool, digest, harness, time, folder, model, transcript)
    VALUES (@session, @agent, @tool, @digest, @harness, @time, @folder, @model, @transcript)`).run({
    ...agent,
    time,
    tool: call?.tool ?? "",
    digest: call ? digestOfArguments(call.input) : "",
  });
}

/** Notes the end of a turn, or of a call in it. */
export function removeCaller(db: Database, { session, agent }: Speaker, call?: Action): void {
  db.prepare(`
    DELETE FROM callers
    WHERE session = @session AND agent = @agent AND (@digest IS NULL OR digest = @digest)`).run({
    session,
    agent,
    digest: call ? digestOfArguments(call.input) : null,
  });
}

export function readCallers(db: Database, harness: string, now: number): CallerRow[] {
  return db
    .prepare<[string, number], CallerRow>("SELECT * FROM callers WHERE harness = ? AND time >= ?")
    .all(harness, now - KEPT_MS);
}
