import { resolve } from "node:path";
import { openHistory } from "../../app/snapshots.ts";
import { listed } from "../../checkpoints/gate/risk.ts";
import type { History } from "../../checkpoints/undo/history.ts";
import { select, type Target, undo } from "../../checkpoints/undo/undo.ts";
import { describeLeftovers } from "../../checkpoints/undo/wording.ts";
import { InputError } from "../../errors.ts";
import { firstFew } from "../../text.ts";
import { print } from "../output.ts";
import type { Session } from "../session.ts";

const MAX_SHOWN = 200;

const VERBS = {
  restored: ["Restored", "Would restore"],
  merged: ["Reverted, keeping later edits:", "Would revert, keeping later edits:"],
  deleted: ["Deleted", "Would delete"],
} as const;

/** Exits with 1 if it could not take back all that was asked. */
export async function runUndo(
  { runtime, signal }: Session,
  target: Target,
  { into, ...options }: { dryRun?: boolean; force?: boolean; into?: string },
): Promise<number> {
  const history = await openHistory(runtime, runtime.cwd, signal);
  if (into !== undefined) {
    if (options.dryRun || target.paths.length > 0)
      throw new InputError("--into writes out the whole project, so it takes neither paths nor --dry-run.");
    return writeOut(history, target, resolve(runtime.cwd, into));
  }
  const { show } = history;
  const undone = await undo(history, target, options);
  const { applied, files, rebuilt, conflicts, blocked, evicted, shared, id } = undone;
  const inTheWay = listed(conflicts.map(show), 20);
  if (!applied && !options.dryRun) {
    print(`Nothing was changed, since that would overwrite later work in ${inTheWay}.`);
    print("To go ahead, add --force: the later work is kept first. Or name only the other files.");
    return 1;
  }
  const repositories = rebuilt.map(({ path }) => ({ path: `${path}/.git`, how: "restored" as const }));
  const lines = [...files, ...repositories].map(
    ({ path, how }) => `${VERBS[how][applied ? 0 : 1]} ${show(path)}`,
  );
  const isWhole = blocked.length + evicted.length + shared.length === 0;
  const report = [
    ...firstFew(lines, MAX_SHOWN),
    lines.length === 0 && isWhole && "The files are already as they were.",
    conflicts.length > 0 &&
      (applied
        ? `What was there has been kept: ${inTheWay}`
        : `That would overwrite later work in ${inTheWay}.`),
    ...describeLeftovers(undone, show),
    id && `To take this back: backsight undo ${id}`,
  ];
  print(report.filter(Boolean).join("\n"));
  return isWhole ? 0 : 1;
}

async function writeOut(history: History, target: Target, folder: string): Promise<number> {
  const actions = await select(history, target);
  const { span, root, isCopy } = actions.at(-1) ?? actions[0];
  if (isCopy) throw new InputError("That is a copy of a few files, and not of a project. Leave --into out.");
  const evicted = await history.snapshots.writeOut(span.from, folder, history.signal);
  print(`Wrote ${root}, as it was before, to ${folder}`);
  if (evicted.length > 0) print(`No longer kept, since the size limit was reached: ${listed(evicted, 20)}`);
  return evicted.length > 0 ? 1 : 0;
}
