import type { FileChange } from "../../../harnesses/steps.ts";
import { realPath } from "../../../paths.ts";
import type { Effect, Operation } from "../../../shell/operation.ts";
import { textPrintedBy } from "../../../shell/output.ts";
import { pathOf } from "../../../shell/paths.ts";
import { asGit } from "../../../shell/programs/git.ts";
import type { ReadFile } from "../risk.ts";

/** A change that an action spells out. `substitute` is sed's, whose `oldText` is a pattern. */
export interface Edit {
  how: "replace" | "substitute" | "append" | "write";
  oldText: string;
  newText: string;
}

const WORD_CHARACTER = /[\p{L}\p{N}_]/u;

/** What an effect would do to the text of one file, if the action says. `changes` are those of a file tool. */
export function editsOf(
  { effect, operation, path }: { effect: Effect; operation: Operation; path: string },
  changes: readonly FileChange[],
  readFile: ReadFile,
): Edit[] | undefined {
  const { action, oldText = "", sources } = effect;
  const whole = (newText: string | undefined): Edit[] | undefined =>
    newText === undefined
      ? undefined
      : [{ how: action === "append" ? "append" : "write", oldText: "", newText }];
  if (action === "delete" || action === "empty" || action === "move") return whole("");
  if (action === "create") return [];
  const own = changes.filter((change) => realPath(change.movedTo ?? change.path) === realPath(path));
  if (own.length > 0)
    return own.map((change) => ({ ...change, how: change.action === "edit" ? "replace" : "write" }));
  if (sources)
    return whole(
      sources.length === 1 && sources[0] ? readFile(pathOf(sources[0], operation.cwd)) : undefined,
    );
  if (operation.type !== "command") return undefined;
  if (action === "edit") {
    const { newText = "" } = effect;
    const isOneSubstitution = oldText !== "" && !/[;\n]\s*s\W/.test(newText);
    return isOneSubstitution
      ? [{ how: "substitute", oldText: oldText.replaceAll("\\", ""), newText }]
      : undefined;
  }
  return whole(operation.name === "tee" ? operation.stdin : textPrintedBy(operation));
}

/** Whether an edit leaves more of a phrase than it found. `before` is the whole file, which only a write replaces. */
export function addsPhrase(phrase: string, { how, oldText, newText }: Edit, before: () => string): boolean {
  const count = countPhrase(phrase, newText);
  return count > 0 && count > countPhrase(phrase, how === "write" ? before() : oldText);
}

/** The lines that hold a phrase. `*` is any text within the line, and a phrase neither starts nor ends inside a word. */
export function countPhrase(phrase: string, text: string): number {
  const pieces = phrase.split("*");
  if (!pieces.every((piece) => text.includes(piece))) return 0;
  const joins = (a = "", b = ""): boolean => WORD_CHARACTER.test(a) && WORD_CHARACTER.test(b);
  return text.split("\n").filter((line) => {
    let from = 0;
    return pieces.every((piece, index) => {
      const isCut = (at: number): boolean =>
        (index === 0 && joins(line[at - 1], piece[0])) ||
        (index === pieces.length - 1 && joins(piece.at(-1), line[at + piece.length]));
      let at = line.indexOf(piece, from);
      while (at >= 0 && isCut(at)) at = line.indexOf(piece, at + 1);
      from = at + piece.length;
      return at >= 0;
    });
  }).length;
}

/** The message of a commit, a merge or a tag, in lower case, as git compares trailers. */
export function messageOfCommit(operation: Operation, readFile: ReadFile): string {
  const git = asGit(operation);
  if (!git || !/^(?:commit|merge|tag)$/.test(git.subcommand)) return "";
  const { stdin, cwd } = git.moved;
  return [
    ...git.values("-m", "--message").map(({ text }) => text),
    ...git.values("--trailer").map(({ text }) => text.replace(/^([\w-]+)=/, "$1: ")),
    ...git.values("-F", "--file").map((file) => (file.text === "-" ? stdin : readFile(pathOf(file, cwd)))),
    git.subcommand === "commit" && git.has("-s", "--signoff") ? "Signed-off-by:" : "",
  ]
    .join("\n")
    .toLowerCase();
}
