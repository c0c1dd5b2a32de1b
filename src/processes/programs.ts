import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import which from "which";
import { ConfigError } from "../errors.ts";
import type { Environment } from "../settings/setting.ts";

/** How to start a program with no shell. */
export interface Program {
  file: string;
  /** Arguments that come before the caller's, such as the script for Node to run. */
  args: string[];
}

/** Looks only in the absolute folders of PATH, so that a repository cannot supply the program. */
export function findOnPath(name: string, env: Environment): string | undefined {
  const folders = (env.PATH ?? env.Path ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return (
    folders.map((folder) => which.sync(join(folder, name), { nothrow: true })).find(Boolean) ?? undefined
  );
}

/** A Windows `.cmd` shim runs only under cmd.exe, which mangles arguments, so its target is started instead. */
export function programAt(path: string): Program {
  if (!/\.(cmd|bat)$/i.test(path)) return { file: path, args: [] };
  // npm, pnpm and Yarn all write the target as a quoted path from the shim's folder, followed by `%*`.
  const [, relative] = /"%~?dp0%?\\?([^"\r\n]+)"[ \t]+%\*/i.exec(readFileSync(path, "utf8")) ?? [];
  const target = relative && resolve(dirname(path), relative.replaceAll("\\", "/"));
  if (!target || !existsSync(target) || /\.(cmd|bat)$/i.test(target)) {
    throw new ConfigError(`Cannot tell what ${path} starts. Reinstall it, or put its .exe earlier on PATH.`);
  }
  return /\.(exe|com)$/i.test(target)
    ? { file: target, args: [] }
    : { file: process.execPath, args: [target] };
}
