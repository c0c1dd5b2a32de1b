import { Attempt } from "../../checkpoints/loops/attempts.ts";
import type { FinishedCall } from "../../harnesses/harness.ts";
import type { CallKind } from "../../harnesses/steps.ts";
import { isOurs } from "../../session/recorded.ts";
import { isReadOnly } from "../../shell/read-only.ts";

const MAX_ERRORS = 3;
/** A file tool's error is about the call, and not about the project. */
const RUNNING: readonly CallKind[] = ["shell", "sql", "poll", "other"];

/** The errors that calls ended in, if any. A command that only reads may quote any error, so it has none. */
export function errorsIn(calls: readonly FinishedCall[]): { errors: string[] } | undefined {
  const errors = calls
    .filter(({ action, result }) => RUNNING.includes(action.kind) && result.status !== "denied")
    .filter(({ action }) => !isOurs(action) && !isReadOnly(action))
    .flatMap(
      ({ id, action, result }) =>
        new Attempt({ type: "call", id, batch: 0, ...action, ...result }).error ?? [],
    );
  return errors.length > 0 ? { errors: errors.slice(0, MAX_ERRORS) } : undefined;
}
