import type { Snapshot } from "../../snapshots/describe.ts";
import type { Snapshots } from "../../snapshots/snapshots.ts";
import { readChanges, readTimeline } from "./timeline.ts";

const RECENT_ACTIONS = 10;

/** Whether these files were as committed until one of a session's latest commands changed them, and nothing since. */
export async function isOneCommandsDoing(
  snapshots: Snapshots,
  present: Snapshot,
  session: string,
  paths: readonly string[],
  signal: AbortSignal,
): Promise<boolean> {
  const wanted = new Set(paths);
  const recent = (await readTimeline(snapshots, present.root)).filter((action) => action.session === session);
  for await (const { action, files, shared } of readChanges(
    snapshots,
    recent.slice(0, RECENT_ACTIONS),
    signal,
  )) {
    const own = files.filter(({ path }) => wanted.has(path));
    if (own.length === 0) continue;
    // An edit is work that the agent was asked for, and a new file has nothing to go back to.
    if (
      own.length < wanted.size ||
      action.only ||
      action.unsure ||
      own.some(({ before, path }) => !before || shared.has(path))
    )
      return false;
    const [since] = await snapshots.findChanges([{ from: action.span.to, to: present.key }], signal);
    if (since?.files.some(({ path }) => wanted.has(path))) return false;
    const { to } = action.span;
    return (await snapshots.findOnlyCopies({ files: own, repositories: [] }, to, signal)).length === 0;
  }
  return false;
}
