import type { Step } from "../../harnesses/steps.ts";

/** The user's last message, and all that followed it. */
export function lastTurn(steps: readonly Step[]): Step[] {
  const start = steps.findLastIndex((step) => step.type === "message" && step.role === "user");
  return steps.slice(Math.max(0, start));
}
