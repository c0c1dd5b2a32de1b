import { evidenceOf, type Raised } from "../../checkpoints/watch/wording.ts";
import { withDeadline } from "../../deadline.ts";
import { messageOf } from "../../errors.ts";
import { log } from "../../log.ts";
import { whyUnwatched } from "../../settings/sections/hooks.ts";
import type { Assessment, Signal } from "../hooks/assessment.ts";
import type { Call } from "../tool.ts";

export const NOTHING: Assessment = { signals: [] };

/** Whatever goes wrong here must not cost the event its other advice. */
export async function guarded(
  ms: number,
  call: Call,
  work: (call: Call) => Promise<Assessment>,
): Promise<Assessment> {
  if (whyUnwatched(call.settings) || ms <= 0) return NOTHING;
  try {
    return await withDeadline(ms, call.signal, (signal) => work({ ...call, signal }));
  } catch (error) {
    call.signal.throwIfAborted();
    log.warn(`The watchdog could not run. ${messageOf(error)}`);
    return { signals: [], failOpen: true };
  }
}

/** Puts their evidence in the call's record, and gives their signals. */
export function noteRaised(raised: readonly Raised[], call: Call): Signal[] {
  if (raised.length > 0)
    call.note({ reason: raised.map(({ objection }) => evidenceOf(objection)).join(" ") });
  return raised.map(({ objection, memory }) => {
    const kind = objection.kind === "contradiction" ? "self_contradiction" : "objection";
    return { kind: memory ? "preference_violation" : kind, evidence: evidenceOf(objection, memory) };
  });
}
