// Tells whether the files that a memory names have changed since it was saved.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Git } from "../git/git.ts";
import { sha256 } from "../hash.ts";
import { isFile, pathWithin, realPath, statsOf } from "../paths.ts";
import { statement } from "../store/statement.ts";
import type { Store } from "../store/store.ts";
import type { Memory } from "./memory.ts";
import { pathsNamedIn } from "./names.ts";

/** A larger file is data, and is told by its size. */
const MAX_BYTES = 2 ** 21;

const SEQ = "(SELECT seq FROM memories WHERE id = ?)";
const clear = statement(`DELETE FROM memory_files WHERE memory = ${SEQ}`);
const insert = statement(
  "INSERT INTO memory_files (memory, path, digest) SELECT seq, ?, ? FROM memories WHERE id = ?",
);
const select = statement<{ path: string; digest: string }>(
  `SELECT path, digest FROM memory_files WHERE memory = ${SEQ}`,
);

export interface WorkTree {
  store: Store;
  git: Git;
  /** Its real path. */
  root: string;
  signal: AbortSignal;
}

/** Records the files as they are now. Saving a memory again thereby confirms it. */
export async function recordFiles(tree: WorkTree, memory: Memory): Promise<void> {
  const paths = (await findFiles(tree, memory)).filter((path) => isFile(join(tree.root, path)));
  if (paths.length === 0) return;
  const digests = paths.map((path) => digestOf(join(tree.root, path)));
  await tree.store.write((db) => {
    clear(db).run(memory.id);
    paths.forEach((path, at) => insert(db).run(path, digests[at], memory.id));
  }, tree);
}

/** Those that were changed or deleted. For a memory that was not saved here, the commits since tell. */
export async function findChangedFiles(tree: WorkTree, memory: Memory): Promise<string[]> {
  const { store, git, root, signal } = tree;
  const recorded = await store.read((db) => select(db).all(memory.id), { signal, waitMs: 0 });
  if (recorded.length > 0)
    return recorded.flatMap(({ path, digest }) => (digestOf(join(root, path)) === digest ? [] : path));

  const paths = await findFiles(tree, memory);
  if (paths.length === 0) return [];
  const { stdout } = await git(
    root,
    // A shallow clone's first commit seems to add every file, and a rebase renews all dates but the author's.
    [
      "log",
      `--since=${memory.created_at}`,
      "--diff-filter=MD",
      "--no-renames",
      "--name-only",
      "--format=%x00%at",
      "--",
      ...paths,
    ],
    { signal, env: { GIT_LITERAL_PATHSPECS: "1" }, unfiltered: true },
  );
  const commits = stdout.toString().split("\0");
  const later = commits.filter((commit) => Number.parseInt(commit) * 1000 > Date.parse(memory.created_at));
  return paths.filter((path) => later.some((commit) => commit.split("\n").includes(path)));
}

/** From the root. The end of a path, such as `retry.ts`, stands for the one tracked file that ends so. */
async function findFiles({ git, root, signal }: WorkTree, { content, origin }: Memory): Promise<string[]> {
  const named = pathsNamedIn(`${content}\n${origin}`)
    .filter((path) => !/\*|\/$/.test(path))
    .flatMap((path) => pathWithin(root, realPath(resolve(root, path))) || []);
  const partial = named.filter((path) => !isFile(join(root, path)));
  if (partial.length === 0) return [...new Set(named)];
  const globs = partial.map((path) => `*/${path.replaceAll(/[[\]]/g, "\\$&")}`);
  const { stdout } = await git(root, ["ls-files", "-z", "--", ...globs], { signal, unfiltered: true });
  const tracked = stdout.toString().split("\0");
  const whole = named.map((path) => {
    const [only, other] = partial.includes(path) ? tracked.filter((file) => file.endsWith(`/${path}`)) : [];
    return only && !other ? only : path;
  });
  return [...new Set(whole)];
}

function digestOf(file: string): string {
  const stats = statsOf(file, true);
  if (!stats?.isFile()) return "";
  return stats.size > MAX_BYTES ? `${stats.size} bytes` : sha256(readFileSync(file)).slice(0, 16);
}
