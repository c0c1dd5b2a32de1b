import { spawn } from "node:child_process";
import { Socket } from "node:net";
import { dirname } from "node:path";
import { Failure } from "../errors.ts";
import { OUT_OF_MEMORY, type WorkerMessage } from "./worker-messages.ts";

const CLASS_OF = { deadline: "timeout", memory: "invalid_input", crash: "internal_error" } as const;

/** The worker died, or was killed, before it replied. */
export class WorkerStopped extends Failure {
  constructor(
    readonly why: keyof typeof CLASS_OF,
    message: string,
  ) {
    super(CLASS_OF[why], message);
  }
}

/** One child process, which does one thing at a time. */
export interface WorkerProcess<Request, Reply> {
  readonly alive: boolean;
  run(request: Request, timeoutMs: number, signal: AbortSignal): Promise<Reply>;
  /** Kills it, and fails the request in hand with `reason`. Resolves once the process is gone. */
  stop(reason?: unknown): Promise<void>;
}

const START_TIMEOUT_MS = 60_000;

export function startWorker<Request, Reply>(
  name: string,
  script: string,
  memoryMb: number,
): WorkerProcess<Request, Reply> {
  const child = spawn(process.execPath, [script, String(process.pid), String(memoryMb)], {
    cwd: dirname(script),
    env: {},
    serialization: "advanced",
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    // A job has no console, so Windows would open one for its worker.
    windowsHide: true,
  });
  let ready = false;
  let death: { reason: unknown } | undefined;
  let waiter: { resolve(message: WorkerMessage<Reply>): void; reject(reason: unknown): void } | undefined;
  let stderr = "";

  const crash = (detail: string): WorkerStopped =>
    new WorkerStopped("crash", `The ${name} process stopped unexpectedly: ${detail}`);
  const gone = new Promise<void>((resolve) => child.once("close", () => resolve()));

  function stop(reason?: unknown): Promise<void> {
    death ??= { reason };
    waiter?.reject(death.reason);
    child.kill("SIGKILL");
    // Whoever awaits its end must not find the event loop empty first.
    child.ref();
    if (child.stderr instanceof Socket) child.stderr.ref();
    return gone;
  }

  child.stderr?.setEncoding("utf8").on("data", (text: string) => (stderr = (stderr + text).slice(-2000)));
  child.on("message", (message: WorkerMessage<Reply>) => waiter?.resolve(message));
  child.on("error", (error) => void stop(crash(error.message)));
  child.on("close", (code, signal) => {
    const outOfMemory = stderr.includes(OUT_OF_MEMORY) || stderr.includes("heap out of memory");
    void stop(
      outOfMemory
        ? new WorkerStopped("memory", `The ${name} process needed more than ${memoryMb} MB of memory.`)
        : crash(/^\w*Error\b.*/m.exec(stderr)?.[0] ?? `it ended with ${signal ?? `code ${code}`}.`),
    );
  });
  // Only the timer of a request in hand keeps the parent alive.
  child.unref();
  child.channel?.unref();
  if (child.stderr instanceof Socket) child.stderr.unref();

  async function nextMessage(ms: number, signal: AbortSignal): Promise<WorkerMessage<Reply>> {
    const abort = (): void => void stop(signal.reason);
    const timer = setTimeout(() => {
      void stop(new WorkerStopped("deadline", `The ${name} process did not answer in ${ms / 1000} s.`));
    }, ms);
    signal.addEventListener("abort", abort);
    try {
      if (signal.aborted) abort();
      if (death) throw death.reason;
      return await new Promise((resolve, reject) => (waiter = { resolve, reject }));
    } finally {
      waiter = undefined;
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  }

  return {
    get alive() {
      return !death;
    },
    stop,
    async run(request, timeoutMs, signal) {
      if (!ready) await nextMessage(START_TIMEOUT_MS, signal);
      ready = true;
      // If the send fails the process is dying, and its end says why better than EPIPE does.
      child.send({ request }, () => {});
      const message = await nextMessage(timeoutMs, signal);
      if (message.type === "reply") return message.reply;
      if (message.type === "failure") throw new Failure(message.kind, message.message);
      void stop();
      throw crash(message.type === "crash" ? message.message : "it spoke out of turn.");
    },
  };
}
