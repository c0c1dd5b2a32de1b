import {
  complaintIn,
  findRecurrence,
  RECURRENCE,
  recurrenceMessage,
} from "../../checkpoints/loops/recurrence.ts";
import { withDeadline } from "../../deadline.ts";
import { CONTINUE_OPENING } from "../../harnesses/answers.ts";
import type { PromptEvent } from "../../harnesses/harness.ts";
import { adviceFrom } from "../../memory/surface.ts";
import { type LiveSession, MAX_STEPS } from "../../session/session.ts";
import { embedderOf, memoryOf } from "../memories.ts";
import { projectOf } from "../project.ts";
import type { Call } from "../tool.ts";
import type { Assessment } from "./assessment.ts";
import { noticeOf } from "./notices.ts";

const DEADLINE_MS = 500;

export async function assessPrompt(
  { text, cwd }: PromptEvent,
  session: LiveSession,
  call: Call,
): Promise<Assessment> {
  if (text.startsWith(CONTINUE_OPENING)) return { signals: [] };
  const { runtime, meter } = call;
  const recurrence = await assessRecurrence(text, session);
  await session.journal.notePrompt(session.speaker, text, await session.isNew());
  const [memories, project] = await Promise.all([
    memoryOf(runtime),
    projectOf(call, cwd, { hurried: true }),
    // Loaded now, so that the first prompt does not spend its deadline on it.
    embedderOf(runtime),
  ]);
  const surfaced = await withDeadline(DEADLINE_MS, call.signal, (signal) =>
    memories.surface({ query: text, session: session.key, project, signal, meter }),
  );
  call.note({ surfaced: surfaced.map(({ memory }) => memory.id) });
  const context = surfaced.length > 0 ? adviceFrom(surfaced, "request") : undefined;
  return { ...recurrence, surfaced, context, notice: await noticeOf(runtime.ignoredSettings, session) };
}

async function assessRecurrence(text: string, session: LiveSession): Promise<Assessment> {
  const evidence = complaintIn(text) && findRecurrence(text, (await session.recorded(MAX_STEPS)).steps);
  if (!evidence) return { signals: [] };
  const due = await session.journal.noteFlag(session.speaker, "loop", [RECURRENCE]);
  const alarm = due ? { tell: recurrenceMessage(evidence) } : undefined;
  return { signals: [{ kind: "repeated_failure", evidence }], alarm };
}
