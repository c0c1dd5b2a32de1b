import { join, posix } from "node:path";
import { INSTRUCTION_FILES } from "../../harnesses/instruction-files.ts";
import { uniqueBy } from "../../lists.ts";
import { pathWithin, realPath, statsOf } from "../../paths.ts";
import { excerpt } from "./material.ts";
import { readSource } from "./project-files.ts";

const MAX_CHARS = 12_000;
const MAX_FILES = 4;

/** What the project tells agents, at its root and in the folders above the files that changed. */
export function readInstructions(root: string, changed: readonly string[]): string {
  const folders = new Set(["."]);
  for (const file of changed)
    for (let at = posix.dirname(file); !folders.has(at); at = posix.dirname(at)) folders.add(at);
  const files = [...folders]
    .flatMap((folder) => INSTRUCTION_FILES.map((name) => posix.join(folder, name)))
    .flatMap((file) => {
      // A link in a repository could otherwise have any file of the user's sent.
      const target = statsOf(join(root, file)) && pathWithin(root, realPath(join(root, file)));
      const text = target && /\.(?:mdc?|cursorrules)$/.test(target) && readSource(join(root, target))?.trim();
      return text ? { file, text } : [];
    });
  const shown = uniqueBy(files, ({ text }) => text)
    .slice(0, MAX_FILES)
    .toSorted((a, b) => a.text.length - b.text.length);
  let room = MAX_CHARS;
  return shown
    .map(({ file, text }, at) => {
      const part = excerpt(text, Math.floor(room / (shown.length - at)));
      room -= part.length;
      return `=== ${file}\n${part}`;
    })
    .join("\n\n");
}
