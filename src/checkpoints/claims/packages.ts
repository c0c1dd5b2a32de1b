import { posix } from "node:path";
import type { CheckRun, Edit, TimelineEvent } from "./events.ts";
import { isSource, languageOf } from "./files.ts";

const WORKSPACE_OPTION =
  /^(?:npm|pnpm|yarn|bun|turbo) (?:\S+ )*?(?:--filter|-F|--workspace|workspace|--prefix|--cwd|--dir|-C|(?<=^npm .*)-w)[ =]([\w@/-][\w@/.-]*\w)(?= |$)/;
const PACKAGE_FOLDER = /^(?:packages|apps|services|crates|libs)\/([^/]+)\//;

/** The name of the package that a command is limited to, by an option or by its folder. */
export function packageOf({ command, cwd }: CheckRun, root: string | undefined): string | undefined {
  const folder = isBelow(cwd, root) ? cwd?.replaceAll("\\", "/") : undefined;
  const named = WORKSPACE_OPTION.exec(command.slice(0, 300))?.[1] ?? folder;
  return named && posix.basename(named);
}

/** With either system's separator, since a transcript may come from another machine. */
function isBelow(inner: string | undefined, outer: string | undefined): boolean {
  return !!inner && !!outer && inner.startsWith(outer) && /[/\\]/.test(inner.charAt(outer.length));
}

export function inDifferentPackages(one: CheckRun, other: CheckRun): boolean {
  return (
    !!one.package &&
    !!other.package &&
    one.package !== other.package &&
    !isBelow(other.cwd, one.cwd) &&
    !isBelow(one.cwd, other.cwd)
  );
}

/** An edit to a package that no test run took in, when each run was of another package that was edited. */
export function untestedEdit(events: readonly TimelineEvent[]): Edit | undefined {
  const runs = events.filter((event): event is CheckRun => event.type === "run" && event.kind === "tests");
  const edits = events.filter((event): event is Edit => event.type === "edit" && isSource(event.path));
  const folderOf = ({ path }: Edit): string | undefined => PACKAGE_FOLDER.exec(path)?.[1];
  // A package's name need not be its folder's, so nothing follows from a name that matches no folder.
  if (!runs.every((run) => run.package && edits.some((edit) => folderOf(edit) === run.package)))
    return undefined;
  return edits.find((edit) => {
    const folder = folderOf(edit);
    return (
      folder !== undefined &&
      runs.some(({ language }) => language === languageOf(edit.path)) &&
      !runs.some((run) => run.package === folder || run.command.includes(folder))
    );
  });
}
