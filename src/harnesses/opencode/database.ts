import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError, messageOf } from "../../errors.ts";
import { parseJson } from "../../json.ts";
import { pathWithin } from "../../paths.ts";
import { userHome } from "../../settings/home.ts";
import type { Environment } from "../../settings/setting.ts";
import { type Database, openSqlite } from "../../store/driver.ts";
import { type Fields, fieldsOf } from "../fields.ts";
import type { SessionDatabase } from "../harness.ts";

// opencode keeps every session in one SQLite file. One of them is named as `<file>#<session id>`.

const ADDRESS = /^(.+\.db)(?:#(ses_\w+))?$/;
const LOCK_WAIT_MS = 2000;

export const database: SessionDatabase = {
  find(root, env) {
    const file = fileOf(env);
    if (!existsSync(file)) return [];
    try {
      return sessionsIn(file).filter(({ directory }) => pathWithin(root, directory) !== undefined);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // It is reported as a transcript that cannot be read, and other harnesses' are still found.
      return [{ path: file, modified: new Date(0) }];
    }
  },

  open(path) {
    const [, file, id] = ADDRESS.exec(path) ?? [];
    if (!file) return undefined;
    if (!id) {
      const example = sessionsIn(file)[0]?.path ?? `${file}#<session id>`;
      throw new InputError(`${file} holds all of opencode's sessions. Name one, as in ${example}`);
    }
    const records = readFrom(file, (db) => readSession(db, id));
    if (!records) throw new InputError(`${file} has no session ${id}.`);
    return records;
  },
};

/** The address of another session in the same file, if it is still there. */
export function findSibling(path: string, id: string): string | undefined {
  const [, file] = ADDRESS.exec(path) ?? [];
  const found = file && readFrom(file, (db) => db.prepare("SELECT 1 FROM session WHERE id = ?").get(id));
  return found ? `${file}#${id}` : undefined;
}

function fileOf(env: Environment): string {
  const data = env["XDG_DATA_HOME"] || join(userHome(env), ".local", "share");
  return resolve(data, "opencode", env["OPENCODE_DB"] || "opencode.db");
}

function sessionsIn(file: string): { path: string; directory: string; modified: Date }[] {
  const query =
    "SELECT id, directory, time_updated AS time FROM session WHERE parent_id IS NULL ORDER BY time DESC";
  return readFrom(file, (db) =>
    db.prepare<[], { id: string; directory: string; time: number }>(query).all(),
  ).map(({ id, directory, time }) => ({ path: `${file}#${id}`, directory, modified: new Date(time) }));
}

/** A header, then a record for each text and call, with its message. */
function readSession(db: Database, id: string): Fields[] | undefined {
  const directory = db.prepare("SELECT directory FROM session WHERE id = ?").pluck().get(id);
  if (directory === undefined) return undefined;
  // A message may carry the diffs of whole files, and a part its attachments.
  const rows = db
    .prepare<[string], { message: string; part: string; reply: string; time: number }>(`
      SELECT message.id AS reply, part.time_created AS time, json_remove(message.data, '$.summary.diffs') AS message,
        json_remove(part.data, '$.state.attachments') AS part
      FROM message JOIN part ON part.message_id = message.id
      WHERE message.session_id = ? AND part.data ->> 'type' IN ('text', 'tool')
      ORDER BY message.time_created, message.id, part.id`)
    .all(id);
  return [
    { opencodeSession: id, directory },
    ...rows.map(({ message, part, reply, time }) => ({
      timestamp: new Date(time).toISOString(),
      message: { ...fieldsOf(parseJson(message)), id: reply },
      part: parseJson(part),
    })),
  ];
}

/** opencode may be writing to it, so it is opened read-only, and briefly. */
function readFrom<T>(file: string, read: (db: Database) => T): T {
  let db: Database | undefined;
  try {
    db = openSqlite(file, { readonly: true, fileMustExist: true, timeout: LOCK_WAIT_MS });
    return read(db);
  } catch (error) {
    throw new InputError(`Cannot read opencode's sessions in ${file}: ${messageOf(error)}.`, {
      cause: error,
    });
  } finally {
    db?.close();
  }
}
