import { fileURLToPath } from "node:url";
import { version } from "../package.json";

export const VERSION: string = version;

/** The absolute path of a file that ships with Backsight. Both `src/` and `dist/` lie one level down. */
export function installedPath(relative: string): string {
  return fileURLToPath(new URL(`../${relative}`, import.meta.url));
}
