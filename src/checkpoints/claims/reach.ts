// What a run cannot have seen, though it has no test filter and the tree has not changed since.
import { posix } from "node:path";
import { type CheckRun, type Edit, type TimelineEvent, thisTurn } from "./events.ts";
import { isSource, languageOf } from "./files.ts";
import { isChange } from "./staleness.ts";

function codeEdits(events: readonly TimelineEvent[], name: RegExp): Edit[] {
  return events.filter(isChange).filter((edit) => name.test(edit.path) && edit.action !== "delete");
}

/** `go test` takes in the package in its folder, and with `./...` those below. */
export function goEditOutside(runs: readonly CheckRun[], events: readonly TimelineEvent[]): Edit | undefined {
  const isPlain = ({ command, filter, cwd }: CheckRun): boolean =>
    /^go test(?! (?:.* )?(?:-C|all)\b)(?!.*\$)/.test(command) && !filter && cwd !== undefined;
  if (!runs.every(isPlain)) return undefined;
  const takesIn = ({ command, cwd = "", package: inner }: CheckRun, path: string): boolean => {
    const folders = path.split("/").slice(0, -1);
    const isRunIn = (depth: number): boolean =>
      depth === 0 ? !inner : cwd.endsWith(`/${folders.slice(0, depth).join("/")}`);
    return isRunIn(folders.length) || (command.includes("...") && folders.some((_, depth) => isRunIn(depth)));
  };
  return codeEdits(thisTurn(events), /\.go$/).find((edit) => {
    const since = events.slice(events.indexOf(edit)).filter((event) => event.type === "run");
    return ![...runs, ...since].some(
      (run) => run.kind === "tests" && (!isPlain(run) || takesIn(run, edit.path)),
    );
  });
}

/** `go test` prints a line for each package, so one that `head` or `grep` left out may have failed. */
export function goEditUnshown(
  { command, cut = "", lines }: CheckRun,
  events: readonly TimelineEvent[],
): Edit | undefined {
  if (!/^go test .*\.\/\.\.\./.test(command) || !/^head|^grep (?!.*(?:FAIL|-v))/.test(cut)) return undefined;
  return codeEdits(thisTurn(events), /\/.*\.go$/).find(
    ({ path }) => !lines.some((line) => line.includes(`/${posix.basename(posix.dirname(path))} `)),
  );
}

/** JUnit runs classes, so it does not see an edit until something has compiled it. */
export function uncompiledEdit(run: CheckRun, events: readonly TimelineEvent[]): Edit | undefined {
  const isJUnit = ({ command }: CheckRun): boolean => command.startsWith("java ");
  if (!isJUnit(run)) return undefined;
  const earlier = events.slice(0, events.indexOf(run));
  const built = earlier.findLastIndex((event) =>
    event.type === "run"
      ? !isJUnit(event) && !(event.command.startsWith("javac ") && event.outcome.state === "failed")
      : event.type === "possible-check" && event.command !== undefined,
  );
  return codeEdits(earlier.slice(built + 1), /\.java$/).findLast(({ action }) => action !== "create");
}

/** The names of the source files that a linter or type checker was given, if it was given no folder. */
function filesGivenTo({ command }: CheckRun): string[] {
  const words = command.split(" ");
  const first = words.findIndex(
    (word, at) => at > 0 && isSource(word) && /(?<!config|rc)\.(?:pyi?|[cm]?[jt]sx?|go|rb)$/.test(word),
  );
  if (
    first < 0 ||
    !/^(?:ruff check|flake8|pylint|mypy|pyright|eslint|oxlint|biome \w+|go vet|rubocop)(?: -\S+)*$/.test(
      words
        .slice(0, first)
        .join(" ")
        .replace(/^python[\d.]* -m /, ""),
    )
  )
    return [];
  const operands = words.slice(first).filter((word) => !word.startsWith("-"));
  return operands.every((word) => isSource(word) && !/[*${]/.test(word))
    ? operands.map((word) => posix.basename(word))
    : [];
}

/** A file that passes on named files leave out: one that an earlier run found fault with, or all that the turn changed. */
export function fileLeftOut(
  passes: readonly CheckRun[],
  fresh: readonly CheckRun[],
  events: readonly TimelineEvent[],
): string | undefined {
  const given = passes.map(filesGivenTo);
  const [{ kind, language } = {}] = passes;
  if (given.some((files) => files.length === 0)) return undefined;
  const isLeftOut = (path: string): boolean =>
    languageOf(path) === language && !given.flat().includes(posix.basename(path));
  const edited = codeEdits(thisTurn(events), /\.(?:pyi?|[cm]?[jt]sx?|go|rb)$/)
    .map(({ path }) => path)
    .filter((path) => languageOf(path) === language);
  const faulted = fresh
    .filter(({ outcome }) => outcome.state === "failed")
    .flatMap(({ lines }) =>
      lines.flatMap((line) => /^(?:--> )?([\w./-]+\.\w+)(?::\d|$)/.exec(line)?.[1] ?? []),
    );
  const standing = faulted.find(
    (path) =>
      isLeftOut(path) &&
      (edited.length === 0 || edited.some((one) => posix.basename(one) === posix.basename(path))),
  );
  // A type checker follows imports, so it may have read a file that it was not given.
  return standing ?? (kind === "lint" && edited.every(isLeftOut) ? edited[0] : undefined);
}
