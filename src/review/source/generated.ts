import { isLockFile } from "../../files/lock-files.ts";
import type { Content } from "./read.ts";
import type { Snapshot } from "./snapshot.ts";

const MINIFIED = /\.min\.(?:js|css)$|\.(?:js|css)\.map$/;
const MAX_HANDWRITTEN_LINE = 500;

/** Whether a tool wrote this file, so that it is not for reading unless the caller names it. */
export function isGenerated(
  path: string,
  content: Content | undefined,
  { named }: Pick<Snapshot, "named">,
): boolean {
  return (isLockFile(path) || (MINIFIED.test(path) && looksMinified(content))) && !named.includes(path);
}

/** Any code can be given the name of a minified file, so its text has to agree. */
function looksMinified(content: Content | undefined): boolean {
  if (!content) return true;
  if ("withheld" in content) return content.withheld === "too large";
  return content.unmasked.split("\n").some((line) => line.length > MAX_HANDWRITTEN_LINE);
}
