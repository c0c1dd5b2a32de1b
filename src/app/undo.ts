import { resolve } from "node:path";
import { summariseLatest } from "../checkpoints/undo/summary.ts";
import { undo } from "../checkpoints/undo/undo.ts";
import { describeChanges, describeLeftovers } from "../checkpoints/undo/wording.ts";
import { firstFew } from "../text.ts";
import { openHistory } from "./snapshots.ts";
import type { Call } from "./tool.ts";

const MAX_ACTIONS = 10;
const MAX_PATHS = 100;

interface UndoRequest {
  action?: string | undefined;
  paths: string[];
  force: boolean;
  cwd?: string | undefined;
}

type UndoResult =
  | { status: "listed"; actions: { id: string; time: string; action: string; changes: string }[] }
  | { status: "conflict"; conflicts: string[]; notes: string[] }
  | {
      status: "undone" | "partly_undone";
      restored: string[];
      deleted: string[];
      conflicts: string[];
      undo_id: string | undefined;
      notes: string[];
    };

/** Takes back an action or paths for the agent or, given neither, lists the latest actions. */
export async function undoOrList(
  { action, paths: typed, force, cwd = "" }: UndoRequest,
  { runtime, signal, note }: Call,
): Promise<UndoResult> {
  const history = await openHistory(runtime, resolve(runtime.cwd, cwd), signal);
  // A file may be named "last".
  const [target, ...rest] = action ? [action, ...typed] : typed.map((path) => history.pathOf(path));
  if (!target) {
    const { summaries } = await summariseLatest(history, { limit: MAX_ACTIONS });
    const actions = summaries.map((summary) => {
      const { id, time, label } = summary.action;
      return {
        id,
        time: new Date(time).toISOString(),
        action: label,
        changes: describeChanges(summary),
      };
    });
    return { status: "listed", actions };
  }

  const undone = await undo(history, { target, paths: rest }, { force });
  const { applied, files, rebuilt, blocked, evicted, shared, id } = undone;
  const some = (all: string[]): string[] => firstFew(all.map(history.show), MAX_PATHS);
  const conflicts = some(undone.conflicts);
  note({ applied, files: files.length });
  if (!applied) {
    const advice = "Nothing was written. Ask the user before using force, or leave these files out of paths.";
    return { status: "conflict", conflicts, notes: [advice] };
  }
  const restored = files.flatMap(({ path, how }) => (how === "deleted" ? [] : path));
  return {
    status: blocked.length + evicted.length + shared.length > 0 ? "partly_undone" : "undone",
    restored: some([...restored, ...rebuilt.map(({ path }) => `${path}/.git`)]),
    deleted: some(files.flatMap(({ path, how }) => (how === "deleted" ? path : []))),
    conflicts,
    undo_id: id,
    notes: describeLeftovers(undone, history.show),
  };
}
