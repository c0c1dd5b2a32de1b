import { join } from "node:path";
import { ignoreDiskFull } from "../../errors.ts";
import { sumOf } from "../../lists.ts";
import type { History } from "./history.ts";
import { type ActionChanges, droppedBy, type PastAction } from "./timeline.ts";

/** With more files than this, an action's lines are not counted. */
const MAX_COUNTED_FILES = 500;

/** What one action changed, with paths as they are shown. */
export interface Summary {
  action: PastAction;
  deleted: string[];
  changed: string[];
  added: string[];
  /** From a repository, such as "a stash". */
  dropped: string[];
  /** Of the files above, those that another agent may have changed. */
  shared: string[];
  lines: { added: number; removed: number } | undefined;
}

export async function summarise(
  { snapshots, signal, show }: History,
  changes: ActionChanges,
): Promise<Summary> {
  const { action, files, repositories } = changes;
  const named = (before: boolean, after: boolean): string[] =>
    files.flatMap((file) => (!!file.before === before && !!file.after === after ? show(file.path) : []));
  const gone = repositories.flatMap(({ path, after }) => (after ? [] : show(join(path, ".git"))));
  const all =
    files.length > MAX_COUNTED_FILES
      ? []
      : await snapshots.countLines(action.span.from, files, signal).catch(ignoreDiskFull);
  const counts = (all ?? []).filter((count) => typeof count === "object");
  const lines = {
    added: sumOf(counts, ({ added }) => added),
    removed: sumOf(counts, ({ removed }) => removed),
  };
  return {
    action,
    deleted: [...named(true, false), ...gone],
    changed: named(true, true),
    added: named(false, true),
    dropped: droppedBy(changes).map(({ path, what }) =>
      path === action.root ? what : `${what} in ${show(path)}`,
    ),
    shared: Array.from(changes.shared, show),
    lines: lines.added + lines.removed > 0 ? lines : undefined,
  };
}

/** The latest actions, and whether there are more. */
export async function summariseLatest(
  history: History,
  { limit, ...filter }: { limit: number; paths?: readonly string[]; everywhere?: boolean },
): Promise<{ summaries: Summary[]; hasMore: boolean }> {
  const summaries: Summary[] = [];
  for await (const changes of history.list(filter)) {
    if (summaries.length === limit) return { summaries, hasMore: true };
    summaries.push(await summarise(history, changes));
  }
  return { summaries, hasMore: false };
}
