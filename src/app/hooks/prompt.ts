import {
  complaintIn,
  findRecurrence,
  RECURRENCE,
  recurrenceMessage,
} from "../../checkpoints/loops/recurrence.ts";
import { LASTING } from "../../checkpoints/rules/lasting.ts";
import { withDeadline } from "../../deadline.ts";
import { messageOf } from "../../errors.ts";
import { CONTINUE_OPENING } from "../../harnesses/answers.ts";
import type { PromptEvent } from "../../harnesses/harness.ts";
import { log } from "../../log.ts";
import { adviceFrom } from "../../memory/surface.ts";
import { type LiveSession, MAX_STEPS } from "../../session/session.ts";
import { withChangedFiles } from "../changed-files.ts";
import { embedderOf, memoryOf } from "../memories.ts";
import { projectOf } from "../project.ts";
import type { Call } from "../tool.ts";
import { type Assessment, joined, merged } from "./assessment.ts";
import { fullDiskNotice, noticeOf } from "./notices.ts";
import { openActionsOf } from "./open-actions.ts";

const DEADLINE_MS = 500;

export async function assessPrompt(
  { text, cwd }: PromptEvent,
  session: LiveSession,
  call: Call,
): Promise<Assessment> {
  if (text.startsWith(CONTINUE_OPENING)) return { signals: [] };
  if (openActionsOf(session, call).list().length > 0)
    (await import("./lost-work.ts")).markOver(session, call);
  const recurrence = await assessRecurrence(text, session);
  await session.journal.notePrompt(session.speaker, text, await session.isNew());
  const notice = fullDiskNotice(session.journal);
  const recalled = recall({ text, cwd }, session, call);
  if (!notice) return merged(recurrence, await recalled);
  const lapsed = { ...recurrence, notice, failOpen: true };
  return merged(lapsed, await recalled.catch(() => ({ signals: [] })));
}

async function recall(
  { text, cwd }: Pick<PromptEvent, "text" | "cwd">,
  session: LiveSession,
  call: Call,
): Promise<Assessment> {
  const { runtime, meter } = call;
  const [memories, project] = await Promise.all([
    memoryOf(runtime),
    projectOf(call, cwd, { hurried: true }),
    // Loaded now, so that the first prompt does not spend its deadline on it.
    embedderOf(runtime),
  ]);
  const found = await withDeadline(DEADLINE_MS, call.signal, (signal) =>
    memories.surface({ query: text, session: session.key, project, signal, meter }),
  );
  const surfaced = await withChangedFiles(call, cwd, found, "hurried");
  call.note({ surfaced: surfaced.map(({ memory }) => memory.id) });
  const context = surfaced.length > 0 ? adviceFrom(surfaced, "request") : undefined;
  const proposal = LASTING.test(text) ? await proposeFrom({ text, cwd }, session, call) : undefined;
  const notice = joined(await noticeOf(runtime.ignoredSettings, session), proposal);
  return { signals: [], surfaced, context, notice };
}

async function proposeFrom(
  { text, cwd: folder }: Pick<PromptEvent, "text" | "cwd">,
  { speaker: { session, agent } }: LiveSession,
  call: Call,
): Promise<string | undefined> {
  if (agent || call.settings.BACKSIGHT_OBSERVE) return undefined;
  const { describeProposal, findStatedRule, proposeRule } = await import("../proposals.ts");
  const rule = findStatedRule(text);
  const memory =
    rule &&
    (await withDeadline(DEADLINE_MS, call.signal, (signal) =>
      proposeRule(rule, { session, folder }, { ...call, signal }),
    ).catch((error: unknown) => log.warn(`A rule was not proposed. ${messageOf(error)}`)));
  return memory ? describeProposal(memory) : undefined;
}

async function assessRecurrence(text: string, session: LiveSession): Promise<Assessment> {
  const evidence = complaintIn(text) && findRecurrence(text, (await session.recorded(MAX_STEPS)).steps);
  if (!evidence) return { signals: [] };
  const due = await session.journal.noteFlag(session.speaker, "loop", [RECURRENCE]);
  const alarm = due ? { tell: recurrenceMessage(evidence) } : undefined;
  return { signals: [{ kind: "repeated_failure", evidence }], alarm };
}
