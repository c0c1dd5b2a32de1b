import { join, resolve } from "node:path";
import { commandOf } from "../../../harnesses/actions.ts";
import { isFolder, pathWithin } from "../../../paths.ts";
import { maskCommand } from "../../../secrets/mask.ts";
import { CHECK_KINDS, type CheckKind } from "../../../settings/project-checks.ts";
import { type ShellCommand, wordsOf } from "../../../shell/command.ts";
import { readScript } from "../../../shell/script.ts";
import { runnerOf, runsNothing } from "../../claims/runners.ts";
import { type DeclaredCheck, plainWordsOf } from "../declared.ts";
import { checksFormat, rewrites } from "../writes.ts";
import { readGitHooks, readWorkflows } from "./automation.ts";
import { ConfigFiles, linesIn } from "./files.ts";
import { readTasks, type Task } from "./tasks.ts";

export interface Candidate {
  command: string;
  kind: CheckKind;
  /** The files that run or define it. */
  sources: string[];
}

/** It never ends, rewrites what it should check, or is not about a change's soundness. */
const NOT_A_CHECK =
  /(?:^|[\s:_./-])(?:watch|fix|write|update|dev|serve|bench\w*|docs?|docker|install|publish|release|deploy|clean)(?:$|[\s:_.=-])/i;
const WATCHES = /^--(?:watch(?:All)?|ui)$/;
/** A task with such a name is the whole of its kind, where `test:unit` is a part. */
const WHOLE = /^(?:tests?|lint|build|type-?check|types|check[:-]types|check|verify|validate|ci)$/;
/** For a project that names its tests nowhere else: a file, what it must hold, and the command. */
const USUAL_TESTS: [string, RegExp, string][] = [
  ["pyproject.toml", /^\[tool\.pytest\b/m, "pytest"],
  ["pytest.ini", /^\[pytest\]/m, "pytest"],
  ["Cargo.toml", /^\[(?:package|workspace)\]/m, "cargo test"],
  ["go.mod", /^module /m, "go test ./..."],
];
const MAX_DEPTH = 4;

/** The checks that a project's own files name, beside those `declared`: first what CI and git hooks run, then its main tasks. */
export function findCandidates(
  root: string,
  declared: readonly DeclaredCheck[],
): { candidates: Candidate[]; unread: string[] } {
  const files = new ConfigFiles(root);
  const tasks = readTasks(files);
  const reader = new KindReader(files, tasks);
  const known = new Set(declared.flatMap(({ parts }) => parts.flat().map(toolOf)));
  const found = new Map<string, Candidate>();
  const add = (command: ShellCommand, source: string): void => {
    const [tool, typed, kind] = [toolOf(command), typedAt(root, command), reader.kindOf(command)];
    if (!kind || !typed || known.has(tool)) return;
    const earlier = found.get(tool);
    // CI runs a tool for many targets and features. The plainest call is the one that a person makes.
    const plainest = earlier && earlier.command.length <= typed.length ? earlier.command : typed;
    found.set(tool, {
      command: plainest,
      kind,
      sources: [...new Set([...(earlier?.sources ?? []), source])],
    });
  };

  for (const { source, script, folder = "" } of [...readWorkflows(files), ...readGitHooks(files)])
    for (const command of commandsIn(script, resolve(root, folder))) add(command, source);
  for (const { source, name, command: typed } of tasks)
    for (const command of commandsIn(typed, root))
      if (WHOLE.test(name) || found.has(toolOf(command))) add(command, source);
  if (![...declared, ...found.values()].some(({ kind }) => kind === "tests")) {
    for (const [source, sign, typed] of USUAL_TESTS)
      if (sign.test(linesIn(files.read(source))))
        for (const command of commandsIn(typed, root)) add(command, source);
  }
  const candidates = CHECK_KINDS.flatMap((kind) => [...found.values()].filter((one) => one.kind === kind));
  return { candidates, unread: [...files.unread] };
}

/** Reads a line, as typed in a folder, as a check. Undefined unless all of it is one. */
export function checkReader(
  root: string,
): (line: string, cwd: string) => Omit<Candidate, "sources"> | undefined {
  const files = new ConfigFiles(root);
  const reader = new KindReader(files, readTasks(files));
  return (line, cwd) => {
    const commands = commandsIn(line, cwd).filter(({ name }) => name !== "cd");
    const kinds = commands.map((command) => reader.kindOf(command));
    const typed = commands.map((command) => typedAt(root, command));
    const kind = CHECK_KINDS.find((one) => kinds.includes(one));
    // A placeholder, a choice or a second `cd` makes it no one command.
    const isPlain =
      !/[<>|;[]|\.\.\. |\bpath\/to\b/.test(line) && !typed.slice(1).some((one) => one?.startsWith("cd "));
    return kind && isPlain && [...kinds, ...typed].every(Boolean)
      ? { command: typed.join(" && "), kind }
      : undefined;
  };
}

/** A command's folder, and its words up to the first option. */
function toolOf(command: ShellCommand): string {
  const words = plainWordsOf(command).filter((word) => !word.startsWith("+"));
  const end = words.findIndex((word, at) => at > 1 && /^-|=/.test(word));
  return JSON.stringify([command.cwd, ...(end < 0 ? words : words.slice(0, end))]);
}

function identityOf(command: ShellCommand): string {
  return JSON.stringify([command.cwd, ...plainWordsOf(command)]);
}

function commandsIn(script: string, cwd: string | undefined): ShellCommand[] {
  return readScript(script, { cwd }).commands.filter(
    ({ substituted, background, negated }) => !substituted && !background && !negated,
  );
}

/** As it would be typed at the root. Undefined if it cannot be, or holds what may be a secret. */
function typedAt(root: string, command: ShellCommand): string | undefined {
  const { cwd, program, args, wrapped, env } = command;
  const folder = cwd && isFolder(cwd) ? pathWithin(root, cwd) : undefined;
  const words = wrapped[0] ?? wordsOf({ name: program.text, args });
  const variables = Object.entries(env)
    .filter(([name, value]) => !words.includes(`${name}=${value}`))
    .map(([name, value]) => `${name}=${commandOf([value])}`);
  const line = [...(folder ? ["cd", commandOf([folder]), "&&"] : []), ...variables, commandOf(words)].join(
    " ",
  );
  const isLiteral = !/[$`\n]/.test(line) && ![program, ...args].some(({ unknown }) => unknown);
  // Quoted, a glob would no longer be expanded.
  const unquoted = args.reduce(
    (text, word) => (word.pattern ? text.replace(`'${word.text}'`, word.text) : text),
    line,
  );
  return folder !== undefined && isLiteral && line.length <= 300 && maskCommand(line) === line
    ? unquoted
    : undefined;
}

/** Tells what a command checks: by its name, or by what its task or script runs. */
class KindReader {
  private readonly bodies = new Map<string, string>();
  private readonly kinds = new Map<string, CheckKind | undefined>();

  constructor(
    private readonly files: ConfigFiles,
    tasks: readonly Task[],
  ) {
    for (const { command, body } of tasks)
      for (const parsed of commandsIn(command, files.root)) this.bodies.set(identityOf(parsed), body);
  }

  kindOf(command: ShellCommand, depth = 0): CheckKind | undefined {
    const identity = identityOf(command);
    if (!this.kinds.has(identity) && depth <= MAX_DEPTH) {
      // A task that runs itself adds nothing.
      this.kinds.set(identity, undefined);
      this.kinds.set(identity, this.read(command, depth));
    }
    return this.kinds.get(identity);
  }

  private read(command: ShellCommand, depth: number): CheckKind | undefined {
    const words = wordsOf(command);
    const runner = runnerOf(command);
    const script = this.scriptOf(command);
    const body = this.bodies.get(identityOf(command)) ?? linesIn(script && this.files.read(script));
    const inner = commandsIn(body, command.cwd);
    const title = words.filter((word) => !word.startsWith("-")).slice(0, runner?.task === false ? 2 : 3);
    const isUnfit = (one: ShellCommand): boolean =>
      rewrites(one) || one.args.some(({ text }) => WATCHES.test(text));
    if (NOT_A_CHECK.test(title.join(" ")) || runsNothing(command) || isUnfit(command)) return undefined;
    if (words.includes("--if-present") && body === "") return undefined;
    // A build for another machine needs a toolchain that only CI has.
    if (words[0] === "cargo" && words.some((word) => /^--target(?:=|$)/.test(word))) return undefined;
    // What `npm init` writes.
    if (body.includes("no test specified") || (inner.length > 0 && inner.every(isUnfit))) return undefined;
    if (/^(?:pre-commit|prek) run\b/.test(words.join(" ")) || checksFormat(command)) return "lint";
    const named = runner?.kinds ?? (script ? kindsNamed(script) : []);
    const kinds = named.length > 0 ? named : inner.map((part) => this.kindOf(part, depth + 1));
    // Many a task builds on its way to something else.
    const kind = CHECK_KINDS.find((one) => kinds.includes(one));
    return kind === "build" && named.length === 0 ? undefined : kind;
  }

  /** The project's own shell script that a command runs, from the root. */
  private scriptOf({ name, program, args, cwd }: ShellCommand): string | undefined {
    const path = /^(?:ba|z)?sh$/.test(name) ? args[0]?.text : program.text.includes("/") && program.text;
    const script =
      path &&
      cwd &&
      /(?:^|\/)[\w-]+(?:\.(?:ba)?sh)?$/.test(path) &&
      pathWithin(this.files.root, join(cwd, path));
    return script ? this.files.find(script) : undefined;
  }
}

function kindsNamed(script: string): CheckKind[] {
  const words = script.slice(script.lastIndexOf("/") + 1).split(/[._-]/);
  return CHECK_KINDS.filter((kind) => words.some((word) => word === kind || `${word}s` === kind));
}
