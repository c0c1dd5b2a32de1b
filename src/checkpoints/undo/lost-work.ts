import { pathWithin, statsOf } from "../../paths.ts";
import type { Change, Changes } from "../../snapshots/changes.ts";
import type { OnlyCopy } from "../../snapshots/elsewhere.ts";
import type { Snapshots } from "../../snapshots/snapshots.ts";
import { type KnownFolders, scratchReason } from "../gate/files/known-folders.ts";
import { mayBeWork } from "../gate/files/names.ts";
import { paced } from "../walk.ts";
import { type FoundVersion, FoundWork } from "./found-work.ts";
import { countLostLines, essencesOf, linesIn, type Texts, without } from "./lost-lines.ts";
import type { Ended } from "./recorder.ts";
import { readChanges, readTimeline } from "./timeline.ts";

/** Whatever a session did before these counts as someone else's. */
const MAX_EARLIER_ACTIONS = 1000;
const MAX_GAINING_FILES = 200;
const COMPRESSED = /\.(?:gz|bz2|xz|zst|lz4|br)$/;

/** Uncommitted work that an action removed or reverted, and that its session did not make. */
export interface LostWork {
  /** A file that is not text has no lines. */
  files: { path: string; lines: number; blob: string }[];
  /** Deleted or replaced, with commits or stashes that no remote has. */
  repositories: string[];
  /** Gone, with no copy. */
  unkept: string[];
  /** Another agent's command, which ran at the same time, may have been the one. */
  isShared: boolean;
}

interface Context {
  snapshots: Snapshots;
  places: KnownFolders;
  signal: AbortSignal;
}

/** Each step rules out what it can before the next, which costs more. */
export async function findLostWork(
  ended: Ended,
  changes: Changes,
  context: Context,
): Promise<LostWork | undefined> {
  const { snapshots, places, signal } = context;
  const { action, end, root } = ended;
  if (ended.isEdit) return undefined;
  const isWork = (path: string, ignored: boolean, deleted: boolean): boolean => {
    const name = pathWithin(root, path);
    if (name === undefined && scratchReason(path, places)) return false;
    return mayBeWork(name ?? pathWithin(places.home, path) ?? path, { ignored, deleted });
  };
  const added = new Set(
    changes.files.flatMap(({ path, before }) => (before ? [] : path.replace(COMPRESSED, ""))),
  );
  // A file that is compressed or decompressed in place has only moved.
  const isSuspect = ({ path, before, after }: Change): boolean =>
    !!before &&
    before.blob !== after?.blob &&
    !(!after && added.has(path.replace(COMPRESSED, ""))) &&
    isWork(path, false, !after);
  const files = changes.files.map((change) =>
    isSuspect(change) ? change : { ...change, before: undefined },
  );
  const copies = files.some(isSuspect)
    ? await snapshots.findOnlyCopies({ ...changes, files }, end.after, signal)
    : [];
  const suspects: OnlyCopy[] = [];
  for await (const copy of paced(copies, signal))
    if (isWork(copy.change.path, copy.ignored, !copy.change.after) && mayBeLost(copy)) suspects.push(copy);
  const repositories = (await snapshots.findLostRepositories(changes, signal)).filter((path) =>
    isWork(`${path}/.git`, false, true),
  );
  const unkept = ended.unkept.filter((path) => !statsOf(path) && isWork(path, true, true));
  if (suspects.length + repositories.length + unkept.length === 0) return undefined;

  const timeline = await readTimeline(snapshots, root);
  const logged = timeline.filter(({ id }) => id === action.id);
  const owned = new Set<string>();
  let shared: ReadonlySet<string> = new Set();
  for await (const one of readChanges(snapshots, logged, signal)) {
    for (const { path } of one.files) owned.add(path);
    ({ shared } = one);
  }
  if (!suspects.some(({ change }) => owned.has(change.path)) && repositories.length + unkept.length === 0)
    return undefined;
  const earlier = timeline.filter(
    ({ session, time, unsure }) => session === action.session && time < action.time && !unsure,
  );
  const work = new FoundWork();
  const made = new Set<string>();
  for await (const past of readChanges(snapshots, earlier.slice(0, MAX_EARLIER_ACTIONS).reverse(), signal)) {
    work.add(past.files);
    for (const { path, before } of past.repositories) if (!before) made.add(path);
  }
  const own = suspects.filter(({ change }) => owned.has(change.path) && work.versionsOf(change).length > 0);
  const lost = {
    files: await measure(own, work, changes, action.before, context),
    repositories: repositories.filter((path) => !made.has(path)),
    unkept,
  };
  const isShared = lost.files.some(({ path }) => shared.has(path));
  return isAnyLost(lost) ? { ...lost, isShared } : undefined;
}

export function isAnyLost({ files, repositories, unkept }: Omit<LostWork, "isShared">): boolean {
  return files.length + repositories.length + unkept.length > 0;
}

function textsOf({ change, before, after, committed }: OnlyCopy): Texts | undefined {
  if (!before || (change.after && !after) || before.includes(0)) return undefined;
  return {
    before: before.toString(),
    after: after?.toString() ?? "",
    committed: committed?.toString() ?? "",
  };
}

function mayBeLost(copy: OnlyCopy): boolean {
  const { change, bytes, after, committed } = copy;
  const texts = textsOf(copy);
  // What git wrote for a conflict, it can write again.
  if (texts) return !/^<{7} /m.test(texts.before) && countLostLines(texts) > 0;
  // Programs write to their databases all the time, so only an end to the content counts.
  return bytes > 0 && (!change.after || after?.length === 0 || (!!committed && !!after?.equals(committed)));
}

/** Counts only the lines that the session found, and that did not go into another file. */
async function measure(
  copies: readonly OnlyCopy[],
  work: FoundWork,
  changes: Changes,
  snapshot: string,
  { snapshots, signal }: Context,
): Promise<LostWork["files"]> {
  if (copies.length === 0) return [];
  const losing = new Set(copies.map(({ change }) => change.path));
  const gaining = changes.files
    .filter(({ path, after }) => after && !losing.has(path))
    .slice(0, MAX_GAINING_FILES);
  const isUntouched = ({ change }: OnlyCopy): boolean =>
    work.versionsOf(change).some(({ blob, base }) => blob === change.before?.blob && !base);
  const versions = copies.flatMap((copy) => (isUntouched(copy) ? [] : work.versionsOf(copy.change)));
  const blobs = [
    ...gaining.flatMap(({ before, after }) => [before?.blob ?? [], after?.blob ?? []].flat()),
    ...versions.flatMap(({ blob, base }) => [blob, base ?? blob]),
  ];
  const contents = await snapshots.readBlobs(snapshot, blobs, signal);
  const linesOf = (blob = ""): string[] => linesIn(contents.get(blob)?.toString() ?? "");
  const moved = essencesOf(
    gaining.flatMap(({ before, after }) => without(linesOf(after?.blob), linesOf(before?.blob))),
  );

  const files: LostWork["files"] = [];
  for await (const copy of paced(copies, signal)) {
    const { path, before: { blob = "" } = {} } = copy.change;
    const found = work.versionsOf(copy.change);
    const texts = textsOf(copy);
    const committed = linesIn(texts?.committed ?? "");
    const linesAddedIn = (version: FoundVersion): string[] =>
      without(without(linesOf(version.blob), committed), without(linesOf(version.base), committed));
    const theirs = isUntouched(copy) ? undefined : found.flatMap(linesAddedIn);
    const lines = texts ? countLostLines(texts, { theirs, moved }) : 0;
    if (texts ? lines > 0 : !copy.committed || found.at(-1)?.blob === blob) files.push({ path, lines, blob });
  }
  return files;
}
