import { appendFile, constants, readFile } from "node:fs/promises";
import { join } from "node:path";
import { ConfigError, messageOf } from "../../errors.ts";
import { statsOf } from "../../paths.ts";

export const REPORT = "REPORT.md";
export const RUBRIC = "JUDGE.md";

const MOST_BYTES = { [REPORT]: 16 * 1024 * 1024, [RUBRIC]: 64 * 1024 };

/** The text of one of our two files, empty if there is none. A link or anything else odd gives `undefined`. */
export async function readRootFile(root: string, name: keyof typeof MOST_BYTES): Promise<string | undefined> {
  const path = join(root, name);
  const stats = statsOf(path);
  if (!stats) return "";
  if (!stats.isFile()) return undefined;
  if (stats.size > MOST_BYTES[name]) {
    throw new ConfigError(`${path} has ${stats.size} bytes; the limit is ${MOST_BYTES[name]}. Shorten it.`);
  }
  try {
    const bytes = await readFile(path, { flag: constants.O_RDONLY | constants.O_NOFOLLOW });
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    throw new ConfigError(`Cannot read ${path} as UTF-8 text: ${messageOf(error)}`, { cause: error });
  }
}

/** Adds blocks in one write, so that two reviews that end together do not interleave. */
export async function appendToReport(
  root: string,
  before: string,
  blocks: readonly string[],
): Promise<string> {
  const path = join(root, REPORT);
  const text = `${before ? "\n" : "# Review dialogue\n\n"}${blocks.join("\n\n")}\n`;
  const flag = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NOFOLLOW;
  await appendFile(path, before.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text, { flag });
  return path;
}
