import { basename, isAbsolute } from "node:path";
import { concat, literal, type ShellCommand, type Word } from "../command.ts";
import type { Effect, Operation } from "../operation.ts";
import { type Options, readOptions } from "../options.ts";
import { folderAt } from "../state.ts";
import { moved } from "./files.ts";
import { each, texts, without } from "./program.ts";
import { patched } from "./text.ts";

/** A git command, with git's own options taken off. */
export interface GitCommand extends Options {
  subcommand: string;
  args: Word[];
  /** Git's own options, which come before the subcommand. */
  own: Word[];
  /** The folders that `-C` and `--work-tree` name, each seen from the one before. */
  folders: Word[];
  /** The command, in the folder that those move it to. */
  moved: ShellCommand;
}

const VALUED: Record<string, string> = {
  checkout: "-b -B --orphan",
  switch: "-c -C --create --orphan",
  restore: "-s --source",
  clean: "-e --exclude",
  push: "-o --push-option --repo",
  stash: "-m --message",
  commit: "-m --message -F --file -C -c --author --date --trailer --fixup --squash",
  tag: "-m --message -F --file",
  merge: "-m --message -s -X",
  clone: "-b --branch --depth -o -c",
  worktree: "-b -B",
  init: "-b --initial-branch",
};

export function asGit(command: Operation): GitCommand | undefined {
  if (command.type !== "command" || command.name !== "git") return undefined;
  const options = readOptions(command.args, "-C -c --git-dir --work-tree", true);
  const [first, ...args] = options.operands;
  const subcommand = first?.text ?? "";
  const folders = options.values("-C", "--work-tree");
  return {
    ...readOptions(args, Object.hasOwn(VALUED, subcommand) ? VALUED[subcommand] : ""),
    subcommand,
    args,
    own: command.args.slice(0, command.args.length - options.operands.length),
    folders,
    moved:
      folders.length === 0
        ? command
        : { ...command, cwd: folders.reduce(folderAt, command.cwd), cwdIfCdFails: undefined },
  };
}

/** `push` for a plain `git stash`, or else `pop`, `list` and so on. Undefined for any other subcommand. */
export function stashVerbOf({ subcommand, operands, afterDashes }: GitCommand): string | undefined {
  if (subcommand !== "stash") return undefined;
  const verb = afterDashes?.length === operands.length ? undefined : operands[0]?.text;
  return verb ?? "push";
}

const SHOWS =
  /^(?:status|log|show|diff|diff-tree|blame|grep|shortlog|describe|ls-files|ls-tree|rev-parse|rev-list|cat-file|merge-base|show-ref|for-each-ref|name-rev|check-ignore|version)$/;

/** Options that write a file or run a program. Git takes any unambiguous start of a long one. */
const WRITES_OR_RUNS = /^--(?:ou|op|ext-|textc|filte|show-si|help)|^-[a-zA-Z]*O/;

export function gitOnlyReads(command: ShellCommand): boolean {
  const git = asGit(command);
  if (!git || !without(WRITES_OR_RUNS)(command)) return false;
  const own = texts(git.own).filter((_, at, all) => all[at - 1] !== "-C");
  if (!own.every((text) => /^(?:-C|-P|--no-pager|--no-optional-locks|--version)$/.test(text))) return false;
  const verb = git.operands[0]?.text ?? "";
  switch (git.subcommand) {
    case "branch":
    case "tag":
      return (
        texts(git.args).every((text) =>
          /^(?:[^-]|-[arvl]+$|--(?:all|remotes|list|show-current|contains|(?:no-)?merged|sort=|format=))/.test(
            text,
          ),
        ) &&
        (verb === "" || git.has("-l", "--list", "--contains", "--merged", "--no-merged"))
      );
    case "remote":
      return /^(?:|get-url)$/.test(verb);
    case "reflog":
      return /^(?:|show)$/.test(verb);
    case "stash":
    case "worktree":
      return /^(?:list|show)$/.test(git.args[0]?.text ?? "");
    case "config":
      return /^(?:--get(?:-all|-regexp)?|--list|-l)$/.test(git.args[0]?.text ?? "");
    default:
      return git.subcommand === "" || SHOWS.test(git.subcommand);
  }
}

/**
 * How a command changes the work tree beyond any path that it names. `switch` goes to another commit, `merge`
 * brings in other commits if there are any, and `rewrite` changes files in place.
 */
export type TreeChange = "switch" | "merge" | "rewrite" | "stash" | "unstash";

export function treeChangeOf(git: GitCommand): TreeChange | undefined {
  if (git.has("--help", "-h", "--dry-run")) return undefined;
  switch (git.subcommand) {
    case "switch":
    case "checkout": {
      const [first, second] = git.operands;
      // A new branch with no starting point begins where the tree already is.
      if (!first || second || git.afterDashes?.length || first.text === "HEAD") return undefined;
      return git.subcommand === "checkout" && looksLikePath(first) ? undefined : "switch";
    }
    case "bisect":
      return /^(?:log|visualize|view)$/.test(git.operands[0]?.text ?? "") ? undefined : "switch";
    case "merge":
    case "pull":
    case "rebase":
      return "merge";
    case "reset":
      return git.has("--hard", "--merge", "--keep") ? "rewrite" : undefined;
    case "revert":
    case "cherry-pick":
    case "am":
      return "rewrite";
    case "stash": {
      const verb = stashVerbOf(git) ?? "";
      return /^(?:push|save)$/.test(verb) ? "stash" : /^(?:pop|apply)$/.test(verb) ? "unstash" : undefined;
    }
    default:
      return undefined;
  }
}

/** A branch's name has no extension. Only the repository can tell it from a folder's. */
function looksLikePath({ text, pattern, unknown, source }: Word): boolean {
  if (source)
    return source.name === "find" || texts(source.args).some((arg) => /^(?:--name-only|ls-files)$/.test(arg));
  return (pattern !== undefined && !unknown) || /\.[a-z]*$|\/$|^[.:]/.test(text);
}

/** The revision that `restore` or `checkout` takes its files from, or "" for the index. Undefined if it is not known. */
export function restoredFrom(git: GitCommand): string | undefined {
  const { subcommand, operands, has } = git;
  if (!/^(?:restore|checkout)$/.test(subcommand) || has("-p", "--patch")) return undefined;
  const isFirstAPath = subcommand === "restore" || changesIn(git).length === operands.length;
  const source = isFirstAPath ? git.values("-s", "--source").at(-1) : operands[0];
  if (source) return source.unknown ? undefined : source.text;
  return has("-S", "--staged") ? "HEAD" : "";
}

/** What git does to the paths that it is given. The one operand of `checkout` is here even if it may be a branch. */
export function gitChanges(command: ShellCommand): Effect[] {
  const git = asGit(command);
  if (!git || git.has("--dry-run", "-h")) return [];
  const inFolder = (word: Word): Word =>
    git.folders.reduceRight(
      (path, folder) => (isAbsolute(path.text) || path.source ? path : concat([folder, literal("/"), path])),
      word,
    );
  return changesIn(git).map((effect) => ({
    ...effect,
    target: inFolder(effect.target),
    sources: effect.sources?.map(inFolder),
    byGit: true,
  }));
}

function changesIn(git: GitCommand): Effect[] {
  const { operands, afterDashes, has } = git;
  const [first, second] = operands;
  switch (git.subcommand) {
    case "rm":
      return has("--cached", "-n") ? [] : each("delete", operands, { recursive: has("-r") });
    case "mv": {
      const target = operands.at(-1);
      return target && second && !has("-n") ? moved(operands.slice(0, -1), target) : [];
    }
    case "restore":
      return has("-S", "--staged") && !has("-W", "--worktree") ? [] : each("edit", operands);
    case "checkout":
      if (has("-b", "-B", "--orphan")) return [];
      return each("edit", afterDashes ?? operands.slice(first && second && !looksLikePath(first) ? 1 : 0));
    case "apply":
      return patched(git.moved);
    case "clone":
      return first ? each("create", [second ?? literal(basename(first.text, ".git"))]) : [];
    case "init":
      return each("create", operands.slice(0, 1));
    case "worktree":
      if (first?.text === "remove") return each("delete", operands.slice(1, 2), { recursive: true });
      return first?.text === "add" ? each("create", operands.slice(1, 2)) : [];
    default:
      return [];
  }
}
