import { lstatSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";

/**
 * Undefined if the path cannot be examined, for whatever reason. `throwIfNoEntry` alone still throws for a
 * path that runs through a file.
 */
export function statsOf(path: string, follow = false): Stats | undefined {
  try {
    return (follow ? statSync : lstatSync)(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A folder, or a link to one. */
export function isFolder(path: string): boolean {
  return statsOf(path, true)?.isDirectory() ?? false;
}

/** A regular file, or a link to one. */
export function isFile(path: string): boolean {
  return statsOf(path, true)?.isFile() ?? false;
}

export function slashed(path: string): string {
  return sep === "/" ? path : path.replaceAll(sep, "/");
}

/** The way from `root` to `path`, with forward slashes, unless it lies outside. */
export function pathWithin(root: string, path: string): string | undefined {
  const way = relative(root, path);
  return isAbsolute(way) || way.split(sep)[0] === ".." ? undefined : slashed(way);
}

/** A path from a command line, as the system takes it. Git Bash, the usual shell on Windows, calls `C:` `/c`. */
export function fromShell(path: string, platform = process.platform): string {
  return platform === "win32"
    ? path.replace(/^\/([a-z])(?:\/|$)/i, (_, drive: string) => `${drive.toUpperCase()}:/`)
    : path;
}

/**
 * The path with every link resolved, as far as it exists, and spelled as the disk has it. Node's plain
 * `realpathSync` keeps the case that was typed, and Windows's short names, so one folder would have several.
 */
export function realPath(path: string): string {
  const missing: string[] = [];
  for (let known = path; known !== dirname(known) && missing.length < 64; known = dirname(known)) {
    try {
      return join(realpathSync.native(known), ...missing);
    } catch {
      missing.unshift(basename(known));
    }
  }
  return path;
}
