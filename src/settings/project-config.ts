import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ConfigError, messageOf } from "../errors.ts";
import { statsOf } from "../paths.ts";
import type { Mistake, Table, Toml } from "./toml.ts";

const MAX_BYTES = 256 * 1024;

/** The gate reads the files before every action, and they seldom change. */
const parsed = new Map<string, Toml>();
const MAX_PARSED = 32;

/**
 * What can be read of a TOML file, beside its mistakes, or `undefined` if there is no such file. It never
 * throws, and loads the parser only if there is something to parse.
 */
export async function readToml(file: string): Promise<Toml | undefined> {
  const stats = statsOf(file, true);
  if (!stats) return undefined;
  if (!stats.isFile()) return unread("it is not a regular file");
  if (stats.size > MAX_BYTES) return unread(`it has ${stats.size} bytes; the limit is ${MAX_BYTES}`);
  try {
    return await tomlIn(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    return unread(`it cannot be read (${messageOf(error)})`);
  }
}

/** What `readToml` would make of a file with this text. */
export async function tomlIn(text: string): Promise<Toml> {
  if (text.length > MAX_BYTES) return unread(`it is over the limit of ${MAX_BYTES} bytes`);
  if (text.includes("\0")) return unread("it is UTF-16, or not text; save it as UTF-8");
  const toml = parsed.get(text) ?? (await import("./toml.ts")).parseToml(text);
  if (parsed.size >= MAX_PARSED) parsed.clear();
  parsed.set(text, toml);
  return toml;
}

function unread(message: string): Toml {
  return { tables: {}, mistakes: [{ message }], lineOf: () => undefined };
}

/** Such as `.backsight.toml, line 3: text must be in quotes.` */
export function describeMistake(file: string, { line, message }: Mistake): string {
  return `${file}${line ? `, line ${line}` : ""}: ${message}.`;
}

/**
 * The tables of a TOML file at a project's root, for work that must not go ahead on half of its settings.
 * A mistake among the guards or checks is not its concern. The caller validates its own table.
 */
export async function readProjectConfig(root: string, name: string): Promise<Table | undefined> {
  const file = join(root, name);
  const toml = await readToml(file);
  const mistake = toml?.mistakes.find(({ table }) => table !== "gate" && table !== "checks");
  if (mistake) throw new ConfigError(describeMistake(file, mistake));
  return toml?.tables;
}
