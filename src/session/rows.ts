import type { HookCall } from "../harnesses/harness.ts";
import { StepList, UNNAMED } from "../harnesses/step-list.ts";
import type { Action, CallResult, Message, Session, Step } from "../harnesses/steps.ts";
import { groupBy } from "../lists.ts";
import type { Database } from "../store/driver.ts";
import { statement } from "../store/statement.ts";

/** One agent of one session. */
export interface Speaker {
  session: string;
  /** Empty outside a subagent. */
  agent: string;
}

type Type = "start" | "user" | "assistant" | "hook" | "owed" | "call";

interface Row extends Speaker {
  seq: number;
  time: number;
  type: Type;
  call_id: string;
  batch: number | null;
  position: number;
  state: "started" | "held" | "ended" | null;
  hold: string | null;
  new_paths: string | null;
  receipt: string | null;
  body: string;
  result: string | null;
}

/** A result comes within this many steps of its call. */
const MAX_OPEN_STEPS = 300;
const MAX_BYTES = 128 * 2 ** 20;
const MAX_COMMANDS = 1000;
const PRUNED_AT_ONCE = 500;

const insert = statement(
  "INSERT INTO steps (session, agent, time, type, call_id, state, hold, new_paths, receipt, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
);

/** Returns the new row's `seq`. */
export function insertStep(
  db: Database,
  { session, agent }: Speaker,
  time: number,
  type: Type,
  body: Action | Pick<Message, "text" | "subjects">,
  {
    call_id = "",
    state = null,
    hold = null,
    new_paths = null,
    receipt = null,
  }: Partial<Pick<Row, "call_id" | "state" | "hold" | "new_paths" | "receipt">> = {},
): number {
  const { lastInsertRowid } = insert(db).run(
    session,
    agent,
    time,
    type,
    call_id,
    state,
    hold,
    new_paths,
    receipt,
    JSON.stringify(body),
  );
  return Number(lastInsertRowid);
}

/** A call as it is recorded, which differs by whether it was held. */
type Recorded = (held: boolean) => Action;

type CallRow = Pick<Row, "seq" | "body" | "state">;

/** Whether this start is recorded already, as when hooks with no knowledge of each other both report it. */
export function hasStart(db: Database, speaker: Speaker, id: string, action: Action, held: boolean): boolean {
  const isAlike = likenessTo(() => action);
  return callsWithId(db, speaker, id).some(
    (row) => row.state === (held ? "held" : "started") && isAlike(row),
  );
}

const callById = statement<CallRow>(`
      SELECT seq, body, state FROM steps WHERE seq IN (SELECT seq FROM steps WHERE session = ? ORDER BY seq DESC LIMIT ${MAX_OPEN_STEPS})
        AND call_id = ? ORDER BY seq DESC`);

/** The call that a result belongs to. Its id does not settle that, since some providers give many calls the same. */
export function findCall(
  db: Database,
  speaker: Speaker,
  { id, action }: HookCall,
  recorded: Recorded,
): number | undefined {
  const rows = callsWithId(db, speaker, id);
  const isAlike = likenessTo(recorded);
  const [latest] = rows;
  const open = rows.find((row) => row.state !== "ended" && isAlike(row));
  // Another hook may have rewritten its arguments, and two events may report one result.
  const isLatest = latest && (latest.state === "ended" ? isAlike(latest) : isSameTool(latest, action));
  return (open ?? (isLatest ? latest : undefined))?.seq;
}

/** Latest first. */
function callsWithId(db: Database, { session }: Speaker, id: string): CallRow[] {
  if (!id) return [];
  return callById(db).all(session, id);
}

/** The latest call that was started with no id, has no result, and asked for the same. */
export function findOpenCall(
  db: Database,
  { session, agent }: Speaker,
  recorded: Recorded,
): number | undefined {
  return db
    .prepare<unknown[], CallRow>(`
      SELECT seq, body, state FROM steps WHERE seq IN (SELECT seq FROM steps WHERE session = ? ORDER BY seq DESC LIMIT ${MAX_OPEN_STEPS})
        AND agent = ? AND call_id = '' AND state IN ('started', 'held') ORDER BY seq DESC`)
    .all(session, agent)
    .find(likenessTo(recorded))?.seq;
}

/** Tests whether a row asked for the same. The folder may have changed since. */
function likenessTo(recorded: Recorded): (row: CallRow) => boolean {
  const asked = ({ tool, command, input }: Action): string => JSON.stringify([tool, command, input]);
  const wanted: Record<string, string> = {};
  return ({ body, state }) =>
    asked(JSON.parse(body)) === (wanted[`${state}`] ??= asked(recorded(state === "held")));
}

function isSameTool({ body }: CallRow, { tool }: Action): boolean {
  const recorded: Action = JSON.parse(body);
  return recorded.tool === tool;
}

/** A held call that ran after all gets its whole command, which the checks now need. Gives the id of its hold. */
export function noteApproval(db: Database, seq: number, { command }: Action): string | null | undefined {
  return db
    .prepare<[string, number], string | null>(
      "UPDATE steps SET body = json_patch(body, ?) WHERE seq = ? AND state = 'held' RETURNING hold",
    )
    .pluck()
    .get(JSON.stringify({ command }), seq);
}

/** Gives calls their results, as one batch. */
export function endCalls(
  db: Database,
  calls: readonly { seq: number; id: string; result: CallResult }[],
): void {
  const batch = Math.min(...calls.map(({ seq }) => seq));
  const update = db.prepare(
    "UPDATE steps SET state = 'ended', call_id = ?, batch = ?, position = ?, result = ? WHERE seq = ?",
  );
  for (const [position, { seq, id, result }] of calls.entries())
    update.run(id, batch, position, JSON.stringify(result), seq);
}

/** When the session's latest turn began: at the user's prompt, or where no hook sees those, at the last reply. */
export function findTurn(db: Database, session: string, continued = false): number {
  const latest = db
    .prepare<[string, string, string, number], number>(
      "SELECT time FROM steps WHERE session = ? AND agent = '' AND type IN (?, ?) ORDER BY seq DESC LIMIT 1 OFFSET ?",
    )
    .pluck();
  // The reply after which a turn was continued did not end it.
  return (
    latest.get(session, "start", "user", 0) ?? latest.get(session, "assistant", "", Number(continued)) ?? 0
  );
}

export function hasSteps(db: Database, session: string): boolean {
  return db.prepare("SELECT 1 FROM steps WHERE session = ? LIMIT 1").get(session) !== undefined;
}

/** The paths that a session's calls made by name, and whether the journal has all of its calls. */
export function readNewPaths(db: Database, session: string): { paths: Set<string>; complete: boolean } {
  const rows = db
    .prepare<[string], Pick<Row, "type" | "new_paths">>(
      "SELECT type, new_paths FROM steps WHERE session = ? AND (type = 'start' OR new_paths != '[]' AND state != 'held')",
    )
    .all(session);
  const paths = rows.flatMap(({ new_paths }): string[] => JSON.parse(new_paths ?? "[]"));
  return { paths: new Set(paths), complete: rows.some(({ type }) => type === "start") };
}

/** What ties a call to its snapshots. */
export interface ReceiptKeys {
  actions: string[];
  transcript?: string | undefined;
}

export interface LoggedCommand extends Speaker, ReceiptKeys {
  action: Action;
}

/** The latest shell calls of these sessions that have snapshots and were let run, latest first. */
export function readCommands(db: Database, sessions: readonly string[]): LoggedCommand[] {
  return db
    .prepare<[string], Speaker & { receipt: string; body: string }>(`
      SELECT session, agent, receipt, body FROM steps WHERE session IN (SELECT value FROM json_each(?))
        AND receipt IS NOT NULL AND state != 'held' AND body ->> 'kind' = 'shell' ORDER BY seq DESC LIMIT ${MAX_COMMANDS}`)
    .all(JSON.stringify(sessions))
    .map(({ receipt, body, ...speaker }) => ({
      ...speaker,
      ...JSON.parse(receipt),
      action: JSON.parse(body),
    }));
}

export function readFlags(db: Database, { session, agent }: Speaker): Step[] {
  return stepsOf(
    db
      .prepare<unknown[], Row>("SELECT * FROM steps WHERE session = ? AND agent = ? AND type = 'hook'")
      .all(session, agent),
  );
}

export function takeOwed(db: Database, { session, agent }: Speaker): string[] {
  return db
    .prepare<unknown[], string>(
      "DELETE FROM steps WHERE session = ? AND agent = ? AND type = 'owed' RETURNING body ->> 'text'",
    )
    .pluck()
    .all(session, agent);
}

/** A session's latest steps, by agent. With `agent`, only that one's. */
export function readSteps(db: Database, session: string, most: number, agent?: string): Map<string, Session> {
  const rows = db
    .prepare<unknown[], Row>(
      "SELECT * FROM steps WHERE session = ? AND agent = coalesce(?, agent) AND type != 'owed' ORDER BY seq DESC LIMIT ?",
    )
    .all(session, agent ?? null, most);
  return new Map(
    Array.from(
      groupBy(rows, (row) => row.agent),
      ([name, own]) => [name, { steps: stepsOf(own), complete: own.some(({ type }) => type === "start") }],
    ),
  );
}

function stepsOf(rows: readonly Row[]): Step[] {
  const list = new StepList();
  const batchOf = ({ batch, seq }: Row): number => batch ?? seq;
  let previous: number | undefined;
  for (const row of rows.toSorted((a, b) => batchOf(a) - batchOf(b) || a.position - b.position)) {
    list.time = row.time;
    if (row.type !== "call") {
      const { text, subjects }: Message = JSON.parse(row.body);
      list.say(row.type === "start" ? "user" : row.type === "owed" ? "hook" : row.type, text, { subjects });
      continue;
    }
    if (batchOf(row) !== previous) list.startBatch();
    previous = batchOf(row);
    const call = list.add(row.call_id || `${UNNAMED}${row.seq}`, JSON.parse(row.body));
    if (row.new_paths) call.newPaths = JSON.parse(row.new_paths);
    if (row.receipt) call.actions = JSON.parse(row.receipt).actions;
    if (row.result) list.settle(call, JSON.parse(row.result));
    else if (row.state === "held") call.status = "denied";
  }
  return list.steps;
}

/** Deletes some of the oldest steps, if they are from before `cutoff` or the journal is too large. */
export function pruneSteps(db: Database, cutoff: number): void {
  const pages = (name: string): number => Number(db.pragma(name, { simple: true }));
  const full = (pages("page_count") - pages("freelist_count")) * pages("page_size") > MAX_BYTES;
  db.prepare(
    `DELETE FROM steps WHERE seq IN (SELECT seq FROM steps ORDER BY seq LIMIT ${PRUNED_AT_ONCE}) AND time < ?`,
  ).run(full ? Number.MAX_SAFE_INTEGER : cutoff);
}
