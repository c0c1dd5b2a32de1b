import { existsSync, readFileSync } from "node:fs";
import { replaceFile } from "./replace-file.ts";

/** What `read` gave when `file` was first named, in whatever process. It must be JSON. Without a file, it is read anew. */
export async function keepOnce<T>(file: string | undefined, read: () => T | Promise<T>): Promise<T> {
  if (file && existsSync(file)) return JSON.parse(readFileSync(file, "utf8")).value;
  const value = await read();
  if (file) await replaceFile(file, Buffer.from(JSON.stringify({ value })), 0o600);
  return value;
}
