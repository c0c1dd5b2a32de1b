import { statfsSync } from "node:fs";
import { sumOf } from "../lists.ts";
import { statsOf } from "../paths.ts";
import type { Store } from "./store.ts";

/** So much is taken without a look at the store, so that a full one still keeps ordinary edits. */
const MAX_UNCOUNTED_BYTES = 256 * 1024;

/** What is left free on the disk for the user. Large files and committed ones stop well before work at risk does. */
const SPARED_BYTES = { bulk: 256 * 2 ** 20, taking: 2 ** 20 };

/** Parts of the size limit. Taking stops short of the limit, so that it never forces out what is precious. */
export const SHARES = {
  oneFile: 1 / 8,
  /** For large files and committed ones, so that a data set cannot leave ordinary work no room. */
  bulk: 4 / 8,
  passing: 1 / 8,
  afterEviction: 5 / 8,
  beforeEviction: 6 / 8,
  taking: 7 / 8,
};

/** The space that one snapshot may still take. */
export class Room {
  private taken = 0;
  private used: number | undefined;
  private free: number | undefined;

  constructor(
    private readonly store: Store,
    private readonly maxBytes: number,
  ) {}

  take(bytes: number, { isBulk = false } = {}): boolean {
    const kind = isBulk ? "bulk" : "taking";
    if (this.taken + bytes > MAX_UNCOUNTED_BYTES) {
      this.used ??= measureStore(this.store);
      if (this.used + this.taken + bytes > this.maxBytes * SHARES[kind]) return false;
      this.free ??= measureFree(this.store) + this.taken;
      if (this.taken + bytes > this.free - SPARED_BYTES[kind]) return false;
    }
    this.taken += bytes;
    return true;
  }
}

function measureFree({ folder }: Store): number {
  const { blocks, bavail, bsize } = statfsSync(folder);
  // Some network and virtual disks report no size at all.
  return blocks > 0 ? bavail * bsize : Infinity;
}

export function measureStore(store: Store): number {
  const folders = ["caches", ...store.list("objects").map((name) => `objects/${name}`)];
  return sumOf(folders, (folder) =>
    sumOf(store.list(folder), (name) => statsOf(store.path(folder, name))?.size ?? 0),
  );
}
