import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { listPacked, listPacks, MAX_PACK_BYTES, type Pack, removePack, writePack } from "./packs.ts";
import type { Store } from "./store.ts";
import type { Survey } from "./worth.ts";

/** Snapshots wait while objects are deleted, so deleting does not wait long for them. */
const MAX_WAIT_MS = 100;

/**
 * Deletes the objects that are not `live`, a few packs at a time. It stops, giving false, if another process has
 * taken or held a snapshot since the survey, as that one may need them. With `reset`, the next snapshot reads every file.
 */
export async function prune(
  { store, records, held, live }: Survey,
  reset: boolean,
  signal: AbortSignal,
): Promise<boolean> {
  const times = new Map(records.map(({ tree, time }, at) => [tree, at === 0 && !reset ? Infinity : time]));
  const whileUnchanged = (remove: () => void): Promise<boolean> =>
    exclusively(store, signal, () => {
      if (store.records().some(({ tree, time }) => time > (times.get(tree) ?? 0))) return false;
      if (store.listHeld().some((tree) => !held.includes(tree))) return false;
      if (reset) rmSync(store.path("state.json"), { force: true });
      remove();
      return true;
    });

  const folders = store.list("objects").filter((name) => name.length === 2);
  const loose = folders.flatMap((folder) => store.list(`objects/${folder}`).map((name) => [folder, name]));
  const removeLoose = (): void => {
    for (const parts of loose)
      if (!live.has(parts.join(""))) rmSync(store.path("objects", ...parts), { force: true });
  };
  if (!(await whileUnchanged(removeLoose))) return false;

  const packs = listPacks(store);
  while (packs.length > 0) {
    const group: Pack[] = [];
    const staying = new Set<string>();
    for (
      let bytes = 0, pack = packs.shift();
      pack;
      pack = bytes < MAX_PACK_BYTES ? packs.shift() : undefined
    ) {
      const ids = await listPacked(store, pack, signal);
      if (ids.every((id) => live.has(id))) continue;
      for (const id of ids) if (live.has(id)) staying.add(id);
      group.push(pack);
      bytes += pack.bytes;
    }
    await writePack(store, [...staying], signal);
    if (!(await whileUnchanged(() => group.forEach((pack) => removePack(store, pack))))) return false;
  }
  return true;
}

/** Runs `work` while no other process uses the store. Gives false if that does not come about soon. */
export async function exclusively(store: Store, signal: AbortSignal, work: () => boolean): Promise<boolean> {
  using _ = store.claim("prune", MAX_WAIT_MS + 1000);
  for (const start = Date.now(); store.countClaims("use") > 0; await sleep(5, undefined, { signal }))
    if (Date.now() - start > MAX_WAIT_MS) return false;
  return work();
}
