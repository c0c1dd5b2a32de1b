import { basename } from "node:path";
import type { Step, ToolCall } from "../../harnesses/steps.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { printsSecret } from "../../secrets/printed.ts";
import { secretByName } from "../../secrets/secret-files.ts";
import { planOf } from "../../shell/action.ts";
import { isReadOnly } from "../../shell/read-only.ts";
import { someOf } from "../../text.ts";
import { changesOf } from "../changes.ts";
import type { RunStatus } from "../claims/run-status.ts";
import { timelineOf } from "../claims/timeline.ts";
import { outputLines } from "../output.ts";
import { brief } from "../prose.ts";
import { callsIn } from "../subagents.ts";

const MAX_LINES = 30;
const MAX_RECEIPTS = 8;

const OUTCOMES: Record<RunStatus["state"], string> = {
  passed: "passed",
  failed: "failed",
  empty: "ran no test",
  running: "was not seen to end",
  unclear: "showed no failure, though its exit status was hidden",
};

/** The files that a call changed, from the project's root. */
export type ChangedBy = (call: ToolCall) => string[];

/** A line for each of the last calls. With `changedBy` there is a diff, so an edit is only named. */
export function outline(
  steps: readonly Step[],
  { changedBy, most = MAX_LINES }: { changedBy?: ChangedBy | undefined; most?: number },
): string {
  const calls = callsIn(steps).filter(({ kind }) => kind !== "read" && kind !== "search");
  const lines: string[] = [];
  for (let call: ToolCall | undefined; lines.length < most && (call = calls.pop()); ) {
    const line = describeCall(call, changedBy);
    if (line !== lines[0]) lines.unshift(line);
  }
  return [...(calls.length > 0 ? [`(${calls.length} earlier steps left out)`] : []), ...lines].join("\n");
}

function describeCall(call: ToolCall, changedBy: ChangedBy | undefined): string {
  const { tool, command, paths, changes, status } = call;
  const changed = changedBy?.(call) ?? [];
  if (changes.length > 0) {
    const named = `edited ${brief((changed.length > 0 ? changed : paths).join(", "), 200)}`;
    if (status !== "ok") return `${named} [${status}]`;
    const written = changes.flatMap(({ path, newText }) => (secretByName(path) ? [] : newText));
    return changedBy ? named : `${named}, writing: ${brief(written.join(" "), 200)}`;
  }
  // A secret that is written to its file may have nothing else to know it by.
  const filled = changesOf(call).find(({ path, action }) => action !== "delete" && secretByName(path));
  if (filled) return `a command that writes ${brief(basename(filled.path))} [${status}]`;
  const asked = `${command === undefined ? tool : `$ ${brief(command, 240)}`} [${status}]`;
  // Masked whole, since a key's last lines alone do not show what they are.
  const lines = mayShowOutput(call) ? outputLines(maskSecrets(call.output)) : [];
  const output = brief(lines.slice(-4).join(" | "), 300);
  return [asked, changed.length > 0 && `changed ${brief(someOf(changed, 3))}`, output && `ends: ${output}`]
    .filter(Boolean)
    .join(" ");
}

/** What the agent only reads may hold anything, and stays on this machine. */
function mayShowOutput(call: ToolCall): boolean {
  if (call.command === undefined) return call.status === "failed";
  return !printsSecret(call.command) && !isReadOnly(call, planOf(call));
}

/** The last run of each check in a turn, and what changed after it. */
export function describeReceipts(turn: readonly Step[], changedBy: ChangedBy): string {
  const calls = callsIn(turn);
  const runs = timelineOf(turn, { root: undefined }).filter((event) => event.type === "run");
  const checks = runs.filter(({ call, kind }) => call && kind !== "commit" && kind !== "push");
  const latest = checks.filter(
    (run) => run === checks.findLast(({ kind, command }) => kind === run.kind && command === run.command),
  );
  const lines = latest.slice(-MAX_RECEIPTS).map(({ kind, command, outcome, call }) => {
    const since = new Set(calls.slice(calls.findIndex(({ id }) => id === call) + 1).flatMap(changedBy));
    const tree =
      since.size > 0 ? `before ${brief(someOf([...since], 4), 300)} changed` : "on the final files";
    return `${kind}: \`${brief(command, 160)}\` ${OUTCOMES[outcome.state]}, ${tree}`;
  });
  return lines.join("\n") || "No run of tests, lint, types or a build was recognised.";
}
