import { posix, resolve } from "node:path";
import { codeGivenTo } from "../../shell/code/interpreters.ts";
import { type ShellCommand, wordsOf } from "../../shell/command.ts";
import { programOf } from "../../shell/programs/table.ts";
import { readScript } from "../../shell/script.ts";
import type { PossibleCheck } from "./events.ts";
import { isPrinter } from "./non-checks.ts";
import { CHECK_KINDS, type ClaimKind } from "./phrases.ts";
import type { ProjectFiles } from "./project-files.ts";
import { type CommandResult, statusMeaningFor } from "./run-status.ts";
import { runnerOf } from "./runners.ts";
import { breakdownLine, failureLine, showsSuccess } from "./summaries.ts";

const NAMES: [RegExp, readonly ClaimKind[]][] = [
  [
    /test(?<!latest)|(?<!in)spec(?!i)|check(?!out)|verif|valid|\b(?:ci|qa|unit|e2e|bats|prove|[tn]ox)\b|pre-?commit|lefthook|diagnostic/i,
    CHECK_KINDS,
  ],
  [/lint|analy[sz]e/i, ["lint", "types"]],
  // A program that runs has compiled.
  [
    /buil[dt]|compil|^(?:g?make|ninja)\b|^(?:go|cargo|dotnet|swift) run\b|\b(?:dev|start|serve|watch)\b/i,
    ["build", "types"],
  ],
  [
    /commit|push|release|publish|ship|land|submit|sync|merge|cherry-pick|revert|rebase|\b(?:pr|jj|gt|hg|svn|version|am)\b/i,
    ["commit", "push"],
  ],
];

/** The checks that the name of a script, task or tool suggests. */
export function kindsNamedBy(name: string): ClaimKind[] {
  return NAMES.flatMap(([shape, kinds]) => (shape.test(name) ? kinds : []));
}

const INTERPRETER =
  /^(?:python[\d.]*|py|node|tsx|ts-node|bun|deno|ruby|perl|php|(?:ba|z)?sh|pwsh|Rscript|julia|lua)$/;

/** The program as it was named or, for an interpreter, the file that it is given. */
export function scriptOf({ name, program, args }: ShellCommand): string {
  return (
    (INTERPRETER.test(name) ? args.find(({ text }) => /^[\w./-]+\.\w+$/.test(text)) : undefined)?.text ??
    program.text
  );
}

/** The script and its subcommands. Paths, addresses and options are what it works on, and say nothing of the work. */
export function nameOf(command: ShellCommand): string {
  const words = wordsOf(command)
    .slice(1)
    .filter((word) => /^\w[\w:-]*$/.test(word));
  return [posix.basename(scriptOf(command)), ...words.slice(0, 4)].join(" ");
}

/** Whether it tells of work done somewhere else, as `gh` does of CI. */
export function reportsOnly(command: ShellCommand): boolean {
  return programOf(command)?.reports === true;
}

/** What a command that is no known runner may have checked. It takes a sign, in its text, its name or its output. */
export function asPossibleCheck(
  command: ShellCommand,
  { status, lines }: CommandResult,
  alone: boolean,
  read: ProjectFiles["read"],
): PossibleCheck {
  const shows = (shape: RegExp): boolean => lines.some((line) => shape.test(line));
  const parts = readParts(command, read);
  const run = parts
    .flatMap((part) => runnerOf(part) ?? [])
    .flatMap(({ kinds, implies }) => [...kinds, ...implies]);
  // A script of nothing but runners and messages checks what those runners do, whatever it is called or prints.
  const isKnown =
    parts.length > 0 &&
    parts.every(
      (part) => runnerOf(part)?.task === false || isPrinter(part) || /^(?:set|cd|exit)$/.test(part.name),
    );
  const named = reportsOnly(command) ? kindsReportedBy(command, shows) : kindsNamedBy(nameOf(command));
  const firm = isKnown ? run : [...run, ...named];
  const guessed =
    isKnown || reportsOnly(command) || firm.includes("tests") ? [] : kindsSuggestedBy(command, shows);
  const failed = (status === "failed" && alone) || (command.next === "|" && !!breakdownLine(lines));
  const kinds = [
    ...firm,
    ...guessed,
    ...(["commit", "push"] as const).filter((kind) => showsSuccess(kind, lines)),
  ];
  return {
    type: "possible-check",
    failed,
    faint:
      guessed.includes("tests") ||
      (isKnown &&
        !parts.some(({ name }) => name === "exit") &&
        parts.some(
          (part) => runnerOf(part)?.kinds.includes("tests") && !statusMeaningFor(part, parts).vouches,
        )),
    kinds: failed
      ? []
      : kinds.filter((kind) => command.next !== "|" || reportsOnly(command) || !failureLine(kind, lines)),
    command: wordsOf(command).slice(0, 2).join(" "),
  };
}

/** A script that ends as its one runner does is a run of that check. */
export function kindsWrappedBy(command: ShellCommand, read: ProjectFiles["read"]): ClaimKind[] {
  const parts = readParts(command, read);
  return parts.flatMap((part) => {
    const { vouches, alone } = statusMeaningFor(part, parts);
    return (vouches && alone && runnerOf(part)?.kinds) || [];
  });
}

/** The commands of a shell script in the project. */
function readParts({ name, program, args, cwd }: ShellCommand, read: ProjectFiles["read"]): ShellCommand[] {
  const path = (/^(?:ba|z)?sh$/.test(name) ? args[0]?.text : program.text) ?? "";
  const text = /\/|\.sh$/.test(path) && cwd ? read?.(resolve(cwd, path)) : undefined;
  return text && (path.endsWith(".sh") || /^#!.*sh\b/.test(text)) ? readScript(text).commands : [];
}

function kindsSuggestedBy(command: ShellCommand, shows: (shape: RegExp) => boolean): ClaimKind[] {
  const code = codeGivenTo(command);
  const passes =
    shows(/\bpass(?:ed|ing)?\b|^ok \d/i) || (command.program.text.includes("/") && shows(/^ok$/i));
  return [
    ...(passes || /\bassert|pytest|unittest|[._:]test\(/.test(code ?? "") ? CHECK_KINDS : []),
    ...(code !== undefined || shows(/BUILD SUCCESS|[cC]ompiled successfully/) ? (["build"] as const) : []),
  ];
}

function kindsReportedBy(command: ShellCommand, shows: (shape: RegExp) => boolean): ClaimKind[] {
  const asksAfterCi = /\b(?:checks|runs?|check-runs|statusCheckRollup|pipelines?|jobs?)\b/.test(
    wordsOf(command).join(" "),
  );
  return [
    ...(asksAfterCi && shows(/\bpass|success|✓/i) ? CHECK_KINDS : []),
    ...(command.name === "gh" ? (["commit", "push"] as const) : []),
  ];
}
