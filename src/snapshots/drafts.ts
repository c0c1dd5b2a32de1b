import { rmSync } from "node:fs";
import { statsOf } from "../paths.ts";
import { readState } from "./state.ts";
import type { Store } from "./store.ts";

/** Longer than any process works on one file. */
const MAX_DRAFT_MS = 600_000;

/** Removes what killed or failed processes left behind. `ownClaims` is how many claims the caller has on it. */
export function removeDrafts(store: Store, { ownClaims }: { ownClaims: number }): void {
  const packs = new Set(store.list("objects/pack"));
  const isWhole = (name: string): boolean =>
    /\.(?:pack|idx)$/.test(name) && packs.has(name.replace(/\w+$/, "idx"));
  const cache = readState(store).cache?.name;
  const partial = [
    ...store.list("").filter((name) => name.startsWith("fast_import_crash")),
    ...store.list("temp").map((name) => `temp/${name}`),
    ...[...packs].flatMap((name) => (isWhole(name) ? [] : `objects/pack/${name}`)),
  ];
  // Read after that listing, so that a process which starts meanwhile loses nothing.
  const claims = store.listClaims();
  const isAlone = claims.filter((name) => !name.startsWith("hold.")).length <= ownClaims;
  const outdated = [
    ...store.list("claims").flatMap((name) => (claims.includes(name) ? [] : `claims/${name}`)),
    ...store.list("caches").flatMap((name) => (name === cache ? [] : `caches/${name}`)),
  ];
  const isOld = (name: string): boolean =>
    Date.now() - (statsOf(store.path(name))?.mtimeMs ?? 0) > MAX_DRAFT_MS;
  for (const name of [...(isAlone ? partial : partial.filter(isOld)), ...outdated.filter(isOld)])
    rmSync(store.path(name), { force: true });
}
