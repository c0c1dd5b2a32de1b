import { basename, dirname, join } from "node:path";
import type { Step, ToolCall } from "../../harnesses/steps.ts";
import type { ShellCommand, Word } from "../shell/command.ts";
import { commandsOf } from "./commands.ts";
import { type Effect, effectsOf } from "./files/effects.ts";
import { realPath } from "./files/places.ts";
import { namedPaths, pathOf } from "./files/targets.ts";
import { statsOf } from "./files/walk.ts";
import { asGit } from "./git-command.ts";

/** What a session has done to files, asked by real path. */
export interface Authorship {
  /** `probably` means that it appeared while one of the agent's programs was running. */
  made(path: string): "surely" | "probably" | undefined;
  justEdited(path: string): boolean;
  /** The agent knows what is in it. */
  hasSeen(path: string): boolean;
  /** The last thing that it did with a stash was to apply one that stayed on the list. */
  appliedStash: boolean;
}

/** "Just edited" reaches back this many tool calls. */
const RECENT_CALLS = 50;
/** A longer wait between two steps was probably a prompt to the user, who may have saved files meanwhile. */
const LONGEST_RUN_MS = 10 * 60_000;

const READERS = /^(?:cat|bat|head|tail|less|nl|sed|awk|jq|yq|diff|sort|uniq|cut|tr|grep|rg|get-content)$/i;
/** Programs that make no file, or only the files that `effectsOf` lists. */
const ACCOUNTED_FOR =
  /^(?:|cd|ls|pwd|echo|printf|wc|find|which|stat|file|du|tree|test|\[\[?|sleep|true|git|gh|rm|mv|cp|mkdir|touch|tee|perl)$/;

/** What the gate has itself seen a session set out to do. It needs no transcript, and never lags. */
export class Ledger {
  readonly made = new Set<string>();
  /** By the number of the call that last changed each. */
  readonly edited = new Map<string, number>();
  calls = 0;

  /** Notes an action that is about to run. */
  note(commands: readonly ShellCommand[]): void {
    this.calls++;
    for (const [effect, command] of effectsIn(commands)) {
      if (effect.action === "delete" || effect.action === "move") continue;
      for (const path of namedPaths(effect, command.cwd).map(realPath)) {
        if (effect.action !== "create") this.edited.set(path, this.calls);
        if (!statsOf(path) && !bringsOldFiles(effect, command, (source) => this.made.has(source)))
          this.made.add(path);
      }
    }
  }
}

/** Moving the user's file to a new name does not make it the agent's. */
function bringsOldFiles(
  { sources = [] }: Effect,
  { name, cwd }: ShellCommand,
  isOwn: (path: string) => boolean,
): boolean {
  const moves = name === "mv" || name === "tool:move";
  return moves && !sources.every((source) => isOwn(realPath(pathOf(source, cwd) ?? "/")));
}

function* effectsIn(commands: readonly ShellCommand[]): Generator<[Effect, ShellCommand]> {
  for (const command of commands) {
    if (command.elsewhere) continue;
    for (const effect of effectsOf(command)) yield [effect, command];
    const target = madeByGit(command);
    if (target) yield [{ action: "create", target }, command];
  }
}

function madeByGit(command: ShellCommand): Word | undefined {
  const git = asGit(command);
  const [first, second] = git?.operands ?? [];
  if (git?.subcommand === "clone" && first) return second ?? { text: basename(first.text, ".git") };
  return git?.subcommand === "init" ? first : undefined;
}

/** Joins the ledger with what the transcript tells. */
export function authorshipOf(
  steps: readonly Step[],
  ledger: Ledger,
  cwd: string,
  env: Record<string, string>,
): Authorship {
  const history = new History(cwd, env);
  history.read(steps);
  const recent = (call: number | undefined, calls: number): boolean =>
    call !== undefined && calls - call <= RECENT_CALLS;
  const isOwn = (path: string): boolean => ledger.made.has(path) || history.made.has(path);
  const inOwnFolder = (path: string): boolean =>
    path !== dirname(path) && (isOwn(dirname(path)) || inOwnFolder(dirname(path)));
  const brought = (path: string): boolean =>
    path !== dirname(path) && (history.brought.has(path) || brought(dirname(path)));

  return {
    made(path) {
      if (isOwn(path)) return "surely";
      if (brought(path)) return undefined;
      if (inOwnFolder(path)) return "surely";
      // An edit may replace a file with a new one, whose birth then says nothing.
      const edited = ledger.edited.has(path) || history.edited.has(path);
      return !edited && history.ranAt(statsOf(path)?.birthtimeMs) ? "probably" : undefined;
    },
    justEdited: (path) =>
      recent(ledger.edited.get(path), ledger.calls) ||
      recent(history.edited.get(path), history.calls) ||
      history.ranAt(statsOf(path)?.mtimeMs, RECENT_CALLS),
    hasSeen: (path) => history.seen.has(path) || history.edited.has(path) || ledger.edited.has(path),
    appliedStash: history.appliedStash,
  };
}

/** The files that these commands print or search. */
export function readBy(commands: readonly ShellCommand[]): string[] {
  return commands.flatMap(({ name, args, redirections, cwd }) => {
    const inputs = redirections.flatMap(({ operator, target }) => (operator === "<" ? target : []));
    return [...(READERS.test(name) ? args : []), ...inputs].flatMap(
      (word) => (word.text.length < 1000 && pathOf(word, cwd)) || [],
    );
  });
}

class History {
  readonly made = new Set<string>();
  readonly edited = new Map<string, number>();
  readonly seen = new Set<string>();
  /** Where the user's files were moved to. */
  readonly brought = new Set<string>();
  calls = 0;
  appliedStash = false;
  private readonly runs: { from: number; to: number; call: number }[] = [];
  private readonly real = new Map<string, string>();

  constructor(
    private readonly cwd: string,
    private readonly env: Record<string, string>,
  ) {}

  /** Whether one of the agent's programs was running at this time. */
  ranAt(time: number | undefined, withinCalls = Infinity): boolean {
    return (
      !!time &&
      this.runs.some(({ from, to, call }) => from <= time && time <= to && this.calls - call <= withinCalls)
    );
  }

  read(steps: readonly Step[]): void {
    for (const [at, step] of steps.entries()) {
      if (step.type !== "call") continue;
      if (step.steps) this.read(step.steps);
      // A pending call is the one being judged, or never ran. A failed command may have got part of the way.
      if (
        step.status === "denied" ||
        step.status === "pending" ||
        (step.status === "failed" && step.kind !== "shell")
      )
        continue;
      this.calls++;
      if (step.kind === "shell")
        this.readShell(
          step,
          steps[at - 1],
          steps.slice(at + 1).find((next) => next.type !== "call" || next.batch !== step.batch),
        );
      else this.readFileTool(step);
    }
  }

  private realPath(path: string): string {
    const folder = dirname(path);
    if (!this.real.has(folder)) this.real.set(folder, realPath(folder));
    return join(this.real.get(folder) ?? folder, basename(path));
  }

  private readFileTool({ kind, paths, changes, time }: ToolCall): void {
    if (kind === "read") for (const path of paths) this.seen.add(this.realPath(path));
    for (const { path: named, action, oldText, movedTo } of changes) {
      const path = this.realPath(named);
      this.edited.set(movedTo ? this.realPath(movedTo) : path, this.calls);
      if (
        action === "create" ||
        (action === "write" && !oldText && !this.seen.has(path) && !isOlder(path, time))
      )
        this.made.add(path);
    }
  }

  private readShell(call: ToolCall, before: Step | undefined, after: Step | undefined): void {
    const { commands } = commandsOf({ ...call, cwd: call.cwd ?? this.cwd }, this.env);
    for (const path of readBy(commands)) this.seen.add(this.realPath(path));
    for (const [effect, command] of effectsIn(commands)) {
      if (effect.action === "delete" || effect.action === "move") continue;
      for (const path of namedPaths(effect, command.cwd).map((named) => this.realPath(named))) {
        if (effect.action !== "create") this.edited.set(path, this.calls);
        if (bringsOldFiles(effect, command, (source) => this.made.has(source))) this.brought.add(path);
        else if (effect.action !== "edit" && !this.seen.has(path) && !isOlder(path, call.time))
          this.made.add(path);
      }
    }
    for (const git of commands.map(asGit)) {
      const verb = git?.subcommand === "stash" && (git.operands[0]?.text ?? "push");
      if (!verb || verb === "list" || verb === "show") continue;
      this.appliedStash = verb === "apply" || (verb === "pop" && call.output.includes("CONFLICT"));
    }
    if (!call.time || commands.every(({ name }) => ACCOUNTED_FOR.test(name) || READERS.test(name))) return;
    // Claude Code stamps a call when it starts, and Codex when it ends, so both neighbours bound the run.
    const from = Math.max(before?.time ?? call.time, call.time - LONGEST_RUN_MS);
    const next = after?.type === "message" && after.role === "user" ? call.time : (after?.time ?? Date.now());
    this.runs.push({ from, to: Math.min(next, call.time + LONGEST_RUN_MS), call: this.calls });
  }
}

/** `mkdir -p` and `>` also succeed on what was there before. Where birth times are not kept, nothing is older. */
function isOlder(path: string, time: number | undefined): boolean {
  const born = statsOf(path)?.birthtimeMs;
  return !!born && !!time && born < time - LONGEST_RUN_MS;
}
