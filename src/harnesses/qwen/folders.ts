import { resolve } from "node:path";
import { userHome } from "../../settings/home.ts";
import type { Environment } from "../../settings/setting.ts";

/** The folder that a variable names. Qwen Code expands a leading `~` itself. */
export function folderIn(variable: string, env: Environment): string | undefined {
  const path = env[variable];
  return path ? resolve(path.replace(/^~(?=$|[/\\])/, () => userHome(env))) : undefined;
}
