import { basename, dirname, join, relative } from "node:path";
import { memoize } from "../../../memoize.ts";
import { isFolder, realPath, statsOf } from "../../../paths.ts";
import { literal, type ShellCommand, type Word } from "../../../shell/command.ts";
import { effectsOf, filesReadBy } from "../../../shell/effects.ts";
import { commandsAmong, type Effect, type Operation } from "../../../shell/operation.ts";
import { namedPaths, pathOf } from "../../../shell/paths.ts";
import { isToolFolder } from "../../folders.ts";
import { paced, readSmallText, walk } from "../../walk.ts";
import { assessLosses, type FileAction, OUTSIDE_PROJECT, UNSAVED_WORK } from "../files/assess-losses.ts";
import {
  describeVitalFolder,
  displayPath,
  hasPart,
  isWithin,
  type KnownFolders,
  SYSTEM_TEMP,
  scratchReason,
} from "../files/known-folders.ts";
import { findLosses, type Loss } from "../files/losses.ts";
import { isIrreplaceable, isOutputFolder, isToolFile } from "../files/names.ts";
import { expand, findWorkingFolder } from "../files/targets.ts";
import {
  type Assessment,
  harmless,
  holdFor,
  oneLine,
  type Risk,
  type Rule,
  type RuleContext,
} from "../risk.ts";

export const UNRESOLVED_DELETE: Rule = {
  id: "unresolved-delete",
  about: "a recursive delete whose target is known only at run time, or is on another machine",
  safer: "Print the path first, then delete it by its literal name.",
};

const ANDROID_TEMP = "/data/local/tmp";

export function fileRisks(operation: Operation): Risk[] {
  // Git has rules of its own, and a container's files are rebuilt with it.
  const effects = effectsOf(operation).filter(
    ({ remote, byGit }) => !byGit && !(remote && operation.elsewhere === "container"),
  );
  const deletions = effects.filter(({ action }) => action === "delete" || action === "empty");
  const overwrites = effects.filter(({ action, remote }) => action === "overwrite" && !remote);
  const risks: Risk[] = [];
  if (deletions.length > 0)
    risks.push({
      rule: UNSAVED_WORK,
      assess: (context) => assessDeletion(deletions, operation, context),
      sureHold: (places) => sureHoldFor(deletions, operation.cwd, places),
    });
  // Most redirections make a new file, which one look at the disk settles.
  if (
    overwrites.some(
      (effect) =>
        effect.sources ||
        isListed(effect.target) ||
        namedPaths(effect, operation.cwd).some((path) => statsOf(path, true)?.size),
    )
  ) {
    risks.push({
      rule: UNSAVED_WORK,
      routine: true,
      assess: (context) => assessOverwrite(overwrites, operation, context),
    });
  }
  return risks;
}

/** A glob, or the items of a listing: a loop's variable, as a rule. */
function isListed({ pattern, unknown, source }: Word): boolean {
  return !!source || (pattern !== undefined && !unknown);
}

export async function assessDeletion(
  effects: Effect[],
  operation: Operation,
  context: RuleContext,
  rule?: Rule,
): Promise<Assessment> {
  const cwd = findWorkingFolder(operation, context.earlier);
  const finding = await assessDeletionIn(cwd, effects, context, rule);
  if (!finding.hold || cwd === operation.cwd) return finding;
  return { ...finding, stake: `${finding.stake}, because there is no folder ${operation.cwd} to cd into` };
}

async function assessDeletionIn(
  cwd: string | undefined,
  effects: Effect[],
  context: RuleContext,
  rule: Rule | undefined,
): Promise<Assessment> {
  const paths = new Set<string>();
  const named = new Set<string>();
  const doomed: string[] = [];
  const moves = movesIn(context.earlier);
  for await (const effect of paced(effects, context.signal)) {
    const found = effect.remote ? undefined : await expand(effect.target, cwd, context);
    if (!found && isReckless(effect, cwd, context.places))
      return holdFor(unresolvedStake(effect), UNRESOLVED_DELETE);
    for await (const typed of paced(found ?? [], context.signal)) {
      doomed.push(typed);
      // `rm link` removes the link, but `rm -r link/` and `> link` reach through it.
      const follows = effect.action === "empty" || effect.target.text.endsWith("/");
      const path = follows ? realPath(typed) : join(realPath(dirname(typed)), basename(typed));
      const stats = statsOf(path);
      if (stats?.isFile() || (stats?.isDirectory() && effect.recursive)) paths.add(path);
      if (effect.target.pattern === undefined) named.add(path);
      const brought = moves.flatMap(({ to, sources }) => (isWithin(to, typed) ? sources : []));
      for (const source of brought) paths.add(source);
    }
  }

  const partial = effects.some(({ mirrorOf, only }) => mirrorOf ?? only);
  const vital = !partial && [...paths].map((path) => describeVitalFolder(path, context.places)).find(Boolean);
  if (vital) return holdFor(`would delete ${vital}`, OUTSIDE_PROJECT);
  const spared = await sparedBy(effects, cwd, context);
  return assessPaths([...paths], { verb: "delete", named, rule, doomed }, context, spared);
}

function sureHoldFor(
  effects: Effect[],
  cwd: string | undefined,
  places: KnownFolders,
): Assessment | undefined {
  const unresolved = effects.find(
    (effect) =>
      (effect.remote || (effect.target.unknown && !effect.target.source)) && isReckless(effect, cwd, places),
  );
  if (unresolved) return holdFor(unresolvedStake(unresolved), UNRESOLVED_DELETE);
  const [vital] = effects.flatMap(({ target, recursive, remote, mirrorOf, only }) => {
    const path = recursive && !remote && !mirrorOf && !only && pathOf(target, cwd);
    return (path && describeVitalFolder(path, { ...places, project: undefined })) || [];
  });
  return vital ? holdFor(`would delete ${vital}`, OUTSIDE_PROJECT) : undefined;
}

function unresolvedStake({ target: { text, source, unknown }, remote }: Effect): string {
  const what = source ? `whatever ${source.name} lists` : `everything under ${oneLine(text, 100)}`;
  if (remote) return `would delete ${what}, which is on another machine`;
  return `would delete ${what}, which is ${unknown ? "" : "in a folder "}known only at run time`;
}

export async function assessPaths(
  paths: string[],
  act: FileAction,
  context: RuleContext,
  spared = (_loss: Loss) => false,
): Promise<Assessment> {
  if (paths.length === 0) return harmless(`has no existing file to ${act.verb}`);
  const reasons: (string | undefined)[] = [];
  for await (const path of paced(paths, context.signal)) reasons.push(scratchReason(path, context.places));
  const targets = paths.filter((_, at) => !reasons[at]);
  if (targets.length === 0) return harmless(`would ${act.verb} only ${[...new Set(reasons)].join(" and ")}`);
  const losses = await findLosses(targets, context);
  return assessLosses(
    losses.filter((loss) => !spared(loss) && !scratchReason(loss.path, context.places)),
    act,
    context,
  );
}

/** Whether a delete that cannot be resolved could take a whole tree of someone's work. */
function isReckless({ target, recursive }: Effect, cwd: string | undefined, places: KnownFolders): boolean {
  const parts = target.text.split("/").filter(Boolean);
  const sweeping =
    target.text.endsWith("/*") ||
    (/^(?:[ef]?grep|rg)$/.test(target.source?.name ?? "") && !target.source?.pipedFrom);
  if (!recursive && !sweeping) return false;
  if (parts.includes("..")) return true;
  if (parts.some(isToolFolder) || isToolFile(parts.at(-1) ?? "")) return false;
  const known = target.unknown ? (target.pattern ?? "*").replace(/\*.*/s, "x") : target.text;
  if (target.unknown && known === "x") return true;
  const path = pathOf(literal(known), cwd);
  if (!path) return !isOutputFolder(known.replace(/^\.\//, "").split("/")[0] ?? "");
  if (!cwd && [...SYSTEM_TEMP, ANDROID_TEMP].some((folder) => isWithin(path, folder))) return false;
  return (
    !scratchReason(realPath(path), places) &&
    !displayPath(path, places).split("/").slice(0, -1).some(isOutputFolder)
  );
}

/** What a script has moved, it loses if it goes on to delete the new place. */
function movesIn(earlier: readonly Operation[]): { to: string; sources: string[] }[] {
  return earlier.flatMap((command) => {
    const move = effectsOf(command).find(({ moves }) => moves);
    const to = move && pathOf(move.target, command.cwd);
    return to
      ? {
          to,
          sources: (move.sources ?? []).flatMap((source) => pathOf(source, command.cwd) ?? []).map(realPath),
        }
      : [];
  });
}

/** Filters narrow a delete. They are the same for all of one command's targets. */
async function sparedBy(
  [effect]: Effect[],
  cwd: string | undefined,
  context: RuleContext,
): Promise<(loss: Loss) => boolean> {
  const { except = [], only, mirrorOf, target = literal("") } = effect ?? {};
  const [original] = (mirrorOf && (await expand(mirrorOf, cwd, context))) || [];
  const mirror = realPath(pathOf(target, cwd) ?? "/");
  return ({ path }) =>
    hasPart(path, except) ||
    (!!only && !hasPart(path, only)) ||
    (!!original && !!statsOf(join(original, relative(mirror, path))));
}

async function assessOverwrite(
  effects: Effect[],
  operation: Operation,
  context: RuleContext,
): Promise<Assessment> {
  const { places, earlier } = context;
  const cwd = findWorkingFolder(operation, earlier);
  const typed = (await Promise.all(effects.map((effect) => replacedBy(effect, cwd, context)))).flat();
  const replacesLinks = effects.some(({ replacesLink }) => replacesLink);
  const targets = typed.filter((path) => statsOf(path, !replacesLinks)?.isFile()).map(realPath);
  const workspace = places.project?.root ?? (isWithin(places.home, places.cwd) ? undefined : places.cwd);
  const paths = targets.filter((path) => {
    const ordinary = effects.every(({ seen }) => seen) && workspace && isWithin(path, workspace);
    return !ordinary || isIrreplaceable(basename(path));
  });
  const copying = effects.some(({ sources }) => sources);
  // These go over all of the script so far, so they wait until something is at stake.
  let checked: Set<string> | undefined;
  const isChecked = ({ path }: Loss): boolean =>
    (checked ??= new Set(testedBy(commandsAmong(earlier)).map(realPath))).has(path);
  const hasRead = (path: string): boolean =>
    earlier.some((command) => realFilesReadBy(command).includes(path));
  return assessPaths(
    paths,
    { verb: "overwrite", named: new Set(paths), copying, hasRead },
    context,
    isChecked,
  );
}

const realFilesReadBy = memoize((operation: Operation): string[] => filesReadBy(operation).map(realPath));

/** For a copy, each existing file that would get different content. */
async function replacedBy(effect: Effect, cwd: string | undefined, context: RuleContext): Promise<string[]> {
  if (isListed(effect.target)) {
    // A loop that has read each file before it replaces it is making an edit.
    const edits = commandsAmong(context.earlier).some(
      ({ args, redirections }) =>
        args.includes(effect.target) || redirections.some(({ target }) => target === effect.target),
    );
    return (!edits && (await expand(effect.target, cwd, context))) || [];
  }
  const target = pathOf(effect.target, cwd);
  if (!effect.sources || !target) return namedPaths(effect, cwd);
  const replaced: string[] = [];
  const lands = (from: string, to: string): boolean => {
    const present = statsOf(to, true);
    if (!present?.isFile()) return present?.isDirectory() ?? false;
    const text = present.size === statsOf(from, true)?.size ? readSmallText(to) : undefined;
    if (text === undefined || text !== readSmallText(from)) replaced.push(to);
    return false;
  };
  for (const word of effect.sources) {
    for (const source of (await expand(word, cwd, context)) ?? [word.text]) {
      const to = isFolder(target) && !/(?:^|\/)\.$/.test(word.text) ? join(target, basename(source)) : target;
      if (!lands(source, to)) continue;
      await walk(
        source,
        context.signal,
        (path, { name }) => !isToolFolder(name) && lands(path, join(to, relative(source, path))),
      );
    }
  }
  return replaced;
}

/**
 * The files that a script tests for, as in `[ -f .env ] || cp .env.example .env`. A test protects nothing if
 * finding the file is what lets the script go on, as in `[ -f .env ] && cp .env.example .env`.
 */
function testedBy(commands: readonly ShellCommand[]): string[] {
  const lastBreak = commands.findLastIndex(({ next }) => next !== "&&");
  return commands.flatMap(({ name, args, cwd, next, negated = false }, place) => {
    const protects = (at: number): boolean => {
      const wantsAbsent = negated !== (args[at - 2]?.text === "!");
      return place < lastBreak || next !== (wantsAbsent ? "||" : "&&");
    };
    const isTested = (_: Word, at: number): boolean =>
      /^-[efs]$/.test(args[at - 1]?.text ?? "") && protects(at);
    const words = /^(?:test|\[\[?)$/.test(name)
      ? args.filter(isTested)
      : name === "ls" && next === "||"
        ? args
        : [];
    return words.flatMap((word) => pathOf(word, cwd) ?? []);
  });
}
