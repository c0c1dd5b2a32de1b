import { withoutMiddle } from "../text.ts";
import { numberOf } from "./fields.ts";
import type { Action, CallResult, CallStatus, Message, Step, ToolCall } from "./steps.ts";

export const MAX_OUTPUT_CHARS = 32_000;

/** How the id of a call begins if it has none of its own, and so is known by what it asked for. */
export const UNNAMED = "step-";
/** Across lists, so that an id made up in one is never met in another. */
let renamed = 0;

export function exited(exitCode: number, output: string): CallResult {
  return { status: exitCode === 0 ? "ok" : "failed", output, exitCode };
}

const JOB_STATES = new Map<string | undefined, CallStatus>([
  ["running", "running"],
  ["completed", "ok"],
  ["failed", "failed"],
  ["killed", "failed"],
  ["cancelled", "failed"],
]);

/** A background job's result, from the word for its state and its exit code as text. */
export function jobEnding(state: string | undefined, code: string | undefined, output: string): CallResult {
  const exitCode = numberOf(code);
  return exitCode === undefined
    ? { status: JOB_STATES.get(state) ?? "unknown", output }
    : exited(exitCode, output);
}

/** The steps read so far, from a transcript or the journal, with the bookkeeping that links them. */
export class StepList {
  readonly steps: Step[] = [];
  /** The time of the record being read. */
  time: number | undefined;
  private batch = 0;
  private readonly calls = new Map<string, ToolCall>();
  private readonly jobs = new Map<string, ToolCall>();

  say(role: Message["role"], text: string, more?: Partial<Message>): void {
    if (text.trim() || role === "user")
      this.steps.push({ type: "message", role, text, time: this.time, ...more });
  }

  startBatch(): void {
    this.batch += 1;
  }

  add(id: string, action: Action): ToolCall {
    const { batch, time } = this;
    const call: ToolCall = { type: "call", id, batch, ...action, status: "pending", output: "", time };
    this.steps.push(call);
    // Some providers give many calls the same id. Polls already name a job by the one that it has.
    const earlier = this.calls.get(id);
    for (const one of earlier ? [earlier, call] : [])
      if (one.id === id && !one.background) one.id = `${UNNAMED}${id}-${renamed++}`;
    this.calls.set(id, call);
    return call;
  }

  find(id: string): ToolCall | undefined {
    return this.calls.get(id);
  }

  /** Gives a call its result. */
  settle(call: ToolCall, result: CallResult): void {
    const { status, output, exitCode, jobId, polled, agentId, created, replaced } = result;
    if (polled !== undefined) this.link(call, this.job(polled));
    call.status = status;
    call.output = withoutMiddle(output, MAX_OUTPUT_CHARS).trimEnd();
    call.exitCode = exitCode;
    if (agentId) call.agentId = agentId;
    if (created || replaced) {
      call.changes = call.changes.map((change) =>
        change.action !== "write"
          ? change
          : created
            ? { ...change, action: "create" }
            : { ...change, oldText: replaced ?? "" },
      );
    }
    if (call.kind === "poll") return;
    if (status === "running") call.background = true;
    if (jobId) this.jobs.set(jobId, call);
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
    return this.link(this.add(id, NOTICE), start);
  }

  /** Removes and returns all but the last `keep` steps, which later records may still complete. */
  take(keep: number): Step[] {
    const taken = this.steps.splice(0, Math.max(0, this.steps.length - keep));
    for (const step of taken) if (step.type === "call") this.calls.delete(step.id);
    return taken;
  }
}

export const NOTICE: Action = { tool: "notice", kind: "poll", input: {}, paths: [], changes: [] };
