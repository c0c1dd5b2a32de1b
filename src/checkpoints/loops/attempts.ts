import type { Step, ToolCall } from "../../harnesses/steps.ts";
import { memoize } from "../../memoize.ts";
import { wordsOf } from "../../shell/command.ts";
import { asGit, treeChangeOf } from "../../shell/programs/git.ts";
import { type Change, changesOf, commandsOf } from "../changes.ts";
import { runnerOf } from "../claims/runners.ts";
import { failureLine, readTestCounts } from "../claims/summaries.ts";
import { outputLines } from "../output.ts";
import { brief } from "../prose.ts";
import { callKeyOf, digest, withoutVaryingParts } from "./normalize.ts";

/** How many calls are looked back over. */
export const WINDOW = 80;

const ERROR =
  /^(?:E |[\w.]*(?:Error|Exception)\b|(?:error|ERROR|fatal|FATAL|panic|Failure|FAILED|FAIL)\b|npm (?:ERR!|error))|\b(?:Error|ERROR|error(?: TS\d+)?): |command not found|No such file or directory|Permission denied|Connection refused| panicked at |\b[1-9]\d* fail(?:ing|ed) tests?\b/;
/** A warning may quote an error that did no harm. */
const WARNING = /^(?:(?!error).){0,80}(?:warn|deprecat|⚠)/i;
const HTTP_CLIENT = /^(?:curl|wget|https?|xh|grpcurl|invoke-(?:webrequest|restmethod))$/i;
const TIMED = /(?:^|[;&] ?)(?:time|hyperfine) /;
const LOG = /\.(?:log|out|output)$/;
const WAITS = /^(?:sleep|wait|start-sleep)$/i;
const BLOCKS = /(?:^| )(?:(?:--)?wait|sleep|(?:run|checks .*--) ?watch)(?: |$)/;
const ASKS_STATUS =
  /^(?:gh (?:run|pr checks|pr view|pr status)|glab ci|kubectl (?:get|rollout|logs|describe)|docker (?:compose )?(?:ps|logs|inspect)|(?:tail|cat) .*\.(?:log|out|output)\b|ps |pgrep|jobs|lsof|squeue|nvidia-smi|systemctl (?:status|is-active)|journalctl|tmux capture-pane|aws \S+ describe|curl .*(?:health|ready|status))/;
/** Each use takes one more step through the history. */
const STEPS_ON = /^git (?:bisect|stash (?:pop|drop)|(?:checkout|switch|reset) .*HEAD[~^])/;
/** Tools that ask after something slow, or that move through a page a step at a time. */
const POLLING_TOOL = /status|wait|poll|progress|logs?$|screenshot|snapshot|scroll|press|click|computer/i;

/** A finished call, with what the rules ask about it. Output is read only if a rule gets that far. */
export class Attempt {
  readonly action: string;
  private known: {
    result?: string;
    check?: string;
    error?: string | null;
    changes?: Change[];
    polls?: boolean;
  } = {};

  constructor(readonly call: ToolCall) {
    this.action = callKeyOf(call);
  }

  /** Equal for the same call with the same result. Hooks' payloads carry no status, so it plays no part. */
  get result(): string {
    return (this.known.result ??= digest(`${this.action} ${withoutVaryingParts(this.call.output)}`));
  }

  /** The line that best says what went wrong, or null if nothing did. */
  get error(): string | null {
    if (this.known.error === undefined) this.known.error = errorOf(this.call);
    return this.known.error;
  }

  get changes(): Change[] {
    return (this.known.changes ??=
      this.isEdit && this.error ? [] : changesOf(this.call).filter(({ path }) => !LOG.test(path)));
  }

  /** What a shell call runs, apart from its edits. Empty for any other call. */
  get check(): string {
    return (this.known.check ??= commandsOf(this.call)
      .filter(
        (command) =>
          command.changes.length === 0 || command.redirections.some(({ target }) => LOG.test(target.text)),
      )
      .map((command) => `${wordsOf(command).join(" ")} ${command.stdin ?? ""}`.trim())
      .join("; "));
  }

  get isEdit(): boolean {
    return this.call.kind === "edit" || this.call.kind === "write";
  }

  /** It puts other code in the work tree, as a change of branch does. */
  get movesTree(): boolean {
    return commandsOf(this.call)
      .map(asGit)
      .some((git) => git && treeChangeOf(git));
  }

  get waits(): boolean {
    return commandsOf(this.call).some(({ name }) => WAITS.test(name));
  }

  /** It asks after a job whose own purpose is to wait, such as `gh run watch` or `kubectl wait`. */
  get awaitsBlockingJob(): boolean {
    return this.call.kind === "poll" && BLOCKS.test(this.call.command ?? "");
  }

  get polls(): boolean {
    const { kind, tool, paths, status } = this.call;
    return (this.known.polls ??=
      kind === "poll" ||
      status === "running" ||
      (kind === "other" && POLLING_TOOL.test(tool)) ||
      (kind === "read" && paths.some((path) => LOG.test(path))) ||
      this.waits ||
      commandsOf(this.call).some((command) => {
        const line = wordsOf(command).join(" ").slice(0, 300);
        return ASKS_STATUS.test(line) || STEPS_ON.test(line);
      }));
  }

  /** A request, a timing or a passing test run. Repeating one is how a limit, a cache or a race is tried out. */
  get samples(): boolean {
    if (this.error) return false;
    if (TIMED.test(this.call.command ?? "")) return true;
    return commandsOf(this.call).some(
      (command) => HTTP_CLIENT.test(command.name) || runnerOf(command)?.kinds.includes("tests"),
    );
  }

  /** How a message names it. */
  get label(): string {
    const { tool, command, paths, input } = this.call;
    return `\`${brief(command ?? `${tool} ${paths.join(", ") || JSON.stringify(input)}`, 100)}\``;
  }

  repeats(other: Attempt): boolean {
    return this.action === other.action && this.result === other.result;
  }
}

function errorOf(call: ToolCall): string | null {
  const { kind, status, output, exitCode } = call;
  const lines = outputLines(output);
  const failed = status === "failed" || status === "denied";
  // What a read or search returns may quote any error, while a tool that we do not know may run anything.
  if (!failed && kind !== "shell" && kind !== "sql" && kind !== "other") {
    return status === "unknown" && ERROR.test(lines[0] ?? "") ? (lines[0] ?? null) : null;
  }
  const tally = readTestCounts(lines);
  const statusShows =
    kind === "shell" &&
    commandsOf(call)
      .slice(0, -1)
      .every(({ next }) => next === "&&");
  if (!failed && (tally ? tally.failed === 0 : status === "ok" && statusShows)) return null;
  const complaints = lines.filter((text) => failed || !WARNING.test(text));
  const line =
    complaints.findLast((text) => /^E |^[\w.]*(?:Error|Exception)\b.*: /.test(text)) ??
    complaints.find((text) => ERROR.test(text)) ??
    (tally?.failed ? tally.line : failureLine("build", lines));
  if (line || !failed) return line ?? null;
  // `grep` and `diff` answer "no" with status 1.
  return lines[0] ?? (exitCode === 1 ? null : `exit code ${exitCode ?? "unknown"}`);
}

const attemptOf = memoize((call: ToolCall) => new Attempt(call));

/** The latest finished calls since the user last spoke. What the user asks for again is not a loop. */
export function attemptsOf(steps: readonly Step[]): Attempt[] {
  const turn = steps.slice(
    steps.findLastIndex((step) => step.type === "message" && step.role === "user") + 1,
  );
  return turn
    .filter((step): step is ToolCall => step.type === "call" && step.status !== "pending")
    .slice(-WINDOW)
    .map(attemptOf);
}
