import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "../errors.ts";
import { recordId } from "../hash.ts";
import type { Database } from "../store/driver.ts";
import { isLocked, tryLock } from "../store/lock.ts";
import type { PassRecord } from "../store/records.ts";
import { JOB_LABS, JOBS } from "../store/schema/jobs.ts";
import { createStore, type Store } from "../store/store.ts";
import { clip } from "../text.ts";
import { DAY_MS } from "../time.ts";
import { type Job, type JobEnding, type JobFilter, type JobRequest, KEPT_DAYS } from "./job.ts";
import { findRow, findRows, type Row, toJob } from "./rows.ts";

/** How long a new process has to take its job's lock. */
export const LAUNCH_MS = 30_000;

const DEFAULT_TIMEOUT_MS = 600_000;
const MAX_RESUMES = 2;
const POLL_MS = 100;
/** A write holds the lock for about a millisecond, so a hook can sit this out. */
const BRIEF = { waitMs: 1000 };

const ADD_PASS = `input_tokens = input_tokens + @inputTokens, output_tokens = output_tokens + @outputTokens,
  cost_usd = cost_usd + @costUsd`;

export interface JobsOptions {
  /** Holds the table, and each job's lock and folder. */
  folder: string;
  /** Starts a process that will claim the job. */
  launch: (job: Job) => Promise<void>;
  /** A value as JSON with no secret in it. */
  toStored: (value: unknown) => string;
}

/** The sole right to run one job. If it is disposed of before `end`, the job is interrupted. */
export interface Claim extends Disposable {
  job: Job;
  /** Where a resumable job keeps what it would need to go on. It is removed when the job ends. */
  folder: string | undefined;
  isCancelled(): Promise<boolean>;
  markUnderWay(): Promise<unknown>;
  report(progress: string): Promise<unknown>;
  charge(pass: PassRecord): Promise<unknown>;
  /** Changes nothing if it was cancelled meanwhile. */
  end(ending: JobEnding): Promise<void>;
}

/** Work that outlasts whoever asked for it. Any number of processes share the table, and none of them is in charge. */
export class Jobs {
  private readonly store: Store;

  constructor(private readonly options: JobsOptions) {
    this.store = createStore(join(options.folder, "jobs.db"), [JOBS, JOB_LABS]);
  }

  /** Records a job and starts its process. The caller may exit as soon as this resolves. */
  async start(request: JobRequest): Promise<Job> {
    return this.launch(await this.add(request));
  }

  /** Records a job, which the caller is about to claim. */
  async add(request: JobRequest): Promise<Job> {
    const { kind, input, session, project, snapshot, lab, timeoutMs = DEFAULT_TIMEOUT_MS } = request;
    const id = recordId().slice(-12);
    const row = { id, kind, session, project, snapshot, lab, timeoutMs, now: Date.now() };
    const more = {
      resumes: request.resumable ? MAX_RESUMES : 0,
      input: this.options.toStored(input ?? null),
    };
    await this.store.write((db) => {
      this.prune(db);
      db.prepare(`
        INSERT INTO jobs (id, kind, session, project, snapshot, lab, state, resumes_left, timeout_ms, started_at,
          launched_at, input)
        VALUES (@id, @kind, @session, @project, @snapshot, @lab, 'running', @resumes, @timeoutMs, @now, @now,
          @input)`).run({ ...row, ...more });
    }, BRIEF);
    return { ...(await this.require(id)), input };
  }

  /** Like `list`, it writes nothing, starts nothing and does not wait for a writer. */
  async get(id: string): Promise<Job | undefined> {
    return (await this.read((db) => [findRow(db, id) ?? []].flat()))[0];
  }

  /** Latest first. */
  list(filter: JobFilter = {}): Promise<Job[]> {
    return this.read((db) => findRows(db, filter));
  }

  /** The job once it has ended or `isEnough`, or as it is after `ms`. An interrupted one is resumed if it can be. */
  async wait(id: string, ms: number, signal: AbortSignal, isEnough?: (job: Job) => boolean): Promise<Job> {
    for (const until = performance.now() + ms; ; ) {
      let job = await this.require(id);
      if (job.state === "interrupted" && job.resumable) job = await this.resume(id);
      const left = until - performance.now();
      if (job.state !== "running" || left <= 0 || isEnough?.(job)) return job;
      await sleep(Math.min(POLL_MS, left), undefined, { signal });
    }
  }

  /** Its process notices within a second, and stops. A job that has ended stays as it is. */
  async cancel(id: string): Promise<Job> {
    const { state } = await this.require(id);
    await this.end(id, { state: "cancelled" });
    if (state === "interrupted") this.removeFolder(id);
    return this.require(id);
  }

  /** Marks its outcome as handed over. True for one caller only, in whatever process. */
  collect(id: string): Promise<boolean> {
    return this.update(id, "collected = 1", "NOT collected");
  }

  /** Undefined if it is no longer wanted, or another process has it. */
  async claim(id: string): Promise<Claim | undefined> {
    const path = this.lockPath(id);
    let lock = tryLock(path);
    // Someone who is testing the lock is in the way for a moment.
    for (let tries = 0; !lock && tries < 20; tries++) lock = await sleep(10).then(() => tryLock(path));
    if (!lock) return undefined;
    const release = lock[Symbol.dispose];
    try {
      const unclaimed = "state = 'running' AND pid IS NULL AND launched_at > @since";
      const values = { pid: process.pid, since: Date.now() - LAUNCH_MS };
      if (!(await this.update(id, "pid = @pid", unclaimed, values))) {
        release();
        return undefined;
      }
      const job = await this.require(id);
      const folder = this.folderOf(id);
      if (job.resumable) mkdirSync(folder, { recursive: true, mode: 0o700 });
      return {
        job,
        folder: existsSync(folder) ? folder : undefined,
        markUnderWay: () => this.update(id, "under_way = 1", "NOT under_way"),
        isCancelled: async () => (await this.store.read((db) => findRow(db, id)))?.state !== "running",
        report: (text) => this.update(id, "progress = @text", "1", { text: this.options.toStored(text) }),
        charge: (pass) => this.update(id, ADD_PASS, "1", pass),
        end: (ending) => this.end(id, ending).then(() => this.removeFolder(id)),
        [Symbol.dispose]() {
          release();
          rmSync(path, { force: true });
        },
      };
    } catch (error) {
      release();
      throw error;
    }
  }

  close(): void {
    this.store.close();
  }

  private async require(id: string): Promise<Job> {
    const job = await this.get(id);
    if (job) return job;
    throw new InputError(
      `There is no job ${JSON.stringify(clip(id, 40))}. Jobs are kept for ${KEPT_DAYS} days.`,
    );
  }

  private async read(find: (db: Database) => Row[]): Promise<Job[]> {
    if (!existsSync(this.store.path)) return [];
    const rows = await this.store.read((db) => find(db).map((row) => this.withTrueState(db, row)), BRIEF);
    return rows.map(toJob);
  }

  private withTrueState(db: Database, row: Row): Row {
    if (row.state !== "running" || this.hasProcess(row)) return row;
    // Its process may have ended it and left since the row was read.
    const now = findRow(db, row.id) ?? row;
    const isSame = now.state === "running" && now.pid === row.pid && now.launched_at === row.launched_at;
    return isSame ? { ...now, state: "interrupted" } : now;
  }

  private hasProcess({ id, pid, launched_at }: Row): boolean {
    return pid === null ? Date.now() - launched_at < LAUNCH_MS : isLocked(this.lockPath(id));
  }

  private async resume(id: string): Promise<Job> {
    const isMine = await this.store.write((db) => {
      const row = findRow(db, id);
      if (row?.state !== "running" || row.resumes_left === 0 || this.hasProcess(row)) return false;
      const sql = "UPDATE jobs SET pid = NULL, launched_at = ?, resumes_left = resumes_left - 1 WHERE id = ?";
      db.prepare(sql).run(Date.now(), id);
      return true;
    }, BRIEF);
    const job = await this.require(id);
    return isMine ? this.launch(job) : job;
  }

  private async launch(job: Job): Promise<Job> {
    try {
      await this.options.launch(job);
      return job;
    } catch (error) {
      const message = `The job could not start. ${messageOf(error)}`;
      await this.end(job.id, { state: "failed", failure: { kind: "config_error", message } });
      return this.require(job.id);
    }
  }

  private async end(id: string, ending: JobEnding): Promise<void> {
    const { toStored } = this.options;
    const set = "state = @state, result = @result, failure = @failure, ended_at = @now";
    await this.update(id, set, "state = 'running'", {
      state: ending.state,
      result: ending.state === "done" ? toStored(ending.result ?? null) : null,
      failure: ending.state === "failed" ? toStored(ending.failure) : null,
      now: Date.now(),
    });
  }

  private update(id: string, set: string, when: string, values: object = {}): Promise<boolean> {
    const sql = `UPDATE jobs SET ${set} WHERE id = @id AND ${when}`;
    return this.store.write((db) => db.prepare(sql).run({ ...values, id }).changes > 0);
  }

  private prune(db: Database): void {
    const cutoff = Date.now() - KEPT_DAYS * DAY_MS;
    const sql = "DELETE FROM jobs WHERE started_at < @cutoff AND launched_at < @cutoff RETURNING id";
    for (const { id } of db.prepare<object, { id: string }>(sql).all({ cutoff })) {
      rmSync(this.lockPath(id), { force: true });
      this.removeFolder(id);
    }
  }

  private removeFolder(id: string): void {
    rmSync(this.folderOf(id), { recursive: true, force: true });
  }

  private folderOf(id: string): string {
    return join(this.options.folder, "jobs", id);
  }

  private lockPath(id: string): string {
    return `${this.folderOf(id)}.lock`;
  }
}
