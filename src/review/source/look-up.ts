import { range } from "../../lines.ts";
import { fenceAll } from "../../models/fence.ts";
import { clip, paragraphs } from "../../text.ts";
import { abridge, around, type Excerpt, linesWith } from "./excerpts.ts";
import { filesSingledOut } from "./mentions.ts";
import { familyOf, hasGrammar } from "./outline.ts";
import { buildPacket } from "./packet.ts";
import type { Snapshot } from "./snapshot.ts";
import { isTest, type SourceFile, symbolsOf, wordsIn } from "./symbols.ts";

export const MAX_WANTED = 8;
const MAX_CHARS = 30_000;
const MAX_LINES = 400;
const MAX_FILES = 12;
/** A long range is offered in pieces, so that its start is sent even if its end finds no room. */
const PIECE_LINES = 50;

/** What a reviewer asked for, by name or by lines, as a packet. It reaches only what a packet may hold. */
export async function lookUp(snapshot: Snapshot, wanted: readonly string[]): Promise<string> {
  const excerpts: Excerpt[] = [];
  const missing: string[] = [];
  for (const entry of wanted.slice(0, MAX_WANTED)) {
    const found = await find(snapshot, clip(entry, 500));
    if (typeof found === "string") missing.push(`${JSON.stringify(clip(entry, 200))}: ${found}`);
    else excerpts.push(...found);
  }
  const extra = { excerpts, maxChars: MAX_CHARS };
  const { text } = await buildPacket(snapshot, { maxChars: 2 * MAX_CHARS, subjects: [], extra });
  return paragraphs(text, fenceAll({ "not-found": missing.join("\n") }));
}

/** The excerpts, or why there are none. */
async function find(snapshot: Snapshot, entry: string): Promise<Excerpt[] | string> {
  const [, written = "", part = ""] = /^(?:repository\/|\.\/)?(.*?)(?::+([^:/]*))?$/s.exec(entry) ?? [];
  const path =
    [entry, written].find((one) => snapshot.files.has(one)) ??
    filesSingledOut(written, [...snapshot.files.keys()])[0];
  if (path === undefined && written.includes("/")) return "no such file";
  const name = wordsIn(path === undefined ? entry : part).at(-1);
  if (path === undefined) return name ? findName(name, await findHolders(snapshot, name)) : "not a name";

  const file = (await symbolsOf(snapshot).open([path])).get(path);
  if (!file || "why" in file) return `withheld (${file?.why})`;
  const [first = 1, last = part ? first + PIECE_LINES : Infinity] = part.match(/\d+/g)?.map(Number) ?? [];
  if (name && !/^L?\d/.test(part)) return findName(name, [file]);
  const { length } = file.text.lines;
  if (first > length) return `it has ${length} lines`;
  const lines = range(Math.max(1, first), Math.min(Math.max(first, last), length, first + MAX_LINES));
  return range(0, Math.floor(lines.length / PIECE_LINES)).map((at) => ({
    file,
    lines: lines.slice(at * PIECE_LINES, (at + 1) * PIECE_LINES),
    weight: 10 / (1 + at / 4),
  }));
}

/** The files that hold a name, those that define it first, in the languages that have a grammar or are in the change. */
async function findHolders(snapshot: Snapshot, name: string): Promise<SourceFile[]> {
  const symbols = symbolsOf(snapshot);
  const byFamily = new Map([...snapshot.files.keys()].map((path) => [familyOf(path), path]));
  const changed = new Set(snapshot.changes.map(({ path }) => familyOf(path)));
  const found: SourceFile[][] = [];
  for (const [family, path] of byFamily) {
    if (!hasGrammar(path) && !changed.has(family)) continue;
    const holders = (await symbols.holders(name, path)).toSorted(
      (a, b) => Number(isTest(a.path)) - Number(isTest(b.path)),
    );
    const defining = holders[0] ? await symbols.definitions(name, holders[0]) : [];
    found.push([...defining.map(({ file }) => file), ...holders]);
  }
  return [...new Set(found.flat())].slice(0, MAX_FILES);
}

async function findName(name: string, files: readonly SourceFile[]): Promise<Excerpt[] | string> {
  const excerpts: Excerpt[] = [];
  for (const [at, file] of files.entries()) {
    const outline = await file.outline();
    // Looking in the unmasked text alone would tell a reviewer whether it had guessed a secret.
    const isShown = (line: number): boolean => file.text.lines[line - 1]?.includes(name) ?? false;
    for (const definition of outline.definitions.filter((one) => one.name === name && isShown(one.line)))
      excerpts.push({ file, definition, lines: abridge(outline, definition, 200), weight: 30 / (1 + at) });
    for (const line of linesWith(outline, name).filter(isShown).slice(0, 5))
      excerpts.push({ file, lines: around(outline, line, 30, 7), weight: 2 / (1 + at) });
  }
  return excerpts.length > 0 ? excerpts : "not found";
}
