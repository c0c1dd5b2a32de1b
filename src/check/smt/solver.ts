import { createWorkerPool, WorkerStopped } from "../../processes/workers.ts";
import { createSlots } from "../../slots.ts";

export interface Query {
  /** Declarations, definitions and assertions. */
  script: string;
  want: "model" | "core" | "smallest core" | "status";
  /** Refuse the script if Z3 cuts a Real down to an Int to make it fit, which it does without a word. */
  forbidTruncation: boolean;
}

export type Answer =
  | { status: "sat"; model: string }
  | { status: "unsat"; core: string }
  | { status: "rejected"; complaint: string }
  | { status: "truncated" }
  /** `why` finishes "The solver …". */
  | { status: "undecided"; why: string; outOfTime?: boolean };

export interface Solver {
  /** The most that one query may take. */
  timeoutMs: number;
  ask(query: Query, signal: AbortSignal, withinMs?: number): Promise<Answer>;
  close(): Promise<void>;
}

const LONG_RUNS = 3;
const QUICK_TRY_MS = 1000;

/** Z3 in child processes. One more than `LONG_RUNS` is kept for quick tries, so easy problems always get through. */
export function createSolver({ timeoutMs, memoryMb }: { timeoutMs: number; memoryMb: number }): Solver {
  const pool = createWorkerPool<Query, Answer>({ name: "solver", size: LONG_RUNS + 1, memoryMb });
  const longRuns = createSlots(LONG_RUNS);

  async function run(query: Query, signal: AbortSignal, ms: number): Promise<Answer> {
    try {
      return await pool.run(query, { timeoutMs: ms, signal });
    } catch (error) {
      if (!(error instanceof WorkerStopped)) throw error;
      const why = {
        deadline: `found no answer in ${ms / 1000} s (BACKSIGHT_SOLVER_TIMEOUT_MS)`,
        memory: `needed more than ${memoryMb} MB of memory (BACKSIGHT_SOLVER_MEMORY_MB)`,
        crash: `failed (${error.message.slice(0, 200)})`,
      }[error.why];
      return { status: "undecided", why, outOfTime: error.why === "deadline" };
    }
  }

  return {
    timeoutMs,
    async ask(query, signal, withinMs = timeoutMs) {
      const ms = Math.min(withinMs, timeoutMs);
      if (longRuns.free === 0) {
        const answer = await run(query, signal, Math.min(ms, QUICK_TRY_MS));
        if (answer.status !== "undecided" || !answer.outOfTime || ms <= QUICK_TRY_MS) return answer;
      }
      return longRuns.hold(signal, () => run(query, signal, ms));
    },
    close: () => pool.close(),
  };
}
