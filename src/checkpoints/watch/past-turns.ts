import type { Step } from "../../harnesses/steps.ts";
import { MAX_STEPS } from "../../session/session.ts";
import { projectFilesOf } from "../claims/project-files.ts";
import { callsIn } from "../subagents.ts";
import { lastTurn } from "../turn/last-turn.ts";
import { diffOfEdits, namedBy } from "./diff.ts";
import { readInstructions } from "./instructions.ts";
import { gatherMaterial, type Material } from "./material.ts";

export interface PastTurn {
  /** Counted from 1. */
  turn: number;
  /** When its closing message was written. */
  time: number | undefined;
  /** Undefined if its diff is too large to send. */
  material: Material | undefined;
}

/** Those of `files`, named from `root`, that are not to be sent. */
type FindIgnored = (root: string, files: string[]) => Promise<ReadonlySet<string>>;

/** The turns of a transcript that changed files and came to an end, each as the watchdog would have seen it. */
export async function* pastTurns(
  session: AsyncIterable<Step> | Iterable<Step>,
  findIgnored?: FindIgnored,
): AsyncGenerator<PastTurn> {
  const steps: Step[] = [];
  let turn = 0;
  async function* ended(): AsyncGenerator<PastTurn> {
    const read = await readLastTurn(steps, findIgnored);
    if (read) yield { turn: Math.max(1, turn), ...read };
  }
  for await (const step of session) {
    if (step.type === "message" && step.role === "user") {
      if (!step.interrupts) yield* ended();
      turn++;
    }
    if (steps.push(step) > MAX_STEPS) steps.shift();
  }
  yield* ended();
}

/** Undefined unless `steps` end with the closing message of a turn that changed files. */
async function readLastTurn(
  steps: readonly Step[],
  findIgnored?: FindIgnored,
): Promise<Omit<PastTurn, "turn"> | undefined> {
  const last = steps.findLast((step) => step.type === "call" || step.role !== "hook");
  if (last?.type !== "message" || last.role !== "assistant") return undefined;
  const calls = callsIn(lastTurn(steps));
  const { root } = projectFilesOf(steps);
  if (!root) return undefined;
  const named = [...new Set(calls.flatMap((call) => namedBy(call, root)))];
  const diff = diffOfEdits(calls, root, (await findIgnored?.(root, named)) ?? new Set());
  if (diff.files.length === 0) return undefined;
  const material = diff.text
    ? gatherMaterial(steps, last.text, {
        diff,
        changedBy: (call) => namedBy(call, root),
        rules: readInstructions(root, diff.files),
      })
    : undefined;
  return { time: last.time, material };
}
