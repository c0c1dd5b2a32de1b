import { hasAllowance, takeAllowance } from "../../checkpoints/turn/allowances.ts";
import { findPairs, lastTurn, outline, overcameFailure } from "../../checkpoints/turn/candidates.ts";
import type { Objection } from "../../checkpoints/turn/objection.ts";
import { askReviewer } from "../../checkpoints/turn/review.ts";
import { ConfigError, messageOf } from "../../errors.ts";
import type { EventSource } from "../../harnesses/harness.ts";
import type { Step } from "../../harnesses/steps.ts";
import { log } from "../../log.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { memoryOf } from "../memories.ts";
import { panelFor } from "../panels.ts";
import { projectOf } from "../project.ts";
import type { Call } from "../tool.ts";

const CAPTURES_PER_SESSION = 2;
const OUTLINED_STEPS = 30;

/** Asks a model about the turn, if anything in it is worth asking about and today's passes are not used up. */
export async function reviewTurn(
  { sessionId, cwd }: EventSource,
  finalMessage: string,
  steps: readonly Step[],
  call: Call,
): Promise<Objection[]> {
  const { runtime, settings, signal, meter } = call;
  const { store } = runtime;
  const passes = [`passes ${new Date().toDateString()}`, settings.BACKSIGHT_HOOK_PASSES_PER_DAY] as const;
  const captures = [`captures ${sessionId}`, CAPTURES_PER_SESSION] as const;
  if (!(await hasAllowance(store, ...passes))) return [];

  const [memories, project] = await Promise.all([memoryOf(runtime), projectOf(call, cwd, { hurried: true })]);
  const query = maskSecrets(finalMessage.slice(0, 8000));
  const preferences = (await memories.constraints({ query, project, signal, meter })).map(
    ({ memory }) => memory,
  );
  const pairs = findPairs(finalMessage, steps);
  const teaches = overcameFailure(steps) && (await hasAllowance(store, ...captures));
  if (pairs.length + preferences.length === 0 && !teaches) return [];

  const panel = await panelFor(call, "CHECKPOINT_REVIEW");
  if (panel.models.length === 0)
    throw new ConfigError("BACKSIGHT_HOOK_PASSES_PER_DAY is set, but there is no model to ask.");
  if (!(await takeAllowance(store, ...passes))) return [];
  call.note({ review_ran: true });
  const activity = outline(lastTurn(steps), OUTLINED_STEPS);
  const { objections, lesson } = await askReviewer(panel, { finalMessage, activity, pairs, preferences });

  try {
    if (lesson && (await takeAllowance(store, ...captures))) {
      const origin = `captured at the end of a turn in session ${sessionId}`;
      const { id } = await memories.capture({ ...lesson, origin, project }, signal);
      call.note({ consolidation: "capture_proposed", source_id: id });
    } else if (lesson) {
      call.note({ consolidation: "capture_dropped" });
    }
  } catch (error) {
    // A capture never affects the verdict.
    log.warn(`A lesson was not stored: ${messageOf(error)}`);
  }
  return objections;
}
