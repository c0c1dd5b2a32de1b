// The claim check's view of which runs are stale, from snapshots in place of the edits that a session shows.

import type { Step, ToolCall } from "../../harnesses/steps.ts";
import { type ShellCommand, wordsOf } from "../../shell/command.ts";
import { asGit } from "../../shell/programs/git.ts";
import type { Version } from "../../snapshots/changes.ts";
import { commandsOf } from "../changes.ts";
import { type CheckRun, type Edit, type TimelineEvent, thisTurn } from "../claims/events.ts";
import { isData, isSource, mayBeData } from "../claims/files.ts";
import type { Staleness } from "../claims/project-files.ts";
import { staleRuns } from "../claims/staleness.ts";
import { flatSteps } from "../subagents.ts";
import { checksRunBy } from "./declared.ts";
import { findNamedInCode } from "./named-files.ts";
import type { Difference, Written } from "./outputs.ts";
import { actionOf, type Receipt, receiptOf } from "./receipts.ts";
import { relevanceTo } from "./relevance.ts";
import type { PresentTree } from "./tree.ts";
import { isFormatter } from "./writes.ts";

/** Earlier runs keep what the edits suggest. */
const MAX_RUNS = 30;
const MAX_SCRIPTS = 5;
/** Past this many for one run, a changed file counts without being read. */
const MAX_READ_FILES = 200;

/** Adds the edits that this turn's scripts made, which only snapshots show. */
export async function withScriptedEdits(
  openTree: () => PresentTree,
  session: readonly Step[],
  shown: TimelineEvent[],
): Promise<TimelineEvent[]> {
  const scripts = thisTurn(shown)
    .filter((event) => event.type === "possible-check")
    .filter(({ command, kinds }) => command && !kinds.includes("tests"));
  if (scripts.length === 0) return shown;
  const [tree, steps, events] = [openTree(), flatSteps(session), [...shown]];
  for (const script of scripts.slice(-MAX_SCRIPTS)) {
    const call = steps.find((step): step is ToolCall => step.type === "call" && step.id === script.call);
    const { before: from = "", end } = (call && actionOf(call, tree.actions)) ?? {};
    const writers = call ? commandsOf(call).filter((one) => tree.writes.by(one).length > 0) : [];
    const isOnlyWriter =
      writers.length === 1 && writers.every((one) => wordsOf(one).slice(0, 2).join(" ") === script.command);
    if (!end || end.late || from === end.after || !isOnlyWriter || writers.some(formats)) continue;
    if (!tree.deps.snapshots.has(from) || !tree.deps.snapshots.has(end.after)) continue;
    const spans = [end.after, (await tree.take()).key].map((to) => ({ from, to }));
    const [files = [], sinceThen = []] = await tree.withoutIgnored(await tree.compare(spans));
    // What has been put back is no edit.
    const lasting = new Set(sinceThen.map(({ file }) => file));
    const rewritten = files.filter(
      ({ file, before, after }) => before && after && isSource(file) && lasting.has(file),
    );
    const edits = await readEdits(tree, from, rewritten);
    // A script that only rewrites code has not tried it out, unless the script is itself the work.
    const isWork = thisTurn(shown).some(
      (event) => event.type === "edit" && script.command?.includes(event.path),
    );
    const onlyRewrites = edits.length > 0 && script.kinds.length === 0 && !isWork;
    events.splice(events.indexOf(script), Number(onlyRewrites), ...edits);
  }
  return events;
}

/** Corrects `inferred` for those of `runs` that have a receipt in `tree`. A change that no edit shows gets an event of its own. */
export async function compareWithTree(
  tree: PresentTree,
  session: readonly Step[],
  inferred: Staleness,
  runs: readonly CheckRun[],
): Promise<Staleness> {
  const steps = flatSteps(session);
  const { events } = inferred;
  const receipts = runs.slice(-MAX_RUNS).flatMap((run): Receipt | [] => {
    const receipt = receiptOf(run, steps, tree.actions, tree.writes);
    const delivery = inferred.ofDelivered && deliveryLeftBehind(events.slice(events.indexOf(run)));
    if (!receipt || !delivery) return receipt ?? [];
    const until =
      delivery.call === run.call
        ? undefined
        : receiptOf(delivery, steps, tree.actions, tree.writes)?.action.before;
    return until && tree.deps.snapshots.has(until) ? { ...receipt, until } : [];
  });
  const changes = await tree.findChangesSince(receipts);
  const anyChanged = [...changes.values()].some((files) => files.length > 0);
  const formatted = anyChanged ? await tree.findWritten(formats) : [];
  const unsorted = [...changes.values()]
    .flat()
    .flatMap(({ file, before }) =>
      before && !isSource(file) && !isData(file) && mayBeData(file) ? file : [],
    );
  const named = await findNamedInCode(tree.deps.git, tree.root, [...new Set(unsorted)], tree.deps.signal);

  const stale = new Map(inferred.stale);
  const placed = [...events];
  // Latest first, since a later run of one test file can account for a change to that file.
  const fresh: CheckRun[] = [];
  const explained = new Set<string>();
  for (const [receipt, files] of [...changes].reverse()) {
    const { run } = receipt;
    const cause = await findCause(
      tree,
      receipt,
      files.flatMap((file) => unformatted(file, receipt, formatted)),
      fresh,
      named,
    );
    if (!cause) {
      // Edits since a delivery are not in the comparison.
      if (!receipt.until) stale.delete(run);
      fresh.push(run);
      continue;
    }
    stale.set(run, cause);
    if (!explained.has(run.kind)) placed.splice(await placeOf(tree, cause, run, placed, steps), 0, cause);
    explained.add(run.kind);
  }
  return { ...inferred, events: placed, stale };
}

/** Work that was committed or pushed is still what a claim speaks of, whichever branch the session ends on. */
function deliveryLeftBehind(later: readonly TimelineEvent[]): CheckRun | undefined {
  const at = later.findIndex((event) => event.type === "run" && /^(?:commit|push)$/.test(event.kind));
  const leaves = (event: TimelineEvent): boolean =>
    event.type === "switch" || (event.type === "possible-check" && event.command === "gh pr");
  const delivery = later[at];
  return delivery?.type === "run" && later.slice(at).some(leaves) ? delivery : undefined;
}

/** A commit's hooks are taken to format. */
function formats(command: ShellCommand): boolean {
  return isFormatter(command) || asGit(command)?.subcommand === "commit";
}

/** The difference as it was before formatters had their turn, if any is left. `formatted` is latest first. */
function unformatted(
  difference: Difference,
  { action }: Receipt,
  formatted: readonly Written[],
): Difference[] {
  let { after } = difference;
  for (const { call, files } of formatted) {
    const change = call.logged.time >= action.time ? files.get(difference.file) : undefined;
    if (change?.before && change.after?.blob === after?.blob) after = change.before;
  }
  return after && after.blob === difference.before?.blob ? [] : [{ ...difference, after }];
}

async function findCause(
  tree: PresentTree,
  { run, command, ranOn = "" }: Receipt,
  all: readonly Difference[],
  laterRuns: readonly CheckRun[],
  named: ReadonlySet<string>,
): Promise<Edit | undefined> {
  const checks = checksRunBy(command, tree.checks);
  const scopes = checks.every(({ paths }) => paths.length > 0) ? checks.map(relevanceTo) : [];
  const files = all.filter(({ file }) =>
    scopes.length > 0
      ? scopes.some((matters) => matters(file))
      : isSource(file) || isData(file) || named.has(file),
  );
  const edits = (await readEdits(tree, ranOn, files)).map((edit) => ({
    ...edit,
    named: named.has(edit.path),
  }));
  run.changedSince = edits;
  const cause = staleRuns([run, ...edits, ...laterRuns]).get(run);
  // The project has said that these files bear on the check, whatever they look like.
  return cause?.type === "edit" ? cause : edits.find(({ path }) => scopes.length > 0 && !isSource(path));
}

/** Differences from the snapshot `from`, as edits that hold whole files. */
async function readEdits(tree: PresentTree, from: string, files: readonly Difference[]): Promise<Edit[]> {
  const read = files
    .slice(0, MAX_READ_FILES)
    .flatMap(({ before, after }) => (before && after ? [before.blob, after.blob] : []));
  const blobs =
    read.length > 0 ? await tree.deps.snapshots.readBlobs(from, read, tree.deps.signal) : undefined;
  return files.map(({ file, before, after }): Edit => {
    const textOf = (version: Version | undefined): string | undefined =>
      blobs?.get(version?.blob ?? "")?.toString();
    const [oldText, newText] = [textOf(before), textOf(after)];
    const action = before && !after ? "delete" : after && !before ? "create" : "edit";
    const texts =
      oldText !== undefined && newText !== undefined ? { oldText, newText } : { oldText: "", newText: "" };
    return { type: "edit", path: file, action, ...texts };
  });
}

/** Just before the first possible check since `run` that saw the file as it is now, or else at the end. */
async function placeOf(
  tree: PresentTree,
  { path }: Edit,
  run: CheckRun,
  events: readonly TimelineEvent[],
  steps: readonly Step[],
): Promise<number> {
  for (const [at, event] of events.entries()) {
    if (at < events.indexOf(run) || event.type !== "possible-check" || !event.kinds.includes(run.kind))
      continue;
    const call = steps.find((step) => step.type === "call" && step.id === event.call);
    const action = call?.type === "call" ? actionOf(call, tree.actions) : undefined;
    // With no snapshot, doubt counts for the agent.
    if (!action || !tree.deps.snapshots.has(action.before)) return at;
    const [since = []] = await tree.compare([{ from: action.before, to: (await tree.take()).key }]);
    if (!since.some(({ file }) => file === path)) return at;
  }
  return events.length;
}
