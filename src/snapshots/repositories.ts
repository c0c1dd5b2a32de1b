import { isAbsolute } from "node:path";
import { withDeadline } from "../deadline.ts";
import { isDiskFull } from "../errors.ts";
import type { Git } from "../git/git.ts";
import { findGitFolders } from "../git/project.ts";
import { Clock } from "./clock.ts";
import { copyObjects, historyPathOf, parseHistory, readHistory, signRepository } from "./history.ts";
import { childOf, type Key, pathOf } from "./keys.ts";
import { measureStore, type Room } from "./room.ts";
import type { Gap, GapReason, RepositoryState, State } from "./state.ts";
import type { Store } from "./store.ts";
import type { TreeWriter } from "./tree-writer.ts";

/** How long a history that could not be kept is left alone, so that it does not slow every action. */
const RETRY_MS = 120_000;

/** Keeps the history of each repository in a snapshot up to date. */
export class Repositories {
  private readonly keys: Set<Key>;
  /** The present signature of each that is still to be kept. */
  private readonly changed = new Map<Key, string>();
  private readonly unwritten = new Map<Key, RepositoryState | undefined>();

  constructor(
    private readonly store: Store,
    private readonly state: State,
    private readonly writer: TreeWriter,
    private readonly deps: { git: Git; clock: Clock; room: Room; maySweep(path: string): boolean },
  ) {
    this.keys = new Set([...state.repositories.keys()].filter((key) => !isAbsolute(key)));
    if (deps.maySweep(store.root)) this.keys.add("");
  }

  add(keys: readonly Key[]): void {
    for (const key of keys) this.keys.add(key);
  }

  /** Whether any needs keeping. Those that have gone are taken out of the tree. */
  findChanged(): boolean {
    for (const key of new Set([...this.keys, ...this.state.repositories.keys()])) {
      const known = this.state.repositories.get(key);
      const signature = this.keys.has(key) ? this.sign(key) : undefined;
      if (signature === undefined) {
        if (!known) continue;
        this.writer.remove(historyPathOf(key));
        this.unwritten.set(key, undefined);
      } else if (known?.gap ? Date.now() >= (known.retryAt ?? 0) : signature !== known?.signature) {
        this.changed.set(key, signature);
      }
    }
    return this.changed.size > 0;
  }

  async keep(): Promise<void> {
    const { store } = this;
    const { clock } = this.deps;
    for (const [key, signature] of this.changed) {
      // The rest is for writing the tree afterwards.
      const ms = clock.msLeft - clock.ms / 4;
      if (ms <= 0) return;
      const size = measureStore(store);
      const gap = await withDeadline(ms, clock.signal, (signal) =>
        this.keepOne(key, new Clock(ms, signal)),
      ).catch((error: unknown): GapReason => {
        // A gap is not tried again for minutes, whereas room may be made at once.
        if (isDiskFull(error)) throw error;
        return error instanceof Error && error.name === "TimeoutError" ? "no time" : "unreadable";
      });
      const isHopeful =
        gap === "no time" ? ms < 1500 || measureStore(store) > size : !this.isStill(key, signature);
      this.changed.delete(key);
      this.unwritten.set(key, {
        signature,
        gap,
        retryAt: gap && !isHopeful ? Date.now() + RETRY_MS : undefined,
      });
    }
  }

  listGaps(): Gap[] {
    const reasons = new Map(
      [...this.state.repositories, ...this.unwritten].map(([key, one]) => [key, one?.gap]),
    );
    for (const key of this.changed.keys()) reasons.set(key, "no time");
    return [...reasons].flatMap(([key, reason]) => (reason ? { key: childOf(key, ".git"), reason } : []));
  }

  /** Call once the writer's edits are in the state's tree. Whether that changes the state. */
  markWritten(): boolean {
    const { repositories } = this.state;
    const count = repositories.size;
    for (const key of this.changed.keys())
      if (!repositories.has(key)) repositories.set(key, { signature: "" });
    for (const [key, one] of this.unwritten) {
      if (one) repositories.set(key, one);
      else repositories.delete(key);
    }
    const changes = this.unwritten.size > 0 || repositories.size !== count;
    this.unwritten.clear();
    return changes;
  }

  private async keepOne(key: Key, clock: Clock): Promise<GapReason | undefined> {
    const { store } = this;
    const { signal } = clock;
    const [history, [earlier]] = await Promise.all([
      readHistory(this.deps.git, store.root, key, signal),
      store.read([`${this.state.tree}:${historyPathOf(key)}`], { signal }),
    ]);
    const room = (bytes: number): boolean => this.deps.room.take(bytes);
    const gap = await copyObjects(store, history, earlier && parseHistory(earlier), { clock, room });
    const content = Buffer.from(JSON.stringify(history));
    if (!gap && !earlier?.equals(content)) this.writer.put(historyPathOf(key), content);
    return gap;
  }

  private isStill(key: Key, signature: string): boolean {
    return this.sign(key) === signature;
  }

  /** Undefined if there is no repository. */
  private sign(key: Key): string | undefined {
    try {
      const folders = findGitFolders(pathOf(this.store.root, key));
      return folders && signRepository(folders);
    } catch {
      // Git is at work in it, or it cannot be read. Keeping it will tell which.
      return "unsure";
    }
  }
}
