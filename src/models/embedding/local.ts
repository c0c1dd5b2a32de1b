import { untilAborted } from "../../deadline.ts";
import { createWorkerPool } from "../../processes/workers.ts";
import type { Alignment, Calibration, Embedder } from "./embedder.ts";
import { LOCAL_MODEL } from "./local-model.ts";

const IDLE_MS = 10 * 60_000;
const TIMEOUT_MS = 60_000;
/** The model was trained on no more than 256 tokens. A query gets fewer, because someone is waiting. */
const MAX_TOKENS = { document: 256, query: 128 };
const MAX_CHARS = 4000;

/** Chosen with `npm run eval -- memory`. */
export const LOCAL_CALIBRATION: Calibration = {
  weight: 0.6,
  related: 0.42,
  withWords: 0.27,
  near: 0.18,
  crowding: 0.12,
  englishOnly: true,
  overlapping: 0.7,
  same: 0.85,
};

export interface Passage {
  text: string;
  /** How many of its tokens are read. */
  most: number;
}

/** Asks for a passage's vector or, with `against`, for its alignment with the first few of those. */
export interface ModelRequest {
  folder: string;
  passage: Passage;
  against?: Passage[];
}

function passageOf(text: string, role: keyof typeof MAX_TOKENS): Passage {
  return { text: text.slice(0, MAX_CHARS), most: MAX_TOKENS[role] };
}

export function createLocalEmbedder(folder: string): Embedder & { close(): Promise<void> } {
  const pool = createWorkerPool<ModelRequest, Float32Array | Alignment>({
    name: "embedder",
    size: 1,
    memoryMb: 1500,
    idleMs: IDLE_MS,
  });
  let warmUntil = 0;

  async function ask(request: Omit<ModelRequest, "folder">): Promise<Float32Array | Alignment> {
    // Aborting a request would kill the process and its loaded model, so a caller that gives up just leaves.
    const never = new AbortController().signal;
    try {
      const reply = await pool.run({ folder, ...request }, { timeoutMs: TIMEOUT_MS, signal: never });
      warmUntil = Date.now() + IDLE_MS;
      return reply;
    } catch (error) {
      warmUntil = 0;
      throw error;
    }
  }

  return {
    space: `${LOCAL_MODEL.repository}@${LOCAL_MODEL.revision.slice(0, 7)}`,
    calibration: LOCAL_CALIBRATION,
    // So that a query never queues behind more than one memory of a backlog.
    batch: 1,
    warm: () => Date.now() < warmUntil,
    async embed(texts, role, { signal }) {
      const vectors: Float32Array[] = [];
      for (const text of texts) {
        signal.throwIfAborted();
        const reply = await untilAborted(ask({ passage: passageOf(text, role) }), signal);
        if (!(reply instanceof Float32Array)) throw new Error("The model gave no vector.");
        vectors.push(reply);
      }
      return vectors;
    },
    async align(query, texts, withinMs, signal) {
      const ends = performance.now() + withinMs;
      const whole: Alignment = { tokens: [], cosines: [] };
      while (whole.cosines.length < texts.length && performance.now() < ends) {
        const against = texts.slice(whole.cosines.length).map((text) => passageOf(text, "document"));
        const reply = await untilAborted(ask({ passage: passageOf(query, "query"), against }), signal);
        if (reply instanceof Float32Array) throw new Error("The model gave no alignment.");
        whole.tokens = reply.tokens;
        whole.cosines.push(...reply.cosines);
      }
      return whole;
    },
    close: () => pool.close(),
  };
}
