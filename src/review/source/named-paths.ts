import { resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { isFile, pathWithin, realPath } from "../../paths.ts";

export interface NamedPath {
  /** From the root, with links resolved. The root itself is the empty string. */
  path: string;
  written: string;
  isFile: boolean;
}

/** Resolves a path as the caller wrote it. It need not exist, since a deleted file can be reviewed. */
export function resolveNamed(written: string, from: string, root: string): NamedPath {
  const real = realPath(resolve(from, written));
  const path = pathWithin(root, real);
  if (path === undefined) throw new InputError(`${written} is outside the project, ${root}.`);
  if (/(^|\/)\.git(\/|$)/i.test(path)) throw new InputError(`${written} is git's own data.`);
  return { path, written, isFile: isFile(real) };
}

/** Each named file, and the files under each named folder, among `known`. */
export function expandNamed(named: readonly NamedPath[], known: readonly string[]): string[] {
  const found = named.flatMap((one) => {
    const matches = known.filter((path) => covers(one, path));
    if (matches.length > 0) return matches;
    throw new InputError(`${one.written} is not a file, nor a folder with any that git tracks or would add.`);
  });
  return [...new Set(found)];
}

export function covers({ path }: NamedPath, file: string): boolean {
  return path === "" || file === path || file.startsWith(`${path}/`);
}
