import type { ErrorClass } from "../errors.ts";
import type { Totals } from "../store/records.ts";

export const KEPT_DAYS = 7;

/** `interrupted`: its process ended before it did. */
export type JobState = "running" | "done" | "failed" | "cancelled" | "interrupted";

export interface JobRequest {
  kind: string;
  /** JSON. The job gets it as it is. It is stored masked, which is how a resumed job gets it. */
  input: unknown;
  session?: string | undefined;
  /** The root of the project that it is about. */
  project?: string | undefined;
  /** The key of a snapshot, which is kept whole while the job runs. */
  snapshot?: string | undefined;
  /** The lab of the model that asked, so that another's can be chosen. */
  lab?: string | undefined;
  /** It fails with `timeout` after this long. */
  timeoutMs?: number | undefined;
  /** It may be run again if it is interrupted, since it does not pay twice for what it has finished. */
  resumable?: boolean | undefined;
}

export interface JobFailure {
  kind: ErrorClass;
  message: string;
}

export type JobEnding =
  { state: "done"; result: unknown } | { state: "failed"; failure: JobFailure } | { state: "cancelled" };

export interface Job extends Pick<JobRequest, "kind" | "input" | "session" | "project" | "snapshot" | "lab"> {
  id: string;
  state: JobState;
  timeoutMs: number;
  resumable: boolean;
  startedAt: Date;
  endedAt: Date | undefined;
  /** Of its process, while it runs. */
  pid: number | undefined;
  /** It has sent a request to a model, and so has read all that it was asked about. */
  underWay: boolean;
  /** What it last said that it was doing. */
  progress: string | undefined;
  /** What it has spent so far. */
  usage: Totals;
  /** Of one that is `done`. */
  result: unknown;
  /** Of one that has `failed`. */
  failure: JobFailure | undefined;
  /** Its outcome has been handed to whoever it was for. */
  collected: boolean;
}

export interface JobFilter {
  session?: string | undefined;
  project?: string | undefined;
}
