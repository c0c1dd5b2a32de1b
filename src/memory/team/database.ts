// The team's tables in PostgreSQL.
import { ConfigError } from "../../errors.ts";
import { groupBy } from "../../lists.ts";
import type { Query } from "./connection.ts";
import { type Change, merge } from "./shared.ts";

const FORMAT = 1;
/** The most changes in one push, and in one page of a pull. */
export const PAGE = 200;

const TABLES = `
  CREATE TABLE backsight.team (id text NOT NULL, format integer NOT NULL);
  CREATE TABLE backsight.projects (
    name text PRIMARY KEY,
    root text NOT NULL DEFAULT '',
    version integer NOT NULL DEFAULT 0
  );
  CREATE TABLE backsight.pushes (
    project text NOT NULL,
    version integer NOT NULL,
    mark text NOT NULL,
    PRIMARY KEY (project, version)
  );
  CREATE TABLE backsight.memories (
    project text NOT NULL,
    id text NOT NULL,
    root text NOT NULL,
    version integer NOT NULL,
    memory text,
    saved_by text NOT NULL DEFAULT session_user,
    PRIMARY KEY (project, id, root)
  );
  CREATE INDEX memories_by_version ON backsight.memories (project, version);`;

/** A client that stalls must not keep the others waiting, and a commit must outlast a crash of the server. */
const BEGIN = `
  BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL lock_timeout = '20s';
  SET LOCAL idle_in_transaction_session_timeout = '15s';
  SET LOCAL synchronous_commit = on`;

/** A point in a project's changes. The random `mark` tells it from the same version of a restored database. */
export interface Position {
  version: number;
  mark: string;
}

export interface Head extends Position {
  name: string;
  /** The first commit of the first full clone to push, which shallow clones go by. */
  root: string;
}

/** The memories that one project here has a part in. */
export interface Feed {
  name: string;
  /** What its new memories are filed under. */
  root: string;
  roots: string[];
}

/** The database's own id, or undefined if it has no tables of ours yet. */
export async function readTeam(query: Query): Promise<string | undefined> {
  const tables = await query(
    "SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'backsight' AND tablename = 'team'",
  );
  if (tables.length === 0) return undefined;
  const [team] = await query<{ id: string; format: number }>("SELECT id, format FROM backsight.team");
  if (team?.format === FORMAT) return team.id;
  throw new ConfigError(
    `The team's database has format ${team?.format}, and this Backsight reads ${FORMAT}. Upgrade it.`,
  );
}

export async function createTeam(query: Query): Promise<string> {
  await query(`${BEGIN}; SELECT pg_advisory_xact_lock(hashtext('backsight'))`);
  // Asked again under the lock, because a teammate may have got here first.
  let id = await readTeam(query);
  if (!id) {
    id = crypto.randomUUID();
    const schemas = await query("SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'backsight'");
    await query(schemas.length > 0 ? TABLES : `CREATE SCHEMA backsight; ${TABLES}`);
    await query("INSERT INTO backsight.team VALUES ($1, $2)", id, FORMAT);
  }
  await query("COMMIT");
  return id;
}

/** Of every project, since asking by name would tell the server what else is on this machine. */
export function readHeads(query: Query): Promise<Head[]> {
  return query<Head>(`
    SELECT name, root, version, (
      SELECT mark FROM backsight.pushes WHERE project = name AND pushes.version = projects.version) AS mark
    FROM backsight.projects`);
}

export async function hasPosition(
  query: Query,
  { name }: Feed,
  { version, mark }: Position,
): Promise<boolean> {
  const sql = "SELECT FROM backsight.pushes WHERE project = $1 AND version = $2 AND mark = $3";
  return (await query(sql, name, version, mark)).length > 0;
}

/**
 * Versions come from the project's row, which stays locked until the commit, so they become visible in order.
 * A sequence would not do: a push that drew 7 could commit after 8, when a reader has already passed it.
 */
export async function push(
  query: Query,
  feed: Feed,
  changes: readonly Change[],
  mayClaim: boolean,
): Promise<void> {
  await query(BEGIN);
  const [head] = await query<{ version: number }>(
    `INSERT INTO backsight.projects AS project (name, root) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE
     SET root = CASE project.root WHEN '' THEN $2 ELSE project.root END RETURNING version`,
    feed.name,
    mayClaim ? feed.root : "",
  );
  // One look-up each, which the planner cannot turn into a scan however stale its statistics are.
  const stored = await query<Change & { root: string }>(
    `SELECT found.* FROM unnest($2::text[]) AS wanted (id), LATERAL (
       SELECT id, root, memory FROM backsight.memories WHERE project = $1 AND id = wanted.id OFFSET 0) AS found`,
    feed.name,
    changes.map(({ id }) => id),
  );
  const byId = groupBy(
    stored.filter(({ root }) => feed.roots.includes(root)),
    ({ id }) => id,
  );
  const rows = changes.flatMap(
    (change) =>
      byId.get(change.id)?.flatMap((row) => {
        const memory = merge(row.memory, change);
        return memory === row.memory ? [] : [{ ...row, memory }];
      }) ?? [{ ...change, root: feed.root }],
  );
  if (rows.length > 0) {
    await query(
      `WITH written AS (
         INSERT INTO backsight.memories (project, id, root, version, memory)
         SELECT $1, id, root, $2::integer + place, memory
         FROM unnest($5::text[], $6::text[], $7::text[]) WITH ORDINALITY AS given (id, root, memory, place)
         ON CONFLICT (project, id, root) DO UPDATE SET version = excluded.version, memory = excluded.memory),
       counted AS (UPDATE backsight.projects SET version = $3 WHERE name = $1)
       INSERT INTO backsight.pushes (project, version, mark) VALUES ($1, $3, $4)`,
      feed.name,
      head?.version,
      (head?.version ?? 0) + rows.length,
      crypto.randomUUID(),
      rows.map(({ id }) => id),
      rows.map(({ root }) => root),
      rows.map(({ memory }) => memory),
    );
  }
  await query("COMMIT");
}

/** The next whole pushes after a version, if there are any. A memory that changes meanwhile comes in a later page. */
export async function pull(
  query: Query,
  feed: Feed,
  after: number,
): Promise<(Position & { changes: Change[] }) | undefined> {
  const ends = await query<Position>(
    `SELECT version, mark FROM backsight.pushes WHERE project = $1 AND version > $2 ORDER BY version LIMIT ${PAGE}`,
    feed.name,
    after,
  );
  const end = ends.findLast(({ version }) => version <= after + PAGE) ?? ends[0];
  if (!end) return undefined;
  const changes = await query<Change>(
    `SELECT id, memory FROM backsight.memories
     WHERE project = $1 AND version > $2 AND version <= $3 AND root = ANY ($4) ORDER BY version`,
    feed.name,
    after,
    end.version,
    feed.roots,
  );
  return { ...end, changes };
}

/** Fails if this role could not sync. It writes nothing. */
export async function checkRights(query: Query): Promise<void> {
  await readHeads(query);
  await query(`
    EXPLAIN INSERT INTO backsight.projects (name, root) VALUES ('', '')
      ON CONFLICT (name) DO UPDATE SET root = '', version = 0;
    EXPLAIN INSERT INTO backsight.pushes VALUES ('', 0, '');
    EXPLAIN INSERT INTO backsight.memories (project, id, root, version, memory) VALUES ('', '', '', 0, '')
      ON CONFLICT (project, id, root) DO UPDATE SET version = excluded.version, memory = excluded.memory`);
}
