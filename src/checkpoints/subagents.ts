import type { Step, ToolCall } from "../harnesses/steps.ts";

/** The calls of an agent and of its subagents, in order. */
export function callsIn(steps: readonly Step[]): ToolCall[] {
  return steps.flatMap((step) => (step.type === "call" ? [...callsIn(step.steps ?? []), step] : []));
}

/** A session's steps, with its subagents' in their place. */
export function flatSteps(steps: readonly Step[]): Step[] {
  return steps.flatMap((step) => (step.type === "call" && step.steps ? flatSteps(step.steps) : step));
}
