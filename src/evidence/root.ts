import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { findProject } from "./project.ts";

/** The project around `cwd`, unless it takes in the whole home folder, as a repository of dotfiles does. */
export function defaultRoot(cwd: string, home: string): string | undefined {
  const root = findProject(cwd)?.root;
  if (root === undefined) return undefined;
  const realHome = existsSync(home) ? realpathSync(home) : home;
  return join(realHome, "/").startsWith(join(root, "/")) ? undefined : root;
}
