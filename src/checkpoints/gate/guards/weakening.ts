import { exceptionsIn, FORBIDDING_LISTS, type GuardList } from "../../../settings/guards.ts";
import type { ProjectCheck } from "../../../settings/project-checks.ts";
import { parseProjectFile } from "../../../settings/project-file.ts";
import type { ProjectGuard } from "../../../settings/project-guards.ts";
import { clip } from "../../../text.ts";
import { pathMatcher } from "../../path-globs.ts";
import { paced } from "../../walk.ts";
import { startsLine } from "./commands.ts";

/** The rules that one text of a project's file enforces and a later one does not, in words. */
export async function findLostRules(before: string, after: string, signal: AbortSignal): Promise<string[]> {
  const [old, now] = [await parseProjectFile(before), await parseProjectFile(after)];
  const lost: string[] = [];
  const unchanged = new Set(now.guards.map((guard) => JSON.stringify(guard)));
  for (const guard of old.guards.filter((one) => !unchanged.has(JSON.stringify(one)))) {
    if (!(await isKept(guard, now.guards, signal))) lost.push(`the guard "${clip(guard.reason, 80)}"`);
  }
  for (const check of old.checks) {
    const steps = check.before.filter(
      (step) => !now.checks.some((one) => one.before.includes(step) && coversCheck(one, check)),
    );
    if (steps.length > 0)
      lost.push(`the wait for \`${clip(check.command, 80)}\` before ${steps.join(" and ")}`);
  }
  return lost;
}

/** Whether `guards` between them forbid all that `old` does. */
export async function isKept(
  old: ProjectGuard,
  guards: readonly ProjectGuard[],
  signal: AbortSignal,
): Promise<boolean> {
  for (const list of FORBIDDING_LISTS) {
    if (list === "paths" && old.added_text) continue;
    const heirs = guards.filter((guard) => isNoNarrower(guard, old, list));
    let lacking = (old[list] ?? []).filter((entry) => !(list.endsWith("paths") && entry.startsWith("!")));
    for await (const glob of paced(
      heirs.flatMap((guard) => guard[list] ?? []),
      signal,
    ))
      lacking = lacking.filter((entry) => !coversEntry(list, glob, entry));
    if (lacking.length > 0) return false;
  }
  return true;
}

/** Whether the conditions on one of a guard's lists let nothing more through than they did. */
function isNoNarrower(now: ProjectGuard, old: ProjectGuard, list: GuardList): boolean {
  if (now.branches && !(old.branches && isSubset(old.branches, now.branches))) return false;
  if (list === "added_text") return coversPaths(now.paths, old.paths);
  if (list === "paths" && (now.added_text || (now.existing_only && !old.existing_only))) return false;
  return !list.endsWith("paths") || isSubset(exceptionsIn(now[list]), exceptionsIn(old[list]));
}

function coversEntry(list: GuardList, glob: string, entry: string): boolean {
  if (glob === entry) return true;
  if (list === "commands") return startsLine(glob, entry);
  // An entry with no slash in it is at any depth, which one name cannot stand for.
  return list.endsWith("paths") && !glob.startsWith("!") && /\/./.test(entry) && pathMatcher(glob)(entry);
}

function coversCheck(now: ProjectCheck, old: ProjectCheck): boolean {
  return now.command === old.command && coversPaths(now.paths, old.paths);
}

/** For paths that say where a rule applies, so that none means everywhere. */
function coversPaths(now: readonly string[] = [], old: readonly string[] = []): boolean {
  const placesIn = (globs: readonly string[]): string[] => globs.filter((glob) => !glob.startsWith("!"));
  const [wide, narrow] = [placesIn(now), placesIn(old)];
  return (
    isSubset(exceptionsIn(now), old) && (wide.length === 0 || (narrow.length > 0 && isSubset(narrow, wide)))
  );
}

function isSubset(some: readonly string[], all: readonly string[]): boolean {
  return some.every((entry) => all.includes(entry));
}
