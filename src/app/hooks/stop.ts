import { resolve } from "node:path";
import { mayClaim, unsupportedClaims } from "../../checkpoints/claims/evidence.ts";
import { projectFilesOf } from "../../checkpoints/claims/project-files.ts";
import {
  type Objection,
  objectionTo,
  stopMessage,
  wasStoppedThisTurn,
} from "../../checkpoints/turn/objection.ts";
import { findProject } from "../../git/project.ts";
import { CONTINUE_OPENING } from "../../harnesses/answers.ts";
import type { StopEvent } from "../../harnesses/harness.ts";
import type { Session, Step } from "../../harnesses/steps.ts";
import type { LiveSession } from "../../session/session.ts";
import { readProjectFile } from "../../settings/project-file.ts";
import { isWatching } from "../../settings/sections/hooks.ts";
import { maskQuotedArguments } from "../../shell/unknown-arguments.ts";
import type { Call } from "../tool.ts";
import { type Assessment, merged } from "./assessment.ts";
import type { StopChecks } from "./checks.ts";
import { openActionsOf } from "./open-actions.ts";

const NOT_LEARNED = "Whether the project's checks have passed could not be learned.";

export async function assessStop(event: StopEvent, session: LiveSession, call: Call): Promise<Assessment> {
  const arrived = performance.now();
  const { journal, speaker } = session;
  const { continued, wholeTurn, agentId } = event;
  const message = event.lacksMessage ? await session.lastReply() : event.message;
  // The reply may have come first by another hook, and been checked there.
  if (event.lacksMessage && event.transcript && (await session.wasNoted(message))) return { signals: [] };
  if (openActionsOf(session, call).list().length > 0)
    await (await import("./lost-work.ts")).finishLate(session, call);
  // Before the reply is noted, since that may be all that marks the next turn's start.
  const since = await journal.turnOf(speaker.session, continued);
  const watching = isWatching(call.settings) && !agentId;
  const others = watching || mayClaim(message) ? "subagents" : undefined;
  let reading: Promise<Session> | undefined;
  const read = (): Promise<Session> => (reading ??= session.read({ finalMessage: message, others }));

  const found = message.trim()
    ? await assessMessage({ ...event, message, since, read }, session, call)
    : { signals: [] };
  // A turn that goes on is read when it ends again.
  if (!watching || since === undefined || (found.alarm && !call.settings.BACKSIGHT_OBSERVE)) return found;
  const { steps } = await read();
  const turn = {
    session: speaker.session,
    cwd: resolve(call.runtime.cwd, event.cwd ?? ""),
    since,
    message: wholeTurn ? lastReplyIn(message, steps) : message,
    steps,
  };
  const { atStop } = await import("../watch/events.ts");
  return merged(found, await atStop(turn, !continued && !wasStoppedThisTurn(steps), session, call, arrived));
}

/** What the turn would be told if it ended with this message. Nothing is recorded, and no model is asked. */
export async function previewStop(
  event: StopEvent,
  session: LiveSession,
  call: Call,
): Promise<string | undefined> {
  if (call.settings.BACKSIGHT_OBSERVE) return undefined;
  const since = await session.journal.turnOf(session.speaker.session, event.continued);
  const read = (): Promise<Session> => session.read({ others: "subagents" });
  return (await assessMessage({ ...event, since, read }, session, call)).alarm?.tell;
}

interface Stop extends StopEvent {
  /** When the turn began, if that is known. */
  since: number | undefined;
  read: () => Promise<Session>;
}

/** Holds the closing message to what was run, and to the checks that the project asks for. */
async function assessMessage(stop: Stop, { journal, speaker }: LiveSession, call: Call): Promise<Assessment> {
  const { message, continued, wholeTurn, agentId, cwd } = stop;
  let loading: Promise<StopChecks> | undefined;
  const loadChecks = (): Promise<StopChecks> =>
    (loading ??= import("./checks.ts").then(({ StopChecks }) => new StopChecks(call)));
  const owed = agentId ? [] : await findOwed(stop, loadChecks, call);
  if (!stop.tentative && (!stop.lacksMessage || stop.transcript)) await journal.noteReply(speaker, message);
  const claims = mayClaim(message);
  const failOpen = owed === undefined;
  const letStop = (): Assessment => {
    const told = call.settings.BACKSIGHT_OBSERVE
      ? []
      : (owed?.map(({ evidence }) => evidence) ?? [NOT_LEARNED]);
    return { signals: [], failOpen, notice: told.length > 0 ? `Backsight: ${told.join("\n")}` : undefined };
  };
  if (continued || !(claims || owed?.length)) return letStop();

  const read = await stop.read();
  const { steps } = read;
  if (wasStoppedThisTurn(steps)) return letStop();
  const finalMessage = wholeTurn ? lastReplyIn(message, steps) : message;
  const place = projectFilesOf(steps, cwd);
  const known = claims ? await (await loadChecks()).withReceipts(place, steps) : place;
  const unsupported = await unsupportedClaims(finalMessage, read, known);
  const objections = [...unsupported.map((claim) => objectionTo(claim, steps)), ...(owed ?? [])];

  const signals = objections.map(({ kind, evidence }) => ({ kind, evidence }));
  const due: Objection[] = [];
  for (const objection of objections) {
    const about = [objection.subject];
    const isDue = stop.tentative
      ? journal.isDue(speaker, about)
      : journal.noteFlag(speaker, CONTINUE_OPENING, about);
    // With no journal to remember it, the harness's own word that a turn was continued prevents a second stop.
    if ((await isDue) !== false) due.push(objection);
  }
  if (due.length === 0) return { signals, failOpen };
  call.note({ reason: due.map(({ evidence }) => maskQuotedArguments(evidence)).join(" ") });
  return { signals, alarm: { tell: stopMessage(due) } };
}

/** The checks that the project wants passed before this turn ends. Undefined if that could not be learned. */
async function findOwed(
  { cwd, message, sessionId: session, since }: Stop,
  loadChecks: () => Promise<StopChecks>,
  call: Call,
): Promise<Objection[] | undefined> {
  const root = findProject(resolve(call.runtime.cwd, cwd ?? ""))?.root;
  const checks = root ? (await readProjectFile(root)).checks : [];
  if (!root || !checks.some(({ before }) => before.includes("stop"))) return [];
  if (since === undefined) return undefined;
  return (await loadChecks()).findOwed(root, checks, { session, since, message });
}

/** What the agent said on the way may have been true when it said it. */
function lastReplyIn(turn: string, steps: readonly Step[]): string {
  const last = steps.findLast((step) => step.type === "message" && step.role === "assistant");
  return last?.type === "message" && turn.trim().endsWith(last.text.trim()) ? last.text : turn;
}
