import * as z from "zod";
import { defineTool, type JobPolicy, type Tool } from "../app/tool.ts";
import { isTable } from "../json.ts";

/** Under the minute that the official client allows a call. */
const DEFAULT_WAIT_S = 50;

/** The tool with its calls run as jobs, and a `background` argument, which its own code never sees. */
export function asJob(tool: Tool, job: JobPolicy = {}): Tool {
  return {
    ...tool,
    job,
    input: tool.input.safeExtend({ background: z.boolean().optional() }),
    run(args, call) {
      const { background: _, ...input } = args;
      return tool.run(input, call);
    },
  };
}

const Summary = z.object({
  id: z.string(),
  kind: z.string().describe("The tool that was called."),
  state: z.enum(["running", "done", "failed", "cancelled", "interrupted"]),
  started_at: z.string(),
  cost_usd: z.number().nullable().describe("So far. Null when a price is unknown."),
});

/** It is given the other tools, to show a result as the tool that made it would have. */
export function jobTool(findTool: (name: string) => Tool | undefined): Tool {
  return defineTool({
    name: "job",
    title: "Get the result of a long call",
    group: "review",
    description:
      "Wait for the result of a review or research call that timed out, or that you started with " +
      "background: true so as to keep working. With no id, lists recent ones.",
    cue: "a long call timed out, or runs in the background",
    annotations: { readOnlyHint: true, openWorldHint: false },
    input: z.strictObject({
      id: z.string().trim().optional(),
      wait_s: z.number().min(0).max(3600).default(DEFAULT_WAIT_S),
      cancel: z.boolean().optional(),
    }),
    output: Summary.partial().extend({
      progress: z.string().optional(),
      next_step: z.string().optional().describe("Present when there is no result."),
      result: z.unknown().optional().describe("The tool's own, when the state is `done`."),
      jobs: z.array(Summary).optional().describe("With no id. Latest first."),
    }),
    run: async (input, call) =>
      (await import("../app/jobs/job-tool.ts")).answerJobCall(input, call, (kind) => !!findTool(kind)),
    text(answer) {
      const { kind = "", result } = answer;
      return (isTable(result) ? findTool(kind)?.text?.(result, {}) : undefined) ?? JSON.stringify(answer);
    },
  });
}
