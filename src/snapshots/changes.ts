import { isAbsolute } from "node:path";
import { InputError } from "../errors.ts";
import { type History, parseHistory } from "./history.ts";
import {
  asLines,
  childOf,
  FOLDER_MARK,
  fieldsOf,
  fromTreePath,
  type Key,
  pathOf,
  upwardsFrom,
} from "./keys.ts";
import type { About } from "./state.ts";
import type { Store } from "./store.ts";

/** A file as one snapshot has it. */
export interface Version {
  blob: string;
  /** As `lstat` gives it. In a `Change`, permissions other than the owner's right to run it may be left out. */
  mode: number;
}

/** A file that was added (no `before`), deleted (no `after`) or changed. */
export interface Change {
  /** Absolute. */
  path: string;
  key: Key;
  before: Version | undefined;
  after: Version | undefined;
}

export function blobsOf({ before, after }: Change): string[] {
  return [before, after].flatMap((side) => side?.blob ?? []);
}

export interface Changes {
  files: Change[];
  /** Those whose refs, index or state changed, or that are new or gone. `path` is the work tree's. */
  repositories: { path: string; before: History | undefined; after: History | undefined }[];
}

/** From one snapshot to a later one. */
export interface Span {
  from: string;
  to: string;
}

export async function readAbouts(store: Store, trees: string[], signal: AbortSignal): Promise<About[]> {
  const contents = await store.read(
    trees.map((tree) => `${tree}:about`),
    { signal },
  );
  return contents.map((content) => {
    if (!content) throw new InputError("That snapshot is no longer kept.");
    return JSON.parse(content.toString());
  });
}

/** Tells whether a file that a snapshot lacks was really not there. */
function coverageOf({ named, gaps, backlog }: About): (key: Key) => boolean {
  const names = new Set(named);
  const holes = new Set(gaps.map(({ key }) => key));
  return (key) => {
    const above = [...upwardsFrom(key), ...(isAbsolute(key) ? [] : [""])];
    if (above.some((one) => holes.has(one))) return false;
    return above.some((one) => names.has(one)) || !(isAbsolute(key) || backlog);
  };
}

/** For each span of trees. A file is left out if one of the two snapshots cannot say whether it was there. */
export async function findChanges(
  store: Store,
  spans: readonly Span[],
  signal: AbortSignal,
): Promise<Changes[]> {
  const nameOf = ({ from, to }: Span): string => `${from} ${to}`;
  const differing = spans.filter(({ from, to }) => from !== to);
  if (differing.length === 0) return spans.map(() => ({ files: [], repositories: [] }));
  const trees = [...new Set(differing.flatMap(({ from, to }) => [from, to]))];
  const input = asLines(new Set(differing.map(nameOf)));
  const [abouts, output] = await Promise.all([
    readAbouts(store, trees, signal),
    store.git(["diff-tree", "-r", "-z", "--no-renames", "--stdin"], { signal, input }),
  ]);
  const differences = splitDifferences(output);
  const blobs = [...differences.values()]
    .flat()
    .flatMap(({ path, before, after }) => (path.startsWith("repositories/") ? [before, after] : []))
    .flatMap((version) => version?.blob ?? []);
  const contents = await store.read(blobs, { signal });
  const histories = new Map(contents.map((content, at) => [blobs[at], content && parseHistory(content)]));
  const aboutOf = new Map(trees.map((tree, at) => [tree, abouts[at]]));

  const all: Changes[] = [];
  for (const { from, to } of spans) {
    const changes: Changes = { files: [], repositories: [] };
    all.push(changes);
    const [earlier, later] = [aboutOf.get(from), aboutOf.get(to)];
    if (!earlier || !later) continue;
    const wasCovered = coverageOf(earlier);
    // A file that an earlier snapshot had is never put off as backlog.
    const isCovered = coverageOf({ ...later, backlog: false });
    const isKnown = (key: Key, before: unknown, after: unknown): boolean =>
      Boolean((before || wasCovered(key)) && (after || isCovered(key)));

    const own = differences.get(nameOf({ from, to })) ?? [];
    for (const [key, { before, after }] of await findFiles(store, { from, to }, own, signal))
      if (isKnown(key, before, after))
        changes.files.push({ path: pathOf(store.root, key), key, before, after });
    for (const difference of own.filter(({ path }) => path.startsWith("repositories/"))) {
      const [before, after] = [difference.before, difference.after].map((side) => histories.get(side?.blob));
      const key = (before ?? after)?.key;
      if (key !== undefined && isKnown(childOf(key, ".git"), before, after))
        changes.repositories.push({ path: pathOf(store.root, key), before, after });
    }
  }
  return all;
}

type Sides = Pick<Change, "before" | "after">;

/** By its path in the tree. */
type Difference = Sides & { path: string };

/** By the line that `git diff-tree --stdin` puts before each pair's differences. */
function splitDifferences(output: Buffer): Map<string, Difference[]> {
  const pairs = new Map<string, Difference[]>();
  let current: Difference[] = [];
  const fields = fieldsOf(output);
  for (let at = 0; at < fields.length; at += 2) {
    const lines = (fields[at] ?? "").split("\n");
    const [oldMode = "", newMode = "", oldBlob = "", newBlob = ""] = (lines.pop() ?? "").slice(1).split(" ");
    for (const pair of lines) pairs.set(pair, (current = []));
    current.push({
      path: fields[at + 1] ?? "",
      before: versionOf(oldBlob, oldMode),
      after: versionOf(newBlob, newMode),
    });
  }
  return pairs;
}

async function findFiles(
  store: Store,
  { from, to }: Span,
  differences: readonly Difference[],
  signal: AbortSignal,
): Promise<Map<Key, Sides>> {
  const files = new Map<Key, Sides>();
  for (const one of differences)
    if (/^(?:files|named)\//.test(one.path)) files.set(fromTreePath(one.path), one);
  const onlyModes = differences
    .filter(({ path }) => path.startsWith("modes/") && !path.endsWith(`/${FOLDER_MARK}`))
    .map(({ path }) => fromTreePath(path.slice(6)))
    .filter((key) => !files.has(key));
  if (onlyModes.length === 0) return files;
  const [a, b] = await Promise.all([listFiles(store, from, signal), listFiles(store, to, signal)]);
  for (const key of onlyModes) files.set(key, { before: a.files.get(key), after: b.files.get(key) });
  return files;
}

function versionOf(blob: string, mode: string): Version | undefined {
  return /^0+$/.test(mode) ? undefined : { blob, mode: Number.parseInt(mode, 8) };
}

export interface Listing {
  files: Map<Key, Version>;
  /** The permissions of those folders that do not have 755. */
  folders: Map<Key, number>;
  /** The blob of each `History`. */
  histories: string[];
}

/** All that a snapshot holds, with exact permissions. */
export async function listFiles(store: Store, tree: string, signal: AbortSignal): Promise<Listing> {
  const listing: Listing = { files: new Map(), folders: new Map(), histories: [] };
  const modes = new Map<string, string>();
  for (const line of fieldsOf(await store.git(["ls-tree", "-r", "-z", tree], { signal }))) {
    const [blob, path] = [line.slice(12, 52), line.slice(53)];
    if (path.startsWith("modes/")) modes.set(path.slice(6), blob);
    else if (path.startsWith("repositories/")) listing.histories.push(blob);
    else if (path !== "about")
      listing.files.set(fromTreePath(path), { blob, mode: Number.parseInt(line, 8) });
  }
  const blobs = [...new Set(modes.values())];
  const texts = await store.read(blobs, { signal });
  for (const [path, blob] of modes) {
    const permissions = Number.parseInt(String(texts[blobs.indexOf(blob)]), 8);
    const file = listing.files.get(fromTreePath(path));
    if (path.endsWith(`/${FOLDER_MARK}`)) listing.folders.set(fromTreePath(path.slice(0, -2)), permissions);
    else if (file) file.mode = (file.mode & ~0o7777) | permissions;
  }
  return listing;
}
