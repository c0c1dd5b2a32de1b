// What the programs that copy, move, delete and download do to the files that they name.
import { basename } from "node:path";
import { concat, literal, type ShellCommand, unknownWord, type Word } from "../command.ts";
import type { Effect } from "../operation.ts";
import { readOptions } from "../options.ts";
import { answersPrompt } from "../output.ts";
import { type Copy, each, texts } from "./program.ts";

type Changes = (command: ShellCommand) => Effect[];

export function onOperands(action: Effect["action"], valued = "", more: Partial<Effect> = {}): Changes {
  return ({ args }) => each(action, readOptions(args, valued).operands, more);
}

export function onOption(action: Effect["action"], names: string, valued = ""): Changes {
  return ({ args }) => each(action, readOptions(args, `${names} ${valued}`).values(...names.split(" ")));
}

export function remove(command: ShellCommand): Effect[] {
  if (command.dialect !== "posix") return removeOnWindows(command);
  const options = readOptions(command.args);
  return each("delete", options.operands, { recursive: options.has("-r", "-R", "--recursive") });
}

/** Such as `/q`, or `/s/q`. Git Bash needs the slash doubled. */
const CMD_SWITCHES = /^(?:\/\/?[a-z](?::[\w-]+)?|(?:\/[fpqs])+)$/i;

/** `Remove-Item`, `del` and `rd`. PowerShell takes any unambiguous start of a parameter's name. */
export function removeOnWindows({ args, pipedFrom }: ShellCommand): Effect[] {
  const valuesOf = (name: RegExp): Word[] => args.filter((_, at) => name.test(args[at - 1]?.text ?? ""));
  if (args.some(({ text }) => /^-(?:wh|wi)/i.test(text))) return [];
  const settings = new Set(valuesOf(/^-(?:e|fi|inc)\w*$/i));
  const targets = args.filter(
    (word) => !word.text.startsWith("-") && !CMD_SWITCHES.test(word.text) && !settings.has(word),
  );
  const only = texts(valuesOf(/^-(?:fi|inc)/i));
  return each("delete", targets.length === 0 && pipedFrom ? [unknownWord("$_", pipedFrom)] : targets, {
    recursive: args.some(
      ({ text }) => /^-(?:r\w*|fr)$/i.test(text) || (CMD_SWITCHES.test(text) && /\/s\b/i.test(text)),
    ),
    except: texts(valuesOf(/^-ex/i)),
    only: only.length > 0 ? only : undefined,
  });
}

export function moved(sources: Word[], target: Word, more: Partial<Effect> = {}): Effect[] {
  return [
    { action: "overwrite", target, sources, moves: true, replacesLink: true, ...more },
    ...each("move", sources, { recursive: true, byGit: more.byGit }),
  ];
}

/** `cp`, `mv`, `ln` and `install`. */
export function transfer(command: ShellCommand): Effect[] {
  const { name, args } = command;
  const options = readOptions(args, "-t --target-directory -S -m -o -g");
  if (name === "install" && options.has("-d")) return each("create", options.operands);
  const [folder] = options.values("-t", "--target-directory");
  const sources = folder ? options.operands : options.operands.slice(0, -1);
  const target = folder
    ? concat([folder, literal(folder.text.endsWith("/") ? "" : "/")])
    : options.operands.at(-1);
  if (!target || sources.length === 0) return [];
  if (sources[0]?.text === "/dev/null") return each("empty", [target]);
  const asks = options.has("-i") && !answersPrompt(command);
  const careful =
    name === "ln"
      ? !options.has("-f", "--force")
      : asks || options.has("-n", "-b", "--no-clobber", "--backup");
  const action = careful ? "create" : "overwrite";
  if (name === "mv") return moved(sources, target, { action });
  const recursive = options.has("-r", "-R", "-a", "--recursive", "--archive");
  return [{ action, target, sources, recursive, replacesLink: name !== "cp" }];
}

export function rsync({ args }: ShellCommand): Effect[] {
  const options = readOptions(args, "-e -f --exclude --include --filter --exclude-from");
  const [source, target] = options.operands.slice(-2);
  if (!source || !target || options.has("-n", "--dry-run")) return [];
  const remote = /^[^/]{2,}:/.test(target.text);
  if (!args.some(({ text }) => text.startsWith("--del")))
    return [{ action: "create", target, sources: [source], remote, recursive: true }];
  const mirror = /\/\.?$|^\.$/.test(source.text)
    ? target
    : concat([target, literal(`/${basename(source.text)}`)]);
  return each("delete", [mirror], {
    recursive: true,
    remote,
    mirrorOf: source,
    except: texts(options.values("--exclude")),
  });
}

const VALUED_IN_COPIES: Record<string, string> = {
  rsync: "-e --exclude",
  scp: "-c -D -F -i -J -l -o -P -S -X",
};

/** `cp`, `mv`, `scp` and `rsync`, whose destination is named last or by an option. */
export function copiesToLast({ name, args }: ShellCommand): Copy | undefined {
  const { operands, has, values } = readOptions(args, VALUED_IN_COPIES[name] ?? "-t --target-directory");
  if (name === "rsync" && has("-n", "--dry-run")) return undefined;
  const destination = values("-t", "--target-directory")[0] ?? operands.pop();
  const recursive = name === "mv" || has("-r", "-R", "-a", "--recursive", "--archive");
  return destination && { sources: operands, destination, recursive, except: texts(values("--exclude")) };
}

/** `tar` and `zip`, whose archive is named first. */
export function packs({ name, args }: ShellCommand): Copy | undefined {
  if (name === "tar" && !/^-?[a-z]*c|^--create/.test(args[0]?.text ?? "")) return undefined;
  const { operands, has, values } = readOptions(args, "--exclude");
  const [destination, ...sources] = operands;
  const recursive = name === "tar" || has("-r", "-R");
  return destination && { sources, destination, recursive, except: texts(values("--exclude")) };
}

export function truncate({ args }: ShellCommand): Effect[] {
  const options = readOptions(args, "-s --size -r");
  const grows = options.values("-s", "--size")[0]?.text.startsWith("+");
  return each(grows ? "append" : "empty", options.operands);
}

export function tee({ args, stdin }: ShellCommand): Effect[] {
  const options = readOptions(args);
  return each(options.has("-a", "--append") ? "append" : "overwrite", options.operands, { newText: stdin });
}

export function dd({ args }: ShellCommand): Effect[] {
  const outputs = args.filter(({ text }) => text.startsWith("of="));
  return outputs.map((word) => ({ action: "overwrite", target: { ...word, text: word.text.slice(3) } }));
}

export function keygen({ args }: ShellCommand): Effect[] {
  const options = readOptions(args, "-f -t -C -N -b");
  return each("overwrite", options.has("-t") ? options.values("-f") : []);
}

export function findDeletes(command: ShellCommand): Effect[] {
  return texts(command.args).includes("-delete") ? each("delete", [unknownWord("{}", command)]) : [];
}

/** Where `find` starts, and the expression that follows. */
export function splitFind(args: readonly Word[]): { roots: Word[]; expression: string[] } {
  const rest = args.slice(args.findIndex(({ text }) => !/^-[HLPEx]$/.test(text)));
  const end = rest.findIndex(({ text }) => /^[-(!]/.test(text));
  const roots = end < 0 ? rest : rest.slice(0, end);
  return { roots: roots.length > 0 ? roots : [literal(".")], expression: texts(rest.slice(roots.length)) };
}
