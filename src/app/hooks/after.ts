import { WINDOW } from "../../checkpoints/loops/attempts.ts";
import { findLoop, loopMessage, subjectsOf } from "../../checkpoints/loops/detect.ts";
import { lastTurn } from "../../checkpoints/turn/last-turn.ts";
import type { AfterEvent } from "../../harnesses/harness.ts";
import type { Step } from "../../harnesses/steps.ts";
import type { LiveSession } from "../../session/session.ts";
import { maskQuotedArguments } from "../../shell/unknown-arguments.ts";
import type { Call } from "../tool.ts";
import { type Assessment, joined, merged } from "./assessment.ts";
import { errorsIn } from "./errors.ts";
import { openActionsOf } from "./open-actions.ts";
import { remind } from "./remind.ts";

/** Enough for the calls that a loop is looked for in, and the messages among them. */
const RECENT_STEPS = WINDOW + 20;

export async function assessResults(
  event: AfterEvent,
  session: LiveSession,
  call: Call,
): Promise<Assessment> {
  if (openActionsOf(session, call).list().length === 0) return assessProgress(event, session, call);
  const changes = await (await import("./lost-work.ts")).assessChanges(event.calls, session, call);
  // Word of lost work must not depend on a transcript being readable.
  const progress = await assessProgress(event, session, call).catch((error: unknown): Assessment => {
    if (!changes.alarm && !changes.notice) throw error;
    return { signals: [] };
  });
  return merged(changes, progress);
}

async function assessProgress(
  { calls, cwd }: AfterEvent,
  session: LiveSession,
  call: Call,
): Promise<Assessment> {
  const { journal, speaker } = session;
  const { owed, unrefused = [] } = (calls.length > 0 && (await journal.noteResults(speaker, calls))) || {};
  if (unrefused.length > 0) await (await import("./approvals.ts")).noteApprovals(unrefused, session, call);
  const reminder = await remind(() => errorsIn(calls), cwd, session, call);
  const context = joined(...(owed ?? []), reminder);
  if (owed && isSurelyHealthy((await session.recorded(RECENT_STEPS)).steps)) return { signals: [], context };

  const loop = findLoop((await session.read({ most: RECENT_STEPS })).steps);
  if (!loop) return { signals: [], context };
  const signals = [{ kind: loop.kind, evidence: loop.evidence }];
  if (!(await journal.noteFlag(speaker, "loop", subjectsOf(loop)))) return { signals, context };
  call.note({ reason: maskQuotedArguments(loop.evidence) });
  return { signals, context, alarm: { tell: loopMessage(loop) } };
}

/** Whether hooks saw all that matters of this turn, and no loop. A transcript could then only excuse one. */
function isSurelyHealthy(steps: readonly Step[]): boolean {
  const turn = lastTurn(steps);
  const [first] = turn;
  const whole = steps.length >= RECENT_STEPS || (first?.type === "message" && first.role === "user");
  const known = turn.every(
    (step) => step.type !== "call" || (step.status !== "unknown" && step.status !== "pending"),
  );
  return whole && known && !findLoop(steps);
}
