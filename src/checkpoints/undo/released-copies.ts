import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Snapshots } from "../../snapshots/snapshots.ts";
import { DAY_MS } from "../../time.ts";

interface Manifest {
  command: string;
  /** The copy of each is named by its place in this list. */
  files: { path: string }[];
  unkept?: string[];
  displaced?: boolean;
}

/**
 * Version 0.1 kept plain copies, in folders named `<time>-<bytes>-<id>`. Each becomes an action with the same id.
 * A folder goes only once that is stored, so this may be cut short at any point.
 */
export async function migrateCopies(
  snapshots: Snapshots,
  folder: string,
  days: number,
  signal: AbortSignal,
): Promise<void> {
  for (const name of readdirSync(folder)) {
    const [, time, id] = /^(\d+)-\d+-(\w+)$/.exec(name) ?? [];
    if (!id) continue;
    const file = join(folder, name, "manifest.json");
    if (Date.now() - Number(time) <= days * DAY_MS) {
      // With no manifest, a server that has not been restarted may still be writing it.
      if (!existsSync(file)) continue;
      const { command, files, unkept, displaced }: Manifest = JSON.parse(readFileSync(file, "utf8"));
      const copies = files.map(({ path }, at) => ({ path, copy: join(folder, name, String(at)) }));
      const { root, from, to } = await snapshots.adopt(
        copies.filter(({ copy }) => existsSync(copy)),
        signal,
      );
      const end = { time: Number(time), after: to };
      snapshots.logOf(root).start({
        id,
        label: command,
        time: Number(time),
        before: from,
        end,
        unkept,
        isCopy: true,
        isUndo: displaced,
      });
    }
    rmSync(join(folder, name), { recursive: true, force: true });
  }
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}
