import type { Action, CallStatus, Message, Step, ToolCall } from "./steps.ts";

/** How a call ended. */
export interface Outcome {
  status: CallStatus;
  output: string;
  exitCode?: number | undefined;
  /** The harness's id for the background job that the call left running. */
  jobId?: string | undefined;
}

const MAX_OUTPUT_CHARS = 32_000;

export function exited(exitCode: number, output: string): Outcome {
  return { status: exitCode === 0 ? "ok" : "failed", output, exitCode };
}

/** Gives a call its outcome. */
export function settle(call: ToolCall, { status, output, exitCode }: Outcome): void {
  const half = MAX_OUTPUT_CHARS / 2;
  const kept =
    output.length > MAX_OUTPUT_CHARS ? `${output.slice(0, half)}\n…\n${output.slice(-half)}` : output;
  call.status = status;
  call.output = kept.trimEnd();
  call.exitCode = exitCode;
  if (status === "running" && call.kind !== "poll") call.background = true;
}

/** The steps read so far, with the bookkeeping that both harnesses' readers need. */
export class StepList {
  readonly steps: Step[] = [];
  /** The time of the record being read. */
  time: number | undefined;
  private batch = 0;
  private readonly calls = new Map<string, ToolCall>();
  private readonly jobs = new Map<string, ToolCall>();

  say(role: Message["role"], text: string): void {
    if (text.trim() || role === "user") this.steps.push({ type: "message", role, text, time: this.time });
  }

  startBatch(): void {
    this.batch += 1;
  }

  add(id: string, action: Action): ToolCall {
    const { batch, time } = this;
    const call: ToolCall = { type: "call", id, batch, ...action, status: "pending", output: "", time };
    this.steps.push(call);
    this.calls.set(id, call);
    return call;
  }

  find(id: string): ToolCall | undefined {
    return this.calls.get(id);
  }

  settle(call: ToolCall, outcome: Outcome): void {
    settle(call, outcome);
    if (outcome.jobId && call.kind !== "poll") this.jobs.set(outcome.jobId, call);
  }

  /** The call that started a background job. */
  job(jobId: string): ToolCall | undefined {
    return this.jobs.get(jobId);
  }

  /** Marks `poll` as asking after the job that `start` began. */
  link(poll: ToolCall, start: ToolCall | undefined): ToolCall {
    poll.kind = "poll";
    return start ? Object.assign(poll, { job: start.id, command: start.command, cwd: start.cwd }) : poll;
  }

  /** A step for the harness's own word that a job has ended. */
  notice(id: string, start: ToolCall | undefined): ToolCall {
    return this.link(
      this.add(id, { tool: "notice", kind: "poll", input: {}, paths: [], changes: [] }),
      start,
    );
  }

  /** Removes and returns all but the last `keep` steps, which later records may still complete. */
  take(keep: number): Step[] {
    const taken = this.steps.splice(0, Math.max(0, this.steps.length - keep));
    for (const step of taken) if (step.type === "call") this.calls.delete(step.id);
    return taken;
  }
}
