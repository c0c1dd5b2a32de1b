import { readFile } from "node:fs/promises";
import * as z from "zod";
import { ConfigError, codeOf, messageOf } from "../../errors.ts";

/** A CLI's own configuration file. One that is missing or blank reads as empty. */
export async function readConfig<T>(
  file: string,
  parse: (text: string) => unknown,
  schema: z.ZodType<T>,
): Promise<T> {
  try {
    const text = new TextDecoder().decode(await readFile(file));
    return schema.parse(text.trim() ? parse(text) : {});
  } catch (error) {
    if (codeOf(error) === "ENOENT") return schema.parse({});
    // A parser may quote the faulty line after its first, and that line may hold a key.
    const [problem] = (
      error instanceof z.ZodError ? z.prettifyError(error).replaceAll(/\s+/g, " ") : messageOf(error)
    ).split("\n");
    throw new ConfigError(`Cannot read ${file}: ${problem}`, { cause: error });
  }
}
