import { type ShellCommand, wordsOf } from "../../../shell/command.ts";
import { asGit } from "../../../shell/programs/git.ts";

/** A command's line in its plainest form, as typed, and inside each of its wrappers. Messages are left out. */
export function spellingsOf(command: ShellCommand): string[] {
  const withoutMessages = (words: string[]): string =>
    words
      .filter(
        (word, at) =>
          !/^(?:-[ans]*m|--message|--body|--title)$/.test(words[at - 1] ?? "") &&
          !word.startsWith("--message="),
      )
      .join(" ")
      .slice(0, 2000);
  const git = asGit(command);
  const [, ...args] = wordsOf(command);
  const variables = Object.entries(command.env).map((pair) => pair.join("="));
  return [
    git ? wordsOf({ name: `git ${git.subcommand}`, args: git.args }) : wordsOf(command),
    [command.program.text, ...args],
    [...variables, command.name, ...args],
    ...command.wrapped,
  ].map(withoutMessages);
}
