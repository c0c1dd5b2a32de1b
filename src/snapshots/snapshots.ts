import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { withDeadline } from "../deadline.ts";
import { InputError, isDiskFull } from "../errors.ts";
import type { Git } from "../git/git.ts";
import { findProject } from "../git/project.ts";

import { pathWithin, realPath } from "../paths.ts";
import { ActionLog } from "./action-log.ts";
import type { CopiedFile } from "./adopt.ts";
import type { Change, Changes, Span } from "./changes.ts";
import { Clock } from "./clock.ts";
import { describe, type Snapshot, type Unkept } from "./describe.ts";
import type { LineCount } from "./diff.ts";
import type { OnlyCopy } from "./elsewhere.ts";
import type { Limits } from "./evict.ts";
import { pathOf } from "./keys.ts";
import type { Reverted, RevertedSpan, RevertOptions } from "./revert.ts";
import { type About, emptyState, readState, type State } from "./state.ts";
import { Store } from "./store.ts";
import { Taking } from "./take.ts";
import { tidy } from "./tidy.ts";

/** For work that a person asked for and is waiting on. */
const PATIENT_MS = 300_000;

export interface SnapshotsOptions {
  /** Holds a store for each root. */
  folder: string;
  git: Git;
  limits: Limits;
  /** Such as the home folder. These and the folders above them are never swept. */
  broad: readonly string[];
  /** Backsight's own files and folders, which are never kept. */
  ours: readonly string[];
}

export interface TakeOptions {
  /** Absolute paths to keep as well, though they lie outside the root or in a folder that is left out. */
  named?: readonly string[] | undefined;
  /** By then it gives what it has, work at risk first. It throws a `TimeoutError` if that is nothing. */
  ms: number;
  /** How much of that may go on what git or a build could bring back. */
  backlogMs?: number | undefined;
  signal: AbortSignal;
}

/** Snapshots of work trees. Any number of processes may share the folder. Methods load only the code they need. */
export class Snapshots {
  constructor(private readonly options: SnapshotsOptions) {}

  /** The folder to take snapshots of, for an action that runs in `cwd`. */
  findRoot(cwd: string): string {
    const root = findProject(cwd)?.root;
    return root && this.maySweep(root) ? root : realPath(cwd);
  }

  async take(root: string, options: TakeOptions): Promise<Snapshot> {
    const store = Store.open(this.options.folder, root, this.options.git);
    const state = await this.update(store, options);
    return describe(store, state);
  }

  /** Takes a snapshot of the present that covers all that an earlier one did. */
  async retake(key: string, signal: AbortSignal): Promise<Snapshot> {
    const [store, tree] = this.locate(key);
    const { readAbouts } = await import("./changes.ts");
    const keys = (await readAbouts(store, [tree], signal)).flatMap(({ named }) => named);
    const named = keys.map((one) => pathOf(store.root, one));
    return describe(store, await this.update(store, { named, ms: PATIENT_MS, backlogMs: 0, signal }));
  }

  has(key: string): boolean {
    const [name = "", tree = ""] = key.split("-");
    return (
      /^\w{12}-\w{40}$/.test(key) && !!Store.find(this.options.folder, name, this.options.git)?.has(tree)
    );
  }

  /** The key of each snapshot that a root still has. */
  listKept(root: string): Set<string> {
    const store = Store.find(this.options.folder, Store.nameFor(root), this.options.git);
    return new Set(store?.list("records").map((tree) => store.keyOf(tree)));
  }

  /** The folders that have snapshots. */
  listRoots(): string[] {
    return this.listStores().map(({ root }) => root);
  }

  /** What the latest snapshot of a root lacks, other than what it had no time for. */
  listUnkept(root: string): Unkept[] {
    const store = Store.find(this.options.folder, Store.nameFor(root), this.options.git);
    return store ? describe(store, readState(store)).unkept.filter(({ reason }) => reason !== "no time") : [];
  }

  /** What was done in a root, and between which snapshots. */
  logOf(root: string): ActionLog {
    return new ActionLog(join(this.options.folder, Store.nameFor(root)));
  }

  /** Marks it as the only copy of someone's work, which the size limit takes last. */
  pin(key: string): void {
    const [store, tree] = this.locate(key);
    store.record(tree, { pinned: true });
  }

  /** Nothing of it is evicted until this is disposed of, or `ms` have passed. */
  hold(key: string, ms: number): Disposable {
    const [store, tree] = this.locate(key);
    return store.claim(`hold.${tree}`, ms);
  }

  /** For each span, all of one root. */
  async findChanges(spans: readonly Span[], signal: AbortSignal): Promise<Changes[]> {
    const [first] = spans;
    if (!first) return [];
    const { findChanges } = await import("./changes.ts");
    return this.using(first.from, signal, (store) => findChanges(store, spans.map(inTrees), signal));
  }

  /** Those of one root's snapshots that had not read all of it, so that a change may not show against them. */
  async findPartial(keys: readonly string[], signal: AbortSignal): Promise<Set<string>> {
    const { readAbouts } = await import("./changes.ts");
    const trees = keys.map((key) => key.slice(-40));
    const abouts = keys[0]
      ? await this.using(keys[0], signal, (store) => readAbouts(store, trees, signal))
      : [];
    const isPartial = ({ backlog, gaps }: About): boolean =>
      backlog ||
      gaps.some(({ key, reason, signature }) => key === "" || (reason === "no time" && !signature));
    return new Set(keys.filter((_, at) => abouts[at] && isPartial(abouts[at])));
  }

  /** Blobs in the store of the snapshot `key`, less any that are evicted or too large to hold at once. */
  readBlobs(
    key: string,
    blobs: readonly string[],
    signal: AbortSignal,
  ): Promise<Map<string, Buffer | undefined>> {
    return this.using(key, signal, async (store) => (await store.readSmall(blobs, { signal })).contents);
  }

  /** For changes that start at the snapshot `from`, in their order. */
  async countLines(from: string, changes: readonly Change[], signal: AbortSignal): Promise<LineCount[]> {
    const { countLines } = await import("./diff.ts");
    return this.using(from, signal, (store) => countLines(store, changes, signal));
  }

  async writePatch(
    from: string,
    changes: readonly Change[],
    signal: AbortSignal,
    texts?: ReadonlyMap<string, Buffer>,
  ): Promise<Buffer> {
    const { writePatch } = await import("./diff.ts");
    return this.using(from, signal, (store) => writePatch(store, changes, signal, texts));
  }

  /** Of what these changes took away, what is not moved, committed, staged or stashed. `to` must be recent. */
  async findOnlyCopies(changes: Changes, to: string, signal: AbortSignal): Promise<OnlyCopy[]> {
    const { findOnlyCopies } = await import("./elsewhere.ts");
    const [store, tree] = this.locate(to);
    return findOnlyCopies({ store, git: this.options.git, signal }, changes, tree);
  }

  /** The work trees whose unpushed commits these changes took away. They must be recent. */
  async findLostRepositories(changes: Changes, signal: AbortSignal): Promise<string[]> {
    if (changes.repositories.length === 0) return [];
    const { findLostRepositories } = await import("./elsewhere.ts");
    return findLostRepositories(this.options.git, changes, signal);
  }

  /** Takes back what changed in spans of one root, which are given latest first. */
  async revert(spans: readonly [RevertedSpan, ...RevertedSpan[]], options: RevertOptions): Promise<Reverted> {
    const { revert } = await import("./revert.ts");
    const { signal } = options;
    for (const { from, to } of spans) for (const key of [from, to]) this.locate(key);
    return this.using(spans[0].from, signal, (store) => {
      const keep = (named: string[], backlogMs?: number): Promise<State> =>
        this.update(store, { named, ms: PATIENT_MS, backlogMs, signal });
      return revert(store, spans.map(inTrees), keep, options);
    });
  }

  /** Stores files that were copied aside by other means, as a span in which they went from their `path`. */
  async adopt(files: readonly CopiedFile[], signal: AbortSignal): Promise<Span & { root: string }> {
    const { adopt } = await import("./adopt.ts");
    // A root that is never swept knows every file by its whole path.
    const store = Store.open(this.options.folder, resolve("/"), this.options.git);
    using _ = await store.use(PATIENT_MS, signal);
    return { ...(await adopt(store, files, signal)), root: store.root };
  }

  /** Writes the root's files and repositories into a new folder. Gives the files whose content is evicted. */
  async writeOut(key: string, folder: string, signal: AbortSignal): Promise<string[]> {
    const { writeOut } = await import("./revert.ts");
    return this.using(key, signal, (store) => writeOut(store, this.locate(key)[1], folder, signal));
  }

  /** Call after an action. It packs the root's store and applies the limits to all, when either is due. */
  async tidy(root: string, ms: number, signal: AbortSignal): Promise<void> {
    const { folder, git, limits } = this.options;
    const store = Store.find(folder, Store.nameFor(root), git);
    const listStores = (): Store[] => {
      for (const name of readdirSync(folder))
        if (name.endsWith(".removed")) rmSync(join(folder, name), { recursive: true, force: true });
      return this.listStores();
    };
    if (store) await withDeadline(ms, signal, (inTime) => tidy(store, { limits, listStores, ms }, inTime));
  }

  private listStores(): Store[] {
    const { folder, git } = this.options;
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => !name.includes(".")) : [];
    return names.flatMap((name) => Store.find(folder, name, git) ?? []);
  }

  private async update(
    store: Store,
    { named = [], ms, backlogMs = ms, signal }: TakeOptions,
  ): Promise<State> {
    const { git, limits, ours } = this.options;
    // Deleting a link takes the link, and writing to it changes its target.
    const paths = named.flatMap((path) => [join(realPath(dirname(path)), basename(path)), realPath(path)]);
    return withDeadline(ms, signal, async (inTime) => {
      const request = {
        git,
        ours,
        clock: new Clock(ms, inTime),
        backlogMs,
        maxBytes: limits.bytes,
        named: [...new Set(paths)]
          .filter((path) => ours.every((own) => pathWithin(own, path) === undefined))
          .sort(),
        maySweep: (path: string) => this.maySweep(path),
      };
      using _ = await store.use(ms, inTime);
      try {
        return await new Taking(store, readState(store), request).run();
      } catch (error) {
        if (isDiskFull(error)) {
          // Half a pack would take the last of the user's room.
          (await import("./drafts.ts")).removeDrafts(store, { ownClaims: 1 });
          throw error;
        }
        // A power cut may have damaged what the state refers to. A fresh start relies on none of it.
        if (inTime.aborted || !existsSync(store.path("state.json"))) throw error;
        return await new Taking(store, emptyState(), request).run();
      }
    });
  }

  private maySweep(path: string): boolean {
    return this.options.broad.every((folder) => pathWithin(path, folder) === undefined);
  }

  private locate(key: string): [Store, tree: string] {
    const [name = "", tree = ""] = key.split("-");
    const store = this.has(key) ? Store.find(this.options.folder, name, this.options.git) : undefined;
    if (!store)
      throw new InputError("That snapshot is no longer kept: it has passed the age or the size limit.");
    return [store, tree];
  }

  private async using<T>(key: string, signal: AbortSignal, work: (store: Store) => Promise<T>): Promise<T> {
    const [store] = this.locate(key);
    using _ = await store.use(PATIENT_MS, signal);
    return await work(store);
  }
}

function inTrees<T extends Span>(span: T): T {
  return { ...span, from: span.from.slice(-40), to: span.to.slice(-40) };
}
