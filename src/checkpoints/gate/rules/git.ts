import { resolve } from "node:path";
import { statusOf } from "../../../evidence/git-status.ts";
import { findProject } from "../../../evidence/project.ts";
import type { ShellCommand, Word } from "../../shell/command.ts";
import { lossesOfEntry } from "../files/losses.ts";
import { realPath, scratchReason } from "../files/places.ts";
import { expand, folderOf, pathOf } from "../files/targets.ts";
import { isFolder, statsOf } from "../files/walk.ts";
import { weigh } from "../files/weigh.ts";
import { asGit, type GitCommand } from "../git-command.ts";
import { atStake, type Finding, harmless, type Risk, type Rule, type Scene } from "../risk.ts";
import { assessDeletion, assessPaths } from "./files.ts";
import {
  assessBranchDeletion,
  assessPush,
  assessStashDrop,
  isForcedPush,
  type Repository,
} from "./git-refs.ts";

export const GIT_RULES = {
  discard: {
    id: "git-discard",
    about: "reset --hard, checkout or restore over uncommitted changes",
    safer:
      "Run `git stash` first, which clears the changes and keeps them, or revert only the files that you changed, by name.",
  },
  clean: {
    id: "git-clean",
    about: "git clean, or the forced removal of a worktree, that takes untracked work",
    safer: "Delete by name only what you made, or run `git stash -u`, which clears the files and keeps them.",
  },
  stash: {
    id: "git-stash",
    about: "dropping a stash whose changes are nowhere else",
    safer: "Leave the stash, or keep it as a branch with `git stash branch <name>`.",
  },
  branch: {
    id: "git-branch",
    about: "deleting a branch whose commits are nowhere else",
    safer: "Merge, push or tag it first. `git branch -d` deletes only what is merged.",
  },
  push: {
    id: "git-push",
    about: "forced or deleting pushes to a shared branch or a tag",
    safer: "Push to a branch of your own, or add a commit with `git revert` rather than rewrite history.",
  },
  history: {
    id: "git-history",
    about: "rewriting all history, or expiring the reflog that would undo a mistake",
    safer: "Make a backup first: `git bundle create ../backup.bundle --all`.",
  },
} satisfies Record<string, Rule>;

interface Row {
  subcommand: string;
  when: (git: GitCommand) => boolean;
  rule: Rule;
  assess(git: GitCommand, repository: Repository, scene: Scene): Finding | Promise<Finding>;
}

const forced = (git: GitCommand): boolean => git.has("-f", "--force");
const verb = (git: GitCommand): string => git.operands[0]?.text ?? "";
const everything: Row["assess"] = (_git, repository, scene) =>
  assessDiscard([{ text: ":/" }], true, repository, scene);
const { discard, clean, stash, branch, push, history } = GIT_RULES;

const ROWS: Row[] = [
  { subcommand: "reset", when: (git) => git.has("--hard"), rule: discard, assess: everything },
  {
    subcommand: "read-tree",
    when: (git) => git.has("--reset") && git.has("-u"),
    rule: discard,
    assess: everything,
  },
  {
    subcommand: "checkout-index",
    when: (git) => forced(git) && git.has("-a", "--all"),
    rule: discard,
    assess: everything,
  },
  {
    subcommand: "switch",
    when: (git) => forced(git) || git.has("--discard-changes"),
    rule: discard,
    assess: everything,
  },
  {
    subcommand: "checkout",
    when: (git) =>
      forced(git) ||
      (git.operands.length > 0 && !git.has("-b", "-B", "--orphan", "-p", "--ours", "--theirs", "-m")),
    rule: discard,
    assess: assessCheckout,
  },
  {
    subcommand: "restore",
    when: (git) =>
      (!git.has("-S", "--staged") || git.has("-W", "--worktree")) && !git.has("-p", "--ours", "--theirs"),
    rule: discard,
    assess: (git, repository, scene) =>
      assessDiscard(git.operands, git.has("-S", "--staged"), repository, scene),
  },
  {
    subcommand: "rm",
    when: (git) => forced(git) && !git.has("--cached", "-n"),
    rule: discard,
    assess: (git, repository, scene) => assessDiscard(git.operands, true, repository, scene),
  },
  {
    subcommand: "clean",
    when: (git) => forced(git) && !git.has("-n", "-i"),
    rule: clean,
    assess: assessClean,
  },
  {
    subcommand: "worktree",
    when: (git) => verb(git) === "remove" && forced(git),
    rule: clean,
    assess: assessRemoval,
  },
  {
    subcommand: "submodule",
    when: (git) => verb(git) === "deinit" && forced(git),
    rule: clean,
    assess: assessRemoval,
  },
  {
    subcommand: "stash",
    when: (git) => /^(?:drop|clear)$/.test(verb(git)),
    rule: stash,
    assess: assessStashDrop,
  },
  {
    subcommand: "branch",
    when: (git) => !git.has("-r") && (git.has("-D") || (git.has("-d", "--delete") && forced(git))),
    rule: branch,
    assess: assessBranchDeletion,
  },
  {
    subcommand: "branch",
    when: (git) => forced(git) && git.operands.length === 2 && !git.has("-m", "-c"),
    rule: branch,
    assess: (git, repository, scene) =>
      assessBranchDeletion({ ...git, operands: git.operands.slice(0, 1) }, repository, scene),
  },
  { subcommand: "update-ref", when: (git) => git.has("-d"), rule: branch, assess: assessBranchDeletion },
  { subcommand: "push", when: (git) => isForcedPush(git) && !git.has("-n"), rule: push, assess: assessPush },
  {
    subcommand: "reflog",
    when: (git) =>
      verb(git) === "expire" &&
      git.values("--expire", "--expire-unreachable").some(({ text }) => /now|all/.test(text)),
    rule: history,
    assess: () => atStake("would erase the reflog, the only record of commits that no branch holds"),
  },
  ...["filter-branch", "filter-repo"].map((subcommand) => ({
    subcommand,
    when: (git: GitCommand) => !git.has("--analyze", "--version"),
    rule: history,
    assess: () => atStake("would rewrite the repository's history"),
  })),
];

export function gitRisks(command: ShellCommand): Risk[] {
  const git = asGit(command);
  if (!git || git.has("--dry-run", "--help", "-h") || command.elsewhere === "container") return [];
  const row = ROWS.find(({ subcommand, when }) => subcommand === git.subcommand && when(git));
  if (!row) return [];
  if (onlySwitches(git)) return [];

  const assess = (scene: Scene): Finding | Promise<Finding> => {
    const cwd = folderOf(git.moved, scene.earlier);
    if (!cwd && row.rule !== push) {
      return atStake(
        `is destructive, and runs ${command.elsewhere ? "on another machine" : "in a folder known only at run time"}, where what it would lose cannot be checked`,
      );
    }
    const root = cwd && isFolder(cwd) ? findProject(cwd)?.root : undefined;
    const repository = { cwd: cwd ?? "", root: root ?? "", exists: root !== undefined };
    // A push reaches the shared remote from any clone, even one that the script has yet to make.
    if (row.rule === push) return row.assess(git, repository, scene);
    if (!root) return harmless("is not in a repository");
    return scratchReason(root, scene.places)
      ? harmless("is in a temporary repository")
      : row.assess(git, repository, scene);
  };
  return [{ rule: row.rule, command, assess }];
}

/** Most checkouts name a branch and no file, which takes no process to tell. */
function onlySwitches(git: GitCommand): boolean {
  const [only, ...others] = git.operands;
  if (git.subcommand !== "checkout" || forced(git) || git.afterDashes || !only || others.length > 0)
    return false;
  if (only.unknown)
    return (
      only.source?.name !== "find" &&
      !only.source?.args.some(({ text }) => /^(?:--name-only|ls-files)$/.test(text))
    );
  const path = pathOf(only, git.moved.cwd);
  return !/^(?:\.$|:)|\*/.test(only.text) && !(path && statsOf(path));
}

async function assessCheckout(git: GitCommand, repository: Repository, scene: Scene): Promise<Finding> {
  const { operands, afterDashes } = git;
  const [first] = operands;
  const isPath = (word: Word): boolean =>
    word.pattern !== undefined || /^:|\*/.test(word.text) || !!statsOf(resolve(repository.cwd, word.text));
  // Git takes a name for a branch before it takes it for a path.
  const isRef = async ({ text }: Word): Promise<boolean> =>
    (
      await scene.git(
        repository.cwd,
        ["rev-parse", "-q", "--verify", "--end-of-options", `${text}^{commit}`],
        { signal: scene.signal, allow: [1, 128] },
      )
    ).code === 0;
  const fromRef = afterDashes
    ? operands.length > afterDashes.length
    : !!first && ((first.unknown && !first.source) || !isPath(first) || (await isRef(first)));
  const paths = afterDashes ?? operands.slice(fromRef ? 1 : 0);
  if (paths.length > 0) return assessDiscard(paths, fromRef, repository, scene);
  return forced(git) ? everything(git, repository, scene) : harmless("switches branch");
}

/** `staged` says whether the index is overwritten too. If not, what is staged survives. */
async function assessDiscard(
  words: Word[],
  staged: boolean,
  { cwd, root }: Repository,
  scene: Scene,
): Promise<Finding> {
  const lists = await Promise.all(
    words.map(async (word) => (word.pattern === undefined ? [word.text] : expand(word, cwd, scene))),
  );
  const typed = lists.flatMap((list) => list ?? ["."]);
  if (typed.length === 0) return harmless("matches no file");
  const paths = typed.length > 100 ? [":/"] : typed;
  const entries = await statusOf(scene.git, { root, paths, typedIn: cwd, trackedOnly: true }, scene.signal);
  const changed = entries.filter(({ state, unstaged }) => state === "modified" && (staged || unstaged));
  const losses = (await Promise.all(changed.map((entry) => lossesOfEntry(entry, root, scene)))).flat();
  const named = new Set(words.flatMap((word) => pathOf(word, cwd) ?? []).map(realPath));
  return weigh(losses, { verb: "discard", named, rule: discard }, scene);
}

/** Git itself says what it would remove, in a dry run with the same choices. */
async function assessClean(git: GitCommand, { cwd }: Repository, scene: Scene): Promise<Finding> {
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
  const { stdout } = await scene.git(cwd, dryRun, { signal: scene.signal });
  const paths = [...stdout.toString().matchAll(/^Would remove (.+)$/gm)].map(([, path = ""]) =>
    resolve(realPath(cwd), unquoted(path)),
  );
  return assessPaths(paths, { verb: "delete", rule: clean }, scene);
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

function assessRemoval(git: GitCommand, _repository: Repository, scene: Scene): Promise<Finding> {
  const targets = git.operands.slice(1).filter(({ text }) => text !== ".");
  return assessDeletion(
    targets.map((target) => ({ action: "delete", target, recursive: true })),
    git.moved,
    scene,
    clean,
  );
}
