// A second opinion leaves its dialogue at the project's root, where it is no part of the work.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeSource } from "../../files/decode.ts";
import { statsOf } from "../../paths.ts";

export const REPORT = "REPORT.md";
/** Holds the dialogue where REPORT.md is a document of the user's own. */
export const SPARE_REPORT = "REVIEW-DIALOGUE.md";
export const MAX_REPORT_BYTES = 16 * 1024 * 1024;

export const TITLE = "# Review dialogue";
export const DIALOGUE = new RegExp(String.raw`^\s*$|^${TITLE}\r?\n|(?:^|\n)[#* ]*\[Judge [AB]\]`, "i");

/** `path` starts at the root. A file that cannot be read may be work. */
export function holdsDialogue(root: string, path: string): boolean {
  const stats = (path === REPORT || path === SPARE_REPORT) && statsOf(join(root, path));
  if (!stats || !stats.isFile() || stats.size > MAX_REPORT_BYTES) return false;
  try {
    const text = decodeSource(readFileSync(join(root, path)));
    return text !== undefined && DIALOGUE.test(text);
  } catch {
    return false;
  }
}
