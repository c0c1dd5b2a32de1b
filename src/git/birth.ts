import { join } from "node:path";
import { statsOf } from "../paths.ts";

/** Of a shared git folder. It stays the same when a clone is moved, and differs for another that takes its place. */
export function birthOf(folder: string): string {
  // A file that git never touches again, since some file systems give the last change as the time of birth.
  const stats = statsOf(join(folder, "description")) ?? statsOf(folder);
  return stats ? `${stats.ino}:${stats.birthtimeMs}` : "";
}
