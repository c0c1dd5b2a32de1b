import { isAbsolute } from "node:path";
import { isLockFile } from "../../files/lock-files.ts";
import type { FileChange, ToolCall } from "../../harnesses/steps.ts";
import { splitLines } from "../../lines.ts";
import { groupBy } from "../../lists.ts";
import { pathWithin } from "../../paths.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { secretByName } from "../../secrets/secret-files.ts";
import { changesOf } from "../changes.ts";

/** About 25,000 tokens. Part of a diff would make the rest look undone, so a larger one is not sent at all. */
export const MAX_DIFF_CHARS = 100_000;
const CONTEXT_LINES = 3;

export interface TurnDiff {
  /** From the project's root. */
  files: string[];
  /** Masked. Undefined if it is too large to send. */
  text: string | undefined;
}

/** Why a changed file is only named, if it is. */
export function whyUnshown(file: string): string | undefined {
  return secretByName(file) ?? (isLockFile(file) ? "a lock file" : undefined);
}

/** `unshown` says why for each file that `patch` leaves out. */
export function asDiff(files: string[], patch: string, unshown: ReadonlyMap<string, string>): TurnDiff {
  const notes = Array.from(unshown, ([file, why]) => `Also changed, and not shown: ${file} (${why})`);
  const text = [patch.trimEnd(), ...notes].join("\n");
  return { files, text: text.length > MAX_DIFF_CHARS ? undefined : maskSecrets(text) };
}

/** The files in `root` that a call names to change. */
export function namedBy(call: ToolCall, root: string): string[] {
  return [...new Set(changesOf(call).flatMap(({ path }) => fileIn(root, path) ?? []))];
}

/** For a turn that has no snapshots: its edits as the calls spell them out, one after another. */
export function diffOfEdits(
  calls: readonly ToolCall[],
  root: string,
  ignored: ReadonlySet<string>,
): TurnDiff {
  const edits = calls.flatMap((call) =>
    changesOf(call).flatMap((change) => {
      const file = fileIn(root, change.path);
      return file && !ignored.has(file) ? { file, change, byShell: call.kind === "shell" } : [];
    }),
  );
  const byFile = groupBy(edits, ({ file }) => file);
  const unshown = new Map<string, string>();
  const parts: string[] = [];
  for (const [file, own] of byFile) {
    const why = whyUnshown(file) ?? (own.every(({ byShell }) => byShell) ? "by a command" : undefined);
    if (why) unshown.set(file, why);
    else parts.push(`=== ${file}`, ...own.map(({ change, byShell }) => hunkOf(change, byShell)));
  }
  return asDiff([...byFile.keys()], parts.join("\n"), unshown);
}

function fileIn(root: string, path: string): string | undefined {
  return (isAbsolute(path) ? pathWithin(root, path) : path) || undefined;
}

function hunkOf({ action, oldText, newText, movedTo }: FileChange, byShell: boolean): string {
  if (byShell) return "@@ then changed by a command, not shown";
  if (action === "delete") return "@@ deleted";
  const [old = [], now = []] = [oldText, newText].map((text) => (text ? splitLines(text) : []));
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === now[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const end = now.length - tail;
  const marked = (mark: string, lines: string[]): string[] => lines.map((line) => mark + line);
  return [
    `@@ ${action}${movedTo ? `, and moved to ${movedTo}` : ""}`,
    ...marked(" ", now.slice(Math.max(0, head - CONTEXT_LINES), head)),
    ...marked("-", old.slice(head, old.length - tail)),
    ...marked("+", now.slice(head, end)),
    ...marked(" ", now.slice(end, end + CONTEXT_LINES)),
  ].join("\n");
}
