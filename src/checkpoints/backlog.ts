import { type HookCalls, withHookCalls } from "../harnesses/hook-calls.ts";
import { isFields, stringOf } from "../harnesses/json.ts";
import type { Step } from "../harnesses/steps.ts";

/** A call that has not reached the file by now is in a part that we no longer read. */
const LONGEST_LAG_MS = 10_000;
const MOST_BATCHES = 30;

interface Batch {
  session: string;
  ids: string[];
  hook: HookCalls;
  seenAt: number;
}

/** With a quick model, Claude Code's transcript can be several batches behind its hooks. */
export interface Backlog {
  /** The steps, then the earlier hooks' calls that they still lack, then this hook's calls. */
  catchUp(session: string, steps: readonly Step[], hook: HookCalls): Step[];
}

export function createBacklog(now: () => number = Date.now): Backlog {
  let batches: Batch[] = [];
  return {
    catchUp(session, steps, hook) {
      const written = new Set(
        steps.flatMap((step) => (step.type === "call" && step.status !== "pending" ? step.id : [])),
      );
      const isWritten = (batch: Batch): boolean =>
        batch.session === session && batch.ids.every((id) => written.has(id));
      const caughtUp = batches.findLastIndex(isWritten);
      batches = batches
        .filter(
          (batch, at) =>
            now() - batch.seenAt < LONGEST_LAG_MS && (batch.session !== session || at > caughtUp),
        )
        .slice(-MOST_BATCHES);
      const owed = batches.filter((batch) => batch.session === session).map((batch) => batch.hook);

      const ids = [hook.toolCalls]
        .flat()
        .filter(isFields)
        .map((entry) => stringOf(entry["tool_use_id"]));
      // Without ids, a call could not be told from its own record. Codex writes before its hooks fire.
      if (ids.length > 0 && ids.every(Boolean) && hook.harness !== "codex")
        batches.push({ session, ids, hook, seenAt: now() });
      return [...owed, hook].reduce<Step[]>(withHookCalls, [...steps]);
    },
  };
}
