import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../errors.ts";
import { log } from "../log.ts";
import { replaceFile } from "../replace-file.ts";
import { maskedJson } from "../secrets/mask.ts";

/** Writes one JSON file and gives its path. A review that was paid for is not lost for want of one. */
export type WriteAudit = (name: string, record: object) => Promise<string | undefined>;

/** `redact` takes our own keys, whatever they look like, out of the text. */
export function createAudit(folder: string, redact: (text: string) => string): WriteAudit {
  return async (name, record) => {
    const at = new Date().toISOString();
    const path = join(
      folder,
      `${at.replaceAll(/[-:.]/g, "")}-${name}-${crypto.randomUUID().slice(0, 8)}.json`,
    );
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const text = redact(maskedJson({ tool: name, at, ...record }, { indent: 2 }));
      await replaceFile(path, `${text}\n`, 0o600);
      return path;
    } catch (error) {
      log.warn(`No audit file was written: ${messageOf(error)}. Check BACKSIGHT_LOG_DIR.`);
      return undefined;
    }
  };
}
