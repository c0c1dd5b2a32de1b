import { memoize } from "../memoize.ts";
import type { ShellCommand } from "./command.ts";
import type { Effect, Operation } from "./operation.ts";
import { textPrintedBy } from "./output.ts";
import { pathOf } from "./paths.ts";
import type { Copy } from "./programs/program.ts";
import { programOf } from "./programs/table.ts";

const NOT_A_FILE = /^\/dev\/(?:null|std|fd|tty)/;

/** What an operation would do to the files that it names, by its own nature and through its redirections. */
export const effectsOf = memoize((operation: Operation): readonly Effect[] => {
  if (operation.type !== "command") return operation.type === "files" ? operation.effects : [];
  return [...ownEffectsOf(operation), ...redirectedBy(operation)].filter(
    ({ target: { text } }) => text !== "" && text !== "-" && !NOT_A_FILE.test(text),
  );
});

function ownEffectsOf(command: ShellCommand): Effect[] {
  if (command.args.some(({ text }) => text === "--help")) return [];
  const effects = programOf(command)?.changes?.(command) ?? [];
  return command.elsewhere ? effects.map((effect) => ({ ...effect, remote: true })) : effects;
}

function redirectedBy(command: ShellCommand): Effect[] {
  const { name, args, redirections, stdin, pipedFrom, elsewhere } = command;
  const outputs = redirections.filter(({ operator }) => operator.includes(">"));
  if (outputs.length === 0) return [];
  const silent =
    /^(?:|:|true)$/.test(name) ||
    (/^(?:echo|printf|cat)$/.test(name) &&
      !stdin &&
      !pipedFrom &&
      args.every(({ text }) => /^(?:|-n|\/dev\/null)$/.test(text)));
  return outputs.map(({ operator, target, local }) => ({
    action: />>|<>/.test(operator) ? "append" : silent ? "empty" : "overwrite",
    target,
    remote: elsewhere && !local,
    newText: textPrintedBy(command) ?? stdin,
  }));
}

/** The files that an operation prints, searches or copies, as absolute paths. */
export function filesReadBy(operation: Operation): string[] {
  if (operation.type !== "command") return [];
  const inputs = operation.redirections.flatMap(({ operator, target }) => (operator === "<" ? target : []));
  return [...(programOf(operation)?.reads?.(operation) ?? []), ...inputs].flatMap(
    (word) => (word.text.length < 1000 && pathOf(word, operation.cwd)) || [],
  );
}

export function copyMadeBy(command: ShellCommand): Copy | undefined {
  return programOf(command)?.copies?.(command);
}

/** Whether the program itself only reads, so that its arguments are only text. Redirections are not looked at. */
export function onlyReads(command: ShellCommand): boolean {
  const readOnly = programOf(command)?.readOnly;
  return readOnly === true || (readOnly?.(command) ?? false);
}

/** Whether an operation may make or change files of its own beyond those in `effectsOf`. */
export function mayChangeOtherFiles(operation: Operation): boolean {
  return operation.type === "command" && !programOf(operation)?.exact && !onlyReads(operation);
}

/** Whether a command is known neither to run a check nor to tell of one. */
export function runsNoCheck(command: ShellCommand): boolean {
  const program = programOf(command);
  return program !== undefined && !program.reports;
}
