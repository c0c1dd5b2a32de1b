// Brings up the memories that bear on what the agent has in hand. While there are none, it loads nothing more.
import { messageOf } from "../../errors.ts";
import { log } from "../../log.ts";
import { hasMemories } from "../../memory/selection.ts";
import type { LiveSession } from "../../session/session.ts";
import type { InHand } from "../reminders.ts";
import type { Call } from "../tool.ts";

/** What to tell the agent, if anything. `read` is called only if a memory exists. It never throws. */
export async function remind(
  read: () => InHand | undefined,
  cwd: string | undefined,
  session: LiveSession,
  call: Call,
): Promise<string | undefined> {
  if (call.settings.BACKSIGHT_OBSERVE) return undefined;
  try {
    const inHand = (await call.runtime.store.read(hasMemories, { waitMs: 0 })) && read();
    if (!inHand) return undefined;
    return await (await import("../reminders.ts")).reminderFor(inHand, cwd, session.key, call);
  } catch (error) {
    log.debug(`No memory was looked up for this call. ${messageOf(error)}`);
    return undefined;
  }
}
