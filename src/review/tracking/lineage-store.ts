import { join } from "node:path";
import * as z from "zod";
import { ConfigError, InputError, messageOf } from "../../errors.ts";
import { sha256 } from "../../hash.ts";
import { parseJson } from "../../json.ts";
import { maskedJson } from "../../secrets/mask.ts";
import type { Database } from "../../store/driver.ts";
import { tryLock } from "../../store/lock.ts";
import type { Store } from "../../store/store.ts";
import type { Mode } from "../findings.ts";
import { Lineage } from "./lineage.ts";
import { followMove } from "./moves.ts";

/** Lineage keys are the caller's words, so each project has its own. */
export interface LineageAddress {
  project: string;
  key: string;
}

/** A review's history cannot be read or written. It is never started afresh instead. */
export class StateUnavailable extends ConfigError {
  constructor(
    readonly path: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Sole access to one lineage, until disposed of. */
export interface LineageStore extends Disposable {
  load(mode: Mode): Promise<Lineage | undefined>;
  /** Also forgets the saved lanes, which have now been used. */
  save(lineage: Lineage): Promise<void>;
  /** Saves work that was paid for in a round that may yet fail, and keeps the lanes. */
  saveMidway(lineage: Lineage): Promise<void>;
  /** The answer that a lane gave to exactly this question in a round that did not settle. */
  savedLane(lane: string, fingerprint: string): Promise<unknown>;
  saveLane(lane: string, fingerprint: string, answer: unknown): Promise<void>;
}

/** A class's pattern may look like a secret, and masked it would match nothing. One that holds a real one is refused. */
function toStored(value: unknown): string {
  return maskedJson(value, { except: ["pattern"] });
}

/** Masked again, since the rules may have grown, and it is compared with text that they mask today. */
function fromStored(text: unknown): Lineage | undefined {
  return Lineage.safeParse(parseJson(toStored(parseJson(text)))).data;
}

/** A project's reviews, latest first. One that is damaged has no `lineage`. */
export async function listLineages(
  store: Store,
  project: string,
): Promise<{ key: string; updatedAt: string; lineage: Lineage | undefined }[]> {
  await followMove(store, project);
  const sql = "SELECT key, state, updated_at FROM lineages WHERE project = ? ORDER BY updated_at DESC";
  const Row = z.object({ key: z.string(), state: z.string(), updated_at: z.string() });
  const rows = z.array(Row).parse(await store.read((db) => db.prepare(sql).all(project)));
  return rows.map(({ key, state, updated_at }) => ({
    key,
    updatedAt: updated_at,
    lineage: fromStored(state),
  }));
}

export function openLineageStore(store: Store, home: string, address: LineageAddress): LineageStore {
  const lock = takeLock(store.path === ":memory:" ? join(home, "locks") : `${store.path}-locks`, address);
  const MINE = "project = @project AND key = @key";

  async function use<T>(access: "read" | "write", work: (db: Database) => T): Promise<T> {
    try {
      return await store[access](work);
    } catch (error) {
      throw new StateUnavailable(store.path, messageOf(error), { cause: error });
    }
  }

  const column = (sql: string, more = {}): Promise<unknown> =>
    use("read", (db) =>
      db
        .prepare(sql)
        .pluck()
        .get({ ...address, ...more }),
    );

  function put(db: Database, lineage: Lineage): void {
    const row = { ...address, state: toStored(lineage), now: new Date().toISOString() };
    db.prepare("REPLACE INTO lineages VALUES (@project, @key, @state, @now)").run(row);
  }

  return {
    async load(mode) {
      const text = await column(`SELECT state FROM lineages WHERE ${MINE}`);
      if (text === undefined) return undefined;
      const lineage = fromStored(text);
      if (!lineage) {
        const advice = "Restore the database, or pass another lineage to start again without its findings.";
        throw new StateUnavailable(store.path, `The saved review "${address.key}" is damaged. ${advice}`);
      }
      if (lineage.mode === mode) return lineage;
      throw new InputError(
        `The lineage "${address.key}" is a ${lineage.mode} review, not a ${mode} review. Use another key.`,
      );
    },
    save: (lineage) =>
      use("write", (db) => {
        put(db, lineage);
        db.prepare(`DELETE FROM review_lanes WHERE ${MINE}`).run(address);
      }),
    saveMidway: (lineage) => use("write", (db) => put(db, lineage)),
    async savedLane(lane, fingerprint) {
      const sql = `SELECT answer FROM review_lanes WHERE ${MINE} AND lane = @lane AND fingerprint = @fingerprint`;
      return parseJson(await column(sql, { lane, fingerprint }));
    },
    saveLane: (lane, fingerprint, answer) =>
      use("write", (db) => {
        const row = { ...address, lane, fingerprint, answer: toStored(answer) };
        db.prepare("REPLACE INTO review_lanes VALUES (@project, @key, @lane, @fingerprint, @answer)").run(
          row,
        );
      }),
    [Symbol.dispose]: () => lock[Symbol.dispose](),
  };
}

function takeLock(folder: string, { project, key }: LineageAddress): Disposable {
  const path = join(folder, sha256(`${project}\0${key}`).slice(0, 32));
  let lock: Disposable | undefined;
  try {
    lock = tryLock(path);
  } catch (error) {
    throw new StateUnavailable(
      path,
      `Cannot lock ${path}: ${messageOf(error).split("\n")[0]}. \`backsight doctor\` checks the database and its folder.`,
      { cause: error },
    );
  }
  if (lock) return lock;
  throw new InputError(`Another round of the review "${key}" is still running. Wait for its result.`);
}
