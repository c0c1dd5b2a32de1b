import { defineTool } from "../app/tool.ts";
import { BranchInput, CritiqueOutput, renderCritiqueOutput } from "./review-arguments.ts";

export const critiqueBranch = defineTool({
  name: "critique_branch",
  title: "Have another vendor review a branch until it converges",
  group: "review",
  description:
    "Have another vendor's model review a branch or uncommitted work before you merge it. Takes minutes. " +
    "Returns findings with checked quotes, tracked across rounds: follow next_step until verdict is " +
    "accepted. A plan, if given, is the contract that the code is held to.",
  cue: "a finished change, before merging",
  annotations: { readOnlyHint: true, openWorldHint: true },
  input: BranchInput,
  output: CritiqueOutput.omit({ claims: true }),
  run: async (input, call) => (await import("../app/review/critique.ts")).runCritique("branch", input, call),
  text: renderCritiqueOutput,
});
