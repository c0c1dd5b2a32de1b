import { defineTool } from "../app/tool.ts";
import { CritiqueOutput, PlanInput, renderCritiqueOutput } from "./review-arguments.ts";

export const critiquePlan = defineTool({
  name: "critique_plan",
  title: "Have another vendor test a plan against the code",
  group: "review",
  description:
    "Have another vendor's model test a plan against the real code, and its outside claims against the web, before you build it. Give plan_text or an " +
    "absolute plan_path. Takes minutes. Returns findings with checked quotes, tracked across rounds: follow " +
    "next_step until verdict is accepted.",
  cue: "a plan, before building it",
  annotations: { readOnlyHint: true, openWorldHint: true },
  input: PlanInput,
  output: CritiqueOutput,
  run: async (input, call) => (await import("../app/review/critique.ts")).runCritique("plan", input, call),
  text: renderCritiqueOutput,
});
