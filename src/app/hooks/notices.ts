import type { HookEvent } from "../../harnesses/harness.ts";
import type { LiveSession } from "../../session/session.ts";
import { joined } from "./assessment.ts";

/** The problems of which this session's user has not been told yet, as one notice. With no journal, that is all. */
export async function noticeOf(
  problems: readonly string[],
  { journal, speaker }: LiveSession,
): Promise<string | undefined> {
  const fresh: string[] = [];
  for (const problem of problems.slice(0, 5)) {
    if ((await journal.noteFlag({ ...speaker, agent: "" }, "notice", [problem], Infinity)) !== false)
      fresh.push(problem);
  }
  return fresh.length > 0 ? `Backsight: ${fresh.join("\n")}` : undefined;
}

/** Set if the journal's latest write found the disk full. */
export function fullDiskNotice({ fullDisk }: LiveSession["journal"]): string | undefined {
  return (
    fullDisk && `Backsight cannot record what the agent does, so undo and its checks have lapsed. ${fullDisk}`
  );
}

/** For a harness that shows notices only when a turn ends: keeps each until then, and gives all that are due. */
export async function heldUntilStop(
  notice: string | undefined,
  { type, agentId }: HookEvent,
  { journal, speaker }: LiveSession,
): Promise<string | undefined> {
  const user = { ...speaker, agent: "(user)" };
  if (type === "stop" && !agentId) {
    // Word of a full disk is the one notice that cannot have been kept.
    const lapse = fullDiskNotice(journal);
    return joined(...((await journal.collect(user)) ?? []), lapse, notice);
  }
  if (notice) await journal.owe(user, notice);
  return undefined;
}
