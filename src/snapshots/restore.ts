import { chmod, mkdir, readdir, rename, rm, rmdir, symlink, writeFile } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { namingFullDisk } from "../errors.ts";
import { sha256 } from "../hash.ts";
import { isDatabase, SIDECARS, startsDatabase } from "./capture.ts";
import type { Listing } from "./changes.ts";
import { childOf, type Key, onDisk, parentOf, upwardsFrom } from "./keys.ts";
import type { Step } from "./plan.ts";
import { look, withSuffix } from "./stat-cache.ts";
import type { Store } from "./store.ts";
import { LINK } from "./tree-writer.ts";

type Source = Pick<Listing, "files" | "folders">;

const MAX_BATCH_BYTES = 32 * 1024 * 1024;

/** Carries out the steps in `root`. Each file is replaced whole, so a kill leaves it either old or new. */
export async function applySteps(
  store: Store,
  root: string,
  steps: readonly Step[],
  source: Source,
  signal: AbortSignal,
): Promise<void> {
  const deleted = steps.flatMap(({ key, version }) => (version ? [] : key));
  for (const key of deleted) {
    await removeSidecars(onDisk(root, key));
    await rm(onDisk(root, key), { force: true });
  }
  await removeEmptyFolders(root, deleted, source);

  const writes = steps.flatMap(({ version, ...step }) => (version ? { ...step, ...version } : []));
  const made = await makeFolders(root, writes, source);
  const sizes = await store.measure([...new Set(writes.map(({ blob }) => blob))], { signal });
  for (let start = 0, end = 0; start < writes.length; start = end) {
    for (let bytes = 0; end < writes.length && bytes < MAX_BATCH_BYTES; end++)
      bytes += sizes.get(writes[end]?.blob ?? "") ?? 0;
    const batch = writes.slice(start, end);
    const contents = await store.read(
      batch.map(({ blob }) => blob),
      { signal },
    );
    for (const [at, { key, mode }] of batch.entries()) {
      const content = contents[at];
      if (!content) throw new Error(`The content of ${key} went missing from ${store.folder}.`);
      await replaceFile(root, key, content, mode);
    }
  }
  // Last, since a folder's own permissions may forbid writing in it.
  for (const key of made.reverse()) await chmod(onDisk(root, key), source.folders.get(key) ?? 0o755);
}

async function replaceFile(root: string, key: Key, content: Buffer, mode: number): Promise<void> {
  const path = onDisk(root, key);
  // The name is the same each time, so that a second try clears what a killed one left.
  const draft = onDisk(root, childOf(parentOf(key), `.backsight-${sha256(key).slice(0, 12)}`));
  try {
    await rm(draft, { force: true });
    if ((mode & 0o170000) === LINK) await symlink(content, draft);
    else {
      await writeFile(draft, content, { mode: 0o600, flag: "wx" });
      await chmod(draft, mode & 0o7777);
    }
    if (look(path)?.isDirectory()) await removeEmptyTree(path);
    await removeSidecars(path, startsDatabase(content));
    await rename(draft, path);
  } catch (error) {
    throw namingFullDisk(error, path.toString());
  } finally {
    await rm(draft, { force: true });
  }
}

/** SQLite would apply an old log to the restored database, and corrupt it. */
async function removeSidecars(path: Buffer, willBeDatabase = false): Promise<void> {
  if (!willBeDatabase && !isDatabase(path)) return;
  for (const suffix of SIDECARS) await rm(withSuffix(path, suffix), { force: true });
}

/** Fails if there is any file in it. */
async function removeEmptyTree(path: Buffer): Promise<void> {
  for (const entry of await readdir(path, { withFileTypes: true, encoding: "latin1" }))
    if (entry.isDirectory())
      await removeEmptyTree(Buffer.concat([path, Buffer.from(`/${entry.name}`, "latin1")]));
  await rmdir(path);
}

/** Those that the deletions emptied, and that held no file in `source`. */
async function removeEmptyFolders(root: string, deleted: readonly Key[], source: Source): Promise<void> {
  const folders = new Set(deleted.flatMap((key) => (isAbsolute(key) ? [] : [...upwardsFrom(parentOf(key))])));
  if (folders.size === 0) return;
  for (const key of source.files.keys())
    for (const folder of upwardsFrom(parentOf(key))) folders.delete(folder);
  for (const folder of [...folders].sort().reverse()) await rmdir(onDisk(root, folder)).catch(() => {});
}

/** Gives those that it made, outermost first. */
async function makeFolders(root: string, files: readonly { key: Key }[], source: Source): Promise<Key[]> {
  if (files.some(({ key }) => !isAbsolute(key))) await mkdir(root, { recursive: true });
  const folders = [...new Set(files.flatMap(({ key }) => [...upwardsFrom(parentOf(key))]))].sort();
  const missing = folders.filter((key) => !look(onDisk(root, key)));
  for (const key of missing)
    await mkdir(onDisk(root, key), { mode: (source.folders.get(key) ?? 0o755) | 0o700 });
  return missing;
}
