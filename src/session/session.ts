import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "../errors.ts";
import type { EventSource } from "../harnesses/harness.ts";
import type { Session, Step, ToolCall } from "../harnesses/steps.ts";
import type { TailOptions } from "../harnesses/transcript.ts";
import { log } from "../log.ts";
import type { Journal } from "./journal.ts";
import { recordedMessage } from "./recorded.ts";
import type { Speaker } from "./rows.ts";

export const MAX_STEPS = 1000;
const CATCH_UP_MS = 1000;

export interface ReadOptions extends Pick<TailOptions, "bytes"> {
  /** Whose steps to add to the agent's own: its subagents', or those of every agent in the session. */
  others?: "subagents" | "all" | undefined;
  /** Waits a moment for the transcript to reach the turn's last message. */
  finalMessage?: string | undefined;
  /** How many of the journal's steps to read. */
  most?: number | undefined;
}

/** The session that a hook fired in, as its agent knows it. */
export class LiveSession {
  readonly speaker: Speaker;

  constructor(
    readonly journal: Journal,
    private readonly source: Pick<EventSource, "sessionId" | "agentId" | "transcript">,
    private readonly signal: AbortSignal,
  ) {
    this.speaker = { session: source.sessionId, agent: source.agentId ?? "" };
  }

  /** Names the agent's context: a subagent has not seen what its parent was shown. */
  get key(): string {
    return JSON.stringify([this.source.sessionId, this.source.agentId]);
  }

  /** The paths that the session's calls made by name, or undefined if hooks did not see all of them. */
  async newPaths(): Promise<ReadonlySet<string> | undefined> {
    const { paths = new Set<string>(), complete } =
      (await this.journal.newPaths(this.source.sessionId)) ?? {};
    return complete || !this.source.transcript ? paths : undefined;
  }

  /** Whether it is known that nothing has happened in it yet. A hook that names no transcript cannot tell. */
  async isNew(): Promise<boolean> {
    const { transcript, agentId, sessionId } = this.source;
    if (agentId || !transcript || (await this.journal.knows(sessionId)) !== false) return false;
    if (!existsSync(transcript)) return true;
    const written = await this.readTranscript({}).catch(() => undefined);
    return Boolean(written?.complete && !written.steps.some(({ type }) => type === "call"));
  }

  /** The agent's latest steps as hooks saw them, which is quick to read. */
  async recorded(most: number): Promise<Session> {
    const { session, agent } = this.speaker;
    return (await this.journal.steps(session, most, agent))?.get(agent) ?? NOTHING;
  }

  /** The journal's steps, filled in from the transcript. It throws if neither has anything to go on. */
  async read({ others, most = MAX_STEPS, ...options }: ReadOptions = {}): Promise<Session> {
    const { session, agent } = this.speaker;
    const agents =
      (await this.journal.steps(session, most, others ? undefined : agent)) ?? new Map<string, Session>();
    const own = agents.get(agent) ?? NOTHING;
    // With no transcript, a session that hooks first saw at a prompt is taken to have begun there.
    const whole = own.complete || (!this.source.transcript && beginsWithPrompt(own, agents, most));
    agents.delete(agent);
    const suffices = whole || agents.size > 0 || own.steps.some(({ type }) => type === "call");
    const written = await this.catchUp({ ...options, subagents: Boolean(others) }, suffices).catch(
      (error: unknown) => {
        if (!suffices || !(error instanceof InputError)) throw error;
        log.debug(messageOf(error));
        return NOTHING;
      },
    );

    const { fillIn } = await import("./fill-in.ts");
    const steps = fillIn(own.steps, written.steps);
    for (const call of steps.filter((step) => step.type === "call")) {
      const seen = call.agentId ? agents.get(call.agentId) : undefined;
      if (seen) call.steps = fillIn(seen.steps, call.steps ?? []);
      if (call.agentId) agents.delete(call.agentId);
    }
    // Whose subagent another agent is, hooks do not say. All of them are the main agent's.
    if (others === "all" || !agent) for (const [id, other] of agents) insertAgent(steps, id, other.steps);
    return { steps, complete: whole || written.complete };
  }

  /** A call that has just ended, as the transcript has it. Undefined if it is not written there soon. */
  async writtenCall(id: string): Promise<ToolCall | undefined> {
    if (!id || !this.source.transcript) return undefined;
    const deadline = performance.now() + CATCH_UP_MS;
    for (; performance.now() < deadline; await sleep(50, undefined, { signal: this.signal })) {
      const { steps } = await this.readTranscript({}).catch(() => NOTHING);
      const call = steps.filter((step) => step.type === "call").findLast((step) => step.id === id);
      if (call && call.status !== "pending") return call;
    }
    return undefined;
  }

  /** The reply that ended the turn: the transcript's, or with none the journal's. Empty if it does not come at once. */
  async lastReply(): Promise<string> {
    const deadline = performance.now() + CATCH_UP_MS;
    for (; ; await sleep(50, undefined, { signal: this.signal })) {
      const { steps } = await (this.source.transcript ? this.readTranscript({}) : this.recorded(1));
      const last = steps.findLast((step) => step.type !== "call" || step.tool !== "notice");
      if (last?.type === "message" && last.role === "assistant") return last.text;
      if (performance.now() > deadline) return "";
    }
  }

  /** Whether this reply is the last thing that hooks saw. */
  async wasNoted(reply: string): Promise<boolean> {
    const [last] = (await this.recorded(1)).steps;
    return last?.type === "message" && last.role === "assistant" && last.text === recordedMessage(reply);
  }

  private async catchUp(
    { finalMessage, ...options }: TailOptions & ReadOptions,
    optional: boolean,
  ): Promise<Session> {
    const { transcript = "" } = this.source;
    if (!finalMessage || !transcript || (optional && !existsSync(transcript)))
      return this.readTranscript(options);
    const deadline = performance.now() + CATCH_UP_MS;
    for (; ; await sleep(50, undefined, { signal: this.signal })) {
      const late = performance.now() > deadline;
      if (!late && !existsSync(transcript)) continue;
      const written = await this.readTranscript(options);
      if (endsWith(written.steps, finalMessage)) return written;
      if (late) return { ...written, complete: false };
    }
  }

  private async readTranscript(options: TailOptions): Promise<Session> {
    const { transcript, sessionId, agentId } = this.source;
    if (!transcript)
      throw new InputError("No hook has seen this session's calls, and there is no transcript_path.");
    const { readTail } = await import("../harnesses/transcript.ts");
    return readTail(transcript, { ...options, sessionId, agentId, signal: this.signal });
  }
}

const NOTHING: Session = { steps: [], complete: false };

function beginsWithPrompt({ steps: [first] }: Session, all: Map<string, Session>, most: number): boolean {
  const cut = [...all.values()].flatMap(({ steps }) => steps).length >= most;
  return !cut && first?.type === "message" && first.role === "user";
}

/** Adds an agent's steps as one call, where the last of them belongs. */
function insertAgent(steps: Step[], agentId: string, own: Step[]): void {
  const time = own.findLast(({ type }) => type === "call")?.time;
  if (time === undefined) return;
  const at = steps.findLastIndex((step) => (step.time ?? 0) <= time) + 1;
  const batch = steps.slice(0, at).findLast((step) => step.type === "call")?.batch ?? 0;
  const action = {
    tool: "subagent",
    kind: "subagent",
    input: { agentId },
    paths: [],
    changes: [],
  } satisfies Partial<ToolCall>;
  steps.splice(at, 0, {
    type: "call",
    id: agentId,
    batch,
    ...action,
    status: "ok",
    output: "",
    agentId,
    steps: own,
    time,
  });
}

function endsWith(steps: readonly Step[], message: string): boolean {
  const last = steps.findLast((step) =>
    step.type === "call" ? step.tool !== "notice" : step.role !== "hook",
  );
  if (last?.type !== "message" || last.role !== "assistant") return false;
  // A reply of several blocks is several steps, and a hook may be given one without its trailing citations.
  return message.trim().endsWith(last.text.trim()) || last.text.trim().startsWith(message.trim());
}
