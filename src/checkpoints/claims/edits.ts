import { posix } from "node:path";
import type { ToolCall } from "../../harnesses/steps.ts";
import { type ShellCommand, wordsOf } from "../../shell/command.ts";
import { type Change, commandsOf } from "../changes.ts";
import { looksGenerated } from "../folders.ts";
import { type Edit, SOME_FILES } from "./events.ts";
import { isSource, isSourceTree, mayHoldSource } from "./files.ts";
import { checksNothing } from "./non-checks.ts";
import type { ProjectFiles } from "./project-files.ts";
import { runnerOf } from "./runners.ts";

export interface Workspace extends Pick<ProjectFiles, "root" | "read"> {
  calls: readonly ToolCall[];
}

/** Changes outside the project are left out, and so are those to folders that are not known to hold source. */
export function editsOf(changes: readonly Change[], { root, calls, read }: Workspace): Edit[] {
  return changes.flatMap((change): Edit[] => {
    const path = pathInProject(change.path, root);
    if (path === undefined) return [];
    if (change.extent === "some")
      return mayHoldSource(path) ? [{ ...change, type: "edit", path: SOME_FILES }] : [];
    const holdsSource = (other: string): boolean => {
      const file = pathInProject(other, root);
      return !!file?.startsWith(`${path}/`) && isSource(file);
    };
    const counts = change.extent
      ? mayHoldSource(path) && (isSourceTree(path) || calls.some(({ paths }) => paths.some(holdsSource)))
      : // What is copied to a build's folder or removed from it is output. What is edited there is not.
        change.action === "edit" ||
        !looksGenerated(posix.dirname(path)) ||
        calls.some(({ paths }) => paths.includes(change.path));
    const action = change.action === "write" && isOneOff(change, calls) ? "create" : change.action;
    return counts ? [{ ...change, type: "edit", path, action, readFile: () => read?.(change.path) }] : [];
  });
}

/** The shell does not say whether a file was new. One that is first named when written, and is then run, was. */
function isOneOff(change: Change, calls: readonly ToolCall[]): boolean {
  const name = posix.basename(change.path);
  const naming = calls.filter(({ command, paths, output }) =>
    [command ?? "", output, ...paths].some((text) => text.includes(name)),
  );
  const runs = (command: ShellCommand): boolean =>
    !checksNothing(command) &&
    !runnerOf(command) &&
    wordsOf(command)
      .slice(0, 3)
      .some((word) => posix.basename(word) === name);
  const writer = naming
    .slice(0, 1)
    .flatMap(commandsOf)
    .find(({ changes }) => changes.includes(change));
  return !!writer && naming.flatMap(commandsOf).some((command) => command !== writer && runs(command));
}

/** The path from the project's root, or undefined if it lies outside. */
function pathInProject(given: string, root: string | undefined): string | undefined {
  const path = given.replaceAll("\\", "/");
  const prefix = root && `${root.replaceAll("\\", "/").replace(/\/$/, "")}/`;
  if (prefix && `${path}/`.startsWith(prefix)) return path.slice(prefix.length);
  const outside = prefix ? /^(?:[/$~]|\w:|\.\.(?:\/|$))/ : /^(?:[$~]|\/(?:private\/)?(?:tmp|var)\/)/;
  return outside.test(path) ? undefined : path.replace(/^\.$/, "");
}
