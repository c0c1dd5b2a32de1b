import { resolve } from "node:path";
import { memoize } from "../../memoize.ts";
import { realPath } from "../../paths.ts";
import type { CheckKind, ProjectCheck } from "../../settings/project-checks.ts";
import { type ShellCommand, wordsOf } from "../../shell/command.ts";
import { onlyReads } from "../../shell/effects.ts";
import { readScript } from "../../shell/script.ts";
import type { ClaimKind } from "../claims/phrases.ts";
import { runnerOf, runsNothing } from "../claims/runners.ts";

/** Commands that have one exit status between them, such as a pipeline. Most parts are a single command. */
export type Part = readonly ShellCommand[];

/** A project's check, with its command read. */
export interface DeclaredCheck extends ProjectCheck {
  /** What `&&` joins. Each must pass, in one call or in several. */
  parts: Part[];
}

/** These set the scene for a check, and are no part of it. */
const PREPARES = /^(?:cd|pushd|popd|export|unset|set|source|\.|echo|printf|)$/;
/** These change what a runner prints, or how soon it gives up, and never what it checks. */
const PRESENTATION =
  /^(?:--|-q+|-v+|-x|--quiet|--silent|--verbose|--bail|--exitfirst|--no-header|--if-present|--(?:no-)?colou?r(?:=\w+)?|--(?:tb|reporter|durations)=\S+)$/;
const INTERPRETER = /^(?:(?:ba|z|da)?sh|node|python[\d.]*|ruby|perl|php)$/;

export function declare(checks: readonly ProjectCheck[], root: string): DeclaredCheck[] {
  return checks.map((check) => {
    const { commands } = readScript(check.command, { cwd: root });
    const parts: ShellCommand[][] = [[]];
    for (const command of commands.filter(isStep)) {
      parts.at(-1)?.push(command);
      if (command.next === "&&") parts.push([]);
    }
    return { ...check, parts: parts.filter((part) => part.length > 0) };
  });
}

function isStep({ name, substituted }: ShellCommand): boolean {
  return !substituted && !PREPARES.test(name);
}

/** Where a script runs the whole of a part, as the last command of the last such place. */
export function findPart(part: Part, script: readonly ShellCommand[]): ShellCommand | undefined {
  const steps = script.filter(isStep);
  const isSame = (wanted: ShellCommand, given: ShellCommand | undefined): boolean =>
    given !== undefined &&
    addedTo(wanted, given)?.length === 0 &&
    Object.entries(wanted.env).every(([name, value]) => given.env[name] === value);
  return steps.findLast((_, end) =>
    part.every((wanted, at) => isSame(wanted, steps[end + 1 - part.length + at])),
  );
}

/** The checks that a command is a run of, perhaps with options or files that leave some of it out. */
export function checksRunBy(command: ShellCommand, checks: readonly DeclaredCheck[]): DeclaredCheck[] {
  const matches = checks.flatMap((check) =>
    check.parts
      .flatMap((part) => part.filter((one) => part.length === 1 || !(one.pipedFrom || onlyReads(one))))
      .flatMap((one) => {
        const added = addedTo(one, command);
        if (added?.length && runsNothing(command)) return [];
        // A bare word may be another task altogether, as in `make clean`.
        return added && /^$|^-|[./]/.test(added[0] ?? "") ? { check, added: added.length } : [];
      }),
  );
  const least = Math.min(...matches.map(({ added }) => added));
  return matches.filter(({ added }) => added === least).map(({ check }) => check);
}

/** What the project says a command is, beside what its program is known to be. */
export function declaredKinds(command: ShellCommand, checks: readonly DeclaredCheck[]): ClaimKind[] {
  const matches = checksRunBy(command, checks);
  if (matches.length === 0) return [];
  const runner = runnerOf(command);
  // `npm run lint && npm test` has one kind, which is not that of each part.
  const kinds = matches.flatMap(({ kind, parts }): CheckKind[] =>
    kind && !(runner && parts.length > 1) ? [kind] : [],
  );
  return kinds.length > 0 && runner?.task === false
    ? [...new Set([...kinds, ...runner.kinds])]
    : [...new Set(kinds)];
}

/** Undefined unless `given` is `wanted`, in the same folder, perhaps with further arguments. */
function addedTo(wanted: ShellCommand, given: ShellCommand): string[] | undefined {
  if (wanted.elsewhere !== given.elsewhere || !wanted.negated !== !given.negated) return undefined;
  const [start, words] = [plainWordsOf(wanted), plainWordsOf(given)];
  if (!start.every((word, at) => word === words[at])) return undefined;
  const isSameFolder =
    !wanted.cwd || (given.cwd !== undefined && realPath(given.cwd) === realPath(wanted.cwd));
  return isSameFolder ? words.slice(start.length) : undefined;
}

/** A command in one of its many spellings: `npm run test` as `npm test`, and `bash ./check.sh` as the script's path. */
export const plainWordsOf: (command: ShellCommand) => string[] = memoize(respell);

function respell(command: ShellCommand): string[] {
  const { program, cwd } = command;
  const [name = "", ...args] = wordsOf(command).filter((word) => !PRESENTATION.test(word));
  const [first = "", ...rest] = args;
  const pathOf = (script: string): string => (cwd ? realPath(resolve(cwd, script)) : script);
  if (/^(?:npm|pnpm|yarn)$/.test(name)) {
    const [task = "", ...passed] = /^run(?:-script)?$/.test(first) ? rest : args;
    return [name, task === "t" ? "test" : task, ...passed];
  }
  if (INTERPRETER.test(name) && first === "-m") return rest;
  if (INTERPRETER.test(name) && /^[^-]/.test(first)) return [pathOf(first), ...rest];
  const isInstalled =
    !program.text.includes("/") ||
    /(?:node_modules\/\.|v?env\/|^\/usr\/(?:local\/)?)bin\//.test(program.text);
  return [isInstalled ? name : pathOf(program.text), ...args];
}
