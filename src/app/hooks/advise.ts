import { resolve } from "node:path";
import { messageOf } from "../../errors.ts";
import { CONTINUE_OPENING } from "../../harnesses/answers.ts";
import type { Advice, Harness, HookEvent } from "../../harnesses/harness.ts";
import { log } from "../../log.ts";
import type { WorkingAgent } from "../../session/callers.ts";
import type { Journal } from "../../session/journal.ts";
import { isOurs } from "../../session/recorded.ts";
import { LiveSession } from "../../session/session.ts";
import { isWatching } from "../../settings/sections/hooks.ts";
import { journalOf } from "../journal.ts";
import type { Call } from "../tool.ts";
import { type Assessment, joined, merged } from "./assessment.ts";
import { heldUntilStop } from "./notices.ts";

/** What came of one event. */
export interface Report extends Assessment {
  verdict: "silence" | "flag" | "hold";
  advice: Advice;
  suppressed: boolean;
}

const BOUNDARIES = { before: "action", after: "batch", stop: "turn" };

/** The one path from a hook's event to our advice, whichever door the event came by. */
export async function advise(harness: Harness, event: HookEvent, hook: Call): Promise<Report> {
  const { runtime, settings, signal } = hook;
  const arrived = performance.now();
  if (event.type !== "prompt") hook.note({ boundary: BOUNDARIES[event.type], verdict: "silence" });
  const resolved = { ...event, transcript: event.transcript && resolve(runtime.cwd, event.transcript) };
  const session = new LiveSession(journalOf(runtime), resolved, signal);
  const agent: WorkingAgent = {
    ...session.speaker,
    harness: harness.id,
    folder: resolve(runtime.cwd, event.cwd ?? ""),
    model: event.model ?? null,
    transcript: resolved.transcript ?? null,
  };
  const lab: Call["lab"] = async () =>
    (await import("../caller-lab.ts")).findLabOfAgent(harness, agent, runtime);
  const call = { ...hook, lab };
  const found = await assess(harness, await located(harness, resolved), session, call);
  const assessment = await withWatch(found, resolved, session, call, arrived);

  const { signals, alarm, context, notice, failOpen = false } = assessment;
  const kind = alarm?.hold ? "hold" : "flag";
  const raised = settings.BACKSIGHT_OBSERVE ? undefined : alarm;
  const verdict = raised ? kind : "silence";
  const suppressed = !raised && signals.length > 0;
  call.note({ fail_open: failOpen });
  if (event.type !== "prompt")
    call.note({ verdict, signals: signals.map((found) => found.kind), suppressed });
  if (alarm && !raised) call.note({ observed: kind });
  const tell = joined(raised?.tell, context);
  const shown = harness.noticesOnlyAtStop ? await heldUntilStop(notice, event, session) : notice;
  const advice = { hold: raised?.hold, tell, notice: shown };
  await trackCaller(event, advice, agent, session.journal);
  return { ...assessment, verdict, suppressed, advice };
}

/** Leaves word of who is at work, from which the server learns whose model a tool call comes from. */
async function trackCaller(
  event: HookEvent,
  { tell }: Advice,
  agent: WorkingAgent,
  journal: Journal,
): Promise<void> {
  if (event.type === "prompt") await journal.noteCaller(agent);
  if (event.type === "before" && isOurs(event.call.action))
    await journal.noteCaller(agent, event.call.action);
  if (event.type === "after")
    for (const { action } of event.calls) if (isOurs(action)) await journal.forgetCaller(agent, action);
  if (event.type === "stop" && !tell) await journal.forgetCaller(agent);
}

async function located(harness: Harness, event: HookEvent): Promise<HookEvent> {
  if (event.type !== "before" || !event.transcript) return event;
  const call = await harness
    .locate?.(event.call, event.transcript)
    .catch((error: unknown) => log.debug(messageOf(error)));
  return call ? { ...event, call } : event;
}

/** Adds what the watchdog has found since the last event. A push and a stop consult it themselves. */
async function withWatch(
  found: Assessment,
  event: HookEvent,
  session: LiveSession,
  call: Call,
  arrived: number,
): Promise<Assessment> {
  const isNext =
    event.type === "after" || (event.type === "prompt" && !event.text.startsWith(CONTINUE_OPENING));
  if (!isNext || !isWatching(call.settings)) return found;
  return merged(found, await (await import("../watch/events.ts")).atEvent(event, session, call, arrived));
}

async function assess(
  harness: Harness,
  event: HookEvent,
  session: LiveSession,
  call: Call,
): Promise<Assessment> {
  switch (event.type) {
    case "prompt":
      return (await import("./prompt.ts")).assessPrompt(event, session, call);
    case "before":
      return (await import("./before.ts")).assessAction(harness, event, session, call);
    case "after":
      return (await import("./after.ts")).assessResults(event, session, call);
    case "stop":
      return (await import("./stop.ts")).assessStop(event, session, call);
  }
}
