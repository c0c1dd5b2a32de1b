import * as z from "zod";
import { renderTrailer } from "../app/review/trailer.ts";
import { defineTool, usage } from "../app/tool.ts";
import { MAX_DECISION_CHARS, MAX_STATEMENT_CHARS } from "../review/arbitration/constants.ts";
import { renderArbitration } from "../review/arbitration/report.ts";
import { Arbitration } from "../review/arbitration/result.ts";
import { inline } from "../review/safe-text.ts";
import { effort, nonBlank } from "./arguments.ts";

/** It comes back in the trailer, and must come back unchanged. */
const name = nonBlank
  .trim()
  .normalize()
  .refine((text) => text.length <= 200, "must be at most 200 characters")
  .refine((text) => inline(text) === text, "must be plain text on one line, with single spaces");

const model = z.string().trim().optional();

const Input = z.strictObject({
  repo_path: nonBlank.describe("Absolute."),
  decision: nonBlank.max(MAX_DECISION_CHARS).describe("The question, put neutrally."),
  options: z
    .array(z.strictObject({ id: name, statement: nonBlank.max(MAX_STATEMENT_CHARS) }))
    .min(2)
    .max(4)
    .describe("Each statement must stand alone; ids are hidden."),
  stakes: nonBlank.max(20_000).describe('Real deployment, trust and scale, or "unstated".'),
  context: z.string().max(20_000).optional().describe("Facts common to all options; no preferences."),
  files: z
    .array(z.strictObject({ path: nonBlank, reason: z.string().max(MAX_STATEMENT_CHARS).optional() }))
    .max(32)
    .optional(),
  subject: z.string().optional(),
  clean: z.boolean().default(true).describe("Strip advocacy first."),
  cleaner_model: model,
  models: z
    .strictObject({ codex: model, claude: model })
    .optional()
    .describe("Any two specs from different labs."),
  order_seed: name.optional(),
  retain_snapshot: z.boolean().default(false).describe("Keep it under a git ref."),
  research: z.boolean().optional().describe("False: the repository only."),
  effort,
  web_search: z.boolean().optional(),
});

export const arbitrate = defineTool({
  name: "arbitrate",
  title: "Have two vendors decide between options",
  group: "review",
  description:
    "Settle a choice between 2-4 options that is costly to undo and turns on a repository's code. " +
    "Two vendors' models vote independently and their quotes are checked. Takes minutes. " +
    "Returns CONVERGED and the option, or UNRESOLVED, BLOCKED or REFRAME_REQUIRED.",
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
  input: Input,
  output: Arbitration.extend({ trailer: z.record(z.string(), z.string()), usage }),
  run: async (input, call) => (await import("../app/review/arbitrate.ts")).runArbitration(input, call),
  text: (result) => `${renderArbitration(result)}\n\n${renderTrailer(result.trailer)}`,
});
