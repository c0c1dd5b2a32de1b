import { existsSync, readdirSync, realpathSync, rmSync, statSync } from "node:fs";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isFolder, statsOf } from "./paths.ts";
import { isRunning } from "./processes/running.ts";

const UNFINISHED = ".backsight-unfinished-";
let drafts = 0;

/** Replaces a file in one step, through a symbolic link, keeping its owner and, unless given one, its mode. */
export async function replaceFile(path: string, data: string | Buffer, mode?: number): Promise<void> {
  // A device or a pipe, such as /dev/stdout, must stay what it is.
  if (existsSync(path) && !statSync(path).isFile()) return writeFile(path, data);
  removeUnfinished(path);
  const target = targetOf(path);
  const old = statsOf(target);
  const permissions = mode ?? old?.mode;
  const draft = `${target}${UNFINISHED}${process.pid}-${drafts++}`;
  try {
    const file = await open(draft, "w", permissions);
    try {
      // A single `write`, as libraries for this make, reports success for the part that fits on a disk.
      await file.writeFile(data);
      // Only root may give a file away, and some disks have neither owners nor modes.
      if (old) await file.chown(old.uid, old.gid).catch(() => {});
      if (permissions !== undefined) await file.chmod(permissions).catch(() => {});
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Removes what a process that was killed in `replaceFile` left beside the file. */
export function removeUnfinished(path: string): void {
  const target = targetOf(path);
  const folder = dirname(target);
  const prefix = basename(target) + UNFINISHED;
  for (const name of isFolder(folder) ? readdirSync(folder) : []) {
    if (name.startsWith(prefix) && !isRunning(Number.parseInt(name.slice(prefix.length), 10)))
      rmSync(join(folder, name), { force: true });
  }
}

function targetOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}
