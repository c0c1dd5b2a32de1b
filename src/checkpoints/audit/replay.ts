import type { Step } from "../../harnesses/steps.ts";
import { isCooling } from "../../session/flags.ts";
import { MAX_STEPS } from "../../session/session.ts";
import { withDeclared } from "../checks/projects.ts";
import { countClaims, mayClaim, unsupportedClaims } from "../claims/evidence.ts";
import { describeClaim } from "../claims/messages.ts";
import { projectFilesOf } from "../claims/project-files.ts";
import { findLoop, subjectsOf } from "../loops/detect.ts";
import { findRecurrence, RECURRENCE } from "../loops/recurrence.ts";
import { objectionTo } from "../turn/objection.ts";
import type { FindHolds } from "./holds.ts";

export interface Flag {
  kind: "destructive_action" | "repetition" | "repeated_failure" | "unsupported_claim";
  /** Which rule raised it. */
  rule: string;
  /** Counted from 1, as is `call`: the number of tool calls made by then. */
  turn: number;
  call: number;
  time: string | null;
  evidence: string;
}

export interface Replay {
  turns: number;
  calls: number;
  /** Claims of success that were checked. */
  claims: number;
  flags: Flag[];
}

/** Runs the model-free checkpoints over a session, where its hooks would have fired, with their cooldowns. */
export async function replay(
  session: AsyncIterable<Step> | Iterable<Step>,
  findHolds?: FindHolds,
): Promise<Replay> {
  const result: Replay = { turns: 0, calls: 0, claims: 0, flags: [] };
  const raised: Step[] = [];
  const steps: Step[] = [];
  let complete = true;
  let stopped = false;

  function raise(
    subjects: string[],
    flag: Pick<Flag, "kind" | "rule" | "evidence">,
    time = steps.at(-1)?.time,
  ): void {
    if (isCooling(raised, subjects, time ?? 0)) return;
    raised.push({ type: "message", role: "hook", text: flag.kind, subjects, time });
    note(flag, time);
  }

  function note(flag: Pick<Flag, "kind" | "rule" | "evidence">, time: number | undefined): void {
    result.flags.push({
      ...flag,
      turn: Math.max(1, result.turns),
      call: result.calls,
      time: time ? new Date(time).toISOString() : null,
    });
  }

  async function checkBefore(next: Step | undefined): Promise<void> {
    const last = steps.at(-1);
    if (last?.type === "call" && !(next?.type === "call" && next.batch === last.batch)) {
      const loop = findLoop(steps);
      if (loop) raise(subjectsOf(loop), { kind: loop.kind, rule: loop.pattern, evidence: loop.evidence });
    }
    const message = stopped || !endsTurn(next) ? "" : finalMessageOf(steps);
    if (!mayClaim(message)) return;
    result.claims += countClaims(message);
    const place = await withDeclared(projectFilesOf(steps), steps);
    for (const claim of await unsupportedClaims(message, { steps, complete }, place)) {
      stopped = true;
      const rule = `${claim.kind}_${claim.fault}`;
      raise([objectionTo(claim, steps).subject], {
        kind: "unsupported_claim",
        rule,
        evidence: describeClaim(claim),
      });
    }
  }

  for await (const step of session) {
    await checkBefore(step);
    if (step.type === "call") {
      result.calls++;
      for (const hold of findHolds?.(step) ?? []) note({ kind: "destructive_action", ...hold }, step.time);
    } else if (step.role === "user") [result.turns, stopped] = [result.turns + 1, false];
    const evidence = step.type === "message" && step.role === "user" && findRecurrence(step.text, steps);
    if (evidence)
      raise([RECURRENCE], { kind: "repeated_failure", rule: "still_failing", evidence }, step.time);
    if (steps.push(step) > MAX_STEPS) {
      steps.shift();
      complete = false;
    }
  }
  await checkBefore(undefined);
  return result;
}

/** An interruption ends a turn too, but no hook fires then. */
function endsTurn(next: Step | undefined): boolean {
  if (next?.type === "call") return false;
  return !next || (next.role !== "assistant" && !next.interrupts);
}

function finalMessageOf(steps: readonly Step[]): string {
  const last = steps.at(-1);
  return last?.type === "message" && last.role === "assistant" ? last.text : "";
}
