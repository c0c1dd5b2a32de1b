import { rmSync } from "node:fs";
import { isAbsolute } from "node:path";
import { codeOf, isDiskFull } from "../errors.ts";
import type { Git } from "../git/git.ts";
import { isFolder, slashed, statsOf } from "../paths.ts";
import { capture, isDatabase, lookAtLogs, MAX_INLINE_BYTES, SIDECARS } from "./capture.ts";
import type { Clock } from "./clock.ts";
import { Disk } from "./disk.ts";
import { type Key, keyOf, onDisk, parentOf, pathOf, toBytes, upwardsFrom } from "./keys.ts";
import { orderByRisk, summarise } from "./order.ts";
import { Repositories } from "./repositories.ts";
import { Room, SHARES } from "./room.ts";
import { type Scan, type ScanRequest, scan } from "./scan.ts";
import { hasRepository, Standings } from "./standing.ts";
import { foldRecent, signatureOf } from "./stat-cache.ts";
import { ABSENT, type About, emptyState, type Gap, hasCache, type State, writeState } from "./state.ts";
import { ignoresCase, type Store } from "./store.ts";
import { TreeWriter } from "./tree-writer.ts";
import { type WalkContext, walkCommitted } from "./walk.ts";

const RECOUNT_MS = 600_000;
/** Small, so that on a busy machine the work most at risk is stored in time, and the time that a batch takes is known. */
const FIRST_BATCH_FILES = 300;
const MAX_BATCH_FILES = 2000;
const MAX_BATCH_BYTES = 8 * 1024 * 1024;
/** A slow disk's. A file that cannot be finished at this rate is not begun. */
const BYTES_PER_MS = 60_000;
/** In place of a signature: the file must be read again, as it may have changed unseen. */
const UNSURE = "unsure";

export interface TakeRequest extends ScanRequest {
  git: Git;
  clock: Clock;
  maxBytes: number;
  /** Backsight's own files and folders. */
  ours: readonly string[];
  /** The most to spend on what git or a build could bring back. */
  backlogMs: number;
}

/** Brings the state up to date with the disk, and records it. After each batch it is a snapshot in its own right. */
export class Taking {
  private readonly startedAt = Date.now();
  private readonly writer: TreeWriter;
  private readonly disk: Disk;
  private readonly room: Room;
  private readonly repositories: Repositories;
  private readonly pending = new Set<Key>();
  private readonly backlog = new Set<Key>();
  private readonly databases = new Set<Key>();
  private readonly folders = new Set<Key>();
  /** The signatures of what the writer holds. They join the state once it is written. */
  private readonly unwritten = new Map<Key, string>();
  private gaps: Gap[] = [];
  private named: Key[] = [];
  private batchMs = 50;
  private filesRead = 0;
  /** There are committed folders that have not been looked into. */
  private isUnwalked = false;
  private isFull = false;
  private isCurrent = false;
  private hasChanged = false;

  constructor(
    private readonly store: Store,
    private state: State,
    private readonly request: TakeRequest,
  ) {
    if (!isFolder(store.root)) this.state = emptyState();
    this.writer = new TreeWriter(store);
    this.disk = new Disk(store.root);
    this.room = new Room(store, request.maxBytes);
    this.repositories = new Repositories(store, this.state, this.writer, { ...request, room: this.room });
  }

  async run(): Promise<State> {
    const { store, state, request } = this;
    const oldCache = state.cache;
    try {
      await this.update();
      if (await foldRecent(store, state, this.startedAt, request.clock)) this.hasChanged = true;
    } catch (error) {
      if (!this.isCurrent || !request.clock.signal.aborted) throw error;
    }
    store.record(state.tree);
    if (this.hasChanged) writeState(store, state);
    // Another process may be about to read the old one. If so, it is left for tidying.
    if (oldCache && oldCache !== state.cache && store.countClaims("use") === 1)
      rmSync(store.path("caches", oldCache.name), { force: true });
    return state;
  }

  private async update(): Promise<void> {
    const { store, state, request } = this;
    const { root } = store;
    const { clock } = request;
    const ours = new Set(request.ours.flatMap((path) => [keyOf(root, path), toBytes(slashed(path))]));
    const isOurs = (key: Key): boolean => ours.has(key);
    const standings = new Standings(request.git, root, clock);
    for (const [key, { stamp }] of state.skipped) if (stamp !== this.stamp(key)) state.skipped.delete(key);
    const context: WalkContext = { root, clock, disk: this.disk, standings, skipped: state.skipped, isOurs };
    const found = await scan(store, state, request, context);
    this.isUnwalked = found.committed.length > 0;
    // Git reads a missing index as an empty one.
    if (!hasCache(store, state)) throw new Error("The stat cache was removed while it was in use.");
    // Without git's word, a large project looks like a large untracked folder.
    for (const gap of found.gaps)
      if (standings.wasLate && gap.reason === "too many files" && !state.skipped.has(gap.key))
        gap.reason = "no time";
    this.gaps = found.gaps;
    this.named = found.named;
    const lasting = found.gaps.filter(
      ({ key, reason }) => !isAbsolute(key) && /^(?:rebuilt|too many)/.test(reason),
    );
    state.skipped = new Map(lasting.map(({ key, reason }) => [key, { reason, stamp: this.stamp(key) }]));
    this.repositories.add(found.repositories);

    const kept = await this.findChanges(found, isOurs);
    const wasKept = (key: Key): boolean => kept.has(key);
    const order = await orderByRisk([...this.pending], { named: this.named, wasKept }, standings, clock);
    for (const key of order.backlog) {
      this.pending.delete(key);
      this.backlog.add(key);
    }
    await this.read(order.urgent, 0);
    const hasHistory = this.repositories.findChanged();
    // A large project's history is mostly its committed files, so it is quick to keep once those are.
    const isLarge = this.isUnwalked;
    if (hasHistory && !isLarge) await this.keepHistory();
    // Where finding the work took long, it is worth reading more at a time.
    const spareMs = request.backlogMs && Math.max(request.backlogMs, 2 * (clock.ms - clock.msLeft));
    const reserveMs = Math.max(1, clock.msLeft - (isLarge ? spareMs : request.backlogMs));
    await this.read([...order.output, ...order.backlog], reserveMs);
    if (isLarge) await this.readCommitted(found, context, reserveMs);
    if (hasHistory && isLarge && (!this.isUnwalked || this.isFull)) await this.keepHistory();
    await this.write();
  }

  private async keepHistory(): Promise<void> {
    await this.write();
    await this.repositories.keep();
  }

  private async readCommitted(
    { committed, files }: Scan,
    context: WalkContext,
    reserveMs: number,
  ): Promise<void> {
    const seen = new Set([...files, ...this.databases]);
    const isRead = (key: Key): boolean =>
      seen.has(key) || this.state.recent.has(key) || this.unwritten.has(key);
    if (!this.mayGoOn(reserveMs)) return;
    for await (const keys of walkCommitted(committed, context)) {
      const unread = keys.filter((key) => !isRead(key));
      for (const key of unread) this.backlog.add(key);
      await this.read(unread, reserveMs);
      if (!this.mayGoOn(reserveMs)) return;
    }
    this.isUnwalked = false;
  }

  /** With a reserve, some time also stays for the stat cache, without which the next snapshot would be slower. */
  private mayGoOn(reserveMs: number): boolean {
    const { ms, msLeft } = this.request.clock;
    const margin = this.batchMs * 1.5 + (reserveMs > 0 ? ms / 5 : 0);
    return !this.isFull && msLeft > Math.max(reserveMs, margin);
  }

  /** Takes out of the tree whatever has changed or gone, so that no old content can pass for the present. */
  private async findChanges({ stale, files }: Scan, isOurs: (key: Key) => boolean): Promise<Set<Key>> {
    const { root } = this.store;
    const { recent } = this.state;
    const listed = new Set(files);
    const sidecars = new Set<Key>();
    for (const key of [...files, ...stale]) {
      const suffix = SIDECARS.find((one) => key.endsWith(one));
      const database = suffix && key.slice(0, -suffix.length);
      if (!database || !isDatabase(onDisk(root, database))) continue;
      sidecars.add(key);
      this.databases.add(database);
    }
    for (const key of files) if (isAbsolute(key) && isDatabase(onDisk(root, key))) this.databases.add(key);
    const respelled = new Set(ignoresCase(root) ? files.map((key) => key.toLowerCase()) : []);

    const kept = new Set<Key>();
    for (const key of new Set([...stale, ...recent.keys(), ...this.databases])) {
      const isWanted = listed.has(key) || !(isAbsolute(key) || respelled.has(key.toLowerCase()));
      const signature = isWanted && !sidecars.has(key) && !isOurs(key) ? this.sign(key) : ABSENT;
      listed.delete(key);
      if (signature === recent.get(key) && signature !== UNSURE) continue;
      if (signature !== ABSENT) this.pending.add(key);
      if (recent.get(key) === ABSENT) continue;
      kept.add(key);
      this.writer.removeFile(key);
      this.unwritten.set(key, ABSENT);
      await this.request.clock.pause();
    }
    for (const key of listed) if (!sidecars.has(key) && !isOurs(key)) this.pending.add(key);
    return kept;
  }

  /** Changes when the folder is made anew, and now and then. */
  private stamp(folder: Key): string {
    const stats = statsOf(pathOf(this.store.root, folder));
    return `${stats?.ino} ${stats?.birthtimeMs} ${Math.floor(this.startedAt / RECOUNT_MS)}`;
  }

  private sign(key: Key): string {
    try {
      const stats = this.disk.look(key);
      if (!stats?.isFile() && !stats?.isSymbolicLink()) return ABSENT;
      const logs = this.databases.has(key) ? lookAtLogs(onDisk(this.store.root, key)) : [];
      return [stats, ...logs].map(signatureOf).join();
    } catch {
      return UNSURE;
    }
  }

  /** Large files wait until the small ones are safe. */
  private async read(keys: readonly Key[], reserveMs: number): Promise<void> {
    const { clock } = this.request;
    const large: Key[] = [];
    for (const key of keys) {
      if (!this.mayGoOn(reserveMs) && (reserveMs > 0 || this.filesRead > 0)) return;
      if (!(await this.readFile(key, MAX_INLINE_BYTES))) large.push(key);
      if (++this.filesRead % MAX_BATCH_FILES === FIRST_BATCH_FILES || this.writer.bytes > MAX_BATCH_BYTES)
        await this.write();
      await clock.pause();
    }
    const sizes = new Map(large.map((key) => [key, statsOf(pathOf(this.store.root, key))?.size ?? 0]));
    for (const [key] of [...sizes].sort(([, a], [, b]) => a - b)) {
      // What has been read must not be lost if this one outlasts the deadline.
      if (!this.isCurrent || !this.writer.isEmpty) await this.write();
      await this.readFile(key, Infinity);
    }
  }

  /** False if the file is larger than `most`, and so still to be read. */
  private async readFile(key: Key, most: number): Promise<boolean> {
    const { clock, maxBytes } = this.request;
    const path = onDisk(this.store.root, key);
    try {
      const stats = this.disk.look(key);
      if (stats?.isFile() || stats?.isSymbolicLink()) {
        const logs = this.databases.has(key) ? lookAtLogs(path) : [];
        const signature = [stats, ...logs].map(signatureOf).join();
        const size = Number(stats.size);
        const isBulk = (size > MAX_INLINE_BYTES || this.backlog.has(key)) && !this.named.includes(key);
        if (size > maxBytes * SHARES.oneFile) this.gaps.push({ key, reason: "too large", signature });
        else if (size > MAX_INLINE_BYTES && size / BYTES_PER_MS > clock.msLeft - this.batchMs)
          this.gaps.push({ key, reason: "no time", signature });
        else if (size > most) return false;
        else if (!this.room.take(size, { isBulk })) {
          // Git has a committed file, so that is no gap. It and the rest stay as backlog.
          this.isFull = this.backlog.has(key) && size <= MAX_INLINE_BYTES;
          if (this.isFull) return true;
          this.gaps.push({ key, reason: "no room", signature });
        } else {
          const { content, settled } = await capture(this.store, path, stats, logs, clock.signal);
          this.noteFolders(key);
          this.writer.putFile(key, content, Number(stats.mode));
          this.unwritten.set(key, settled ? signature : UNSURE);
        }
      }
    } catch (error) {
      if (clock.signal.aborted || !codeOf(error)) throw error;
      if (this.sign(key) !== ABSENT)
        this.gaps.push({ key, reason: isDiskFull(error) ? "no room" : "unreadable" });
    }
    this.pending.delete(key);
    this.backlog.delete(key);
    return true;
  }

  private noteFolders(file: Key): void {
    for (const folder of upwardsFrom(parentOf(file))) {
      if (this.folders.has(folder)) return;
      this.folders.add(folder);
      this.writer.putFolder(folder, Number(this.disk.folder(folder)?.mode ?? 0o755));
      if (!isAbsolute(folder) && hasRepository(this.store.root, folder)) this.repositories.add([folder]);
    }
  }

  private async write(): Promise<void> {
    const { state, writer } = this;
    const late = [...this.pending].map((key): Gap => ({ key, reason: "no time" }));
    const gaps = summarise([...this.gaps, ...late, ...this.repositories.listGaps()]);
    const about: About = { named: this.named, gaps, backlog: this.isUnwalked || this.backlog.size > 0 };
    const text = JSON.stringify(about);
    if (!writer.isEmpty || text !== JSON.stringify(state.about) || !this.store.has(state.tree)) {
      const start = performance.now();
      writer.put("about", Buffer.from(text));
      Object.assign(state, await writer.write(state.tree, this.request.clock.signal), { about });
      this.batchMs = Math.max(50, performance.now() - start);
      this.hasChanged = true;
    }
    for (const [key, signature] of this.unwritten) {
      if (signature === ABSENT && isAbsolute(key)) state.recent.delete(key);
      else state.recent.set(key, signature);
    }
    this.unwritten.clear();
    if (this.repositories.markWritten()) this.hasChanged = true;
    this.isCurrent = true;
  }
}
