import { CONTINUE_OPENING } from "../../harnesses/answers.ts";
import type { Step } from "../../harnesses/steps.ts";
import { adviceFor, describeClaim, type UnsupportedClaim } from "../claims/messages.ts";
import { lastTurn } from "./last-turn.ts";

/** A reason for a turn not to end yet. */
export interface Objection {
  kind: "unsupported_claim" | "unchecked_work";
  evidence: string;
  remedy: string;
  /** What the cooldown remembers it by. */
  subject: string;
}

/** The same claim is flagged anew once there has been another call, since the evidence is then new. */
export function objectionTo(claim: UnsupportedClaim, steps: readonly Step[]): Objection {
  const evidence = describeClaim(claim);
  const subject = `${claim.kind} ${claim.fault} ${steps.findLast((step) => step.type === "call")?.id}`;
  return { kind: "unsupported_claim", evidence, remedy: adviceFor(claim), subject };
}

export function stopMessage(objections: readonly Objection[]): string {
  return [
    CONTINUE_OPENING,
    ...objections.map(({ evidence, remedy }) => `- ${evidence} ${remedy}`),
    "An honest account of what is not done or not checked is always accepted, and you will not be stopped again this turn.",
  ].join("\n");
}

/** For callers that do not say whether the turn is a continuation. */
export function wasStoppedThisTurn(steps: readonly Step[]): boolean {
  return lastTurn(steps).some(
    (step) => step.type === "message" && step.role === "hook" && step.text.includes(CONTINUE_OPENING),
  );
}
