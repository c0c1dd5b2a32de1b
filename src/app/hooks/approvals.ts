import type { CallResult } from "../../harnesses/steps.ts";
import type { Aftermath } from "../../session/journal.ts";
import type { LiveSession } from "../../session/session.ts";
import type { Call } from "../tool.ts";

/** Records which holds the user approved, for `stats`: those whose calls are seen to have run. */
export async function noteApprovals(
  unrefused: Aftermath["unrefused"],
  session: LiveSession,
  { note }: Call,
): Promise<void> {
  // To a hook, a refusal in the user's own words may look like a command's output. A transcript marks it as an error.
  const ran = await Promise.all(
    unrefused.map(
      async ({ id, result }) => hasRun(result) && hasRun((await session.writtenCall(id)) ?? result),
    ),
  );
  const approved = unrefused.filter((_, at) => ran[at]).map(({ hold }) => hold);
  if (approved.length > 0) note({ approved });
}

/** A failure with no exit code may be a refusal or an interruption. */
function hasRun({ status, exitCode }: Pick<CallResult, "status" | "exitCode">): boolean {
  return status === "ok" || status === "running" || exitCode !== undefined;
}
