import { constants, open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { ConfigError, messageOf } from "../../errors.ts";
import { decodeExactly, encodingOf } from "../../files/decode.ts";
import { statsOf } from "../../paths.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { readIfChanged, type WorkRange } from "../source/base-settings.ts";
import { DIALOGUE, MAX_REPORT_BYTES, REPORT, SPARE_REPORT, TITLE } from "../source/dialogue-file.ts";

export const RUBRIC = "JUDGE.md";
const MAX_RUBRIC_BYTES = 64 * 1024;

/** The file that holds the dialogue, or will. */
export interface Report {
  name: string;
  /** Absent if it is a link or the like, which is neither read nor written. */
  text: string | undefined;
  encoding: string;
}

export async function readReport(root: string): Promise<Report> {
  for (const name of statsOf(join(root, SPARE_REPORT)) ? [SPARE_REPORT, REPORT] : [REPORT, SPARE_REPORT]) {
    const bytes = await readRegular(join(root, name), MAX_REPORT_BYTES);
    if (!bytes) return { name, text: undefined, encoding: "UTF-8" };
    const encoding = encodingOf(bytes);
    const text = new TextDecoder(encoding).decode(bytes);
    if (DIALOGUE.test(text)) return { name, text, encoding };
  }
  throw new ConfigError(
    `Neither ${REPORT} nor ${SPARE_REPORT} in ${root} is a review dialogue. Rename one of them.`,
  );
}

/** Adds blocks in one write, so that two reviews that end together do not interleave. */
export async function appendToReport(
  root: string,
  { name, text: before = "", encoding }: Report,
  blocks: readonly string[],
): Promise<string> {
  const path = join(root, name);
  const added = `${before ? "\n" : `${TITLE}\n\n`}${blocks.join("\n\n")}\n`;
  const text = before.includes("\r\n") ? added.replaceAll("\n", "\r\n") : added;
  const bytes = Buffer.from(text, encoding === "UTF-8" ? "utf8" : "utf16le");
  const flag = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NOFOLLOW;
  const file = await open(path, flag);
  const { size } = await file.stat();
  try {
    await file.appendFile(encoding === "UTF-16BE" ? bytes.swap16() : bytes);
  } catch (error) {
    // A full disk takes part of it, and a review that is cut short would read as a whole one.
    await file.truncate(size);
    throw error;
  } finally {
    await file.close();
  }
  return path;
}

/** The project's instructions to judges, from before `work` if that changed them. */
export async function readRubric(
  root: string,
  work: WorkRange | undefined,
): Promise<{ rubric: string; notes: string[] }> {
  const path = join(root, RUBRIC);
  const earlier = work && (await readIfChanged(work, RUBRIC));
  const bytes = earlier?.bytes ?? (await readRegular(path, MAX_RUBRIC_BYTES));
  if (!bytes) return { rubric: "", notes: [`${RUBRIC} is not a regular file, so it was not read.`] };
  const source = work && earlier ? `${RUBRIC} at ${work.base.ref}` : path;
  refuseLong(source, bytes.length, MAX_RUBRIC_BYTES);
  try {
    return { rubric: maskSecrets(decodeExactly(bytes)), notes: earlier ? [earlier.note] : [] };
  } catch (error) {
    throw new ConfigError(`Cannot read ${source} as text: ${messageOf(error)}. Save it as UTF-8.`, {
      cause: error,
    });
  }
}

/** Empty if there is no such file. A link or anything else odd gives `undefined`. */
async function readRegular(path: string, maxBytes: number): Promise<Buffer | undefined> {
  const stats = statsOf(path);
  if (!stats) return Buffer.alloc(0);
  if (!stats.isFile()) return undefined;
  refuseLong(path, stats.size, maxBytes);
  try {
    return await readFile(path, { flag: constants.O_RDONLY | constants.O_NOFOLLOW });
  } catch (error) {
    throw new ConfigError(`Cannot read ${path}: ${messageOf(error)}`, { cause: error });
  }
}

function refuseLong(source: string, bytes: number, maxBytes: number): void {
  if (bytes > maxBytes)
    throw new ConfigError(`${source} has ${bytes} bytes; the limit is ${maxBytes}. Shorten it.`);
}
