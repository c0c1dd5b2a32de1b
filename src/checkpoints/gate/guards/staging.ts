import { join, resolve } from "node:path";
import { findProject } from "../../../git/project.ts";
import { fromShell, realPath, statsOf } from "../../../paths.ts";
import type { Word } from "../../../shell/command.ts";
import { effectsOf } from "../../../shell/effects.ts";
import type { Operation } from "../../../shell/operation.ts";
import { namedPaths } from "../../../shell/paths.ts";
import { asGit, type GitCommand } from "../../../shell/programs/git.ts";
import { pathMatcher } from "../../path-globs.ts";
import { isWithin } from "../files/known-folders.ts";
import type { RuleContext } from "../risk.ts";

type Context = Pick<RuleContext, "git" | "signal">;

/** Git's two letters for a file: its state in the index, then in the work tree. */
type Status = Map<string, string>;

/** With more paths than this, git is asked about the whole tree. */
const MAX_NAMED = 100;

async function readStatus(
  cwd: string,
  root: string,
  args: string[],
  { git, signal }: Context,
): Promise<Status> {
  const { stdout } = await git(cwd, ["status", "--porcelain=v1", "--no-renames", "-z", ...args], { signal });
  const lines = stdout.toString().split("\0").slice(0, -1);
  return new Map(lines.map((line) => [join(root, line.slice(3)), line.slice(0, 2)]));
}

/** The first of these files that is there, and is not one that has yet to be committed for the first time. */
export async function findExisting(
  paths: readonly string[],
  root: string | undefined,
  context: Context,
): Promise<string | undefined> {
  const present = paths.filter((path) => statsOf(path)?.isDirectory() === false).map(realPath);
  const inside = root ? present.filter((path) => isWithin(path, root)) : [];
  if (!root || inside.length === 0) return present[0];
  const named = inside.length > MAX_NAMED ? [] : inside.map((path) => `:(literal)${path}`);
  const status = await readStatus(root, root, ["--", ...named], context);
  return present.find((path) => !/\?|A/.test(status.get(path) ?? ""));
}

/** By file, the command that would commit it or leave it staged. Taking a file out of the repository is not staging it. */
export async function findStaged(
  operations: readonly Operation[],
  context: Context,
): Promise<Map<string, Operation>> {
  const staged = new Map<string, Operation>();
  const committed = new Map<string, Operation>();
  const unstagings: ((path: string) => boolean)[] = [];
  for (const [at, operation] of operations.entries()) {
    const git = operation.elsewhere ? undefined : asGit(operation);
    const cwd = git?.moved.cwd && realPath(git.moved.cwd);
    const root = cwd && statsOf(cwd) && findProject(cwd)?.root;
    if (!git || !cwd || !root || git.has("--dry-run", "--help", "-h")) continue;
    if (unstages(git)) {
      const names = namedBy(
        git.operands.filter(({ text }) => text !== "HEAD"),
        cwd,
      );
      unstagings.push(names);
      for (const path of staged.keys()) if (names(path)) staged.delete(path);
    }
    if (addsFiles(git)) {
      for (const path of await findAdded(git, { cwd, root, earlier: operations.slice(0, at) }, context))
        staged.set(path, operation);
    }
    if (git.subcommand !== "commit") continue;
    if (git.operands.length === 0 || git.has("-i", "--include")) {
      for (const [path, state] of await readStatus(cwd, root, ["--untracked-files=no"], context))
        if (!/^[ D]/.test(state) && !unstagings.some((names) => names(path))) committed.set(path, operation);
    }
    for (const [path, by] of staged) committed.set(path, by);
  }
  return new Map([...committed, ...staged]);
}

export function addsFiles({ subcommand, operands, has }: GitCommand): boolean {
  if (subcommand === "commit") return operands.length > 0 || has("-a", "--all");
  return (
    /^(?:add|stage)$/.test(subcommand) &&
    !has("-n") &&
    (operands.length > 0 || has("-A", "--all", "-u", "--update"))
  );
}

function unstages({ subcommand, has }: GitCommand): boolean {
  if (subcommand === "restore") return has("-S", "--staged");
  return subcommand === "rm" || (subcommand === "reset" && !has("--soft"));
}

/** Tells whether pathspecs name a file. None names all. */
function namedBy(pathspecs: readonly Word[], cwd: string): (path: string) => boolean {
  const matchers = pathspecs.map(({ text }) => {
    const [named, fits] = [resolve(cwd, fromShell(text)), pathMatcher(text)];
    return (path: string) =>
      isWithin(path, named) ||
      (text.includes("*") && isWithin(path, cwd) && fits(path.slice(cwd.length + 1)));
  });
  return (path) => matchers.length === 0 || matchers.some((matches) => matches(path));
}

async function findAdded(
  git: GitCommand,
  { cwd, root, earlier }: { cwd: string; root: string; earlier: readonly Operation[] },
  context: Context,
): Promise<string[]> {
  // What only running the script would name is met at the commit.
  const pathspecs = git.operands.filter(({ unknown }) => !unknown);
  if (pathspecs.length === 0 && git.operands.length > 0) return [];
  const trackedOnly = git.subcommand === "commit" || git.has("-u", "--update");
  const forced = git.has("-f", "--force");
  const scope = trackedOnly ? ["--untracked-files=no"] : forced ? ["--ignored"] : [];
  const status = await readStatus(cwd, root, [...scope, "--", ...pathspecs.map(({ text }) => text)], context);
  const changed = [...status].flatMap(([path, state]) => (/D|. /.test(state) ? [] : path));
  if (trackedOnly || pathspecs.some(({ text }) => text.startsWith(":"))) return changed;

  const isNamed = namedBy(pathspecs, cwd);
  const written = earlier
    .flatMap((one) =>
      effectsOf(one).flatMap((effect) =>
        /delete|move/.test(effect.action) ? [] : namedPaths(effect, one.cwd),
      ),
    )
    .map(realPath)
    .filter((path) => isWithin(path, root) && isNamed(path));
  if (forced || written.length === 0) return [...changed, ...written];
  const options = { signal: context.signal, input: written.join("\0"), allow: [1] };
  const ignored = (await context.git(root, ["check-ignore", "-z", "--stdin"], options)).stdout
    .toString()
    .split("\0");
  return [...changed, ...written.filter((path) => !ignored.includes(path))];
}
