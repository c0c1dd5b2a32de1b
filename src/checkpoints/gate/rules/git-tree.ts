import { resolve } from "node:path";
import { statusOf } from "../../../git/status.ts";
import { fromShell, realPath, statsOf } from "../../../paths.ts";
import type { Word } from "../../../shell/command.ts";
import { pathOf } from "../../../shell/paths.ts";
import type { GitCommand } from "../../../shell/programs/git.ts";
import { assessLosses } from "../files/assess-losses.ts";
import { findLossesInEntry } from "../files/losses.ts";
import { expand } from "../files/targets.ts";
import { type Assessment, harmless, type Rule, type RuleContext } from "../risk.ts";
import { assessDeletion, assessPaths } from "./files.ts";
import { isUnderWay, withoutMergeOutput } from "./git-conflicts.ts";
import type { Repository } from "./git-refs.ts";

export const DISCARD: Rule = {
  id: "git-discard",
  about: "reset, checkout, restore or --abort over uncommitted changes",
  safer:
    "Run `git stash` first, which clears the changes and keeps them, or revert only the files that you changed, by name.",
  saferInConflict:
    "`git stash` fails during a conflict. Finish resolving it, or keep the work first by starting the same command with `git diff HEAD --binary > ../unsaved.patch &&`.",
};

export const CLEAN: Rule = {
  id: "git-clean",
  about: "git clean, or the forced removal of a worktree, that takes untracked work",
  safer:
    "Delete by name only what you made, or run `git stash -u`, which keeps untracked files. Move ignored ones aside first.",
  saferInConflict: "Delete by name only what you made, or move the other files aside first.",
};

/** The changes that a command throws away. */
type Discarded = "staged" | "unstaged" | "all";

export function assessReset(
  _git: GitCommand,
  repository: Repository,
  context: RuleContext,
): Promise<Assessment> {
  return assessDiscard([{ text: ":/" }], "all", repository, context);
}

/** `reset --merge` spares a file whose changes are all unstaged. */
export function assessMergeReset(
  _git: GitCommand,
  repository: Repository,
  context: RuleContext,
): Promise<Assessment> {
  return assessDiscard([{ text: ":/" }], "staged", repository, context);
}

/** `--abort` and `--skip`, which are `reset --hard` for a rebase and `reset --merge` for the rest. */
export function assessAbort(
  git: GitCommand,
  repository: Repository,
  context: RuleContext,
): Assessment | Promise<Assessment> {
  if (!isUnderWay(git.subcommand, repository.root)) return harmless("has nothing under way to give up");
  return (git.subcommand === "rebase" ? assessReset : assessMergeReset)(git, repository, context);
}

/** Which changes go when a path is checked out. `--merge` puts a conflict back, even over a staged resolution. */
export function discardedBy(git: GitCommand, overwritesIndex: boolean): Discarded {
  return overwritesIndex || git.has("-m", "--merge", "--conflict") ? "all" : "unstaged";
}

export async function assessCheckout(
  git: GitCommand,
  repository: Repository,
  context: RuleContext,
): Promise<Assessment> {
  const { operands, afterDashes } = git;
  const [first] = operands;
  const isPath = (word: Word): boolean =>
    word.pattern !== undefined ||
    /^:|\*/.test(word.text) ||
    !!statsOf(resolve(repository.cwd, fromShell(word.text)));
  // Git takes a name for a branch before it takes it for a path.
  const isRef = async ({ text }: Word): Promise<boolean> =>
    (
      await context.git(
        repository.cwd,
        ["rev-parse", "-q", "--verify", "--end-of-options", `${text}^{commit}`],
        { signal: context.signal, allow: [1, 128] },
      )
    ).code === 0;
  const fromRef = afterDashes
    ? operands.length > afterDashes.length
    : !!first && ((first.unknown && !first.source) || !isPath(first) || (await isRef(first)));
  const paths = afterDashes ?? operands.slice(fromRef ? 1 : 0);
  if (paths.length > 0) return assessDiscard(paths, discardedBy(git, fromRef), repository, context);
  return git.has("-f", "--force") ? assessReset(git, repository, context) : harmless("switches branch");
}

export async function assessDiscard(
  words: Word[],
  discarded: Discarded,
  { cwd, root }: Repository,
  context: RuleContext,
): Promise<Assessment> {
  const lists = await Promise.all(
    words.map(async (word) => (word.pattern === undefined ? [word.text] : expand(word, cwd, context))),
  );
  const typed = lists.flatMap((list) => list ?? ["."]);
  if (typed.length === 0) return harmless("matches no file");
  const paths = typed.length > 100 ? [":/"] : typed;
  const entries = await statusOf(
    context.git,
    { root, paths, typedIn: cwd, trackedOnly: true },
    context.signal,
  );
  const changed = await withoutMergeOutput(
    entries.filter((entry) => entry.state === "modified" && (discarded === "all" || entry[discarded])),
    root,
    context,
  );
  const losses = (await Promise.all(changed.map((entry) => findLossesInEntry(entry, root, context)))).flat();
  const named = new Set(words.flatMap((word) => pathOf(word, cwd) ?? []).map(realPath));
  return assessLosses(losses, { verb: "discard", named, rule: DISCARD }, context);
}

/** Git itself says what it would remove, in a dry run with the same choices. */
export async function assessClean(
  git: GitCommand,
  { cwd }: Repository,
  context: RuleContext,
): Promise<Assessment> {
  const flags = ["-d", "-x", "-X"].filter((flag) => git.has(flag));
  const forces = git.args.flatMap(({ text }) =>
    text === "--force" ? "f" : /^-[a-zX]+$/.test(text) ? (text.match(/f/g) ?? []) : [],
  );
  const spared = git.values("-e", "--exclude").map(({ text }) => `--exclude=${text}`);
  const pathspecs = git.operands.map(({ text, unknown }) => (unknown ? "." : text));
  const dryRun = [
    "clean",
    "--dry-run",
    `-${forces.join("") || "f"}`,
    ...flags,
    ...spared,
    "--",
    ...pathspecs,
  ];
  const { stdout } = await context.git(cwd, dryRun, { signal: context.signal });
  const paths = [...stdout.toString().matchAll(/^Would remove (.+)$/gm)].map(([, path = ""]) =>
    resolve(realPath(cwd), unquoted(path)),
  );
  return assessPaths(paths, { verb: "delete", rule: CLEAN }, context);
}

/** Git quotes, as C would, a name that has a quote, a backslash or a control character. */
function unquoted(path: string): string {
  if (!path.startsWith('"')) return path;
  const escapes: Record<string, string> = { n: "\n", t: "\t", r: "\r" };
  return path
    .slice(1, -1)
    .replaceAll(/\\(\d{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (escapes[code] ?? code),
    );
}

export function assessRemoval(
  git: GitCommand,
  _repository: Repository,
  context: RuleContext,
): Promise<Assessment> {
  const targets = git.operands.slice(1).filter(({ text }) => text !== ".");
  return assessDeletion(
    targets.map((target) => ({ action: "delete", target, recursive: true })),
    git.moved,
    context,
    CLEAN,
  );
}
