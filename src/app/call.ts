import { resolve } from "node:path";
import { asFailure, describeFailure, type Failure } from "../errors.ts";
import { recordId } from "../hash.ts";
import { log } from "../log.ts";
import { withoutKeys } from "../settings/table.ts";
import type { CallRecord, McpRequest, PassRecord, Trace } from "../store/records.ts";
import type { Runtime } from "./runtime.ts";
import type { Call } from "./tool.ts";

/** What a door knows about a call. */
export interface Origin extends Pick<Call, "keptIn" | "onSend"> {
  signal: AbortSignal;
  /** Aborts when the server stops, which may be after the client has stopped waiting for this call. */
  closing?: AbortSignal | undefined;
  /** The client fetches a job's result by itself, so a tool that can run in the background does. */
  takesTasks?: boolean | undefined;
  client?: string | undefined;
  lab?: Call["lab"];
  inShell?: boolean;
  /** The folder that the call is about, if it names one. */
  folder?: string | undefined;
  trace?: Trace | undefined;
  request?: McpRequest | undefined;
  /** Why the door could not take the call whole. */
  refusal?: Failure | undefined;
  progress?: ((message: string) => void) | undefined;
  /** Hears of each model pass as it ends, with the record that is to stand if the call never does. */
  onPass?: ((pass: PassRecord, record: CallRecord) => void) | undefined;
}

export interface OpenCall {
  call: Call;
  record: CallRecord;
  elapsedMs: () => number;
  /** Records why the call failed, and gives that as text with none of our keys in it. */
  fail: (error: unknown) => { failure: Failure; text: string };
  /** Stores the record. */
  end: () => void;
}

/** Begins to meter and record one call of the tool `name`. */
export function openCall(name: string, runtime: Runtime, origin: Origin): OpenCall {
  const started = performance.now();
  const elapsedMs = (): number => performance.now() - started;
  const record: CallRecord = {
    id: recordId(),
    sessionId: runtime.sessionId,
    tool: name,
    outcome: "success",
    startedAt: new Date(),
    latencyMs: 0,
    passes: [],
    overrides: {},
    trace: origin.trace,
    request: origin.request,
    folders: origin.folder ? [resolve(runtime.cwd, origin.folder), runtime.cwd] : [runtime.cwd],
  };
  let hasEnded = false;
  const call: Call = {
    id: record.id,
    runtime,
    settings: runtime.settings,
    signal: origin.signal,
    client: origin.client,
    lab: origin.lab ?? (async () => "unknown"),
    inShell: origin.inShell ?? false,
    keptIn: origin.keptIn,
    onSend: origin.onSend,
    progress: origin.progress ?? (() => {}),
    meter(pass) {
      record.passes.push(pass);
      const unended = hasEnded ? {} : { outcome: "cancelled" as const, latencyMs: elapsedMs() };
      origin.onPass?.(pass, { ...record, ...unended, passes: [...record.passes] });
      call.progress(
        `${pass.model}: pass ${record.passes.length} ${pass.outcome === "success" ? "done" : "failed"}`,
      );
    },
    note(details) {
      record.details = { ...record.details, ...details };
    },
  };
  return {
    call,
    record,
    elapsedMs,
    fail(error) {
      const failure = asFailure(origin.signal.aborted ? origin.signal.reason : error);
      record.outcome = failure.kind;
      if (failure.kind === "internal_error" && error instanceof Error)
        log.error(withoutKeys(`${name}: ${error.stack}`, runtime.env));
      return { failure, text: withoutKeys(describeFailure(failure), runtime.env) };
    },
    end() {
      hasEnded = true;
      record.latencyMs = elapsedMs();
      runtime.record(record);
    },
  };
}
