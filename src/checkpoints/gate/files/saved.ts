import { dirname } from "node:path";
import type { ShellCommand, Word } from "../../shell/command.ts";
import { readOptions } from "../../shell/options.ts";
import { asGit, type GitCommand } from "../git-command.ts";
import { fits } from "../wildcard.ts";
import type { Loss } from "./losses.ts";
import { isWithin, realPath } from "./places.ts";
import { pathOf } from "./targets.ts";

type Covers = (loss: Loss) => boolean;

/** Tells which losses the script's earlier commands put somewhere safe, as in `git stash && git reset --hard`. */
export function savedBy(earlier: readonly ShellCommand[], doomed: readonly string[]): Covers {
  const saves: Covers[] = [];
  let stashes: Covers[] = [];
  const staged: Covers[] = [];
  for (const command of earlier) {
    const git = asGit(command);
    if (!git) saves.push(...copiedBy(command, doomed));
    else if (git.subcommand === "add") staged.push(selectedBy(git, git.operands, !git.has("-u"), false));
    else if (git.subcommand === "commit")
      saves.push(...staged.splice(0), ...(git.has("-a", "--all") ? [selectedBy(git, [], false, false)] : []));
    else if (git.subcommand === "diff" && command.redirections.length > 0)
      saves.push(selectedBy(git, [], false, false));
    else if (git.subcommand === "stash") {
      const [first, ...rest] = git.operands;
      const verb = git.afterDashes?.length === git.operands.length ? "push" : (first?.text ?? "push");
      const paths = git.afterDashes ?? (verb === "push" ? rest : []);
      const all = git.has("-a", "--all");
      if (/^(?:push|save)$/.test(verb))
        stashes.push(selectedBy(git, paths, all || git.has("-u", "--include-untracked"), all));
      else if (/^(?:pop|drop|clear)$/.test(verb)) stashes = [];
    }
  }
  const covers = [...saves, ...stashes];
  return (loss) => covers.some((covered) => covered(loss));
}

function selectedBy({ moved }: GitCommand, paths: Word[], untracked: boolean, ignored: boolean): Covers {
  const named = paths.length > 0 ? under(paths, moved.cwd) : () => true;
  const cwd = moved.cwd && realPath(moved.cwd);
  return (loss) => {
    const taken =
      loss.state === "modified" ||
      (loss.state === "untracked" ? untracked : loss.state === "ignored" && ignored);
    return taken && !!cwd && !!loss.root && isWithin(cwd, loss.root) && named(loss);
  };
}

function copiedBy({ name, args, cwd, redirections }: ShellCommand, doomed: readonly string[]): Covers[] {
  if (name === "cat" && redirections.some(({ target }) => !target.text.startsWith("/dev/")))
    return [under(args, cwd)];
  if (!/^(?:cp|mv|rsync|scp|tar|zip)$/.test(name)) return [];
  const { operands } = readOptions(args, "--exclude");
  if (name === "tar" && !/^-?[a-z]*c|^--create/.test(args[0]?.text ?? "")) return [];
  const destination = name === "tar" || name === "zip" ? operands.shift() : operands.pop();
  const place = destination && pathOf(destination, cwd);
  return place && doomed.some((path) => isWithin(place, path)) ? [] : [under(operands, cwd)];
}

function under(words: Word[], cwd: string | undefined): Covers {
  const places = words
    .flatMap(({ text, unknown }) => (unknown ? [] : (pathOf({ text }, cwd) ?? [])))
    .map(realPath);
  const matches = (path: string, place: string): boolean =>
    fits(path, place) || (path !== dirname(path) && matches(dirname(path), place));
  return ({ path }) => places.some((place) => matches(path, place));
}
