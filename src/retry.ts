import { setTimeout as sleep } from "node:timers/promises";
import { type ErrorClass, Failure } from "./errors.ts";
import { counted } from "./text.ts";

const FIRST_WAIT_MS = 200;
/** A service that asks for a longer wait is out of quota rather than busy, and the caller should know now. */
const LONGEST_WAIT_MS = 30_000;

/** A rate limit, a server error or a broken connection: the same request may work later. */
export class Transient extends Error {
  readonly waitMs: number;

  constructor(message: string, options: ErrorOptions & { retryAfter?: string | null | undefined } = {}) {
    super(message, options);
    const header = options.retryAfter ?? "";
    this.waitMs = Number(header) * 1000 || Date.parse(header) - Date.now() || 0;
  }
}

/** Repeats `attempt` while it throws `Transient`, doubling the wait, and then fails with class `kind`. */
export async function withRetries<T>(
  attempt: () => Promise<T>,
  {
    retries,
    signal,
    kind = "retries_exhausted",
  }: { retries: number; signal: AbortSignal; kind?: ErrorClass },
): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Transient)) throw error;
      signal.throwIfAborted();
      if (error.waitMs > LONGEST_WAIT_MS) {
        const seconds = Math.ceil(error.waitMs / 1000);
        throw new Failure(kind, `${error.message} It asks for a wait of ${seconds} s.`, { cause: error });
      }
      if (tries > retries) {
        const count = counted(tries, "try", "tries");
        throw new Failure(kind, `${error.message} Gave up after ${count}; try again later.`, {
          cause: error,
        });
      }
      const backoff = Math.min(FIRST_WAIT_MS * 2 ** (tries - 1), LONGEST_WAIT_MS);
      await sleep(Math.max(backoff, error.waitMs), undefined, { signal });
    }
  }
}
