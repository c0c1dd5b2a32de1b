import type { Step, ToolCall } from "../../harnesses/steps.ts";
import { type ShellCommand, wordsOf } from "../../shell/command.ts";
import type { LoggedAction } from "../../snapshots/action-log.ts";
import { commandsOf } from "../changes.ts";
import type { CheckRun } from "../claims/events.ts";
import { rewrites, type Writes } from "./writes.ts";

/** A run, with the snapshot that it ran on. */
export interface Receipt {
  run: CheckRun;
  call: ToolCall;
  command: ShellCommand;
  action: LoggedAction;
  /** The snapshot's key. There is none if its call changed files both before and after the run. */
  ranOn: string | undefined;
  /** For a job in the background, a time by which it had ended. No snapshot shows what it wrote. */
  endedBy: number | undefined;
  /** The snapshot to compare it with, if that is not the present one. */
  until?: string;
}

/** Undefined unless the run's call is among the `actions` that were taken in the project. `steps` are flat. */
export function receiptOf(
  run: CheckRun,
  steps: readonly Step[],
  actions: ReadonlyMap<string, LoggedAction>,
  writes: Writes,
): Receipt | undefined {
  const call = steps.find((step): step is ToolCall => step.type === "call" && step.id === run.call);
  const action = call && actionOf(call, actions);
  const script = call ? commandsOf(call) : [];
  const command = script.findLast((one) => wordsOf(one).join(" ") === run.command && one.cwd === run.cwd);
  if (!call || !action || !command) return undefined;

  const at = script.indexOf(command);
  const anyWrites = (others: ShellCommand[]): boolean => others.some((other) => writes.by(other).length > 0);
  const [earlier, later] = [
    anyWrites(script.slice(0, at)) || rewrites(command),
    anyWrites(script.slice(at + 1)),
  ];
  // Others may have changed files before a late snapshot.
  const after = action.end?.late ? undefined : action.end?.after;
  // A script may write before it runs a check.
  const mayWriteFirst = !writes.isCheck(command) && !later && after !== undefined;
  const ranOn = earlier || mayWriteFirst ? (later ? undefined : after) : action.before;
  return {
    run,
    call,
    command,
    action,
    ranOn,
    endedBy: call.background || command.background ? endOf(call, steps) : undefined,
  };
}

export function actionOf(
  call: Pick<ToolCall, "actions">,
  actions: ReadonlyMap<string, LoggedAction>,
): LoggedAction | undefined {
  return call.actions?.map((id) => actions.get(id)).find(Boolean);
}

/** When the agent went on from the job's last poll, or else when the user next spoke. */
function endOf(call: ToolCall, steps: readonly Step[]): number {
  const later = steps.slice(steps.indexOf(call) + 1);
  const poll = later.findLastIndex((step) => step.type === "call" && step.job === call.id);
  const next =
    poll < 0 ? later.find((step) => step.type === "message" && step.role === "user") : later[poll + 1];
  return next?.time ?? Infinity;
}
