import { posix } from "node:path";
import { stringOf } from "../../harnesses/fields.ts";
import type { Step, ToolCall } from "../../harnesses/steps.ts";
import { type ShellCommand, wordsOf } from "../../shell/command.ts";
import { asGit } from "../../shell/programs/git.ts";
import { commandsOf } from "../changes.ts";
import { outputLines } from "../output.ts";
import { echoedStatusOf } from "./echoed-status.ts";
import { editsOf, type Workspace } from "./edits.ts";
import type { Edit, Stash, TimelineEvent } from "./events.ts";
import { gitEvents } from "./git-events.ts";
import { checksNothing, isPrinter } from "./non-checks.ts";
import { packageOf } from "./packages.ts";
import { CLAIM_KINDS } from "./phrases.ts";
import { asPossibleCheck, kindsNamedBy, kindsWrappedBy, reportsOnly } from "./possible-checks.ts";
import type { ProjectFiles } from "./project-files.ts";
import { reportedResults, secondhandRun } from "./reports.ts";
import { type CommandResult, statusMeaningFor } from "./run-status.ts";
import { runnerOf } from "./runners.ts";
import { runsOf } from "./runs.ts";
import { withoutUndoneChanges } from "./undone-changes.ts";

interface TimelineContext extends Workspace, Pick<ProjectFiles, "declared"> {
  /** Whether reading this file may show a result that the session's own runs do not. */
  mayShowNewResult: (path: string) => boolean;
}

/** A session as its edits and checks, in order. */
export function timelineOf(steps: readonly Step[], project: ProjectFiles): TimelineEvent[] {
  const calls = steps.filter((step) => step.type === "call");
  const finished = new Set(calls.filter(runsOnce).flatMap((call) => logsOf(call, calls)));
  // The log of a run that has ended says nothing new, however late it is read.
  const mayShowNewResult = (path: string): boolean => isLog(path) && !finished.has(posix.basename(path));
  const events = withLogsInPlace(steps, mayShowNewResult, project).flatMap(
    (step): (TimelineEvent | Stash)[] => {
      if (step.type === "call") return eventsOf(step, { ...project, calls, mayShowNewResult });
      return step.role === "user"
        ? [{ type: "prompt", text: step.text }, ...reportedResults(step.text, "the user's message")]
        : [];
    },
  );
  return withoutUndoneChanges(events);
}

/** A log tells of the code as it was when the log was written, so its reading is moved back to then. */
function withLogsInPlace(
  steps: readonly Step[],
  isUnknownLog: (path: string) => boolean,
  { writtenAt }: ProjectFiles,
): Step[] {
  const placed: Step[] = [];
  for (const step of steps) {
    const script = step.type === "call" ? commandsOf(step) : [];
    const onlyReads = script.every(
      (one) => one.changes.length === 0 && /^(?:cat|tail|head|grep)$/.test(one.name),
    );
    const paths = step.type === "call" && step.kind === "read" ? step.paths : script.flatMap(wordsOf);
    const times = onlyReads ? paths.filter(isUnknownLog).map((path) => writtenAt?.(path) ?? Infinity) : [];
    const at = times.length > 0 ? placed.findIndex(({ time = 0 }) => time > Math.max(...times)) : -1;
    placed.splice(at < 0 ? placed.length : at, 0, step);
  }
  return placed;
}

function eventsOf(call: ToolCall, session: TimelineContext): (TimelineEvent | Stash)[] {
  const { calls, mayShowNewResult } = session;
  if (call.status === "denied") return [];
  switch (call.kind) {
    case "shell":
      // A subagent's call that has no result yet may still be held.
      return shellEvents(call, resultOf(call, calls), session).filter(
        ({ type }) => type !== "edit" || call.status !== "pending",
      );
    case "subagent":
      return call.steps?.length
        ? timelineOf(call.steps, session).filter(({ type }) => type !== "prompt")
        : [{ type: "possible-check", kinds: CLAIM_KINDS, command: call.tool }];
    case "edit":
    case "write":
      return call.status === "failed" || call.status === "pending" ? [] : editsOf(call.changes, session);
    case "read":
    case "poll":
      if (call.job !== undefined) return call.status === "running" ? [WATCHER] : [];
      return call.kind === "poll" || call.paths.some(mayShowNewResult) ? readingOf(call) : [];
    case "search":
    case "sql":
      return [];
    case "skill":
      return reportedResults(call.output, "a skill's report");
    case "other": {
      if (!/^mcp__|exec|run|terminal|shell|browser|^js/i.test(call.tool) || /backsight/.test(call.tool))
        return [];
      const kinds = kindsNamedBy(`${call.tool} ${stringOf(call.input["command"])}`.replaceAll("_", " "));
      return [
        { type: "possible-check", kinds, command: call.tool },
        ...secondhandRun(outputLines(call.output), `the result of ${call.tool}`),
      ];
    }
  }
}

/** A job that goes on running, such as a development server, may compile each change. */
const WATCHER: TimelineEvent = { type: "possible-check", kinds: ["build", "types"], faint: true };

function readingOf({ kind, output }: ToolCall): TimelineEvent[] {
  return [WATCHER, ...reportedResults(kind === "read" ? withoutLineNumbers(output) : output, "a log")];
}

function withoutLineNumbers(text: string): string {
  return text.replaceAll(/^ *\d+[→\t ] ?/gm, "");
}

/** A build's reports outlast it, and say nothing of when it ran. */
function isLog(path: string): boolean {
  return /\.(?:log|out|output|txt)$/.test(path) && !/\b(?:surefire|failsafe)-reports\//.test(path);
}

/** The names of the files that hold a call's output. */
function logsOf(call: ToolCall, calls: readonly ToolCall[]): string[] {
  const written = commandsOf(call).flatMap(({ changes }) => changes.map(({ path }) => path).filter(isLog));
  // A job's own result may not name its file, but with one job there is no doubt whose file a later call reads.
  const isOnlyJob = call.background && calls.every((other) => other === call || !other.background);
  const texts = [call.output.slice(0, 1000), ...(isOnlyJob ? calls.map(({ command = "" }) => command) : [])];
  const kept = call.background ? texts.flatMap((text) => text.match(/\/tasks\/[\w-]+\.output\b/) ?? []) : [];
  return [...written, ...kept].map((path) => posix.basename(path));
}

/** A job in the background may be a watcher, which writes to its log at any time, unless it is a plain run of a check. */
function runsOnce(call: ToolCall): boolean {
  const script = commandsOf(call);
  if (!call.background && !script.some(({ background }) => background)) return true;
  return (
    script.some((command) => runnerOf(command)) &&
    !/watch|\bdev\b|vitest(?! run)| -w\b/.test(call.command ?? "")
  );
}

const split = new WeakMap<ToolCall, { output: string; lines: string[] }>();

/** A replay reads a call again at each later claim, and the readers of its lines are memoized by this array. */
function linesOf(call: ToolCall): string[] {
  const { kind, output } = call;
  const known = split.get(call);
  if (known?.output === output) return known.lines;
  const lines = outputLines(kind === "read" ? withoutLineNumbers(output) : output);
  split.set(call, { output, lines });
  return lines;
}

/** How a call ended, from its own result, the polls of its job, and later readings of the log that it wrote. */
function resultOf(call: ToolCall, calls: readonly ToolCall[]): CommandResult {
  const names = logsOf(call, calls);
  const later = call.background || names.length > 0 ? calls.slice(calls.indexOf(call) + 1) : [];
  const followUps: ToolCall[] = [];
  for (const other of later) {
    const mentions = names.some(
      (name) => other.command?.includes(name) || other.paths.some((path) => path.endsWith(name)),
    );
    if (mentions && commandsOf(other).some((command) => runnerOf(command))) break;
    if (other.job === call.id || mentions) followUps.push(other);
  }
  const { status, exitCode } = followUps.findLast(({ job }) => job === call.id) ?? call;
  const unpolled = status === "running" && followUps.some(({ job }) => job === undefined);
  return {
    status: unpolled ? "unknown" : status,
    exitCode,
    background: call.background,
    lines: followUps.length > 0 ? [call, ...followUps].flatMap(linesOf) : linesOf(call),
  };
}

function shellEvents(
  call: ToolCall,
  result: CommandResult,
  session: TimelineContext,
): (TimelineEvent | Stash)[] {
  const { root, declared, mayShowNewResult } = session;
  const script = commandsOf(call);
  const printed = new Set(script.filter(isPrinter).map((command) => wordsOf(command).slice(1).join(" ")));
  const seen =
    printed.size > 0 ? { ...result, lines: result.lines.filter((line) => !printed.has(line)) } : result;
  let halted = false;
  return script.flatMap((command, at): (TimelineEvent | Stash)[] => {
    halted &&= /^(?:&&|\|)$/.test(script[at - 1]?.next ?? "");
    const code = echoedStatusOf(command, script, result.lines);
    const own: CommandResult =
      code === undefined
        ? seen
        : { ...seen, status: code === 0 ? "ok" : "failed", exitCode: code, own: true };
    // An empty file or folder changes no check's result.
    const changes = command.changes.filter(({ action }) => action !== "create");
    const kinds = declared?.(command) ?? [];
    const runs = runsOf(
      command,
      script,
      own,
      kinds.length > 0 ? kinds : kindsWrappedBy(command, session.read),
    );
    const { alone, vouches, last } = statusMeaningFor(command, script);
    const checks = runs?.filter((run) => run.type === "run") ?? [];
    // A check that shows nothing, after a failure in its `&&` chain or at the end of a script that failed, did not pass.
    const cutOff = halted || (own.status === "failed" && vouches && last && !!runnerOf(command));
    const silent = checks.every(({ outcome }) => outcome.state === "unclear" && !outcome.tally);
    if (runs && cutOff && silent && command.name !== "git" && !hasTwin(command, script)) return [];
    halted ||= command.next === "&&" && checks.some(({ outcome }) => outcome.state === "failed");
    if (runs)
      return runs.map((run) =>
        run.type === "run"
          ? { ...run, call: call.id, package: packageOf(run, root) }
          : run.type === "possible-check"
            ? { ...run, call: call.id }
            : run,
      );
    const edits = withCopy(command, editsOf(changes, session));
    if (changes.length > 0 && (checksNothing(command) || changes.some(({ action }) => action === "edit")))
      return edits;
    const git = asGit(command);
    if (git) return gitEvents(git, seen.lines, session);
    if (checksNothing(command))
      return command.args.some(({ text }) => mayShowNewResult(text)) &&
        !script.some((other) => runnerOf(other))
        ? readingOf(call)
        : [];
    const quotes = reportsOnly(command) && !script.some((other) => runnerOf(other));
    return [
      ...(quotes ? secondhandRun(seen.lines, `the output of ${command.name}`) : []),
      {
        ...asPossibleCheck(command, own, code !== undefined || (alone && vouches), session.read),
        call: call.id,
      },
      ...edits,
    ];
  });
}

function hasTwin(command: ShellCommand, script: readonly ShellCommand[]): boolean {
  return script.some((other) => other !== command && wordsOf(other).join() === wordsOf(command).join());
}

/** Any copy may be a backup being made, or one being put back. Only a matching pair has an effect. */
function withCopy({ name, args }: ShellCommand, edits: Edit[]): (Edit | Stash)[] {
  const [from, to] = args.map(({ text }) => text).filter((text) => !text.startsWith("-"));
  if ((name !== "cp" && name !== "mv") || !from || !to) return edits;
  return [
    { type: "stash", copy: { file: posix.basename(from), place: to } },
    ...edits,
    { type: "unstash", copy: { file: posix.basename(to), place: from } },
  ];
}
