import * as z from "zod";
import { defineTool, usage } from "../app/tool.ts";
import { LANGUAGES } from "../check/engines/dialects.ts";
import { ENGINE_NAMES } from "../check/result.ts";
import { effort, limitText } from "./arguments.ts";

const verdict = z.enum(["supported", "refuted", "computed", "not_checkable"]);

export const check = defineTool({
  name: "check",
  title: "Decide maths or logic exactly",
  group: "check",
  description:
    "Decide arithmetic, units, dates, time zones, versions, regexes, globs, cron, CIDR, overflow, algebra or logic exactly, instead of working them out yourself. " +
    "One short statement in claim, or SMT-LIB in smt, runs at once with no model; prose is translated first. " +
    "Returns supported, refuted or not_checkable, with the true value, a witness or the conflicting assertions.",
  cue: "a calculation, a date, a version range, a regex, or whether conditions can all hold",
  annotations: { readOnlyHint: true, openWorldHint: true },
  input: z.strictObject({
    claim: z
      .string()
      .optional()
      .describe(
        'Such as "15% of 240 = 36", "2.0.0 satisfies ^1.2.3", "/^a+$/ matches \'ab\'" or, for a value, "2026-01-31 + 30 days = ?". Not read if smt is given.',
      ),
    context: z.string().optional().describe("Premises, definitions, or what the numbers are."),
    language: z.enum(LANGUAGES).optional().describe("Use its numbers, operators and regexes."),
    smt: z.string().optional().describe("SMT-LIB declarations and assertions."),
    expect: z.enum(["sat", "unsat"]).optional().describe("Whether they can all hold. Default sat."),
    prove: z.string().optional().describe("Instead of expect: a term that should follow from them."),
    effort,
  }),
  output: z.object({
    verdict,
    explanation: z.string(),
    value: z.string().optional().describe("The answer to a question."),
    reason: z.string().nullable().describe("Why it is not checkable, and what to do."),
    engine: z.enum(ENGINE_NAMES).nullable(),
    formal_form: z.string().nullable().describe("What was executed. The verdict is about this."),
    engine_result: z.enum(["true", "false", "sat", "unsat"]).nullable(),
    witness: z.string().nullable().describe("A solution or a counterexample, one name to a line."),
    unsat_core: z.array(z.string()).nullable().describe("Assertions that cannot hold together."),
    translation_attempts: z.int().describe("0 if no model was asked; 2 if a form had to be corrected."),
    translations: z
      .array(z.object({ model: z.string(), verdict, formal_form: z.string().nullable() }))
      .optional()
      .describe("Each independent translation of prose, and what it gave."),
    usage,
  }),
  async run(input, call) {
    limitText({ claim: input.claim?.trim() && input.claim, context: input.context }, call.settings);
    return (await import("../app/check.ts")).runCheck(input, call);
  },
});
