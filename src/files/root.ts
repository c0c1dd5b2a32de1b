import { join } from "node:path";
import { findProject } from "../git/project.ts";
import { realPath } from "../paths.ts";

/** The project around `cwd`, unless it takes in the whole home folder, as a repository of dotfiles does. */
export function defaultRoot(cwd: string, home: string): string | undefined {
  const root = findProject(cwd)?.root;
  return root === undefined || holds(root, home) ? undefined : root;
}

/** As `defaultRoot`, but a folder outside git counts as a project. */
export function reviewRoot(cwd: string, home: string): string | undefined {
  const root = findProject(cwd)?.root ?? realPath(cwd);
  return holds(root, home) ? undefined : root;
}

function holds(root: string, home: string): boolean {
  return join(realPath(home), "/").startsWith(join(root, "/"));
}
