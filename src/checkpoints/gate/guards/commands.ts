import { plainCallOf } from "../../../shell/aliases.ts";
import { type ShellCommand, wordsOf } from "../../../shell/command.ts";
import { onlyReads } from "../../../shell/effects.ts";
import { matchesWildcard } from "../../../shell/wildcard.ts";
import { flatten } from "../../../text.ts";
import { spellingsOf } from "./spellings.ts";

/** A glob matches a whole command or its first words, so `git push` also guards `git push origin`. */
export function startsLine(glob: string, line: string): boolean {
  return matchesWildcard(`${line} `, `${glob.replace(/ \*$/, "")} *`);
}

/** These take `--dry-run` for themselves, and do not hand it to a script that might ignore it. */
const REHEARSES = /^(?:make|git (?:add|clean|push)|(?:npm|pnpm|cargo) publish)(?: |$)/;

/** Tells whether a glob names a command: as it is typed, or by other names, with its options in any order. */
export function commandMatcher(command: ShellCommand): (glob: string) => boolean {
  const { words, options } = plainCallOf(wordsOf(command));
  // With nothing to do, yarn installs.
  const isInstall =
    words.join(" ") === "yarn" && !options.some((name) => /^(?:-[vh]|--version|--help)$/.test(name));
  const plain = isInstall ? "yarn install" : words.join(" ").slice(0, 2000);
  const lines = spellingsOf(command);
  const withOptions = `${plain} ${options.join(" ").slice(0, 2000)}`;
  const isDryRun =
    REHEARSES.test(plain) &&
    options.includes("--dry-run") &&
    !wordsOf(command).some((word) => /^--(?:no-dry-run|dry-run=|$)|^false$/.test(word));
  return (typed) => {
    const glob = flatten(typed);
    // A dry run does not do the deed, but it does use a program or an option that is itself forbidden.
    if (isDryRun && glob.includes(" ") && !plainCallOf(glob.split(" ")).options.includes("--dry-run"))
      return false;
    if (glob.startsWith("*") && onlyReads(command)) return false;
    if (lines.some((line) => startsLine(glob, line))) return true;
    if (glob.startsWith("*-")) return startsLine(glob, withOptions);
    const parts = glob.split(" ");
    const wanted = plainCallOf(parts.map((part) => part.replace(/(?<=^-\w+)\*$/, "")));
    // An option's value is compared only as typed.
    const hasValue =
      parts.some((part) => /^-.*=/.test(part)) ||
      parts.some(
        (part, at) => /^-./.test(parts[at - 1] ?? "") && !/^[-*]/.test(part) && !wanted.words.includes(part),
      ) ||
      parts.includes("--");
    return (
      !hasValue &&
      startsLine(wanted.words.join(" "), plain) &&
      wanted.options.every((option) => options.some((given) => matchesWildcard(given, option)))
    );
  };
}
