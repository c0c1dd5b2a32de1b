import { basename, dirname, join, relative, resolve } from "node:path";
import { InputError, ignoreDiskFull } from "../../errors.ts";
import { realPath, statsOf } from "../../paths.ts";
import type { Snapshots } from "../../snapshots/snapshots.ts";
import { isWithin } from "../gate/files/known-folders.ts";
import { listed } from "../gate/risk.ts";
import {
  type ActionChanges,
  droppedBy,
  type PastAction,
  pathsOf,
  readChanges,
  readTimeline,
} from "./timeline.ts";

/** What `backsight log`, `diff` and `undo` see from one folder. */
export class History {
  /** The project that the folder is in. */
  readonly root: string;
  private readonly timelines = new Map<string, Promise<PastAction[]>>();

  constructor(
    readonly snapshots: Snapshots,
    private readonly cwd: string,
    readonly signal: AbortSignal,
  ) {
    this.root = snapshots.findRoot(cwd);
  }

  /** A link is named as itself, and not as its target. */
  pathOf(typed: string): string {
    const path = resolve(this.cwd, typed);
    return statsOf(path)?.isSymbolicLink() ? join(realPath(dirname(path)), basename(path)) : realPath(path);
  }

  /** A path as the user would type it here. */
  readonly show = (path: string): string => {
    const cwd = realPath(this.cwd);
    return isWithin(path, cwd) || isWithin(path, this.root) ? relative(cwd, path) || "." : path;
  };

  /**
   * The actions that changed something, latest first: those in this project, or with `paths` those that changed
   * something at or under one of them, or with `everywhere` all.
   */
  async *list({
    paths = [],
    everywhere = false,
  }: {
    paths?: readonly string[];
    everywhere?: boolean;
  } = {}): AsyncGenerator<ActionChanges> {
    const places = paths.length > 0 ? paths : [this.root];
    const isNear = (root: string): boolean =>
      isWithin(root, this.root) || places.some((one) => isWithin(one, root) || isWithin(root, one));
    for await (const changes of readChanges(
      this.snapshots,
      await this.read((root) => everywhere || isNear(root)),
      this.signal,
    )) {
      const changed = pathsOf(changes);
      const isHere = everywhere || isWithin(changes.action.root, this.root);
      if (
        paths.length === 0 && isHere
          ? changed.length + droppedBy(changes).length > 0
          : changed.some((path) => isAmong(path, places))
      )
        yield changes;
    }
  }

  /** The actions that an id, `last` or `turn` stands for, latest first. Undefined if it is none of those. */
  async find(target: string, paths: readonly string[]): Promise<PastAction[] | undefined> {
    if (target === "last" || target === "turn") {
      const latest = await this.findLatest(paths);
      if (!latest) {
        const what = paths.length > 0 ? listed(paths.map(this.show)) : "a file here";
        throw new InputError(`No recorded action has changed ${what}. ${SEE_LOG}`);
      }
      const { root, session, turn } = latest;
      if (target === "last" || turn === undefined) return [latest];
      return (await this.read((one) => one === root)).filter(
        (one) => one.session === session && one.turn === turn,
      );
    }
    const id = target.toLowerCase();
    if (!/^[\da-f]{6,8}$/.test(id)) return undefined;
    const { snapshots } = this;
    const hasIt = (root: string): boolean =>
      snapshots
        .logOf(root)
        .read()
        .some((action) => action.id === id);
    const root = [this.root, ...snapshots.listRoots()].find(hasIt);
    if (root === undefined) return undefined;
    const action = (await this.read((one) => one === root)).find((one) => one.id === id);
    if (action) return [action];
    throw new InputError(
      `The action ${id} never ran, or its snapshots have passed the age or the size limit.`,
    );
  }

  /** An undo is reached by its id alone, so that a second `undo last` does not reverse the first. */
  async findLatest(paths: readonly string[]): Promise<PastAction | undefined> {
    for await (const { action } of this.list({ paths })) if (!action.isUndo) return action;
    return undefined;
  }

  /**
   * For a path that went, or a file that no action has changed, as by a background job, a span that stands in for one: from the
   * last snapshot that has it, if that is later than `since`.
   */
  async findUnseen(path: string, since: number): Promise<PastAction | undefined> {
    const stats = statsOf(path);
    if (stats && (since > 0 || stats.isDirectory())) return undefined;
    const [latest, ...earlier] = await this.read((root) => root === this.root);
    if (!latest) return undefined;
    let to = (await this.snapshots.retake(latest.span.to, this.signal)).key;
    // What took the file's place may be the user's own edit.
    const unsure = stats !== undefined;
    const owns = (one: string): boolean => isWithin(one, path);
    const gaps = [latest, ...earlier].flatMap((action): PastAction[] => {
      const spans = [
        { from: action.span.to, to },
        ...(action.time > since && !action.isUndo ? [action.span] : []),
      ];
      to = action.span.from;
      return spans.map((span) => ({ ...action, span, unsure, held: false, owns, overlaps: () => [] }));
    });
    for await (const { action, files } of readChanges(
      this.snapshots,
      gaps.filter(({ time }) => time >= since),
      this.signal,
    ))
      if (files.some(({ before, after }) => before && (unsure || !after))) return action;
    return undefined;
  }

  private async read(isWanted: (root: string) => boolean): Promise<PastAction[]> {
    const present = (before: string): Promise<string | undefined> =>
      this.snapshots.retake(before, this.signal).then(({ key }) => key, ignoreDiskFull);
    const all: PastAction[][] = [];
    for (const root of this.snapshots.listRoots().filter(isWanted)) {
      const timeline = this.timelines.get(root) ?? readTimeline(this.snapshots, root, present);
      this.timelines.set(root, timeline);
      all.push(await timeline);
    }
    return all.flat().sort((a, b) => b.time - a.time);
  }
}

export const SEE_LOG = "Run backsight undo to list them, or backsight log --all for every project.";

export function isAmong(path: string, places: readonly string[]): boolean {
  return places.some((place) => isWithin(path, place));
}
