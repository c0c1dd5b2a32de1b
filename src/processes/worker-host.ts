import { Worker } from "node:worker_threads";
import { Failure, messageOf } from "../errors.ts";
import { OUT_OF_MEMORY, type WorkerMessage } from "./worker-messages.ts";

// A blocked main thread notices neither its parent's death nor its own growth, so another thread watches.
// An orphan gets a new parent on Unix and keeps the old id on Windows, hence both tests.
const WATCHDOG = `
const { parent, bytes, lastWords } = require("node:worker_threads").workerData;
const die = () => process.kill(process.pid, "SIGKILL");
setInterval(() => {
  try {
    process.kill(parent, 0);
    if (process.ppid !== parent) die();
    if (process.memoryUsage.rss() <= bytes) return;
    require("node:fs").writeSync(2, lastWords);
  } catch {}
  die();
}, 100);`;

/**
 * The child's side of `createWorkerPool`: call it once in a `NAME.worker.ts`, after any slow set-up.
 * Requests come one at a time, and `handle` may block. A `Failure` that it throws reaches the caller
 * as it is; after any other error the process is replaced.
 */
export function serveRequests<Request, Reply>(handle: (request: Request) => Reply | Promise<Reply>): void {
  const [parent, megabytes = Infinity] = process.argv.slice(2).map(Number);
  const workerData = { parent, bytes: megabytes * 2 ** 20, lastWords: OUT_OF_MEMORY };
  new Worker(WATCHDOG, { eval: true, workerData }).unref();

  const send = (message: WorkerMessage<Reply>): void => void process.send?.(message);
  async function answer(request: Request): Promise<void> {
    try {
      send({ type: "reply", reply: await handle(request) });
    } catch (error) {
      const message = messageOf(error);
      send(
        error instanceof Failure
          ? { type: "failure", kind: error.kind, message }
          : { type: "crash", message },
      );
    }
  }
  process.on("message", ({ request }: { request: Request }) => void answer(request));
  process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
  send({ type: "ready" });
}
