import { isAbsolute } from "node:path";
import { pathWithin, realPath, slashed, statsOf } from "../../../paths.ts";
import type { Effect, Operation } from "../../../shell/operation.ts";
import { namedPaths } from "../../../shell/paths.ts";
import { globMatcher, pathMatcher } from "../../path-globs.ts";
import { walk } from "../../walk.ts";
import { type ExpandContext, expand } from "../files/targets.ts";

export interface Scope {
  /** The folder that the globs start from. */
  root: string;
  home: string;
  /** Throws once the time is up. It is called before each glob, as many slow ones would add up. */
  checkTime?: () => void;
}

/** Tells whether globs cover a path. They read as lines of `.gitignore` do, and with only exceptions start from all. */
export function coverage(
  globs: readonly string[],
  { root, home, checkTime }: Scope,
): (path: string) => boolean {
  const matcherOf = (typed: string): ((path: string, way: string | undefined) => boolean) => {
    checkTime?.();
    const glob = typed
      .trim()
      .replaceAll("\\", "/")
      .replace(/^~(?=\/)/, () => slashed(home));
    const inProject = pathMatcher(glob);
    const anywhere = isAbsolute(glob) && glob !== "/" ? globMatcher(glob.replace(/\/$/, "")) : undefined;
    return (path, way) => {
      checkTime?.();
      return anywhere?.(slashed(path)) || (way !== undefined && inProject(way));
    };
  };
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  const included = (wanted.length > 0 ? wanted : ["."]).map(matcherOf);
  const excepted = globs.flatMap((glob) => (glob.startsWith("!") ? matcherOf(glob.slice(1)) : []));
  return (path) => {
    const way = pathWithin(root, path);
    return included.some((fits) => fits(path, way)) && !excepted.some((fits) => fits(path, way));
  };
}

/** The paths that an effect names, each also by its real path. */
export async function pathsOf(
  effect: Effect,
  { cwd, elsewhere }: Operation,
  context: ExpandContext,
): Promise<string[]> {
  if (elsewhere && effect.remote !== false) return [];
  const named =
    effect.target.pattern === undefined
      ? namedPaths(effect, cwd)
      : ((await expand(effect.target, cwd, context)) ?? []);
  const paths = named.length > 0 ? named : namedPaths({ ...effect, sources: undefined }, cwd);
  return [...new Set(paths.flatMap((path) => [path, realPath(path)]))];
}

/** The files that a recursive effect would take with a folder. */
export async function filesUnder(folder: string, signal: AbortSignal): Promise<string[]> {
  const files: string[] = [];
  if (!statsOf(folder)?.isDirectory()) return files;
  await walk(folder, signal, (path, entry) => {
    if (!entry.isDirectory()) files.push(path);
    return entry.name !== "node_modules" && entry.name !== ".git";
  });
  return files;
}
