import { isFolder } from "../paths.ts";
import { listObjects, parseHistory } from "./history.ts";
import { asLines, linesOf } from "./keys.ts";
import { readState } from "./state.ts";
import type { SnapshotRecord, Store } from "./store.ts";

const IDLE_AFTER_MS = 3_600_000;
/** Less frees nothing. It also spares the few digits of a mode, which some file may hold too. */
const MIN_CANDIDATE_BYTES = 32;

/**
 * - `passing` came and went between the first snapshot and the latest, as a build's output or an agent's drafts do.
 * - `idle` is what a project that is not in use holds at present. It is read again when the project is next used.
 * - `precious` was there before any recorded action, or is known to be the only copy of someone's work.
 */
export type Worth = "passing" | "idle" | "precious";

/** A file's content, which may be evicted by itself. The snapshots that had it keep their other files. */
export interface Candidate {
  blob: string;
  bytes: number;
  worth: Worth;
  /** How many versions of the same file are worth more. */
  rank: number;
}

export interface Survey {
  store: Store;
  records: SnapshotRecord[];
  held: string[];
  /** Every object that is to stay. */
  live: Set<string>;
  candidates: Candidate[];
}

/** Each object counts as part of the most valuable snapshot that has it. The present files of a project in use stay. */
export async function survey(store: Store, signal: AbortSignal): Promise<Survey> {
  const records = store.records();
  const isIdle = Date.now() - (records[0]?.time ?? 0) > IDLE_AFTER_MS;
  const present = !isFolder(store.root) ? "precious" : isIdle ? "idle" : undefined;
  const worths = new Map<string, Worth | undefined>();
  const add = (tree: string | undefined, worth: Worth | undefined): void => {
    if (tree && store.has(tree) && !worths.has(tree)) worths.set(tree, worth);
  };
  const held = store.listHeld();
  for (const tree of held) add(tree, undefined);
  for (const tree of [readState(store).tree, records[0]?.tree]) add(tree, present);
  for (const { tree, pinned } of records) if (pinned) add(tree, "precious");
  add(records.at(-1)?.tree, "precious");
  for (const { tree } of records) add(tree, "passing");

  const args = ["rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin"];
  const live = new Set<string>();
  const contents = new Map<string, Pick<Candidate, "worth" | "rank">>();
  const ranks = new Map<string, number>();
  const histories: string[] = [];
  let worth: Worth | undefined;
  for (const line of linesOf(await store.git(args, { signal, input: asLines(worths.keys()) }))) {
    const [id, path] = [line.slice(0, 40), line.slice(41)];
    live.add(id);
    if (worths.has(id)) worth = worths.get(id);
    else if (path.startsWith("repositories/")) histories.push(id);
    else if (/^(?:files|named)\//.test(path)) {
      const rank = ranks.get(path) ?? 0;
      ranks.set(path, rank + 1);
      if (worth) contents.set(id, { worth, rank });
    }
  }
  for (const id of await listHistories(store, histories, signal)) {
    if (!present) contents.delete(id);
    else if (!live.has(id) || contents.get(id)?.worth === "passing")
      contents.set(id, { worth: present, rank: 0 });
    live.add(id);
  }

  const check = ["cat-file", "--buffer", "--batch-check=%(objectname) %(objecttype) %(objectsize:disk)"];
  const candidates = linesOf(await store.git(check, { signal, input: asLines(contents.keys()) })).flatMap(
    (line) => {
      const [blob = "", type, bytes] = line.split(" ");
      const content = contents.get(blob);
      return content && type === "blob" && Number(bytes) >= MIN_CANDIDATE_BYTES
        ? { blob, bytes: Number(bytes), ...content }
        : [];
    },
  );
  return { store, records, held, live, candidates };
}

async function listHistories(store: Store, blobs: string[], signal: AbortSignal): Promise<string[]> {
  const histories = (await store.read(blobs, { signal })).flatMap((content) =>
    content ? parseHistory(content) : [],
  );
  const commits = [...new Set(histories.flatMap((history) => history.commits))];
  return listObjects(
    store,
    { commits, objects: histories.flatMap((history) => history.objects) },
    { signal },
  );
}
