import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
} from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse as parseToml, patch as patchToml } from "@decimalturn/toml-patch";
import { ConfigError, codeOf, messageOf } from "../../errors.ts";
import { type Fields, fieldsOf, isFields } from "../../harnesses/fields.ts";
import { SERVER } from "../../harnesses/setup.ts";
import { pathWithin, statsOf } from "../../paths.ts";
import { replaceFile } from "../../replace-file.ts";
import { parseJsonc, patchJsonc } from "./json-patch.ts";

/** A harness's JSON or TOML file, or a plugin, as it was when read. */
export interface ConfigFile {
  path: string;
  /** Undefined if there is no such file. */
  text: string | undefined;
  value: Fields;
}

const BOM = "\ufeff";

export function readConfig(path: string): ConfigFile {
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
    return { path, text, value: parseConfig(path, text) };
  } catch (error) {
    if (codeOf(error) === "ENOENT") return { path, text: undefined, value: {} };
    // A TOML error quotes the faulty line, which may hold a key.
    const cause = messageOf(error)
      .split("\n")[0]
      ?.replace(/^Error parsing TOML \((\d+).*/, "invalid TOML on line $1");
    throw new ConfigError(`Cannot read ${path}: ${cause}. Fix it or move it aside; nothing was changed.`, {
      cause: error,
    });
  }
}

/** False only if the file is known to hold no entry of ours. It need not parse. */
export function mayNameUs(path: string): boolean {
  try {
    // Without the zeros, UTF-16 reads alike.
    return readFileSync(path, "latin1").replaceAll("\0", "").includes(SERVER);
  } catch (error) {
    return codeOf(error) !== "ENOENT";
  }
}

function parseConfig(path: string, text: string): Fields {
  if (path.endsWith(".js")) return {};
  const body = text.replace(/^\ufeff/, "");
  const value: unknown = path.endsWith(".toml") ? parseToml(body) : parseJsonc(body.trim() ? body : "{}");
  if (!isFields(value)) throw new Error("it must hold one object");
  return value;
}

/** The file's text with `value` in it, and its comments and layout kept. Undefined if nothing would be left. */
export function textWith(
  { path, text = "" }: ConfigFile,
  value: Fields,
  serversKey: string,
): string | undefined {
  const bom = text.startsWith(BOM) ? BOM : "";
  const body = text.slice(bom.length);
  const patched = path.endsWith(".toml")
    ? (withoutServerTables(body, value, serversKey) ??
      patchToml(withServerTable(body, value, serversKey), value, { inlineTableStart: 2 }))
    : patchJsonc(body.trim() ? body : "{}\n", value);
  return /^\s*(?:\{\s*\}\s*)?$/.test(patched) ? undefined : bom + patched;
}

/** Starts the server's own table. Left to itself, the patcher would put a new one on a single line. */
function withServerTable(toml: string, value: Fields, serversKey: string): string {
  const has = (config: unknown): boolean => SERVER in fieldsOf(fieldsOf(config)[serversKey]);
  if (!has(value) || has(parseToml(toml))) return toml;
  const newline = toml.includes("\r\n") ? "\r\n" : "\n";
  const gap = toml === "" ? "" : newline.repeat(toml.endsWith("\n") ? 1 : 2);
  const started = `${toml}${gap}[${serversKey}.${SERVER}]${newline}`;
  // An inline table is closed, so no header may extend it.
  return new RegExp(`^\\s*["']?${serversKey}["']?\\s*=`, "m").test(toml) ? toml : started;
}

const serverTables = (serversKey: string): RegExp =>
  new RegExp(
    `(?:(?<=\\n)\\r?\\n)?^\\[${serversKey}\\.${SERVER}[.\\]].*(?:\\r?\\n|$)(?:(?:[ \\t]*(?:#.*)?\\r?\\n)*[ \\t]*[^\\s#[].*(?:\\r?\\n|$))*`,
    "gm",
  );

/** Cuts out the server's tables, if that alone gives `value`. The patcher would take the comments near them too. */
function withoutServerTables(toml: string, value: Fields, serversKey: string): string | undefined {
  const cut = toml.replace(serverTables(serversKey), "");
  try {
    return sameSettings(parseToml(cut), value) ? cut : undefined;
  } catch {
    // A line within a value looked like a header.
    return undefined;
  }
}

/** Equal, apart from empty lists and tables. */
export function sameSettings(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(filled(a), filled(b));
}

function filled(value: unknown): unknown {
  if (value instanceof Date || !(isFields(value) || Array.isArray(value))) return value;
  const entries = Object.entries(value)
    .map(([key, inner]) => [key, filled(inner)])
    .filter(([, inner]) => inner !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Throws unless the file can be replaced. A rename would get past a read-only mode, which was set on purpose. */
export function checkWritable(path: string): void {
  let target = path;
  for (; !existsSync(target); target = dirname(target)) {
    if (statsOf(target))
      throw new ConfigError(`${target} is a link to nothing. Mend or remove it; nothing was changed.`);
  }
  try {
    accessSync(target, constants.W_OK);
    // The new text is first written beside the file.
    if (target === path) target = dirname(realpathSync(path));
    accessSync(target, constants.W_OK);
  } catch (error) {
    throw new ConfigError(
      `Cannot write to ${target} (${codeOf(error)}). Make it writable; nothing was changed.`,
      {
        cause: error,
      },
    );
  }
}

/** Replaces a file in one step, through a symbolic link and keeping its mode. With no text, removes it. */
export async function writeConfig(path: string, text: string | undefined, mode?: number): Promise<void> {
  try {
    if (text === undefined && !lstatSync(path).isSymbolicLink()) return rmSync(path);
    mkdirSync(dirname(path), { recursive: true, ...(mode && { mode: 0o700 }) });
    await replaceFile(path, text ?? (/\.(?:toml|js)$/.test(path) ? "" : "{}\n"), mode);
  } catch (error) {
    throw new ConfigError(`Cannot write ${path}: ${messageOf(error)}.`, { cause: error });
  }
}

/** Removes each folder between a file and `top` that is empty. */
export function removeEmptyFolders(file: string, top: string): void {
  try {
    for (let folder = dirname(file); pathWithin(top, folder); folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // It holds something else, or is a link.
  }
}
