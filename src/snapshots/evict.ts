import { renameSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { sumOf } from "../lists.ts";
import { statsOf } from "../paths.ts";
import { DAY_MS } from "../time.ts";
import { pruneActions } from "./action-log.ts";
import { removeDrafts } from "./drafts.ts";
import { exclusively, prune } from "./prune.ts";
import { measureStore, SHARES } from "./room.ts";
import { type Store, uniqueName } from "./store.ts";
import { type Survey, survey, type Worth } from "./worth.ts";

export interface Limits {
  days: number;
  bytes: number;
}

/** Drops what is past its age, and then what is worth least. False if other processes kept it from finishing. */
export async function evict(all: readonly Store[], limits: Limits, signal: AbortSignal): Promise<boolean> {
  const stores: Store[] = [];
  let finished = true;
  for (const store of all) {
    const expired = store.records().filter(({ time }) => Date.now() - time > limits.days * DAY_MS);
    forget(store, expired);
    if (await removeIfEmpty(store, signal)) continue;
    removeDrafts(store, { ownClaims: 0 });
    pruneActions(store, limits.days);
    if (!(await pruneForgotten(store, signal))) finished = false;
    stores.push(store);
  }

  const measure = (): number => sumOf(stores, measureStore);
  const target = limits.bytes * SHARES.afterEviction;
  if (measure() <= limits.bytes * SHARES.beforeEviction) return finished;
  const surveys: Survey[] = [];
  for (const store of stores) surveys.push(await survey(store, signal));
  const steps: [Worth, target: number, spared: number][] = [
    ["passing", target, limits.bytes * SHARES.passing],
    ["idle", target, 0],
    ["passing", limits.bytes, 0],
    ["precious", limits.bytes, 0],
  ];
  for (const [worth, most, spared] of steps) {
    if (!(await evictContent(surveys, worth, { excess: () => measure() - most, spared }, signal)))
      return false;
  }

  // What is left is trees and histories, which go only with whole snapshots.
  for (const store of stores.toSorted((a, b) => measureStore(b) - measureStore(a))) {
    if (measure() <= limits.bytes) break;
    const records = store.records().slice(2);
    forget(
      store,
      records.slice(records.length >> 1).filter(({ pinned }) => !pinned),
    );
    if (!(await pruneForgotten(store, signal))) return false;
  }
  return finished;
}

/** The large go before the small, and a file's old versions before its last. `spared` bytes stay in any case. */
async function evictContent(
  surveys: Survey[],
  worth: Worth,
  { excess, spared }: { excess: () => number; spared: number },
  signal: AbortSignal,
): Promise<boolean> {
  const queue = surveys
    .flatMap((found) => found.candidates.map((candidate) => ({ ...candidate, found })))
    .filter((one) => one.worth === worth && one.found.live.has(one.blob))
    .sort((a, b) => a.bytes * (a.rank + 1) - b.bytes * (b.rank + 1));
  let available = sumOf(queue, ({ bytes }) => bytes) - spared;
  // Content that others are stored as differences from frees less than its size, so this may take several rounds.
  for (let wanted = excess(); wanted > 0 && available > 0; wanted = excess()) {
    const touched = new Set<Survey>();
    for (const { found, blob, bytes } of popWhile(queue, () => wanted > 0 && available > 0)) {
      found.live.delete(blob);
      touched.add(found);
      wanted -= bytes;
      available -= bytes;
    }
    for (const found of touched) if (!(await prune(found, worth !== "passing", signal))) return false;
  }
  return true;
}

function* popWhile<T>(items: T[], more: () => boolean): Generator<T> {
  while (more() && items.length > 0) yield* items.splice(-1);
}

function forget(store: Store, records: readonly { tree: string }[]): void {
  const held = store.listHeld();
  const free = records.filter(({ tree }) => !held.includes(tree));
  // The mark outlasts a pruning that is cut short.
  if (free.length > 0) store.write("unpruned", "");
  for (const { tree } of free) store.forget(tree);
}

async function pruneForgotten(store: Store, signal: AbortSignal): Promise<boolean> {
  if (!statsOf(store.path("unpruned"))) return true;
  if (!(await prune(await survey(store, signal), false, signal))) return false;
  rmSync(store.path("unpruned"), { force: true });
  return true;
}

async function removeIfEmpty(store: Store, signal: AbortSignal): Promise<boolean> {
  if (store.records().length > 0) return false;
  const doomed = `${store.folder}.${uniqueName()}.removed`;
  const moved = await exclusively(store, signal, () => {
    if (store.records().length > 0) return false;
    renameSync(store.folder, doomed);
    return true;
  });
  await rm(doomed, { recursive: true, force: true });
  return moved;
}
