import { createWorkerPool, WorkerStopped } from "../../../processes/workers.ts";
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import type { MatchRequest, MatchResult } from "./match.ts";

export interface Matcher {
  match(request: MatchRequest, signal: AbortSignal): Promise<MatchResult>;
  close(): Promise<void>;
}

const DEADLINE_MS = 1000;

/** Matches in child processes, since a pattern can backtrack for longer than anyone will wait. */
export function createMatcher(): Matcher {
  const pool = createWorkerPool<MatchRequest, MatchResult>({ name: "pattern", size: 4, memoryMb: 512 });
  return {
    async match(request, signal) {
      try {
        return await pool.run(request, { timeoutMs: DEADLINE_MS, signal });
      } catch (cause) {
        if (!(cause instanceof WorkerStopped) || cause.why === "crash") throw cause;
        const limit = cause.why === "deadline" ? `after ${DEADLINE_MS / 1000} s` : "for its use of memory";
        throw new DeclinedClaim(
          `The match was stopped ${limit}. The pattern may backtrack catastrophically on this text.`,
          { cause },
        );
      }
    },
    close: () => pool.close(),
  };
}
