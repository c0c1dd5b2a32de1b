import { mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "dotenv";
import envPaths from "env-paths";
import { ConfigError, codeOf, messageOf } from "../errors.ts";
import { general } from "./sections/general.ts";
import type { Environment } from "./setting.ts";

export function homeOf(env: Environment): string {
  return (
    general.settings.BACKSIGHT_HOME.read(env, "BACKSIGHT_HOME") ?? envPaths("backsight", { suffix: "" }).data
  );
}

/** The text of `.env` in our home, which is empty if there is no such file. */
function readEnvFile(home: string): string {
  const file = join(home, ".env");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return "";
    throw new ConfigError(`Cannot read ${file} as UTF-8 text: ${messageOf(error)}`, { cause: error });
  }
}

/** The environment, with its unset and blank variables filled in from `.env` in our home. */
export function withEnvFile(env: Environment, home: string): Environment {
  const missing = Object.entries(parse(readEnvFile(home))).filter(([name]) => !env[name]?.trim());
  return { ...env, ...Object.fromEntries(missing) };
}

/** Sets one variable in `.env` in our home, or with no value removes it. Every other line is kept. */
export async function saveSetting(home: string, name: string, value: string | undefined): Promise<void> {
  const assignment = [`${name}=${value}`, `${name}='${value}'`, `${name}="${value}"`].find(
    (line) => !/[\r\n]/.test(line) && parse(line)[name] === value,
  );
  if (value !== undefined && !assignment)
    throw new ConfigError(`That value for ${name} cannot be written to .env.`);
  const kept = readEnvFile(home)
    .split(/(?<=\n)/)
    .filter((line) => !(name in parse(line)))
    .join("")
    .replace(/[^\n]$/, "$&\n");
  const { default: writeAtomically } = await import("write-file-atomic");
  mkdirSync(home, { recursive: true, mode: 0o700 });
  await writeAtomically(join(home, ".env"), assignment ? `${kept}${assignment}\n` : kept, { mode: 0o600 });
}

export function userHome(env: Environment): string {
  return (process.platform === "win32" ? env["USERPROFILE"] : env["HOME"]) || homedir();
}
