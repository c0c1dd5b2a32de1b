import type * as z from "zod";
import type { Effort } from "../settings/sections/models.ts";

export const MAX_OUTPUT_TOKENS = 32_000;

export interface Tokens {
  /** Cached tokens included. */
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface ModelRequest {
  model: string;
  effort: Effort | undefined;
  /** Our own words. Text from callers and files goes in `evidence` or `prompt`, fenced. */
  instructions: string;
  /** What several passes share. It is sent ahead of the prompt, so that a provider can cache it. */
  evidence: string | undefined;
  prompt: string;
  schema: z.ZodType;
  signal: AbortSignal;
  /** Reports this attempt's tokens so far. The last report is billed, however the attempt ends. */
  bill(tokens: Tokens): void;
}

export interface ModelReply {
  /** Should be JSON of the schema. The panel runner checks that. */
  text: string;
}

/** One attempt at one request. Throws `Transient` for what is worth repeating, and otherwise a `Failure`. */
export interface Provider {
  complete(request: ModelRequest): Promise<ModelReply>;
}
