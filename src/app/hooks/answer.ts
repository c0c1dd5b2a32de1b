import { InputError } from "../../errors.ts";
import { type Fields, stringOf } from "../../harnesses/fields.ts";
import { type Harness, HOOK_TOOLS, type HookEvent } from "../../harnesses/harness.ts";
import { DEFAULT_HARNESS, harnessNamed } from "../../harnesses/list.ts";
import { log } from "../../log.ts";
import { openCall } from "../call.ts";
import type { Runtime } from "../runtime.ts";
import type { Call } from "../tool.ts";
import { advise, type Report } from "./advise.ts";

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
  const report = await advise(harness, event, call);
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
  const tool = HOOK_TOOLS[event.type];
  const { call, fail, end } = openCall(tool, runtime, { signal, client: harness.id, folder: event.cwd });
  try {
    noteCaller(call, harness.id, event.sessionId);
    return harness.encode(event, (await advise(harness, event, call)).advice);
  } catch (error) {
    log.warn(`${tool} stayed silent: ${fail(error).text}`);
    call.note({ fail_open: true });
    return {};
  } finally {
    end();
  }
}

/** From this, `doctor` tells when each hook last fired. */
function noteCaller(call: Call, harness: string | undefined, session: string): void {
  call.note({ harness: harness ?? null, client: call.client ?? null, hook_session: session });
}
