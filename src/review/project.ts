import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { findProject } from "../git/project.ts";
import { isFolder, pathWithin, realPath, statsOf } from "../paths.ts";
import { secretByName } from "../secrets/secret-files.ts";
import { MAX_COPIED_BYTES } from "./source/checkout.ts";
import type { Snapshot, SnapshotTarget } from "./source/snapshot.ts";

export interface ReviewProject {
  root: string;
  /** The repository's identity, or outside git its folder. */
  id: string;
  /** `repo_path`, which may lie below the root. */
  folder: string;
}

/** A file that the caller points to, and why. */
export interface FileHint {
  path: string;
  reason?: string | undefined;
}

/** The project that `repo_path` lies in. Outside git, the folder is its own root and identity. */
export function resolveProject(repoPath: string): ReviewProject {
  if (!isAbsolute(repoPath))
    throw new InputError(`repo_path must be absolute; it is ${JSON.stringify(repoPath)}.`);
  if (!isFolder(repoPath)) {
    throw new InputError(`repo_path: there is no folder ${repoPath}.`);
  }
  const folder = realPath(repoPath);
  const { root, id } = findProject(folder) ?? { root: folder, id: folder };
  return { root, id, folder };
}

/** The path from the root of the file that a caller means. It may be absolute, or start at `repo_path` or at the root. */
export function resolveFile(
  written: string,
  project: ReviewProject,
  { files }: Pick<Snapshot, "files">,
): string | undefined {
  return resolveCandidates(written, project).find((reading) => files.has(reading));
}

/** The repository as background to `text`, with the files that the caller points to, tracked or not. */
export function backgroundTarget(
  text: string,
  hints: readonly FileHint[],
  project: ReviewProject,
): SnapshotTarget {
  const isTaken = (path: string): boolean => {
    const stats = statsOf(join(project.root, path));
    return stats !== undefined && stats.isFile() && stats.size <= MAX_COPIED_BYTES && !secretByName(path);
  };
  const files = hints.flatMap(({ path }) => resolveCandidates(path, project).find(isTaken) ?? []);
  return { kind: "background", text, files };
}

function resolveCandidates(written: string, { root, folder }: ReviewProject): string[] {
  return [resolve(folder, written), resolve(root, written)]
    .map((path) => join(realPath(dirname(path)), basename(path)))
    .flatMap((reading) => pathWithin(root, reading) ?? [])
    .flatMap((reading) => [reading, reading.normalize("NFC"), reading.normalize("NFD")]);
}

export function listHints(hints: readonly FileHint[]): string {
  return hints.map(({ path, reason }) => (reason ? `${path}: ${reason}` : path)).join("\n");
}
