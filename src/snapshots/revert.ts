import { readdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { InputError } from "../errors.ts";
import { statsOf } from "../paths.ts";
import { findChanges, type Listing, listFiles, readAbouts, type Span } from "./changes.ts";
import { Disk } from "./disk.ts";
import { type History, parseHistory } from "./history.ts";
import { type Key, pathOf, upwardsFrom } from "./keys.ts";
import { Plan } from "./plan.ts";
import { rebuildRepository } from "./rebuild.ts";
import { applySteps } from "./restore.ts";
import type { State } from "./state.ts";
import type { Store } from "./store.ts";

/** A large project takes minutes to read whole, and an undo seldom needs its committed files. */
const BACKLOG_MS = 3000;

export interface RevertOptions {
  /** Overwrite later work. */
  force?: boolean | undefined;
  dryRun?: boolean | undefined;
  /** Files that count as later work, although they are as a span left them. */
  doubtful?: ReadonlySet<string>;
  /** Given the snapshot of the present and the paths to be written, just before the first write. */
  onStart?: (key: string, paths: string[]) => void;
  signal: AbortSignal;
}

export interface RevertedSpan extends Span {
  /** Limits it to some files. A repository goes by the path of its `.git`. */
  only?: ((path: string) => boolean) | undefined;
}

/** Paths are absolute. */
export interface Reverted {
  /** False for a dry run, and where there are conflicts and no `force`. Then nothing has been written. */
  applied: boolean;
  files: { path: string; how: "restored" | "merged" | "deleted" }[];
  /** Later work that is in the way. */
  conflicts: string[];
  /** Left alone, since what is there now could not be kept first. */
  blocked: string[];
  /** Left alone, since the content has been evicted. */
  evicted: string[];
  /** Work trees that get their `.git` back. A `shallow` one needs a fetch for the history that was pushed. */
  rebuilt: { path: string; shallow: boolean }[];
  /** Repositories whose refs or index changed too. One that exists is never written. */
  untouched: string[];
}

/** What is to be taken back of one span. */
interface Part extends Span {
  keys: Set<Key>;
  isWhole: boolean;
}

/**
 * Takes back spans of trees, which are given latest first. `keep` takes a snapshot that covers the paths given.
 * Nothing is overwritten that this snapshot lacks.
 */
export async function revert(
  store: Store,
  spans: readonly RevertedSpan[],
  keep: (named: string[], backlogMs?: number) => Promise<State>,
  { force, dryRun, doubtful, onStart, signal }: RevertOptions,
): Promise<Reverted> {
  const { root } = store;
  const parts: Part[] = [];
  const repositories = new Map<string, { history: History; gone: boolean }>();
  const found = await findChanges(store, spans, signal);
  for (const [at, { from, to, only = () => true }] of spans.entries()) {
    const { files = [], repositories: changed = [] } = found[at] ?? {};
    const keys = files.flatMap(({ path, key }) => (only(path) ? key : []));
    const later = parts.at(-1);
    // Spans that touch are taken as one, which saves listing the snapshot between them.
    if (later?.from === to && later.isWhole && keys.length === files.length) {
      later.from = from;
      for (const key of keys) later.keys.add(key);
    } else parts.push({ from, to, keys: new Set(keys), isWhole: keys.length === files.length });
    for (const { path, before, after } of changed) {
      const marker = join(path, ".git");
      if (!only(marker) || (!before && !repositories.has(path))) continue;
      if (before)
        repositories.set(path, {
          history: before,
          gone: (!after || !!repositories.get(path)?.gone) && !statsOf(marker),
        });
      else repositories.delete(path);
    }
  }

  const abouts = await readAbouts(
    store,
    spans.flatMap(({ from, to }) => [from, to]),
    signal,
  );
  const named = [...new Set(abouts.flatMap(({ named }) => named))].map((key) => pathOf(root, key));
  let present = await keep(named, BACKLOG_MS);
  let now = await listFiles(store, present.tree, signal);
  if (present.about.backlog && isUnreadInTheWay(root, parts, now)) {
    present = await keep(named);
    now = await listFiles(store, present.tree, signal);
  }
  const plan = new Plan(store, now, present.about.gaps);
  const folders: Listing["folders"] = new Map();
  let files: Listing["files"] = new Map();
  for (const { from, to, keys } of parts) {
    const [before, after] = await Promise.all([listFiles(store, from, signal), listFiles(store, to, signal)]);
    await plan.takeBack([...keys], before, after, signal);
    for (const [key, mode] of before.folders) folders.set(key, mode);
    ({ files } = before);
  }
  const steps = plan.finish();
  for (const { key } of steps) if (doubtful?.has(pathOf(root, key))) plan.conflicts.add(key);

  const gone = [...repositories].filter(([, one]) => one.gone).sort(([a], [b]) => a.length - b.length);
  const applied = !dryRun && (force === true || plan.conflicts.size === 0);
  if (applied && steps.length + gone.length > 0) {
    if (plan.conflicts.size > 0) store.record(present.tree, { pinned: true });
    onStart?.(
      store.keyOf(present.tree),
      steps.map(({ key }) => pathOf(root, key)),
    );
    await applySteps(store, root, steps, { files, folders }, signal);
    for (const [path, { history }] of gone)
      await rebuildRepository(store, history, path, { standalone: false, signal });
  }
  const toPaths = (keys: Set<Key>): string[] => Array.from(keys, (key) => pathOf(root, key));
  return {
    applied,
    files: steps.map(({ key, version }) => ({
      path: pathOf(root, key),
      how: !version ? "deleted" : plan.merged.has(key) && !plan.conflicts.has(key) ? "merged" : "restored",
    })),
    conflicts: toPaths(plan.conflicts),
    blocked: toPaths(plan.blocked),
    evicted: toPaths(plan.evicted),
    rebuilt: gone.map(([path, { history }]) => ({
      path,
      shallow: !history.pointer && history.shallow.length > 0,
    })),
    untouched: [...repositories].flatMap(([path, one]) => (one.gone ? [] : path)),
  };
}

/** Whether something that `now` lacks stands where a file is to be written. */
function isUnreadInTheWay(root: string, parts: readonly Part[], now: Listing): boolean {
  const disk = new Disk(root);
  const isInTheWay = (key: Key): boolean =>
    [...upwardsFrom(key)].some(
      (one) => !now.files.has(one) && (one === key || !disk.folder(one)) && disk.look(one),
    );
  return parts.some(({ keys }) => [...keys].some(isInTheWay));
}

/** Writes out the root as a snapshot has it, with its repositories. Gives the files whose content is evicted. */
export async function writeOut(
  store: Store,
  tree: string,
  folder: string,
  signal: AbortSignal,
): Promise<string[]> {
  const stats = statsOf(folder, true);
  if (stats && !(stats.isDirectory() && readdirSync(folder).length === 0))
    throw new InputError(`${folder} is not empty. Name a new folder.`);
  const listing = await listFiles(store, tree, signal);
  const files = [...listing.files].filter(([key]) => !isAbsolute(key));
  const here = await store.measure([...new Set(files.map(([, { blob }]) => blob))], { signal });
  const steps = files.flatMap(([key, version]) => (here.has(version.blob) ? { key, version } : []));
  await applySteps(store, folder, steps, listing, signal);
  for (const content of await store.read(listing.histories, { signal })) {
    const history = content && parseHistory(content);
    if (history && !isAbsolute(history.key))
      await rebuildRepository(store, history, pathOf(folder, history.key), { standalone: true, signal });
  }
  return files.flatMap(([key, { blob }]) => (here.has(blob) ? [] : pathOf(folder, key)));
}
