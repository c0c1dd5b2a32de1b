import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { range } from "../../lines.ts";
import { type FileChange, listTree, type TreeEntry } from "./objects.ts";
import { readContents, type Text } from "./read.ts";
import type { ScratchRepo } from "./scratch.ts";

/** Which lines changed, by number. It holds no text of its own, so what is shown comes from the masked files. */
export interface Diff {
  before: Text;
  added: Set<number>;
  /** The lines of `before` that were removed, by the line that now follows them. */
  removed: Map<number, number[]>;
}

/** The diff of each change, by path. */
export type ReadDiffs = (changes: readonly FileChange[]) => Promise<Map<string, Diff>>;

interface Pair {
  change: FileChange;
  before: Text;
  after: Text | undefined;
}

const CONTEXT = "--unified=0";

/**
 * Git compares the real texts, so that a key that was replaced shows as a change.
 * A file that is new, only moved, or unreadable on either side has no diff.
 */
export function diffReader(
  scratch: ScratchRepo,
  trees: { before: string; after: string },
  files: ReadonlyMap<string, TreeEntry>,
): ReadDiffs {
  let listed: Promise<[Map<string, TreeEntry>, Map<string, string>]> | undefined;
  return async (changes) => {
    const edits = changes.filter((change) => change.status !== "added" && !isOnlyMoved(change));
    const diffs = new Map<string, Diff>();
    if (edits.length === 0) return diffs;
    listed ??= Promise.all([listTree(scratch, trees.before, true), listHunks(scratch, trees)]);
    const [oldFiles, hunks] = await listed;
    const [olds, news] = await Promise.all([
      readContents(
        scratch,
        oldFiles,
        edits.map(({ from, path }) => from ?? path),
      ),
      readContents(
        scratch,
        files,
        edits.map(({ path }) => path),
      ),
    ]);
    const pairs = edits.flatMap((change): Pair[] => {
      const [before, after] = [olds.get(change.from ?? change.path), news.get(change.path)];
      if (!before || "withheld" in before || (after && "withheld" in after)) return [];
      return [{ change, before, after }];
    });
    const decoded = await compareDecoded(
      scratch,
      pairs.filter(({ change }) => !hunks.has(change.ids)),
    );
    for (const pair of pairs) {
      const found = hunks.get(pair.change.ids) ?? decoded.get(pair);
      if (found !== undefined) diffs.set(pair.change.path, parseHunks(found, pair.before));
    }
    return diffs;
  };
}

/** Whether only its name or its mode changed. */
export function isOnlyMoved({ ids }: FileChange): boolean {
  const [before, after] = ids.split("..");
  return before === after;
}

/** The hunks of each change to a file that was there before, by `Change.ids`. */
async function listHunks(
  { git }: ScratchRepo,
  { before, after }: { before: string; after: string },
): Promise<Map<string, string>> {
  const flags = ["-r", "--patch", "--full-index", "--find-renames", "--diff-filter=MRD", CONTEXT];
  return hunksBy(/\nindex (\w+\.\.\w+)/, (await git(["diff-tree", ...flags, before, after])).stdout);
}

/** The hunks of text that git takes for binary, as it does UTF-16. */
async function compareDecoded(
  scratch: ScratchRepo,
  pairs: readonly Pair[],
): Promise<Map<Pair, string | undefined>> {
  if (pairs.length === 0) return new Map();
  const folder = await mkdtemp(join(scratch.folder, "decoded-"));
  for (const side of ["before", "after"] as const) {
    await mkdir(join(folder, side));
    for (const [at, pair] of pairs.entries())
      await writeFile(join(folder, side, String(at)), pair[side]?.unmasked ?? "");
  }
  const sides = [join(folder, "before"), join(folder, "after")];
  // `--no-index` exits with 1 when the sides differ.
  const { stdout } = await scratch.git(["diff", "--no-index", "--text", CONTEXT, ...sides], { allow: [1] });
  const hunks = hunksBy(/^.*\/(\d+)"?\n/, stdout);
  return new Map(pairs.map((pair, at) => [pair, hunks.get(String(at))]));
}

function hunksBy(key: RegExp, patches: Buffer): Map<string, string> {
  return new Map(
    patches
      .toString()
      .split("\ndiff --git ")
      .flatMap((patch): [string, string][] => {
        const found = key.exec(patch)?.[1];
        const start = patch.indexOf("\n@@ ");
        return found && start >= 0 ? [[found, patch.slice(start + 1)]] : [];
      }),
  );
}

function parseHunks(hunks: string, before: Text): Diff {
  const diff: Diff = { before, added: new Set(), removed: new Map() };
  for (const header of hunks.matchAll(/(?:^|\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)) {
    const [was = 0, removed = 0, now = 0, added = 0] = header.slice(1).map((part) => Number(part ?? 1));
    for (const line of range(now, now + added - 1)) diff.added.add(line);
    // A hunk that adds nothing gives the line before it.
    if (removed > 0) diff.removed.set(added > 0 ? now : now + 1, range(was, was + removed - 1));
  }
  return diff;
}
