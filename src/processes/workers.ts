import { Failure } from "../errors.ts";
import { installedPath } from "../installation.ts";
import { createSlots } from "../slots.ts";
import { startWorker, type WorkerProcess } from "./worker-process.ts";

export { WorkerStopped } from "./worker-process.ts";

export interface WorkerPoolOptions {
  /** Runs `dist/NAME.worker.mjs`, built from a `NAME.worker.ts` that calls `serveRequests`. */
  name: string;
  /** The most processes at once. Further requests wait their turn. */
  size: number;
  /** A process whose resident memory passes this is killed. */
  memoryMb: number;
  /** How long a process with nothing to do is kept. */
  idleMs?: number;
  /** A script to run in place of the built one. */
  script?: string;
}

/** Requests and replies are structured clones, so typed arrays and maps pass. Workers get no environment. */
export interface WorkerPool<Request, Reply> {
  /**
   * `timeoutMs` counts from when a started worker takes the request. Throws `WorkerStopped` on the deadline,
   * the memory limit or a crash, the signal's reason on cancellation, and any `Failure` that the worker threw.
   */
  run(request: Request, options: { timeoutMs: number; signal: AbortSignal }): Promise<Reply>;
  close(): Promise<void>;
}

/** Child processes for work that may block or swell. They start on first use, and never outlive us. */
export function createWorkerPool<Request, Reply>({
  name,
  size,
  memoryMb,
  idleMs = 120_000,
  script = installedPath(`dist/${name}.worker.mjs`),
}: WorkerPoolOptions): WorkerPool<Request, Reply> {
  type Worker = WorkerProcess<Request, Reply>;
  const slots = createSlots(size);
  const busy = new Set<Worker>();
  const idle = new Map<Worker, NodeJS.Timeout>();
  let closed: Failure | undefined;

  function wake(worker: Worker): Worker {
    clearTimeout(idle.get(worker));
    idle.delete(worker);
    return worker;
  }

  function take(): Worker {
    // The most recently used, so that the extra processes of a burst fall idle and end.
    const warm = [...idle.keys()].findLast(({ alive }) => alive);
    return warm ? wake(warm) : startWorker(name, script, memoryMb);
  }

  return {
    run: (request, { timeoutMs, signal }) =>
      slots.hold(signal, async () => {
        if (closed) throw closed;
        const worker = take();
        busy.add(worker);
        try {
          return await worker.run(request, timeoutMs, signal);
        } finally {
          busy.delete(worker);
          if (worker.alive) idle.set(worker, setTimeout(() => void wake(worker).stop(), idleMs).unref());
        }
      }),
    async close() {
      closed = new Failure("cancelled", "Backsight is shutting down.");
      await Promise.all([...busy, ...idle.keys()].map((worker) => wake(worker).stop(closed)));
    },
  };
}
