// What an agent has in hand, in the words that a memory would use for it.
import { basename } from "node:path";
import type { Action } from "../harnesses/steps.ts";
import { uniqueBy } from "../lists.ts";
import { pathWithin, realPath } from "../paths.ts";
import { type Plan, pathsChangedBy } from "../shell/action.ts";
import { plainCallOf } from "../shell/aliases.ts";
import { type ShellCommand, wordsOf } from "../shell/command.ts";
import { onlyReads } from "../shell/effects.ts";
import { asCommandLine, type Operation } from "../shell/operation.ts";

const MAX_CUES = 8;
const MAX_OPERATIONS = 100;
const MAX_WORDS = 40;
const SUBJECT_CHARS = 400;
const DETAIL_CHARS = 1500;
/** Further along come lists of files, which say little of what a command does. */
const LEADING_WORDS = 5;
/** The steps that teams make rules for. */
const STEP =
  /(?<![a-z])(?:commit|push|merge|rebase|amend|force|tag|stash|reset|deploy|publish|release|migrat(?:e|ions?)|rollback|drop|delete|destroy|truncate|install|uninstall|upgrade|apply|restart|reboot|shutdown)(?![a-z])/gi;
/** They only handle files, each of which is a cue of its own. */
const FILE_PROGRAM = /^(?:|mkdir|touch|sed|find|cp|mv|tee|export|unset)$/;
/** Prose may mention anything. */
const PROSE_FILE = /\.(?:mdx?|txt|rst|adoc)$/i;

interface Words {
  subject: string;
  /** These words only add to what the subject suggests. */
  detail: string;
}

interface CommandCue extends Words {
  type: "command";
  /** The program, and those that it runs inside. */
  programs: string[];
  steps: string[];
  /** The user's watched words that it holds, in lower case. */
  watched: string[];
}

/** A `path` is from the project's root. */
export type Cue = CommandCue | (Words & ({ type: "file"; path: string } | { type: "error" }));

export interface CueOptions {
  /** The real path of the project's work tree. */
  root: string | undefined;
  /** A command with one of these words brings up every memory that has it. */
  watched?: readonly string[] | undefined;
}

/** The commands that an action is about to run, and the files that it is about to change. */
export function cuesOfAction(action: Action, plan: Plan, { root, watched = [] }: CueOptions): Cue[] {
  const lowered = watched.map((word) => word.toLowerCase());
  const commands = plan.operations
    .slice(0, MAX_OPERATIONS)
    .flatMap((operation) => cueOfOperation(operation, lowered) ?? []);
  const files = pathsChangedBy(plan)
    .slice(0, MAX_CUES)
    .map(({ path }) => cueOfFile(path, action, root));
  return [...uniqueBy<Cue>(commands, ({ subject }) => subject).slice(0, MAX_CUES), ...files];
}

export function cueOfError(line: string): Cue {
  // The folders in a message are the same whatever went wrong.
  return { type: "error", subject: line.slice(0, SUBJECT_CHARS).replaceAll(/\S*\//g, ""), detail: "" };
}

function cueOfFile(absolute: string, { changes }: Action, root: string | undefined): Cue {
  const path = (root && pathWithin(root, realPath(absolute))) || basename(absolute);
  const written = PROSE_FILE.test(path) ? [] : changes.filter((change) => change.path === absolute);
  const detail = written.map(({ newText }) => newText.slice(0, DETAIL_CHARS)).join("\n");
  // As one word, even `index.ts` would be a telling one.
  const subject = tailOf(path).replace(/\.(\w+)$/, " $1");
  return { type: "file", path, subject, detail: detail.slice(0, DETAIL_CHARS) };
}

function cueOfOperation(operation: Operation, watched: readonly string[]): CommandCue | undefined {
  if (operation.type === "files") return undefined;
  const line = wordsOf(asCommandLine(operation)).slice(0, MAX_WORDS).join(" ").slice(0, DETAIL_CHARS);
  const seen = watched.filter((word) => line.toLowerCase().includes(word));
  const isCommand = operation.type === "command";
  if (isCommand && seen.length === 0 && (onlyReads(operation) || FILE_PROGRAM.test(operation.name)))
    return undefined;
  const words = isCommand ? wordsOfCommand(operation) : { subject: line, detail: "", programs: [] };
  const subject = words.subject.slice(0, SUBJECT_CHARS);
  // A file's name is no step, unless the file is a script.
  const steps = subject.replaceAll(/\S+\.(?!sh\b)\w+|\S+\/\S+/g, "").match(STEP) ?? [];
  return { ...words, type: "command", subject, steps, watched: seen };
}

/** Without any argument that has spaces in it: a message or a script may mention anything. */
function wordsOfCommand(command: ShellCommand): Words & Pick<CommandCue, "programs"> {
  const { words, options } = plainCallOf(wordsOf(command).slice(0, MAX_WORDS));
  const short = words.filter((word) => !/\s/.test(word)).map(tailOf);
  const flags = options.filter((name) => name.startsWith("--"));
  return {
    programs: [...command.wrappers, ...short.slice(0, 1)],
    subject: [...short.slice(0, LEADING_WORDS), ...flags].join(" "),
    detail: short.slice(LEADING_WORDS).join(" ").slice(0, DETAIL_CHARS),
  };
}

/** A file and its folder. Those above are shared by too much to say what the work is about. */
function tailOf(path: string): string {
  return path.split("/").slice(-2).join("/");
}
