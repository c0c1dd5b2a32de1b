import { untilAborted } from "../deadline.ts";
import { sha256 } from "../hash.ts";

/** A shorter prefix (about 4,000 tokens) may not be cached at all, and would save little. */
const LEAST_CHARS = 16_000;

/** Resolves when the request may be sent. The caller must then call `begun`, once its reply has begun or failed. */
export type Warmup = (prefix: string, signal: AbortSignal) => Promise<{ begun: () => void }>;

/**
 * A cached prefix can be read only once the reply that wrote it has begun. Passes sent together would each
 * pay to write it, so the first goes ahead and the others follow it.
 */
export function createWarmup(): Warmup {
  const leaders = new Map<string, Promise<void>>();
  return async (prefix, signal) => {
    const turn = { begun: (): void => {} };
    if (prefix.length < LEAST_CHARS) return turn;
    const key = sha256(prefix);
    const leader = leaders.get(key);
    if (leader) {
      await untilAborted(leader, signal);
    } else {
      const begun = new Promise<void>((resolve) => (turn.begun = resolve));
      leaders.set(
        key,
        begun.then(() => void leaders.delete(key)),
      );
    }
    return turn;
  };
}
