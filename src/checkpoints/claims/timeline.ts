import { posix } from "node:path";
import type { FileChange, Step, ToolCall } from "../../harnesses/steps.ts";
import { commandsOf, gitWords, SOME_FILES, shellChanges } from "../changes.ts";
import { outputLines } from "../output.ts";
import { type ShellCommand, wordsOf } from "../shell/command.ts";
import { readScript } from "../shell/script.ts";
import { isBystander, isPrinter } from "./bystanders.ts";
import { bearingOf, type Outcome, outcomeOf, type Result } from "./outcome.ts";
import { type Runner, runnerOf, runsNothing } from "./runners.ts";
import { KINDS, type Kind, readClaims } from "./statements.ts";
import { readTally } from "./summaries.ts";

export interface Run extends Pick<Runner, "language" | "filter"> {
  type: "run";
  kind: Kind;
  command: string;
  cwd: string | undefined;
  outcome: Outcome;
  lines: string[];
}

/** `path` is from the project's root. */
export interface Edit extends FileChange {
  type: "edit";
}

/** Something that we cannot read, and that may have been a check of these kinds. */
export interface Doubt {
  type: "doubt";
  kinds: readonly Kind[];
  /** It looks like a check, where otherwise it is merely unknown. */
  likely: boolean;
}

export type Event = Run | Edit | Doubt;

/** A session as its edits and checks, in order. */
export function timelineOf(steps: readonly Step[], root: string | undefined): Event[] {
  const calls = steps.filter((step) => step.type === "call");
  const events = steps.flatMap((step): (Event | Stash)[] => {
    if (step.type === "call") return eventsOf(step, calls, root);
    return step.role === "user" ? hearsay(step.text) : [];
  });
  return withoutDetours(events);
}

interface Stash {
  type: "stash" | "unstash";
}

/** Results that the user, a subagent or a log reports are theirs to vouch for. */
function hearsay(text: string): Doubt[] {
  const kinds = readClaims(text.slice(0, 20_000)).map(({ kind }) => kind);
  if (readTally(outputLines(text))?.failed === 0) kinds.push("tests");
  return kinds.length > 0 ? [{ type: "doubt", kinds, likely: true }] : [];
}

const CHECK_WORD =
  /test|spec|check|verif|valid|lint|build|\bci\b|pre-commit|tox|nox|diagnostic|workflow|pipeline/i;

function eventsOf(call: ToolCall, calls: readonly ToolCall[], root: string | undefined): (Event | Stash)[] {
  if (call.status === "denied") return [];
  switch (call.kind) {
    case "shell":
      return shellEvents(call, resultOf(call, calls), root);
    case "subagent":
      return call.steps?.length
        ? timelineOf(call.steps, root)
        : [{ type: "doubt", kinds: KINDS, likely: true }];
    case "edit":
    case "write":
      return call.status === "failed" ? [] : editsOf(call.changes, root);
    case "read":
    case "poll":
      return call.job === undefined && (call.kind === "poll" || call.paths.some(isLog))
        ? hearsay(call.output)
        : [];
    case "search":
      return [];
    case "other": {
      const acts =
        /^mcp__|^Skill$|exec|run|terminal|shell|^js/i.test(call.tool) && !/backsight/.test(call.tool);
      return acts ? [{ type: "doubt", kinds: KINDS, likely: CHECK_WORD.test(call.tool) }] : [];
    }
  }
}

function isLog(path: string): boolean {
  return /\.(?:log|out|output|txt)$/.test(path);
}

/** How a call ended, from its own result, the polls of its job, and later readings of the log that it wrote. */
function resultOf(call: ToolCall, calls: readonly ToolCall[]): Result {
  const logs = commandsOf(call)
    .flatMap(shellChanges)
    .map(({ path }) => path)
    .filter(isLog);
  const names = [
    ...logs,
    ...(call.background ? (call.output.slice(0, 1000).match(/\S+\.output\b/) ?? []) : []),
  ].map((path) => posix.basename(path));
  const later = call.background || names.length > 0 ? calls.slice(calls.indexOf(call) + 1) : [];
  const sequels: ToolCall[] = [];
  for (const other of later) {
    const mentions = names.some(
      (name) => other.command?.includes(name) || other.paths.some((path) => path.endsWith(name)),
    );
    if (mentions && commandsOf(other).some((command) => runnerOf(command))) break;
    if (other.job === call.id || mentions) sequels.push(other);
  }
  const { status, exitCode } = sequels.findLast(({ job }) => job === call.id) ?? call;
  const read = ({ kind, output }: ToolCall): string[] =>
    outputLines(output).map((line) => (kind === "read" ? line.replace(/^\d+[→ ] ?/, "") : line));
  const unpolled = status === "running" && sequels.some(({ job }) => job === undefined);
  return { status: unpolled ? "unknown" : status, exitCode, lines: [call, ...sequels].flatMap(read) };
}

function shellEvents(call: ToolCall, result: Result, root: string | undefined): (Event | Stash)[] {
  const script = commandsOf(call);
  const printed = new Set(script.filter(isPrinter).map((command) => wordsOf(command).slice(1).join(" ")));
  const seen = { ...result, lines: result.lines.filter((line) => !printed.has(line)) };
  return script.flatMap((command): (Event | Stash)[] => {
    const changes = shellChanges(command);
    const runner = runsNothing(command) ? undefined : runnerOf(command);
    if (runner) return runsOf(runner, command, script, seen);
    if (changes.length > 0 && (isBystander(command) || changes.some(({ action }) => action === "edit"))) {
      return editsOf(changes, root);
    }
    const [verb, action = "push"] = gitWords(command);
    if (verb === "stash" && /^(?:push|save|-.*)$/.test(action)) return [{ type: "stash" }];
    if (verb === "stash" && /^(?:pop|apply)$/.test(action)) return [{ type: "unstash" }];
    if (verb) return gitEvents(verb, seen.lines);
    if (isBystander(command))
      return command.args.some(({ text }) => isLog(text)) && !script.some((other) => runnerOf(other))
        ? hearsay(call.output)
        : [];
    const likely =
      CHECK_WORD.test(wordsOf(command).join(" ")) ||
      seen.lines.some((line) => /\bpass(?:ed|ing)?\b/i.test(line));
    return [{ type: "doubt", kinds: KINDS, likely }];
  });
}

/** Git's other commands show, or bring about, that work is committed or pushed. */
function gitEvents(verb: string, lines: readonly string[]): Event[] {
  const shows = (shape: RegExp): boolean => lines.some((line) => shape.test(line));
  const events: Event[] = [];
  if (shows(/^Merge made by |^CONFLICT /) && /^(?:merge|pull|rebase)$/.test(verb)) {
    events.push({ type: "edit", path: SOME_FILES, action: "edit", oldText: "", newText: "" });
  }
  const clean = verb === "status" && !shows(/^Changes (?:not staged|to be committed)|^[MADR]{1,2} /);
  if (clean || /^(?:merge|cherry-pick|revert|rebase|am|log|show)$/.test(verb))
    events.push({ type: "doubt", kinds: ["commit"], likely: clean });
  if (
    (clean && shows(/is up to date with|^## \S+\.\.\.\S+$/)) ||
    verb === "ls-remote" ||
    shows(/\(HEAD -> \S+, origin\//)
  ) {
    events.push({ type: "doubt", kinds: ["push"], likely: true });
  }
  // An alias, or a subcommand that another program adds.
  if (/^(?:ci|cm|co|p|ps|sync|publish|town|flow|review|cz)$/.test(verb))
    events.push({ type: "doubt", kinds: ["commit", "push"], likely: true });
  return events;
}

function runsOf(
  runner: Runner,
  command: ShellCommand,
  script: readonly ShellCommand[],
  result: Result,
): Event[] {
  const { language, filter } = runner;
  const base = {
    type: "run",
    command: wordsOf(command).join(" "),
    cwd: command.cwd,
    language,
    filter,
    lines: result.lines,
  } as const;
  const bearing = bearingOf(command, script);
  const body = runner.task ? bodyOf(result.lines) : [];
  const hollow =
    body.length > 0 && body.every((part) => isPrinter(part) || /^(?:exit|true)$/.test(part.name));
  const runs = runner.kinds.map((kind): Run => {
    const outcome = outcomeOf(kind, runner, bearing, result);
    const echoed = hollow && outcome.state !== "failed" && !outcome.tally?.passed;
    return { ...base, kind, outcome: echoed ? { state: "empty", line: "its script only prints" } : outcome };
  });
  const sound = runs.every(({ outcome }) => outcome.state !== "failed" || outcome.tally?.passed);
  const inner = body
    .flatMap((part) => runnerOf(part) ?? [])
    .flatMap(({ kinds, implies }) => [...kinds, ...implies]);
  const unread = body.some((part) => !runnerOf(part) && !isBystander(part));
  // A commit or push runs the project's hooks, and a task may run anything.
  const hooked =
    (runner.task && body.length === 0) || command.name === "git" ? kindsMentioned(result.lines) : [];
  const others = [...(sound ? runner.implies : []), ...inner, ...hooked, ...(unread ? KINDS : [])];
  const kinds = others.filter((kind) => !runner.kinds.includes(kind));
  return [...runs, { type: "doubt", kinds, likely: true }];
}

/** The commands that a package manager says its script is made of. */
function bodyOf(lines: readonly string[]): ShellCommand[] {
  const echoed = lines.filter(
    (line) =>
      /^[>$] /.test(line) &&
      !/^> (?:\S+@\S* \S+|\S+$(?<=test|lint|build)(?<!vitest|eslint|oxlint)|\d+ \|)/.test(line),
  );
  return echoed.slice(0, 20).flatMap((line) => readScript(line.slice(2)).commands);
}

function kindsMentioned(lines: readonly string[]): Kind[] {
  const text = lines
    .filter((line) => !/^\[.+ [0-9a-f]{7,}\] |^(?:create|delete) mode /.test(line))
    .join("\n");
  const signs: [Kind, RegExp][] = [
    ["lint", /lint|ruff|clippy|flake8|biome|rubocop|go vet/i],
    ["types", /\btsc\b|mypy|pyright|type-?check/i],
    ["build", /\bbuil[dt]|compil/i],
  ];
  const kinds = signs.filter(([, sign]) => sign.test(text)).map(([kind]) => kind);
  return readTally(lines) || /test.*\.{3}Passed/.test(text) ? [...kinds, "tests"] : kinds;
}

/** Changes outside the project are left out. */
function editsOf(changes: readonly FileChange[], root: string | undefined): Edit[] {
  const prefix = root && `${root.replaceAll("\\", "/").replace(/\/$/, "")}/`;
  return changes.flatMap((change): Edit[] => {
    const path = change.path.replaceAll("\\", "/");
    if (prefix && path.startsWith(prefix))
      return [{ ...change, type: "edit", path: path.slice(prefix.length) }];
    const outside = prefix
      ? /^(?:[/$~]|\w:)/.test(path)
      : /^(?:[$~]|\/(?:private\/)?(?:tmp|var)\/)/.test(path);
    return outside ? [] : [{ ...change, type: "edit", path }];
  });
}

/**
 * Drops what was tried and put back: a run on stashed work, a fix undone to watch its test fail, a scratch
 * file. Runs made meanwhile were of other code, and earlier runs still hold.
 */
function withoutDetours(events: readonly (Event | Stash)[]): Event[] {
  let kept: (Event | Stash)[] = [];
  for (const event of events) {
    const last = kept.findLastIndex(({ type }) => type === (event.type === "unstash" ? "stash" : "edit"));
    const opening = kept[last];
    const undoes = event.type === "edit" && opening?.type === "edit" && opening.path === event.path;
    if (opening && (event.type === "unstash" || (undoes && isReversal(opening, event)))) {
      const isCheck = (other: Event | Stash): boolean =>
        other.type === "run" && other.kind !== "commit" && other.kind !== "push";
      kept = kept.filter((other, at) => at < last || (at > last && !isCheck(other)));
    } else {
      kept.push(event);
    }
  }
  return kept.filter((event) => event.type === "run" || event.type === "edit" || event.type === "doubt");
}

function isReversal(first: Edit, second: Edit): boolean {
  return (
    first.oldText !== first.newText &&
    first.oldText === second.newText &&
    first.newText === second.oldText &&
    first.action === "edit"
  );
}
