import * as z from "zod";
import type { Failure } from "../errors.ts";
import type { Lab } from "../models/labs.ts";
import type { Settings } from "../settings/table.ts";
import type { Details, PassRecord } from "../store/records.ts";
import type { Runtime } from "./runtime.ts";

export type Group = "check" | "judging" | "memory" | "checkpoints" | "research" | "review";

export type Arguments = Record<string, unknown>;

/** One call of one tool, whichever door it came by. */
export interface Call {
  /** That of its record. */
  id: string;
  runtime: Runtime;
  settings: Settings;
  signal: AbortSignal;
  /** The name that the MCP client gave for itself. */
  client: string | undefined;
  /** Finds out which lab trained the caller's model. */
  lab: () => Promise<Lab>;
  /** The result goes to a terminal or a file, so it need not fit in a model's context. */
  inShell: boolean;
  /** A folder for what this call reads at its start, if it may be run again after an interruption. */
  keptIn?: string | undefined;
  progress: (message: string) => void;
  /** Hears that a request is about to go to a model. */
  onSend?: (() => void) | undefined;
  meter: (pass: PassRecord) => void;
  /** Adds to this call's record. */
  note: (details: Details) => void;
}

export interface JobPolicy {
  /** It saves what it has paid for, so it is run again if it is interrupted. */
  resumable?: boolean;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  group: Group;
  /** When to call it, and what comes back. */
  description: string;
  /** A few words on the moment to reach for it, for the server's instructions. */
  cue?: string;
  annotations: {
    readOnlyHint: boolean;
    openWorldHint: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
  };
  input: Input;
  /** A tool that may use a model includes `usage`, which the wrapper fills in. */
  output: Output;
  /** Without this it is not listed, and `run` must say what is missing. */
  needs?: "root";
  /** Makes each call a job, which may run in the background. `asJob` sets it. */
  job?: JobPolicy;
  run(input: z.output<Input>, call: Call): Promise<z.input<Output>>;
  /** The text content, which is otherwise the result as JSON. `args` are as sent, unvalidated. */
  text?(result: z.output<Output>, args: Arguments): string;
  /** Makes it a hook's tool: it answers this instead of failing, and stays callable when unlisted. */
  failOpen?(failure: Failure, latencyMs: number): z.input<Output>;
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: Tool<Input, Output>,
): Tool<Input, Output> {
  return tool;
}

export const usage = z
  .object({
    models: z.array(z.string()),
    input_tokens: z.int(),
    output_tokens: z.int(),
    cost_usd: z.number().nullable().describe("Null when a price is unknown."),
  })
  .optional()
  .describe("Present when a model was used.");
