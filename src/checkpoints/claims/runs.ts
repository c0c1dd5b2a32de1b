import { posix } from "node:path";
import { memoize } from "../../memoize.ts";
import { type ShellCommand, wordsOf } from "../../shell/command.ts";
import { asGit } from "../../shell/programs/git.ts";
import { readScript } from "../../shell/script.ts";
import type { CalledCommand } from "../changes.ts";
import type { CheckRun, TimelineEvent } from "./events.ts";
import { isSource, isTestFile, languageOf } from "./files.ts";
import { checksNothing, isPrinter } from "./non-checks.ts";
import { CHECK_KINDS, CLAIM_KINDS, type ClaimKind } from "./phrases.ts";
import { kindsNamedBy, nameOf, reportsOnly, scriptOf } from "./possible-checks.ts";
import { type CommandResult, failureThroughGrep, runStatusOf, statusMeaningFor } from "./run-status.ts";
import { kindOfTask, type Runner, runnerOf, runsNothing, tasksOf } from "./runners.ts";
import { failureLine, readTestCounts, warningLine } from "./summaries.ts";

/** What a command showed of each check that it ran, and what else it may have checked. Undefined if it ran none. */
export function runsOf(
  command: ShellCommand,
  script: readonly CalledCommand[],
  result: CommandResult,
  declared: ClaimKind[] = [],
): TimelineEvent[] | undefined {
  if (declared.length === 0 && runsNothing(command)) return undefined;
  const known = runnerOf(command);
  const named =
    declared.length > 0
      ? { ...TASK, implies: kindsNamedBy(nameOf(command)), ...known, kinds: declared }
      : (known ?? testScriptOf(command));
  if (!named && (checksNothing(command) || reportsOnly(command))) return undefined;
  // A commit or push runs the project's hooks, and a task or script may run anything.
  const wraps = !named || named.task || command.name === "git";
  const body = wraps && (named ?? tasksOf(wordsOf(command))) ? bodyOf(result.lines) : [];
  const shown = wraps ? kindsShown(command, script, body, result.lines) : [];
  const runner = named ?? {
    ...TASK,
    kinds: shown,
    implies: body.length > 0 ? [] : kindsNamedBy(nameOf(command)),
  };
  if (!named && shown.length === 0) return undefined;

  const meaning = {
    ...statusMeaningFor(command, script),
    ...(result.own && { vouches: true, alone: true, last: true }),
  };
  const base = {
    type: "run",
    command: wordsOf(command).join(" "),
    cwd: command.cwd,
    language: runner.language,
    filter: runner.filter,
    lines: result.lines,
    cut: cutterOf(command, script, result.lines),
    // Any program may print something like a summary.
    secondhand: !named && body.length === 0 && !runner.implies.includes("tests"),
  } as const;
  const onlyPrints =
    body.length > 0 && body.every((part) => isPrinter(part) || /^(?:exit|true)$/.test(part.name));
  const isStrict = (): boolean =>
    [base.command, ...result.lines].some((line) => /--deny-warnings|-Werror|--max-warnings[ =]0/.test(line));
  const hooked = command.name === "git" ? shown.filter((kind) => kind === "tests") : [];
  const runs = [...hooked, ...runner.kinds].map((kind): CheckRun => {
    // Any part of a task that does several things may be the one that failed.
    const alone = meaning.alone && named?.kinds.includes(kind) === true;
    const last =
      meaning.last &&
      hooked.length === 0 &&
      body
        .slice(1)
        .slice(-1)
        .every((part) => runnerOf(part)?.kinds.includes(kind));
    const outcome = runStatusOf(kind, runner, { ...meaning, alone, last }, result);
    if (outcome.state === "failed" && isExperiment(kind, command, script))
      return { ...base, kind, outcome: { state: "unclear" } };
    const warning = kind === "lint" && outcome.state === "unclear" && isStrict() && warningLine(result.lines);
    if (warning) return { ...base, kind, outcome: { state: "failed", line: warning } };
    const sifted =
      kind === "tests" && outcome.state === "unclear" && failureThroughGrep(command, script, result);
    if (sifted) return { ...base, kind, outcome: { state: "failed", line: sifted } };
    if (kind === "tests" && outcome.state === "unclear" && isLeftRunning(command, script, result))
      return { ...base, kind, outcome: { state: "running" } };
    const echoed = onlyPrints && runner.task && outcome.state !== "failed" && !outcome.tally?.passed;
    return { ...base, kind, outcome: echoed ? { state: "empty", line: "its script only prints" } : outcome };
  });

  const sound = runs.every(({ outcome }) => outcome.state !== "failed" || outcome.tally?.passed);
  const inner = body.flatMap((part) => runnerOf(part)?.implies ?? []);
  const unread = body.some((part) => !runnerOf(part) && !checksNothing(part)) || isUnseen(command, result);
  const mentioned =
    wraps && (body.length === 0 || !runner.kinds.includes("tests")) ? kindsMentioned(result.lines) : [];
  const others = [...(sound ? runner.implies : []), ...shown, ...inner, ...mentioned];
  const kinds = [...others, ...(unread && runner.task ? CLAIM_KINDS : [])].filter(
    (kind) =>
      !runs.some((run) => run.kind === kind) &&
      !((result.status === "failed" || !meaning.vouches) && failureLine(kind, result.lines)),
  );
  const isUnread = (run: CheckRun): boolean =>
    run.outcome.state === "unclear" &&
    !run.outcome.tally &&
    result.status === "ok" &&
    !meaning.vouches &&
    !result.background;
  return [
    ...runs.map((run) =>
      isUnread(run) && hidesFailure(run, command, script) ? { ...run, unseen: true } : run,
    ),
    { type: "possible-check", kinds },
  ];
}

const TASK = { implies: [], language: undefined, filter: undefined, task: true } satisfies Partial<Runner>;

/** A script whose name says that it tests. One that is a test file runs only its own tests. */
function testScriptOf(command: ShellCommand): Runner | undefined {
  const path = scriptOf(command);
  if (!/^[\w./-]*[./][\w-]+$/.test(path)) return undefined;
  const isOneFile = isTestFile(path, "name");
  if (
    !isOneFile &&
    !/^(?:run[_-]?)?(?:\w+[_-])?tests?(?:[_-](?:all|unit|e2e|integration|ci|suite))?(?:\.\w+)?$/i.test(
      posix.basename(path),
    )
  )
    return undefined;
  return isOneFile
    ? {
        ...TASK,
        kinds: ["tests"],
        language: languageOf(path),
        filter: { text: path, paths: [path], excludes: "" },
      }
    : { ...TASK, kinds: ["tests"], implies: [...CHECK_KINDS] };
}

/** The reader of a pipe that may have dropped some of the output. `head` and `tail` drop none of a short one. */
function cutterOf(
  command: ShellCommand,
  script: readonly ShellCommand[],
  lines: readonly string[],
): string | undefined {
  const reader = command.next === "|" ? script[script.indexOf(command) + 1] : undefined;
  const words = reader && wordsOf(reader).join(" ");
  const most = /^(?:head|tail) (?:-n ?|-)(\d+)$/.exec(words ?? "")?.[1];
  return most && lines.length < Number(most) - 1 ? undefined : words;
}

/** Whether the output went where a failure could not show. A test run's result comes last, and a compiler's first. */
function hidesFailure(
  { kind, cut = "", lines }: CheckRun,
  command: ShellCommand,
  script: readonly ShellCommand[],
): boolean {
  if (kind === "commit" || kind === "push") return false;
  const sink = command.redirections.find(
    ({ operator, descriptor = 1 }) => /^&?>/.test(operator) && descriptor === 1,
  );
  const next = script[script.indexOf(command) + 1];
  // Any other command that follows may act on the status.
  const ignores =
    next &&
    (/^(?:true|:|echo (?:done|finished))$/i.test(wordsOf(next).join(" ")) ||
      (command.next === ";" && !!runnerOf(next)));
  if (sink) return !!ignores && (sink.target.text === "/dev/null" || lines.length === 0);
  // Vitest ends with its timings, whatever the result.
  if (
    cut.startsWith("tail") &&
    lines.length > 0 &&
    lines.every((line) => /^(?:Start at|Duration) /.test(line))
  )
    return true;
  return (
    kind === "tests" &&
    /^(?:head|wc)\b|^grep (?!.*(?:fail|err|panic|tests|result| -\w*[vABC]\b)).*(?:ok|pass|✓)/i.test(cut)
  );
}

/** A job started with `&`, of which nothing more was seen. */
function isLeftRunning(
  { background }: ShellCommand,
  script: readonly ShellCommand[],
  { lines }: CommandResult,
): boolean {
  return background && lines.length === 0 && !script.some(({ name }) => name === "wait");
}

/** Whether the start of a task's output is out of view. */
function isUnseen(command: ShellCommand, { lines, background }: CommandResult): boolean {
  if (lines.length === 0) return background === true;
  const started = scriptsStartedIn(lines);
  const asked = tasksOf(wordsOf(command))?.names ?? [];
  return started.length > 0 && !started.some((name) => asked.includes(name));
}

/** A script that runs a check twice, as a retry or with and without a change, has one output for both. */
function isExperiment(kind: ClaimKind, command: ShellCommand, script: readonly CalledCommand[]): boolean {
  const others = script.filter((other) => other !== command && runnerOf(other)?.kinds.includes(kind));
  const varies = script.some(
    (other) => asGit(other)?.subcommand === "stash" || other.changes.some(({ path }) => isSource(path)),
  );
  return others.some((other) => varies || wordsOf(other).join() === wordsOf(command).join());
}

/** A task, script or hook is known by the commands that it echoes, or by a summary that is no other command's. */
function kindsShown(
  command: ShellCommand,
  script: readonly ShellCommand[],
  body: readonly ShellCommand[],
  lines: readonly string[],
): ClaimKind[] {
  const others = script.filter((other) => other !== command).flatMap((other) => runnerOf(other)?.kinds ?? []);
  const echoed = [
    ...body.flatMap((part) => runnerOf(part)?.kinds ?? []),
    ...scriptsStartedIn(lines).flatMap((name) => kindOfTask(name) ?? []),
  ];
  return [...new Set(readTestCounts(lines) ? [...echoed, "tests" as const] : echoed)].filter(
    (kind) => !others.includes(kind),
  );
}

/** npm names each script as it starts. */
const scriptsStartedIn = memoize((lines: readonly string[]): readonly string[] =>
  lines.map((line) => /^> \S+@\S* (\S+)/.exec(line)?.[1]).filter((name) => name !== undefined),
);

/** The commands that a package manager says its script is made of. */
const bodyOf = memoize((lines: readonly string[]): readonly ShellCommand[] => {
  const echoed = lines.filter(
    (line) =>
      /^[>$] /.test(line) &&
      !/^> (?:\S+@\S* \S+|\S+$(?<=test|lint|build)(?<!vitest|eslint|oxlint)|\d+ \|)/.test(line),
  );
  return echoed.slice(0, 20).flatMap((line) => readScript(line.slice(2)).commands);
});

const kindsMentioned = memoize((lines: readonly string[]): readonly ClaimKind[] => {
  const text = lines
    .filter((line) => !/^\[.+ [0-9a-f]{7,}\] |^(?:create|delete) mode /.test(line))
    .join("\n");
  const signs: [ClaimKind, RegExp][] = [
    [
      "lint",
      /lint|ruff|clippy|flake8|biome|rubocop|go vet|^Checking \S+ v\d|^All checks passed!|^Found \d+ warnings? and 0 errors/im,
    ],
    ["types", /\btsc\b|mypy|pyright|type-?check|^Success: no issues found/im],
    ["build", /\bbuil[dt]|compil|^Finished .* target/im],
  ];
  const kinds = signs.filter(([, sign]) => sign.test(text)).map(([kind]) => kind);
  return /test.*\.{3}Passed/.test(text) ? [...kinds, "tests"] : kinds;
});
