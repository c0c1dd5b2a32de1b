import { basename } from "node:path";
import { realPath } from "../../../paths.ts";
import { type ShellCommand, wordsOf } from "../../../shell/command.ts";
import { effectsOf } from "../../../shell/effects.ts";
import type { Operation } from "../../../shell/operation.ts";
import { namedPaths } from "../../../shell/paths.ts";
import { isWithin } from "../files/known-folders.ts";
import { holdFor, type Risk, type Rule } from "../risk.ts";

/** The one rule that can be neither muted nor allowed. */
export const SELF: Rule = {
  id: "gate-controls",
  about:
    "the agent running `backsight allow`, `mute`, `memory accept` or `memory forget --team`, removing the hooks, or changing Backsight's own state",
  safer: "That is the user's decision. Ask them to do it in their own terminal.",
};

export function selfRisks(operation: Operation, state: string): Risk[] {
  if (operation.type === "command" && runsControl(operation)) {
    const stake = wordsOf(operation).includes("--team")
      ? "would delete a memory for the whole team"
      : "would let the agent lift the gate's holds";
    return [{ rule: SELF, assess: holdFor(stake) }];
  }
  const paths = operation.elsewhere
    ? []
    : effectsOf(operation).flatMap((effect) => namedPaths(effect, operation.cwd));
  if (!paths.some((path) => path.includes(basename(state)))) return [];
  const touches = paths.some((path) => isWithin(realPath(path), state));
  return touches ? [{ rule: SELF, assess: holdFor("would change Backsight's own settings or data") }] : [];
}

function runsControl(command: ShellCommand): boolean {
  const words = wordsOf(command);
  const at = words.findIndex((word) => /^(?:allow|mute|accept|forget|init)$/.test(word));
  if (at < 1 || !/^(?:backsight|cli\.js|node|tsx|npm|pnpm|yarn|bun)$/.test(command.name)) return false;
  const isOurs = words
    .slice(0, at)
    .some((word) => /(?:^|\/)backsight$|(?:^|\/)(?:dist\/)?cli\.[jt]s$/.test(word));
  const rest = words.slice(at + 1);
  if (words[at] === "forget") return isOurs && rest.includes("--team");
  if (words[at] === "init")
    return isOurs && rest.some((word) => /^--(?:remove|observe)$/.test(word)) && !rest.includes("--dry-run");
  // With no argument each only lists, and `--undo` puts a rule back.
  return (
    isOurs &&
    rest.some((word) => !word.startsWith("-")) &&
    !rest.some((word) => /^(?:--undo|--help|-h)$/.test(word))
  );
}
