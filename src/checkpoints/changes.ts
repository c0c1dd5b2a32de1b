import { posix } from "node:path";
import type { FileChange, ToolCall } from "../harnesses/steps.ts";
import { memoize } from "../memoize.ts";
import { planOf } from "../shell/action.ts";
import { type ShellCommand, type Word } from "../shell/command.ts";
import { effectsOf } from "../shell/effects.ts";
import type { Effect, Operation } from "../shell/operation.ts";
import { splitFind } from "../shell/programs/files.ts";
import { asGit, type GitCommand, treeChangeOf } from "../shell/programs/git.ts";

export interface Change extends FileChange {
  /** Set if `path` is a folder: the change is to `all` that is in it, or to `some` files that are not named. */
  extent?: "all" | "some" | undefined;
}

/** A command of a call, with the files that it plainly changes. Formatters and generators name none. */
export interface CalledCommand extends ShellCommand {
  changes: Change[];
}

/** A replay asks about the same call many times, so each is read once. */
const readCommands = memoize((call: ToolCall): CalledCommand[] =>
  Array.from(planOf(call).commands, ([command, inCode]) => ({
    ...command,
    changes: [command, ...inCode].flatMap(changesBy),
  })),
);

/** The commands of a shell call. */
export function commandsOf(call: ToolCall): CalledCommand[] {
  return call.kind === "shell" ? readCommands(call) : [];
}

/** What a call changed, by an edit tool or through the shell. */
export function changesOf(call: ToolCall): Change[] {
  if (call.status === "denied") return [];
  if (call.kind === "shell") return commandsOf(call).flatMap(({ changes }) => changes);
  return call.status === "failed" ? [] : call.changes;
}

/** A change to some of the files in the folder that git works in. */
export function changeToTree({ moved, folders }: GitCommand): Change {
  const path = pathFrom(moved.cwd, moved.cwd === undefined ? (folders.at(-1)?.text ?? ".") : ".");
  return { path, action: "edit", oldText: "", newText: "", extent: "some" };
}

function changesBy(operation: Operation): Change[] {
  const git = asGit(operation);
  const treeChange = git && treeChangeOf(git);
  const named = effectsOf(operation)
    .filter(({ remote, byGit }) => !remote && !(byGit && treeChange === "switch"))
    .flatMap((effect) => changesFrom(effect, operation.cwd));
  return git && treeChange === "rewrite" && !operation.elsewhere ? [...named, changeToTree(git)] : named;
}

const ACTIONS: Record<Effect["action"], Change["action"]> = {
  delete: "delete",
  move: "delete",
  empty: "write",
  overwrite: "write",
  edit: "edit",
  append: "edit",
  create: "create",
};

/** The session may be long over, or another machine's, so a folder is told from a file by its name alone. */
function changesFrom(effect: Effect, cwd: string | undefined): Change[] {
  const { target, sources, recursive, byGit, moves, oldText = "", newText = "" } = effect;
  const action = sources ? "write" : ACTIONS[effect.action];
  const at = (path: string, extent?: Change["extent"]): Change => {
    const isFolder = (recursive || byGit || moves || path.endsWith("*")) && !hasExtension(path);
    return {
      path: pathFrom(cwd, path.replace(/\/\*$/, "")),
      action,
      oldText,
      newText,
      extent: extent ?? (isFolder ? "all" : undefined),
    };
  };
  const found = foundBy(target);
  if (found) return found.map((path) => at(path));
  // What is edited without a name is a listing's items, a patch's files or all of a repository.
  const unnamed = target.source !== undefined || /(?:^|\/)[*.]$|^:\/$/.test(target.text);
  if (action === "edit" && unnamed) return [at(target.source ? "." : posix.dirname(target.text), "some")];
  if (!sources) return [at(target.text)];
  return sources.map(({ text }) => {
    const intoFolder =
      sources.length > 1 ||
      /(?:^|\/)\.?$/.test(target.text) ||
      (hasExtension(text) && !hasExtension(target.text));
    return at(intoFolder ? posix.join(target.text, posix.basename(text)) : target.text);
  });
}

/** What `find src -name '*.py'` lists is as good as `src/*.py`. */
function foundBy({ source }: Word): string[] | undefined {
  if (source?.name !== "find") return undefined;
  const { roots, expression } = splitFind(source.args);
  const name = expression.find(
    (_, at) => /^-i?name$/.test(expression[at - 1] ?? "") && !/^(?:!|-not)$/.test(expression[at - 2] ?? ""),
  );
  return name === undefined ? undefined : roots.map((root) => posix.join(root.text, name));
}

function hasExtension(path: string): boolean {
  return /[^./]\.\w+$/.test(path);
}

function pathFrom(cwd: string | undefined, path: string): string {
  const known = cwd !== undefined && !/^(?:[/$~]|\w:)/.test(path);
  return posix.join(known ? cwd.replaceAll("\\", "/") : "", path).replace(/(?<=.)\/$/, "");
}
