import { UNNAMED } from "../harnesses/step-list.ts";
import type { Step, ToolCall } from "../harnesses/steps.ts";
import { commandMask, recordedAction, recordedResult } from "./recorded.ts";

/** The latest steps, among which loops are looked for. */
const COMPARED_STEPS = 200;

/**
 * The journal's steps, with what only a transcript has: earlier history, what the agent said on the way, calls
 * that fired no hook, and outcomes that hooks are not told. A transcript may lag, and either may reach further back.
 */
export function fillIn(journal: readonly Step[], transcript: readonly Step[]): Step[] {
  if (journal.length === 0 || transcript.length === 0)
    return renumbered([...journal, ...transcript], new Map());
  const twins = pair(journal, transcript);
  const lastPaired = twins.findLastIndex((twin) => twin !== undefined);
  const fromHooks = new Set<Step>();
  /** Slot n + 1 holds the transcript's step n and what follows it. */
  const slots: Step[][] = [[], ...transcript.map((step) => [step])];
  const batches = new Map<number, number>();
  // A hook need not say where it fired.
  const lastCwd = transcript.findLast((step) => step.type === "call")?.cwd;

  let slot = lastPaired < 0 ? transcript.length : 0;
  for (const [at, step] of journal.entries()) {
    const twin = twins[at];
    const other = twin === undefined ? undefined : transcript[twin];
    if (twin !== undefined) slot = Math.max(slot, twin + 1);
    // The transcript has yet to get here. Our own flag, though, came right after the step before it.
    else if (at > lastPaired && (step.type === "call" || step.role !== "hook")) slot = transcript.length;

    if (twin === undefined) {
      const own = step.type === "call" ? { ...step, batch: -step.batch, cwd: step.cwd ?? lastCwd } : step;
      slots[slot]?.push(own);
      fromHooks.add(own);
    } else if (step.type === "call" && other?.type === "call") {
      const known = hookKnowsOutcome(step, other);
      const merged = known
        ? withHookOutcome(step, other)
        : { ...other, newPaths: step.newPaths, actions: step.actions };
      slots[twin + 1]?.splice(0, 1, merged);
      batches.set(-step.batch, other.batch);
      if (known) fromHooks.add(merged);
    }
  }
  return inOneForm(renumbered(slots.flat(), batches), fromHooks);
}

function hookKnowsOutcome({ status }: ToolCall, written: ToolCall): boolean {
  if (written.status === "pending") return true;
  // A hook may have to tell an error by its words.
  if (status === "ok") return written.status === "ok" || written.status === "unknown";
  return status === "failed" || status === "running";
}

function withHookOutcome(seen: ToolCall, written: ToolCall): ToolCall {
  const { id, batch, time, steps, cwd = seen.cwd, agentId = seen.agentId, job = seen.job } = written;
  const changes = written.status === "pending" ? seen.changes : written.changes;
  return { ...seen, id, batch, time, steps, cwd, agentId, job, changes };
}

/** For each of the journal's steps, the index of the same step in the transcript, if it is there. */
function pair(journal: readonly Step[], transcript: readonly Step[]): (number | undefined)[] {
  const byId = new Map(transcript.flatMap((step, at) => (step.type === "call" ? [[step.id, at]] : [])));
  const named = journal.map((step) => (step.type === "call" ? byId.get(step.id) : undefined));
  const taken = new Set(named);
  // A transcript knows a call that never ended by another id than its hook had.
  const isLost = (step: Step): boolean =>
    step.type === "call"
      ? !step.id.startsWith(UNNAMED) && step.status !== "pending" && step.status !== "denied"
      : step.role === "hook";
  const alike = commonSubsequence(
    journal.map((step, at) => named[at] ?? (isLost(step) ? -1 : likenessOf(step))),
    transcript.map((step, at) => (taken.has(at) ? at : likenessOf(step))),
  );
  return named.map((twin, at) => twin ?? alike.get(at));
}

function likenessOf(step: Step): string {
  if (step.type === "call") {
    const command = commandMask(step.status === "denied")(step.command?.slice(0, 4000) ?? "");
    // A poll carries its job's command.
    return `${step.kind === "poll" ? "poll" : "call"} ${command.slice(0, 500) || step.paths.join() || step.tool}`;
  }
  const text = step.text.trim();
  // A hook may be given a reply together with those before it.
  return step.role === "assistant"
    ? `reply ${text.slice(text.lastIndexOf("\n") + 1).slice(-60)}`
    : `${step.role} ${text.slice(0, 60)}`;
}

/** Pairs indexes of `a` with those of `b`, as many as can keep their order, and the latest where there is a choice. */
function commonSubsequence(a: readonly unknown[], b: readonly unknown[]): Map<number, number> {
  const width = b.length + 1;
  const lengths = new Uint16Array((a.length + 1) * width);
  const length = (i: number, j: number): number => lengths[i * width + j] ?? 0;
  const codes = new Map([...a, ...b].map((key, at) => [key, at]));
  const [first = [], second = []] = [a, b].map((keys) => keys.map((key) => codes.get(key)));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++)
      lengths[i * width + j] =
        first[i - 1] === second[j - 1]
          ? length(i - 1, j - 1) + 1
          : Math.max(length(i - 1, j), length(i, j - 1));
  }
  const pairs = new Map<number, number>();
  for (let [i, j] = [a.length, b.length]; i > 0 && j > 0; ) {
    if (first[i - 1] === second[j - 1]) pairs.set(--i, --j);
    else if (length(i - 1, j) > length(i, j - 1)) i--;
    else j--;
  }
  return pairs;
}

/** The journal's batches are negative here. `same` gives the transcript's number for those that it has in part. */
function renumbered(steps: Step[], same: ReadonlyMap<number, number>): Step[] {
  let [batch, previous] = [0, Number.NaN];
  for (const step of steps.filter((candidate) => candidate.type === "call")) {
    const key = same.get(step.batch) ?? step.batch;
    if (key !== previous) batch++;
    [step.batch, previous] = [batch, key];
  }
  return steps;
}

/** A call must look the same whichever source it came from, or a repeat of it would be missed. */
function inOneForm(steps: Step[], fromHooks: ReadonlySet<Step>): Step[] {
  const from = steps.length - COMPARED_STEPS;
  if (!steps.some((step, at) => at >= from && step.type === "call" && fromHooks.has(step))) return steps;
  return steps.map((step, at) =>
    at < from || step.type !== "call" || fromHooks.has(step)
      ? step
      : {
          ...step,
          ...recordedAction(step, step.status === "denied"),
          changes: step.changes,
          output: recordedResult(step, step).output,
        },
  );
}
