import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isFile, realPath } from "../paths.ts";

export interface Project {
  /** The real path of the work tree. */
  root: string;
  /** The real path of the repository's shared git folder, which is the same for all its worktrees. */
  id: string;
}

/** The git work tree that holds `cwd`. It starts no process, because hooks ask on every call. */
export function findProject(cwd: string): Project | undefined {
  let start = resolve(cwd);
  while (!existsSync(start) && start !== dirname(start)) start = dirname(start);
  for (let root = realPath(start); ; root = dirname(root)) {
    const id = findGitFolders(root)?.shared;
    if (id) return { root, id };
    if (root === dirname(root)) return undefined;
  }
}

export interface GitFolders {
  /** Holds the work tree's HEAD and index. */
  own: string;
  /** Holds the objects and refs. It is another folder for a linked worktree. */
  shared: string;
}

/** Undefined unless `root` is the top of a work tree. */
export function findGitFolders(root: string): GitFolders | undefined {
  const marker = join(root, ".git");
  const folder = pointerIn(marker, "gitdir:") ?? marker;
  if (!existsSync(join(folder, "HEAD"))) return undefined;
  const shared = pointerIn(join(folder, "commondir"), "") ?? folder;
  return shared === folder || existsSync(shared) ? { own: folder, shared: realPath(shared) } : undefined;
}

/** The path that a small file such as a worktree's `.git` names. */
function pointerIn(file: string, prefix: string): string | undefined {
  if (!isFile(file)) return undefined;
  const text = readFileSync(file, "utf8");
  return text.startsWith(prefix) ? resolve(dirname(file), text.slice(prefix.length).trim()) : undefined;
}
