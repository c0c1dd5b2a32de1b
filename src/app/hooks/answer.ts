import { InputError } from "../../errors.ts";
import { type Fields, stringOf } from "../../harnesses/fields.ts";
import { type Harness, HOOK_TOOLS, type HookEvent } from "../../harnesses/harness.ts";
import { DEFAULT_HARNESS, harnessNamed } from "../../harnesses/list.ts";
import { log } from "../../log.ts";
import { LiveSession } from "../../session/session.ts";
import { openCall } from "../call.ts";
import { journalOf } from "../journal.ts";
import type { Runtime } from "../runtime.ts";
import type { Call } from "../tool.ts";
import { advise, type Report } from "./advise.ts";
import { keepTaken, takeEvent } from "./once.ts";

const SILENCE: Report = { verdict: "silence", signals: [], advice: {}, suppressed: false };

/** Answers a call of a hook's tool. */
export async function answerCall(
  harnessId: string | undefined,
  type: HookEvent["type"],
  payload: Fields,
  call: Call,
): Promise<Report & { answer: Fields }> {
  noteCaller(call, harnessId, stringOf(payload["session_id"]));
  const harness = harnessNamed(harnessId) ?? DEFAULT_HARNESS;
  const name = Object.keys(harness.events).find((candidate) => harness.events[candidate] === type);
  const event = name && harness.decode(name, payload);
  if (!event) throw new InputError(`${harness.name} has no hook for ${HOOK_TOOLS[type]}.`);
  const { home, settings } = call.runtime;
  const report = takeEvent(home, event, `server ${stringOf(payload["scope"])}`, settings.BACKSIGHT_OBSERVE)
    ? await advise(harness, event, call)
    : SILENCE;
  // The caller need not be the default harness, and every one of them continues a turn for a block.
  const answer = !harnessId && type === "stop" ? {} : harness.encode(event, report.advice);
  return { ...report, answer };
}

/** Answers an event that came to `backsight hook`. Whatever goes wrong is recorded, and answered with silence. */
export async function answerEvent(
  harness: Harness,
  event: HookEvent,
  runtime: Runtime,
  signal: AbortSignal,
): Promise<Fields> {
  const speaker = { session: event.sessionId, agent: event.agentId ?? "" };
  if (event.type === "stop" && event.replyOnly) {
    await journalOf(runtime).noteReply(speaker, event.message);
    return {};
  }
  const isPreview = event.type === "stop" && event.tentative;
  const tool = HOOK_TOOLS[event.type];
  const { call, fail, end } = openCall(tool, runtime, { signal, client: harness.id, folder: event.cwd });
  try {
    if (isPreview) {
      const session = new LiveSession(journalOf(runtime), event, signal);
      return harness.encode(event, {
        tell: await (await import("./stop.ts")).previewStop(event, session, call),
      });
    }
    noteCaller(call, harness.id, event.sessionId);
    const { advice } = await advise(harness, event, call);
    if (advice.hold?.question) keepTaken(runtime.home, event);
    if (event.type !== "after" || !event.unheard) return harness.encode(event, advice);
    if (advice.tell) await journalOf(runtime).owe(speaker, advice.tell);
    return {};
  } catch (error) {
    log.warn(`${tool} stayed silent: ${fail(error).text}`);
    call.note({ fail_open: true });
    return {};
  } finally {
    if (!isPreview) end();
  }
}

/** From this, `doctor` tells when each hook last fired. */
function noteCaller(call: Call, harness: string | undefined, session: string): void {
  call.note({ harness: harness ?? null, client: call.client ?? null, hook_session: session });
}
