import { basename, dirname } from "node:path";
import type { FileChange } from "../../../harnesses/steps.ts";
import { effectsOf } from "../../../shell/effects.ts";
import type { Effect, Operation } from "../../../shell/operation.ts";
import { asGit, restoredFrom } from "../../../shell/programs/git.ts";
import { paced, readSmallText } from "../../walk.ts";
import type { ExpandContext } from "../files/targets.ts";
import { pathsOf } from "./paths.ts";
import { type Edit, editsOf } from "./text.ts";

/** A path that an action names to change. */
export interface Target {
  operation: Operation;
  effect: Effect;
  path: string;
  /** Undefined if only running it would tell. */
  readEdits(): Edit[] | undefined;
}

export async function findTargets(
  operations: readonly Operation[],
  changes: readonly FileChange[],
  context: ExpandContext,
): Promise<Target[]> {
  const targets: Target[] = [];
  for await (const operation of paced(operations, context.signal)) {
    for (const effect of effectsOf(operation)) {
      for (const path of await pathsOf(effect, operation, context)) {
        const named = { operation, effect, path };
        targets.push({ ...named, readEdits: () => editsOf(named, changes, readSmallText) });
      }
    }
  }
  return targets;
}

/** The text that `git restore` or `git checkout` would give a file. Undefined for other commands, or if git has none. */
export async function readRestored(
  { operation, path }: Target,
  { git, signal }: ExpandContext,
): Promise<string | undefined> {
  const command = asGit(operation);
  const source = command && restoredFrom(command);
  if (source === undefined) return undefined;
  const query = ["cat-file", "--", "blob", `${source}:./${basename(path)}`];
  const { code, stdout } = await git(dirname(path), query, { signal, allow: [128], unfiltered: true });
  return code === 0 ? new TextDecoder().decode(stdout) : undefined;
}

/** What a file would hold after these edits. Undefined if one of them cannot be followed. */
export function applyEdits(
  before: string | undefined,
  edits: readonly Edit[] | undefined,
): string | undefined {
  if (!edits) return undefined;
  let text = before?.replaceAll("\r\n", "\n");
  for (const edit of edits) {
    const [oldText, newText] = [edit.oldText.replaceAll("\r\n", "\n"), edit.newText.replaceAll("\r\n", "\n")];
    // What `echo` prints is known without its line end.
    if (edit.how === "write") text = `${newText}\n`;
    else if (text === undefined || edit.how === "substitute") return undefined;
    else if (edit.how === "append" || oldText === "") text += `${newText}\n`;
    else text = text.includes(oldText) ? text.replaceAll(oldText, () => newText) : undefined;
  }
  return text;
}
