import { join } from "node:path";
import { asFailure, ConfigError, InputError, isDiskFull, messageOf } from "../../errors.ts";
import { log } from "../../log.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import type { Changes } from "../../snapshots/changes.ts";
import type { Reverted, RevertedSpan } from "../../snapshots/revert.ts";
import { listed, oneLine } from "../gate/risk.ts";
import { type History, isAmong, SEE_LOG } from "./history.ts";
import { newActionId } from "./recorder.ts";
import { type ActionChanges, type PastAction, pathsOf, readChanges } from "./timeline.ts";

/** An undo of more files does not log their names. */
const MAX_TARGETS = 200;

/** What to take back or show, as it was typed. */
export interface Target {
  /** An action's id, `last`, `turn` or a path. */
  target: string;
  /** Only these files and folders. */
  paths: readonly string[];
}

export interface Undone extends Reverted {
  /** What was taken back, latest first. */
  actions: PastAction[];
  /** Left alone, since another agent may have changed them. */
  shared: string[];
  /** The id by which this undo can itself be undone, if it wrote anything. */
  id: string | undefined;
}

/** With `byPath`, its files were asked for by name. */
type Selected = PastAction & { byPath?: boolean };

/** The actions that a target stands for, latest first, each owning only the paths that were asked for. */
export async function select(
  history: History,
  { target, paths: typed }: Target,
): Promise<[Selected, ...Selected[]]> {
  if (!target.trim()) throw new InputError(`Name an action's id, last, turn or a path. ${SEE_LOG}`);
  const paths = typed.map((path) => history.pathOf(path));
  const found = await history.find(target, paths);
  if (!found) paths.unshift(history.pathOf(target));
  const actions = found ?? (await findByPaths(history, paths));
  const [first, ...rest] = actions.map((action) =>
    paths.length > 0
      ? { ...action, byPath: true, owns: (path: string) => action.owns(path) && isAmong(path, paths) }
      : action,
  );
  if (!first)
    throw new InputError(
      `No recorded action has the id ${target}, or changed a file of that name. ${SEE_LOG}`,
    );
  if (found && paths.length > 0) {
    const changed = (await readAll(history, found)).flatMap(pathsOf);
    const stray = paths.find((place) => !changed.some((path) => isAmong(path, [place])));
    if (stray)
      throw new InputError(
        `${target} did not change ${history.show(stray)}. It changed ${listed(changed.map(history.show), 10) || "nothing"}.`,
      );
  }
  return [first, ...rest];
}

/** The latest change to each path. */
async function findByPaths(history: History, paths: readonly string[]): Promise<PastAction[]> {
  const actions: PastAction[] = [];
  for (const path of paths) {
    const latest = await history.findLatest([path]);
    const action = (await history.findUnseen(path, latest?.time ?? 0)) ?? latest;
    if (!action && actions.length === 0) return [];
    if (!action) throw new InputError(`No recorded action has changed ${history.show(path)}. ${SEE_LOG}`);
    if (action.root !== (actions[0] ?? action).root)
      throw new InputError(`${history.show(path)} was changed from another project. Restore it by itself.`);
    actions.push({ ...action, owns: (one) => action.owns(one) && isAmong(one, [path]) });
  }
  return actions.sort((a, b) => b.time - a.time);
}

export async function readAll(
  { snapshots, signal }: History,
  actions: readonly PastAction[],
): Promise<ActionChanges[]> {
  const all: ActionChanges[] = [];
  for await (const changes of readChanges(snapshots, actions, signal)) all.push(changes);
  return all;
}

/** It writes nothing if that would overwrite later work, unless forced. What it overwrites is kept first. */
export async function undo(
  history: History,
  target: Target,
  { force = false, dryRun = false }: { force?: boolean | undefined; dryRun?: boolean | undefined },
): Promise<Undone> {
  const { snapshots, signal } = history;
  const actions = await select(history, target);
  const [first, ...rest] = actions;
  const changes = await readAll(history, actions);
  const isChosen = force || actions.some(({ byPath }) => byPath);
  const shared = new Set(isChosen ? [] : changes.flatMap((one) => [...one.shared]));
  const changesOf = new Map(changes.map((one) => [one.action, one]));
  const spanOf = (action: PastAction): RevertedSpan => {
    const { files = [], repositories = [] } = changesOf.get(action) ?? {};
    const own = new Set([
      ...files.flatMap(({ path }) => (shared.has(path) ? [] : path)),
      ...repositories.map(({ path }) => join(path, ".git")),
    ]);
    return { ...action.span, only: (path) => own.has(path) };
  };
  const actionLog = snapshots.logOf(first.root);
  const id = newActionId();
  const began = Date.now();
  let before: string | undefined;
  const reverting = snapshots.revert([spanOf(first), ...rest.map(spanOf)], {
    // A copy does not say what took the file's place, and has always been restored over it.
    force: force || first.isCopy,
    doubtful: await findDoubtful(history, changes),
    dryRun,
    signal,
    onStart(key, paths) {
      before = key;
      const label = oneLine(maskSecrets(["backsight undo", target.target, ...target.paths].join(" ")), 400);
      const reach = paths.length <= MAX_TARGETS && { targets: paths, exact: true };
      actionLog.start({ id, label, began, time: Date.now(), before, isUndo: true, ...reach });
    },
  });
  const reverted = await reverting
    .catch((error: unknown) => {
      if (!before || !isDiskFull(error)) throw error;
      const message = `${asFailure(error).message} Then run the same undo again: each file is whole, but some may not be back yet.`;
      throw new ConfigError(message, { cause: error });
    })
    .finally(async () => {
      // The files may have taken the last of the room. An action with no end can still be taken back.
      try {
        if (before)
          actionLog.end(id, { after: (await snapshots.retake(before, signal)).key, time: Date.now() });
      } catch (error) {
        log.warn(`The end of the undo was not recorded. ${messageOf(error)}`);
      }
    });
  return { ...reverted, actions, shared: [...shared], id: before && id };
}

/** Where no hook saw an action end, what it seems to have written may be someone's later work. */
async function findDoubtful(
  { snapshots, signal }: History,
  changes: readonly ActionChanges[],
): Promise<Set<string>> {
  const doubtful = new Set<string>();
  for (const { action, files, repositories } of changes.filter(({ action }) => action.unsure)) {
    // Git has what was committed or pulled since, but that is later work all the same.
    if (repositories.some(({ before, after }) => before && after && before.head !== after.head))
      for (const { path, after } of files) if (after) doubtful.add(path);
    const reversed: Changes = {
      files: files.map((change) => ({ ...change, before: change.after, after: change.before })),
      repositories: [],
    };
    for (const { change } of await snapshots.findOnlyCopies(reversed, action.span.from, signal))
      doubtful.add(change.path);
  }
  return doubtful;
}
