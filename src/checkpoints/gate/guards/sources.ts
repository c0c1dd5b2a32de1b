// Finds the guards that bear on an action. It runs before every one, so the matching is loaded elsewhere.
import { dirname, join } from "node:path";
import type { Git } from "../../../git/git.ts";
import type { GuardedMemory } from "../../../memory/selection.ts";
import { pathWithin, realPath, statsOf } from "../../../paths.ts";
import type { Guards } from "../../../settings/guards.ts";
import { CONFIG_FILE, type ProjectFile, readProjectFile } from "../../../settings/project-file.ts";
import { type Plan, pathsChangedBy } from "../../../shell/action.ts";
import { effectsOf, onlyReads } from "../../../shell/effects.ts";
import type { Operation } from "../../../shell/operation.ts";
import { asGit } from "../../../shell/programs/git.ts";
import { paced } from "../../walk.ts";

/** A rule of the user's or the team's, with what it forbids. */
export interface Guard extends Guards {
  text: string;
  /** Such as `packages/api/.backsight.toml` or `memory 3fa4…`. */
  origin: string;
  memoryId?: string | undefined;
  /** The subfolder whose file it is in, to which it is limited. */
  folder?: string | undefined;
}

export function guardOfMemory({ id, content, guards }: GuardedMemory): Guard {
  return { ...guards, text: content, origin: `memory ${id}`, memoryId: id };
}

/** `subfolder` is the way from the root to the file, if it is not at the root. */
export function guardsOfFile({ guards }: Pick<ProjectFile, "guards">, root: string, subfolder = ""): Guard[] {
  const place = subfolder
    ? { origin: `${subfolder}/${CONFIG_FILE}`, folder: join(root, subfolder) }
    : { origin: CONFIG_FILE };
  return guards.map(({ reason, ...rest }) => ({ ...rest, text: reason, ...place }));
}

export async function readSubfolderGuards(
  root: string,
  subfolders: readonly string[],
  signal: AbortSignal,
): Promise<{ guards: Guard[]; problems: string[] }> {
  const guards: Guard[] = [];
  const problems: string[] = [];
  for await (const subfolder of paced(subfolders, signal)) {
    const file = await readProjectFile(root, subfolder);
    guards.push(...guardsOfFile(file, root, subfolder));
    problems.push(...file.problems);
  }
  return { guards, problems };
}

/** What all of a project's files say, as for a listing. */
export async function readProjectRules(
  root: string,
  subfolders: readonly string[],
  signal: AbortSignal,
): Promise<Omit<ProjectFile, "guards"> & { guards: Guard[] }> {
  const top = await readProjectFile(root);
  const below = await readSubfolderGuards(root, subfolders, signal);
  return {
    ...top,
    guards: [...guardsOfFile(top, root), ...below.guards],
    problems: [...top.problems, ...below.problems],
  };
}

/** The subfolders with a file of rules that git tracks, or with `untracked` also those that it could. */
export async function listSubfolders(
  git: Git,
  root: string,
  { signal, untracked }: { signal: AbortSignal; untracked?: boolean },
): Promise<string[]> {
  const others = untracked ? ["--others", "--exclude-standard"] : [];
  const args = ["ls-files", "-z", "--cached", ...others, "--", `*/${CONFIG_FILE}`];
  const { stdout } = await git(root, args, { signal, unfiltered: true });
  return [...new Set(stdout.toString().split("\0").slice(0, -1).map(dirname))];
}

/** The subfolders with rules that a plan works in or reaches into. One that only reads costs no look at the disk. */
export async function findSubfolders(
  plan: Plan,
  root: string,
  git: Git,
  signal: AbortSignal,
): Promise<string[]> {
  const acting = plan.operations.filter(
    (operation) => operation.type !== "command" || !onlyReads(operation) || effectsOf(operation).length > 0,
  );
  if (acting.length === 0) return [];
  const places = new Set([
    ...acting.flatMap((operation) => (asGit(operation)?.moved ?? operation).cwd ?? []),
    ...pathsChangedBy(plan).map(({ path, glob }) => (glob ? path : dirname(path))),
  ]);
  const above = new Set<string>();
  for (const place of places) {
    const start = pathWithin(root, realPath(place)) || ".";
    for (let folder = start; folder !== "." && !above.has(folder); folder = dirname(folder))
      above.add(folder);
  }
  const found = [...above].filter((folder) => statsOf(join(root, folder, CONFIG_FILE)));
  const below = acting.some(reachesDown) ? await listSubfolders(git, root, { signal }) : [];
  return [...new Set([...found, ...below])];
}

function reachesDown(operation: Operation): boolean {
  return (
    /^(?:add|stage|commit)$/.test(asGit(operation)?.subcommand ?? "") ||
    effectsOf(operation).some(({ recursive, target }) => recursive || target.pattern !== undefined)
  );
}
