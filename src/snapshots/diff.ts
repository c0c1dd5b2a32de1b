import { blobsOf, type Change } from "./changes.ts";
import { fieldsOf, fromTreePath, type Key, toTreePath } from "./keys.ts";
import { EMPTY_TREE, type Store } from "./store.ts";
import { TreeWriter, treeModeOf } from "./tree-writer.ts";

/** `binary` also stands for a file too large to compare. An `evicted` one has lost a side to the size limit. */
export type LineCount = { added: number; removed: number } | "binary" | "evicted";

/** In the order of `changes`. */
export async function countLines(
  store: Store,
  changes: readonly Change[],
  signal: AbortSignal,
): Promise<LineCount[]> {
  const { output, evicted } = await compare(store, changes, ["--numstat", "-z"], signal);
  const counts = new Map<Key, LineCount>();
  for (const line of fieldsOf(output)) {
    const [, added, removed, path = ""] = /^(\S+)\t(\S+)\t(.*)$/s.exec(line) ?? [];
    counts.set(
      fromTreePath(path),
      added === "-" ? "binary" : { added: Number(added), removed: Number(removed) },
    );
  }
  return changes.map((change) =>
    evicted.has(change) ? "evicted" : (counts.get(change.key) ?? { added: 0, removed: 0 }),
  );
}

/** A patch that `git apply` reads. Files outside the root come last, under their whole paths. `texts` stand in for blobs. */
export async function writePatch(
  store: Store,
  changes: readonly Change[],
  signal: AbortSignal,
  texts?: ReadonlyMap<string, Buffer>,
): Promise<Buffer> {
  const parts: Buffer[] = [];
  for (const area of ["files/", "named/"]) {
    const inside = changes.filter(({ key }) => toTreePath(key).startsWith(area));
    const args = ["--patch", "--find-renames", `--relative=${area}`];
    parts.push((await compare(store, inside, args, signal, texts)).output);
  }
  return Buffer.concat(parts);
}

/** Git compares two trees that hold these changes and no others. */
async function compare(
  store: Store,
  changes: readonly Change[],
  args: string[],
  signal: AbortSignal,
  texts?: ReadonlyMap<string, Buffer>,
): Promise<{ output: Buffer; evicted: Set<Change> }> {
  if (changes.length === 0) return { output: Buffer.alloc(0), evicted: new Set() };
  const here = await store.measure(changes.flatMap(blobsOf), { signal });
  const evicted = new Set(changes.filter((change) => !blobsOf(change).every((blob) => here.has(blob))));
  const writer = new TreeWriter(store);
  const sides = (["before", "after"] as const).map((side) => {
    const present = changes.filter((change) => change[side] && !evicted.has(change));
    for (const { key, [side]: version } of present)
      if (version)
        writer.put(
          `${side}/${toTreePath(key)}`,
          texts?.get(version.blob) ?? version.blob,
          treeModeOf(version.mode),
        );
    return present.length > 0 ? side : undefined;
  });
  const { tree } = await writer.write(EMPTY_TREE, signal);
  const trees = sides.map((side) => (side ? `${tree}:${side}` : EMPTY_TREE));
  return { output: await store.git(["diff-tree", "-r", ...args, ...trees], { signal }), evicted };
}
