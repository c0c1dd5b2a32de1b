import { ConfigError } from "../../errors.ts";
import type { HookCommand, WholeFile } from "../../harnesses/setup.ts";
import type { ConfigFile } from "./config-file.ts";

/** How a file that is all ours stands to the one that `init` would write. `foreign` is the user's own. */
export type FileState = "absent" | "foreign" | "edited" | "stale" | "current";

export function stateOf({ text = "" }: ConfigFile, whole: WholeFile, command: HookCommand): FileState {
  const ours = whole.read(text);
  if (!ours) return text.trim() ? "foreign" : "absent";
  if (ours.edited) return "edited";
  return ours.text === whole.textFor(command) ? "current" : "stale";
}

const CHANGES = {
  absent: "+ plugin",
  stale: "~ plugin",
  edited: "~ plugin (your edits are replaced, and backed up)",
};

/** The file's new text, and the change in words, if there is one. With no `command` the file is removed. */
export function planWholeFile(
  file: ConfigFile,
  whole: WholeFile,
  command: HookCommand | undefined,
): { text: string | undefined; lines: string[] } | undefined {
  if (!command) {
    const ours = whole.read(file.text ?? "");
    return (
      ours && { text: undefined, lines: [`- plugin${ours.edited ? " (your edits are backed up)" : ""}`] }
    );
  }
  const state = stateOf(file, whole, command);
  if (state === "current") return undefined;
  if (state === "foreign") {
    throw new ConfigError(
      `${file.path} was not written by backsight init. Rename or remove it; nothing was changed.`,
    );
  }
  return { text: whole.textFor(command), lines: [`${CHANGES[state]}: ${command.words.join(" ")}`] };
}
