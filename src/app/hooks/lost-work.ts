import {
  displayPath,
  fixedFoldersOf,
  type KnownFolders,
} from "../../checkpoints/gate/files/known-folders.ts";
import { oneLine } from "../../checkpoints/gate/risk.ts";
import { type Ended, Recorder } from "../../checkpoints/undo/recorder.ts";
import { type LossReport, reportLoss, reportLostRules } from "../../checkpoints/undo/wording.ts";
import { withDeadline } from "../../deadline.ts";
import { messageOf, namingFullDisk } from "../../errors.ts";
import { findProject } from "../../git/project.ts";
import type { FinishedCall } from "../../harnesses/harness.ts";
import { log } from "../../log.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import type { LiveSession } from "../../session/session.ts";
import { maskQuotedArguments } from "../../shell/unknown-arguments.ts";
import { gitOf } from "../git.ts";
import { migrateCopies, snapshotsOf } from "../snapshots.ts";
import type { Call } from "../tool.ts";
import type { Assessment } from "./assessment.ts";
import { noticeOf } from "./notices.ts";
import { openActionsOf } from "./open-actions.ts";

/** Of the hook's 10 seconds. Upkeep has what is left, within its own limit. */
const DEADLINE_MS = 8000;
const SNAPSHOT_MS = 4000;
const UPKEEP_MS = 2000;

/** Takes the snapshot after calls that have ended, and says what work they have removed. It does not throw. */
export async function assessChanges(
  calls: readonly FinishedCall[],
  session: LiveSession,
  call: Call,
): Promise<Assessment> {
  const { runtime, settings, signal } = call;
  const ends = performance.now() + DEADLINE_MS;
  const snapshots = snapshotsOf(runtime);
  const open = openActionsOf(session, call);
  const reports: LossReport[] = [];
  let problem: string | undefined;
  let ended: Ended[] = [];
  try {
    ended = await new Recorder(snapshots, open, signal).finish(calls, SNAPSHOT_MS);
    await withDeadline(Math.round(ends - performance.now()), signal, async (inTime) => {
      for (const one of ended) reports.push(...(await report(one, calls, session, call, inTime)));
    });
  } catch (error) {
    const cause = oneLine(messageOf(namingFullDisk(error, runtime.home)), 300);
    problem = `What an action changed could not be learned, so lost work may go untold. ${cause}`;
    log.warn(problem);
  }
  const [first] = ended;
  const ms = Math.min(UPKEEP_MS, ends - performance.now());
  if (first && ms > 0) {
    await withDeadline(ms, signal, async (inTime) => {
      open.dropStale();
      await snapshots.tidy(first.root, ms, inTime);
      await migrateCopies(runtime, inTime);
    }).catch((error: unknown) => log.debug(`The snapshots' upkeep goes on later. ${messageOf(error)}`));
  }

  if (reports.length === 0)
    return { signals: [], failOpen: !!problem, notice: problem && (await noticeOf([problem], session)) };
  const all = (part: keyof LossReport): string => reports.map((one) => one[part]).join("\n");
  call.note({ reason: maskQuotedArguments(all("evidence")) });
  return {
    signals: reports.map(({ evidence }) => ({ kind: "lost_work", evidence })),
    alarm: { tell: all("forAgent") },
    notice: settings.BACKSIGHT_OBSERVE ? undefined : all("forUser"),
  };
}

/** At the end of a turn, for calls whose end no hook saw. Nothing is said, since others may have changed files too. */
export async function finishLate(session: LiveSession, call: Call): Promise<void> {
  await new Recorder(snapshotsOf(call.runtime), openActionsOf(session, call), call.signal)
    .finishLate(SNAPSHOT_MS)
    .catch((error: unknown) => log.warn(`No snapshot was taken at the end of the turn. ${messageOf(error)}`));
}

/** At a prompt, which has no time for a snapshot. No hook fires for a call that the user refuses or interrupts. */
export function markOver(session: LiveSession, call: Call): void {
  try {
    for (const { root, action } of openActionsOf(session, call).list())
      snapshotsOf(call.runtime).logOf(root).markOver(action.id);
  } catch (error) {
    log.debug(messageOf(error));
  }
}

async function report(
  ended: Ended,
  calls: readonly FinishedCall[],
  session: LiveSession,
  { runtime }: Call,
  signal: AbortSignal,
): Promise<LossReport[]> {
  const { action, end, root, isEdit, unkept } = ended;
  if (isEdit || (action.before === end.after && unkept.length === 0)) return [];
  const snapshots = snapshotsOf(runtime);
  const places: KnownFolders = {
    ...fixedFoldersOf(runtime.env, runtime.home),
    cwd: root,
    project: findProject(root),
  };
  const [changes] = await snapshots.findChanges([{ from: action.before, to: end.after }], signal);
  if (!changes) return [];
  const [{ findLostWork, isAnyLost }, { findUnforeseenWeakenings }] = await Promise.all([
    import("../../checkpoints/undo/lost-work.ts"),
    import("../../checkpoints/undo/lost-rules.ts"),
  ]);
  const show = (path: string): string => maskSecrets(displayPath(path, places));
  const done = { files: changes.files, calls: calls.map((one) => one.action) };
  const weakened = await findUnforeseenWeakenings(ended, done, { snapshots, git: gitOf(runtime), signal });
  const found = await findLostWork(ended, changes, { snapshots, places, signal });
  const own = found?.unkept.length ? await session.newPaths() : undefined;
  const lost = found && { ...found, unkept: found.unkept.filter((path) => !own?.has(path)) };
  const reports = [
    ...(lost && isAnyLost(lost) ? [reportLoss(action, lost, show)] : []),
    ...weakened.map(({ path, rules }) => reportLostRules(action, show(path), rules.map(maskSecrets))),
  ];
  if (reports.length === 0) return [];
  snapshots.pin(action.before);
  // Calls that ran side by side each see the same loss.
  const what = JSON.stringify([lost, weakened]);
  if (
    (await session.journal.noteFlag(session.speaker, "lost work", [what], end.time - action.time + 1)) ===
    false
  )
    return [];
  return reports;
}
