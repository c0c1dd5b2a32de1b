import { type Fields, isFields } from "../harnesses/fields.ts";
import { MAX_OUTPUT_CHARS } from "../harnesses/step-list.ts";
import type { Action, CallResult } from "../harnesses/steps.ts";
import { sha256 } from "../hash.ts";
import { maskedExcerpt } from "../secrets/excerpt.ts";
import { maskCommand } from "../secrets/mask.ts";
import { printsSecret } from "../secrets/printed.ts";
import { secretByName } from "../secrets/secret-files.ts";
import { maskQuotedArguments, maskUnknownArguments } from "../shell/unknown-arguments.ts";
import { withoutMiddle } from "../text.ts";
import { reviewVerdictIn } from "./review-verdict.ts";

// The form in which the journal keeps things: masked, bounded, and with a digest in place of whatever the
// checks need only compare.

const MAX_MESSAGE_CHARS = 20_000;
const MAX_COMMAND_CHARS = 32_000;
/** For the old and new texts of all of one call's changes. */
const MAX_CHANGE_CHARS = 64_000;
const MAX_CHANGES = 200;
const MAX_ARGUMENT_CHARS = 300;
const MAX_ARGUMENTS = 20;

export function recordedMessage(text: string): string {
  return maskedExcerpt(text, MAX_MESSAGE_CHARS);
}

/** No check reads the arguments of a command that was `stopped`, so none is kept that might be a password. */
export function commandMask(stopped: boolean): (command: string) => string {
  return stopped ? maskUnknownArguments : maskCommand;
}

export function recordedAction(action: Action, stopped = false): Action {
  const { kind, input, command, sql, paths, changes } = action;
  const room = Math.floor(MAX_CHANGE_CHARS / 2 / Math.min(changes.length, MAX_CHANGES));
  const textIn = (path: string, text: string): string =>
    text && secretByName(path) ? digestOf(text) : maskedExcerpt(text, room);
  return {
    ...action,
    input:
      kind === "shell"
        ? {}
        : changes.length > 0 || isOurs(action) || mayTypePassword(action)
          ? { digest: digestOf(JSON.stringify(input)) }
          : shortened(input),
    command: command && maskedExcerpt(command, MAX_COMMAND_CHARS, commandMask(stopped)),
    sql: sql && maskedExcerpt(sql, MAX_ARGUMENT_CHARS),
    paths: paths.slice(0, MAX_CHANGES).map((path) => maskedExcerpt(path, 4096)),
    changes: changes.slice(0, MAX_CHANGES).map((change) => ({
      ...change,
      path: maskedExcerpt(change.path, 4096),
      movedTo: change.movedTo && maskedExcerpt(change.movedTo, 4096),
      oldText: textIn(change.path, change.oldText),
      newText: textIn(change.path, change.newText),
    })),
  };
}

export function recordedResult(action: Action, result: CallResult): CallResult {
  // A refusal may quote the command.
  const output = (result.status === "denied" ? maskQuotedArguments(result.output) : result.output).trimEnd();
  const { replaced } = result;
  return {
    ...result,
    output:
      output && isOnlyCompared(action, result)
        ? [digestOf(withoutMiddle(output, MAX_OUTPUT_CHARS)), isOurs(action) && reviewVerdictIn(output)]
            .filter(Boolean)
            .join(" ")
        : maskedExcerpt(output, MAX_OUTPUT_CHARS),
    replaced:
      replaced &&
      (action.paths.some(secretByName) ? digestOf(replaced) : maskedExcerpt(replaced, MAX_CHANGE_CHARS / 2)),
  };
}

/** Whether the output is secret, or the content of the user's files or memories, which no check reads. */
function isOnlyCompared(action: Action, { status }: CallResult): boolean {
  const { kind, paths, command = "" } = action;
  if (status === "denied") return false;
  // A call that fails may have printed first, or may quote the text that it looked for.
  if (kind === "shell") return printsSecret(withoutMiddle(command, MAX_COMMAND_CHARS));
  if (paths.some(secretByName)) return true;
  if (status === "failed") return false;
  if (kind === "read") return !paths.some((path) => /\.(?:log|out|output|txt)$/.test(path));
  return kind === "search" || isOurs(action) || mayTypePassword(action);
}

/** What these calls carry is not kept, since a forgotten memory must leave no copy behind. */
export function isOurs({ tool }: Action): boolean {
  return tool.includes("backsight");
}

/** A browser tool names a form's field in one argument, and gives what to type in another. */
function mayTypePassword({ tool, input }: Action): boolean {
  return /type|fill/i.test(tool) && /passw|passphrase|secret|token|api.?key/i.test(JSON.stringify(input));
}

/** Enough of a call's arguments to name it, and to tell it from another. */
function shortened(input: Fields): Fields {
  return Object.fromEntries(
    Object.entries(input)
      .slice(0, MAX_ARGUMENTS)
      .map(([name, value]) => {
        if (typeof value !== "string" && !isFields(value) && !Array.isArray(value)) return [name, value];
        // With its name, since that may be all that marks a value as a secret.
        const named = JSON.stringify({ [name]: value });
        const masked = maskedExcerpt(named, MAX_COMMAND_CHARS);
        const plain = named.length <= MAX_ARGUMENT_CHARS && masked === named;
        return [name.slice(0, MAX_ARGUMENT_CHARS), plain ? value : digestOf(masked)];
      }),
  );
}

/** Short, so that the loop check does not take it for a random id and ignore it. */
function digestOf(text: string): string {
  return `[digest ${sha256(text).slice(0, 6)}]`;
}
