import type { LiveSession } from "../../session/session.ts";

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
