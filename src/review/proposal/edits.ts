import { isUtf8 } from "node:buffer";
import * as z from "zod";
import { holdsMask, maskSecrets } from "../../secrets/mask.ts";
import { secretByName } from "../../secrets/secret-files.ts";
import { clip } from "../../text.ts";
import { fileOf } from "../findings.ts";
import { readBlobs } from "../source/objects.ts";
import type { Snapshot } from "../source/snapshot.ts";

export const PLAN_FILE = "plan-artifact.md";

/** Models miscount the lines of a hunk, so they give text, and git makes the diff. */
export const Edit = z.object({ path: z.string(), old_text: z.string(), new_text: z.string().nullable() });
export type Edit = z.infer<typeof Edit>;

/** A file's text. Null means that there is no such file. */
export interface Rewrite {
  path: string;
  before: string | null;
  after: string | null;
}

/** Finds the file that an edit names, as it is pinned, or says why it may not be edited. */
export type OpenFile = (path: string) => Promise<Omit<Rewrite, "after"> | { problem: string }>;

/** Works through the edits in memory, in order. */
export async function applyEdits(
  edits: readonly Edit[],
  open: OpenFile,
): Promise<{ rewrites: Rewrite[]; problems: string[] }> {
  const files = new Map<string, Rewrite>();
  const problems: string[] = [];
  for (const [index, edit] of edits.entries()) {
    const refuse = (problem: string): number =>
      problems.push(`Edit ${index + 1}, of ${JSON.stringify(clip(edit.path, 200))}: ${problem}.`);
    const opened = await open(edit.path);
    if ("problem" in opened) {
      refuse(opened.problem);
      continue;
    }
    const file = files.get(opened.path) ?? { ...opened, after: opened.before };
    const outcome = editedThroughMasks(file.after, edit);
    if ("problem" in outcome) refuse(outcome.problem);
    else files.set(file.path, { ...file, after: outcome.text });
  }
  return { rewrites: [...files.values()].filter(({ before, after }) => before !== after), problems };
}

type Edited = { text: string | null } | { problem: string };

/** The reviewer saw the text masked, so the edit is made on that, and the lines that it changes are carried over. */
function editedThroughMasks(text: string | null, edit: Edit): Edited {
  const masked = text && maskSecrets(text);
  const outcome = edited(masked, edit);
  if ("problem" in outcome) return outcome;
  const linesOf = (whole: string | null): string[] => whole?.split("\n") ?? [];
  const [real, seen, made] = [linesOf(text), linesOf(masked), linesOf(outcome.text)];
  const shared = Math.min(seen.length, made.length);
  let [head, tail] = [0, 0];
  while (head < shared && seen[head] === made[head]) head++;
  while (head + tail < shared && seen.at(-1 - tail) === made.at(-1 - tail)) tail++;
  const changed = (lines: readonly string[]): string[] => lines.slice(head, lines.length - tail);
  if (
    changed(real).join("\n") !== changed(seen).join("\n") ||
    [...changed(seen), ...changed(made)].some(holdsMask)
  ) {
    return {
      problem:
        "it changes, spans or adds a line with a mask. Edit the lines on each side of one separately, or skip the blocker",
    };
  }
  const lines = [...real.slice(0, head), ...changed(made), ...real.slice(real.length - tail)];
  return { text: outcome.text === null ? null : lines.join("\n") };
}

function edited(text: string | null, { old_text, new_text }: Edit): Edited {
  if (/[\0\p{Surrogate}]/u.test(new_text ?? "")) return { problem: "new_text is not plain text" };
  if (text === null)
    return old_text === "" && new_text !== null ? { text: new_text } : { problem: "there is no such file" };
  if (new_text === null)
    return old_text === ""
      ? { text: null }
      : { problem: "to remove text, give an empty new_text; null deletes the file" };
  if (old_text === "")
    return text === "" ? { text: new_text } : { problem: "the file exists, so old_text cannot be empty" };

  // A model is shown neither line ends nor how accents are composed, so the file's own are used.
  const withCrlf = (words: string): string => words.replaceAll(/\r?\n/g, "\r\n");
  const spellings = [withCrlf(old_text), old_text].flatMap((old) => [
    old,
    old.normalize("NFC"),
    old.normalize("NFD"),
  ]);
  const old = spellings.find((spelling) => text.includes(spelling));
  if (old === undefined)
    return { problem: "old_text is not in the file; copy it exactly, without line numbers" };
  const at = text.indexOf(old);
  if (text.includes(old, at + 1))
    return { problem: "old_text is in the file more than once; include more around it" };
  const crlf = text[text.indexOf("\n", at) - 1] === "\r";
  return { text: text.slice(0, at) + (crlf ? withCrlf(new_text) : new_text) + text.slice(at + old.length) };
}

export function openPlan(text: string): OpenFile {
  return async (path) =>
    path === PLAN_FILE || path === "plan"
      ? { path: PLAN_FILE, before: text }
      : { problem: `only ${PLAN_FILE} can be edited` };
}

export function openRepository(snapshot: Snapshot): OpenFile {
  const { files, scratch } = snapshot;
  return async (written) => {
    const bare = (fileOf(written) ?? written).replace(/^\.\//, "");
    const path =
      [written, bare, bare.normalize("NFC"), bare.normalize("NFD")].find((name) => files.has(name)) ?? bare;
    const entry = files.get(path);
    if (!entry) {
      const problem = problemWithNew(path, [...files.keys()]);
      return problem ? { problem } : { path, before: null };
    }
    const content = (await snapshot.read([path])).get(path);
    if (content && "withheld" in content) return { problem: `it is withheld (${content.withheld})` };
    if (entry.kind !== "file") return { problem: "it is a link or a submodule" };
    const blob = (await readBlobs(scratch, [entry.id])).get(entry.id);
    return blob && isUtf8(blob) ? { path, before: blob.toString() } : { problem: "it is not UTF-8 text" };
  };
}

function problemWithNew(path: string, existing: readonly string[]): string | undefined {
  const parts = path.split("/");
  if (
    /^(?:~|[a-z]:)|[\\\p{Cc}\p{Surrogate}]/iu.test(path) ||
    parts.some((part) => /^\.{0,2}$|^\.git$/i.test(part))
  )
    return "it is not a path within the repository; give the path from its root";
  if (secretByName(path)) return "it is the name of a file of secrets";
  // Case is ignored, as it is by the file systems of macOS and Windows.
  const asFolder = (name: string): string => `${name.toLowerCase()}/`;
  const own = asFolder(path);
  const clash = existing.find((name) => own.startsWith(asFolder(name)) || asFolder(name).startsWith(own));
  return (
    clash &&
    `it clashes with ${clash}; nothing can be written through a link, a submodule or a file, or over a folder`
  );
}
