import { splitLines } from "../../evidence/lines.ts";
import { holdsPrivateKey, secretByName } from "../../evidence/secret-files.ts";
import { noteOn } from "./checkout.ts";
import { type Entry, readBlobs } from "./objects.ts";
import { MOST_FILE_BYTES, type Scratch } from "./scratch.ts";

/** A link or a submodule reads as a note that says what it is, and `regular` is false. */
export type Content = { lines: string[]; regular: boolean } | { withheld: "secret" | "binary" | "too large" };

export async function readContents(
  scratch: Scratch,
  files: ReadonlyMap<string, Entry>,
  paths: readonly string[],
): Promise<Map<string, Content>> {
  const entries = paths.flatMap((path) => {
    const entry = files.get(path);
    return entry ? [{ path, entry }] : [];
  });
  const small = entries.filter(({ entry }) => entry.kind !== "submodule" && entry.bytes <= MOST_FILE_BYTES);
  const blobs = await readBlobs(scratch, [...new Set(small.map(({ entry }) => entry.id))]);
  return new Map(entries.map(({ path, entry }) => [path, contentOf(path, entry, blobs.get(entry.id))]));
}

function contentOf(path: string, entry: Entry, blob: Buffer | undefined): Content {
  if (entry.kind !== "file") return { lines: splitLines(noteOn(entry, blob)), regular: false };
  if (secretByName(path)) return { withheld: "secret" };
  if (!blob) return { withheld: "too large" };
  if (blob.includes(0)) return { withheld: "binary" };
  const text = new TextDecoder().decode(blob);
  return holdsPrivateKey(text) ? { withheld: "secret" } : { lines: splitLines(text), regular: true };
}
