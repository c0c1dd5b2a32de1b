import { resolve } from "node:path";
import type { GateDecision } from "../../checkpoints/gate/gate.ts";
import { describeWithQuote, recordOf } from "../../checkpoints/gate/message.ts";
import type { BeforeEvent, Harness } from "../../harnesses/harness.ts";
import type { Action } from "../../harnesses/steps.ts";
import { isOurs } from "../../session/recorded.ts";
import type { LiveSession } from "../../session/session.ts";
import type { Plan } from "../../shell/action.ts";
import { isReadOnly } from "../../shell/read-only.ts";
import { gateOf } from "../gate.ts";
import type { Call } from "../tool.ts";
import { type Assessment, joined, type Signal } from "./assessment.ts";
import type { ActionKeeper } from "./keep.ts";
import { noticeOf } from "./notices.ts";
import { remind } from "./remind.ts";

/** From the call's arrival. The hook has 10 seconds. */
const PUSH_WAIT_MS = 6000;
const MAX_SIGNALS = 8;

export async function assessAction(
  harness: Harness,
  event: BeforeEvent,
  session: LiveSession,
  call: Call,
): Promise<Assessment> {
  const { runtime, settings, signal } = call;
  const { journal, speaker } = session;
  const { id, action: asked } = event.call;
  const action = { ...asked, cwd: resolve(runtime.cwd, asked.cwd ?? "") };
  const cwd = resolve(runtime.cwd, event.cwd ?? "");
  const since = performance.now();
  const newKeeper = async (): Promise<ActionKeeper> =>
    new (await import("./keep.ts")).ActionKeeper(session, call, since);
  let keeper: ActionKeeper | undefined;
  const keeperFor = async (plan: Plan): Promise<ActionKeeper | undefined> =>
    mayChangeFiles(action, plan) ? (keeper = await newKeeper()) : undefined;
  const gate = await gateOf(runtime);
  const request = { action, cwd, session, signal };
  let ruling = await gate.admit(request, keeperFor);
  const push = ruling.hold ? undefined : await assessPush(ruling, session, call, since);
  const isHeld = (): boolean => Boolean(ruling.hold ?? push?.alarm) && !settings.BACKSIGHT_OBSERVE;
  // A check that only reads, such as `git diff --check`, needs a receipt too.
  if (
    !keeper &&
    action.kind === "shell" &&
    ruling.checks.some(({ command }) => action.command?.includes(command))
  ) {
    keeper = await newKeeper();
    await keeper.keep(ruling, []).catch(() => signal.throwIfAborted());
  }
  const unkept = await keeper?.start({ id, action: asked }, ruling, isHeld());
  // The gate counted on a copy. A permission has been used up, and stands.
  if (keeper?.unlogged && !isHeld() && !ruling.allowed)
    ruling = await gate.admit(request, async () => keeper);
  const { holds, hold, troubles, problems, newPaths } = ruling;
  const receipt = keeper && { actions: keeper.actions, transcript: event.transcript };
  const held = isHeld();
  const asking = held && hold?.question ? call.id : undefined;
  await journal.noteStart(speaker, { id, action }, { held, hold: asking, newPaths, receipt });
  noteDecision(ruling, call);
  if (push?.alarm) return push;

  const signals = (hold ? holds.slice(0, MAX_SIGNALS) : []).map(
    (result): Signal => ({
      kind: result.quote ? "memory_conflict" : result.rule.waits ? "unchecked_work" : "destructive_action",
      evidence: describeWithQuote(result),
    }),
  );
  const reminder =
    keeper && !hold ? await remind(() => ({ action, plan: ruling.plan }), cwd, session, call) : undefined;
  if (reminder && !harness.hearsBeforeCalls) await journal.owe(speaker, reminder);
  return {
    signals,
    alarm: hold && { hold },
    context: harness.hearsBeforeCalls ? reminder : undefined,
    notice: joined(await noticeOf([...problems, ...(keeper?.problems ?? [])], session), unkept),
    failOpen: troubles.length + (keeper?.problems.length ?? 0) > 0 && !hold,
  };
}

async function assessPush(
  { plan, places }: GateDecision,
  session: LiveSession,
  call: Call,
  since: number,
): Promise<Assessment | undefined> {
  if (!call.settings.BACKSIGHT_WATCH?.includes("commit")) return undefined;
  const ms = Math.max(0, PUSH_WAIT_MS - (performance.now() - since));
  return (await import("../watch/commits.ts")).beforePush({ plan, cwd: places.cwd, ms }, session, call);
}

function mayChangeFiles(action: Action, plan: Plan): boolean {
  return action.kind !== "poll" && action.kind !== "subagent" && !isOurs(action) && !isReadOnly(action, plan);
}

function noteDecision({ holds, muted, allowed, command }: GateDecision, { note, settings }: Call): void {
  const [first] = holds;
  if (first) note({ rule: first.rule.id, reason: recordOf(first), command: command() });
  if (holds.length > 1) note({ rules: holds.map(({ rule }) => rule.id) });
  if (first?.quote?.memoryId) note({ memory: first.quote.memoryId });
  if (allowed) note({ allowed });
  if (muted.length > 0 && !settings.BACKSIGHT_OBSERVE)
    note({ muted: muted.map(({ rule }) => rule.id), command: command() });
}
