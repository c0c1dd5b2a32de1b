import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { decodeSource } from "../../files/decode.ts";
import type { Git } from "../../git/git.ts";
import { findProject } from "../../git/project.ts";
import { groupBy } from "../../lists.ts";
import { pathWithin, statsOf } from "../../paths.ts";
import { findIgnored } from "../checks/ignored.ts";

const MAX_BYTES = 2 ** 20;

/** The text of a file of at most a megabyte, in UTF-8 or UTF-16. */
export function readSource(path: string): string | undefined {
  const stats = statsOf(path, true);
  return stats?.isFile() && stats.size <= MAX_BYTES ? decodeSource(readFileSync(path)) : undefined;
}

/** Those of `files`, named from `root`, that are ignored there or by a repository inside it. */
export async function findAllIgnored(
  git: Git,
  root: string,
  files: readonly string[],
  signal: AbortSignal,
): Promise<Set<string>> {
  const ignored = await findIgnored(git, root, files, signal);
  const folders = [...groupBy(files, dirname)];
  for (const [tree, own] of groupBy(folders, ([folder]) => findProject(join(root, folder))?.root ?? root)) {
    const prefix = pathWithin(root, tree);
    if (!prefix) continue;
    const inside = own.flatMap(([, names]) => names.map((file) => file.slice(prefix.length + 1)));
    for (const file of await findIgnored(git, tree, inside, signal)) ignored.add(`${prefix}/${file}`);
  }
  return ignored;
}
