import type { ShellCommand, Word } from "../../../shell/command.ts";
import { matchesWildcard } from "../../../shell/wildcard.ts";
import { harmless, holdFor, type Risk, type Rule } from "../risk.ts";

/**
 * Commands that are destructive by their words alone. A phrase is a program, then its subcommands in order.
 * `a|b` is either, `*` is a wildcard, and `…` skips any words. An option must be present, wherever it
 * stands, or after `!` must be absent. For most tools a new rule is one phrase, such as `helm uninstall|delete`.
 */
export interface PhraseTable {
  rule: Rule;
  /** By what is at stake, which finishes "would …". */
  phrases: Record<string, string[]>;
  /** Matches the text, variables included, of a command that is aimed at something disposable. */
  disposable?: RegExp;
  /** That text starts with the command's wrappers, since it is they that name the target. */
  disposableByWrapper?: true;
  /** The phrases count only for a command that passes this test. */
  when?: (command: ShellCommand) => boolean;
}

const DRY_RUN =
  /^(?:--?dry-?run(?!=(?:false|none))|--(?:help|what-?if|preview|preview-only|pretend|simulate|no-act|generate-cli-skeleton)$|-whatif$|-help$)/i;

/** These run a project's tool by name, as in `pnpm prisma migrate reset` and `python manage.py flush`. */
const RUNNERS = /^(?:pnpm|yarn|bun|python[\d.]*|php|ruby|node)$/;

interface Phrase {
  steps: string[][];
  required: string[][];
  forbidden: string[];
  stake: string;
  table: PhraseTable;
}

function phraseOf(text: string, stake: string, table: PhraseTable): Phrase {
  const tokens = text.split(" ").slice(1);
  const choices = (kind: RegExp): string[][] =>
    tokens.filter((token) => kind.test(token)).map((token) => token.replace("!", "").split("|"));
  return { steps: choices(/^[^!-]/), required: choices(/^-/), forbidden: choices(/^!/).flat(), stake, table };
}

/** Indexes the tables by program, so that an ordinary command costs one look-up and reads no phrase. */
export function phraseRisks(tables: readonly PhraseTable[]): (command: ShellCommand) => Risk[] {
  const byProgram = new Map<string, Parameters<typeof phraseOf>[]>();
  for (const table of tables) {
    for (const [stake, texts] of Object.entries(table.phrases)) {
      for (const text of texts) {
        for (const program of text.split(" ", 1).join().split("|")) {
          if (!byProgram.has(program)) byProgram.set(program, []);
          byProgram.get(program)?.push([text, stake, table]);
        }
      }
    }
  }

  function find([program = "", ...args]: string[], command: ShellCommand): Phrase | undefined {
    // `mkfs.ext4` is `mkfs`, and `manage.py` is `manage`.
    const name = program
      .slice(program.lastIndexOf("/") + 1)
      .toLowerCase()
      .replace(/\.\w+$/, "");
    const phrase = byProgram
      .get(name)
      ?.map((entry) => phraseOf(...entry))
      .find((candidate) => matches(candidate, args) && (candidate.table.when?.(command) ?? true));
    return (
      phrase ??
      (RUNNERS.test(program) && args.length > 1
        ? find(args.slice(args[0] === "-m" ? 1 : 0), command)
        : undefined)
    );
  }

  return (command) => {
    const words = [command.name, ...command.args.map((arg) => kindListed(arg, command.name) ?? arg.text)];
    const phrase = find(words.slice(0, 200), command);
    if (!phrase) return [];
    const { rule, disposable, disposableByWrapper } = phrase.table;
    const variables = Object.entries(command.env).map((pair) => pair.join("="));
    const text = [...variables, ...(disposableByWrapper ? command.wrapped.flat() : []), ...words].join(" ");
    const rehearsal = words.some((word) => DRY_RUN.test(word)) || /^(?:-h|help)$/.test(words.at(-1) ?? "");
    if (rehearsal) return [{ rule, routine: true, assess: harmless("is a dry run") }];
    return [
      {
        rule,
        assess: disposable?.test(text)
          ? harmless("is aimed at a test or local target")
          : holdFor(`would ${phrase.stake}`),
      },
    ];
  };
}

/** A word fed by `kubectl get pvc -o name` stands for objects of that kind. */
function kindListed({ source }: Word, program: string): string | undefined {
  let lister = source;
  while (lister && lister.name !== program) lister = lister.pipedFrom;
  const get = lister?.args.findIndex(({ text }) => text === "get") ?? -1;
  return get < 0 ? undefined : lister?.args[get + 1]?.text;
}

function matches({ steps, required, forbidden }: Phrase, args: string[]): boolean {
  const has = (option: string): boolean =>
    args.some(
      (arg) =>
        arg === option ||
        (arg.startsWith(`${option}=`) && !arg.endsWith("=false")) ||
        (option.length === 2 && /^-[a-zA-Z]{2,3}$/.test(arg) && arg.includes(option.slice(1))),
    );
  if (!required.every((choices) => choices.some(has)) || forbidden.some(has)) return false;

  function from(step: number, start: number, skipping: boolean): boolean {
    const choices = steps[step];
    if (!choices) return true;
    if (choices[0] === "…") return from(step + 1, start, true);
    for (let at = start; at < args.length; at++) {
      const arg = args[at] ?? "";
      if (/^[-+]/.test(arg)) continue;
      if (
        !/\s/.test(arg) &&
        choices.some((choice) => matchesWildcard(arg.toLowerCase(), choice)) &&
        from(step + 1, at + 1, false)
      )
        return true;
      // A word after an option may be that option's value.
      if (!skipping && !/^-[^=]+$/.test(args[at - 1] ?? "")) return false;
    }
    return false;
  }
  return from(0, 0, false);
}
