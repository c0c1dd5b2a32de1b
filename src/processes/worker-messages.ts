import type { ErrorClass } from "../errors.ts";

/** What a worker sends: `ready` once, then one of the others for each request. */
export type WorkerMessage<Reply> =
  | { type: "ready" }
  | { type: "reply"; reply: Reply }
  | { type: "failure"; kind: ErrorClass; message: string }
  | { type: "crash"; message: string };

/** A worker's last words on stderr when it passes its memory limit, since its main thread may be blocked. */
export const OUT_OF_MEMORY = "backsight: memory limit passed";
