import * as z from "zod";
import type { Report } from "../app/hooks/advise.ts";
import { type Arguments, type Call, type Tool, usage } from "../app/tool.ts";
import type { Fields } from "../harnesses/fields.ts";
import type { HookEvent } from "../harnesses/harness.ts";
import { HARNESSES } from "../harnesses/list.ts";
import { parseJson } from "../json.ts";
import { SIGNAL_KINDS } from "../store/records.ts";

// One harness sends every value as a string, and "" for a missing one. Another keeps JSON types, and sends null.
const present = (value: unknown): unknown => (value === "" || value === null ? undefined : value);

/** Optional text. Any other value is taken as its JSON. */
export const hookString = z
  .preprocess(
    (value) => (typeof value === "string" ? present(value) : JSON.stringify(present(value))),
    z.string().optional(),
  )
  .optional();

/** An optional boolean, or `"true"` or `"false"`. */
export const hookBoolean = z
  .preprocess(
    (value) => value === "true" || (value === "false" ? false : present(value)),
    z.boolean().optional(),
  )
  .optional();

/** An optional value of any type. A string that holds JSON is parsed, and any other string is kept. */
export const hookJson = z.unknown().transform(revive).optional();

function revive(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return present(value);
  // A shell command can start with a bracket too.
  return parseJson(value) ?? value;
}

/** What every hook's tool takes, to be extended. Unknown keys are ignored: nobody sees a hook's errors. */
export const hookInput = z.object({
  session_id: z.string().min(1),
  cwd: hookString,
  agent_id: hookString,
  // Listed as any string, since every conversation would pay for the names four times.
  harness: hookString.pipe(z.enum(HARNESSES.map(({ id }) => id)).optional()).optional(),
  transcript_path: hookString,
  scope: hookString,
});

type HookInput = z.output<typeof hookInput>;

/** The fields of a result that a harness reads as the hook's answer. */
export const answerFields = {
  hookSpecificOutput: z
    .union([
      z.object({
        hookEventName: z.string(),
        permissionDecision: z.enum(["ask", "deny"]),
        permissionDecisionReason: z.string(),
        additionalContext: z.string().optional(),
      }),
      z.object({ hookEventName: z.string(), additionalContext: z.string() }),
    ])
    .optional(),
  systemMessage: z.string().optional(),
};

/** A hook tool's `text`: exactly the hook answer if a harness is named, and otherwise the whole result. */
export function hookText(result: Fields, args: Arguments): string {
  if (!args["harness"]) return JSON.stringify(result);
  const { decision, reason, hookSpecificOutput, systemMessage } = result;
  return JSON.stringify(
    hookSpecificOutput ? { hookSpecificOutput, systemMessage } : { decision, reason, systemMessage },
  );
}

/** Runs the hook path on a tool's arguments, which `payload` gives under the names that harnesses use. */
export async function runHook(
  type: HookEvent["type"],
  payload: HookInput & Fields,
  call: Call,
): Promise<Report & { answer: Fields }> {
  const { answerCall } = await import("../app/hooks/answer.ts");
  return answerCall(payload.harness, type, payload, call);
}

const checkpointOutput = z.object({
  verdict: z.enum(["silence", "flag", "hold"]),
  message: z.string().nullable(),
  signals: z.array(z.object({ kind: z.enum(SIGNAL_KINDS), evidence: z.string() })),
  suppressed: z.boolean().describe("There are signals, but the agent is not told."),
  fail_open: z.boolean().describe("The check could not run."),
  latency_ms: z.int(),
  decision: z.enum(["block", "deny"]).optional(),
  reason: z.string().optional(),
  ...answerFields,
  usage,
});

interface Checkpoint<Input extends z.ZodObject & z.ZodType<HookInput>>
  extends Pick<Tool, "name" | "title" | "description"> {
  event: HookEvent["type"];
  /** `hookInput`, extended. */
  input: Input;
  /** The arguments whose names are not those of a hook's payload, under the payload's names. */
  rename?(input: z.output<Input>): Fields;
}

/** Declares a checkpoint's tool. Whatever goes wrong in it becomes silence with `fail_open`. */
export function defineCheckpoint<Input extends z.ZodObject & z.ZodType<HookInput>>(
  checkpoint: Checkpoint<Input>,
): Tool<Input, typeof checkpointOutput> {
  const { name, title, description, input, event } = checkpoint;
  return {
    name,
    title,
    group: "checkpoints",
    description,
    annotations: { readOnlyHint: true, openWorldHint: false },
    input,
    output: checkpointOutput,
    async run(args, call) {
      const started = performance.now();
      const hook: HookInput = args;
      const report = await runHook(event, { ...hook, ...checkpoint.rename?.(args) }, call);
      const { verdict, signals, suppressed, alarm, failOpen = false } = report;
      const message = verdict === "silence" ? null : (alarm?.hold?.reason ?? alarm?.tell ?? null);
      return {
        verdict,
        message,
        signals,
        suppressed,
        fail_open: failOpen,
        latency_ms: Math.round(performance.now() - started),
        ...(event === "stop" && message && { decision: "block", reason: message }),
        ...report.answer,
      };
    },
    text: hookText,
    failOpen: (_failure, latencyMs) => ({
      verdict: "silence",
      message: null,
      signals: [],
      suppressed: false,
      fail_open: true,
      latency_ms: latencyMs,
    }),
  };
}
