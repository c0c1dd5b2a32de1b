import { isAbsolute, resolve } from "node:path";
import type { Function as ShellFunction } from "unbash";
import { fromShell } from "../paths.ts";
import { type Dialect, literal, type ShellCommand, type Word } from "./command.ts";

/** What a command takes from the shell that runs it. */
type Inherited = Omit<
  ShellCommand,
  "type" | "name" | "program" | "args" | "programFile" | "redirections" | "next"
>;

/** The state of one shell as a script is read. A subshell works on a copy. */
export interface ShellState extends Inherited {
  variables: Map<string, Word[]>;
  functions: Map<string, ShellFunction["body"]>;
  /** The folders that `cd -` and `popd` return to, latest last. */
  visited: (string | undefined)[];
  depth: number;
}

export const MAX_DEPTH = 40;

export function initialState(
  cwd: string | undefined,
  env: Readonly<Record<string, string | undefined>>,
  dialect: Dialect,
): ShellState {
  const known = Object.entries(env).flatMap(([name, value]): [string, Word[]][] =>
    value ? [[name, [literal(value)]]] : [],
  );
  return {
    cwd,
    cwdIfCdFails: undefined,
    wrappers: [],
    wrapped: [],
    env: {},
    background: false,
    substituted: false,
    errexit: false,
    pipefail: false,
    elsewhere: undefined,
    dialect,
    stdin: undefined,
    pipedFrom: undefined,
    variables: new Map(known),
    functions: new Map(),
    visited: [],
    depth: 0,
  };
}

export function inheritedFrom({
  variables: _v,
  functions: _f,
  visited: _p,
  depth: _d,
  ...setting
}: ShellState): Inherited {
  return setting;
}

export function subshell(scope: ShellState, changes: Partial<ShellState> = {}): ShellState {
  if (scope.depth >= MAX_DEPTH) throw new RangeError("The script is nested too deeply to read.");
  return {
    ...scope,
    variables: new Map(scope.variables),
    visited: [...scope.visited],
    depth: scope.depth + 1,
    ...changes,
  };
}

/** The folder that `word` names, seen from `cwd`. */
export function folderAt(cwd: string | undefined, word: Word | undefined): string | undefined {
  if (!word || word.pattern !== undefined) return undefined;
  if (isAbsolute(word.text)) return resolve(fromShell(word.text));
  return cwd === undefined ? undefined : resolve(cwd, word.text);
}

export function changeFolder(scope: ShellState, name: string, operand: Word | undefined): void {
  const from = scope.cwd;
  if (name === "popd" || operand?.text === "-") scope.cwd = scope.visited.pop();
  else scope.cwd = folderAt(from, operand ?? scope.variables.get("HOME")?.[0]);
  if (name !== "popd") scope.visited.push(from);
  scope.cwdIfCdFails = scope.errexit ? undefined : from;
}

export function setPositionals(scope: ShellState, args: Word[]): void {
  scope.variables.set("@", args).set("*", args);
  for (let position = 1; position <= 9; position++) {
    const arg = args[position - 1];
    if (arg) scope.variables.set(String(position), [arg]);
    else scope.variables.delete(String(position));
  }
}

/** Inside a function's own body its name means the program, which also ends any recursion. */
export function functionScope(scope: ShellState, name: string, args: Word[]): ShellState {
  const inner = subshell(scope, { functions: new Map(scope.functions) });
  inner.functions.delete(name);
  setPositionals(inner, args);
  return inner;
}

/** Runs `read` for code that may be skipped. A variable that it sets may then hold either value. */
export function readConditionally(scope: ShellState, read: () => void): void {
  const before = new Map(scope.variables);
  read();
  for (const [name, old] of before) {
    const now = scope.variables.get(name) ?? [];
    if (now !== old) scope.variables.set(name, [...new Set([...old, ...now])].slice(0, 64));
  }
}
