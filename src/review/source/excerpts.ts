import { range } from "../../lines.ts";
import type { Diff } from "./diffs.ts";
import type { Definition, Outline } from "./outline.ts";
import { type SourceFile, wordsIn } from "./symbols.ts";

/** Lines that a packet may show if it has room. */
export interface Excerpt {
  file: SourceFile;
  lines: number[];
  /** How much a reviewer needs it, before its length is counted. */
  weight: number;
  /** The definition that it shows, if that is why it was chosen. */
  definition?: Definition;
}

/** A place that an earlier round pointed to. The file may have been edited since. */
export interface CitedSite {
  path: string;
  line: number;
  quote?: string;
}

/** Of a longer comment, only the start is shown unless it changed. */
const COMMENT_LINES = 6;

const lengthOf = ({ start_line, end_line }: Definition): number => end_line - start_line + 1;

/** The definitions that hold a line, outermost first. */
export function enclosing({ latest }: Outline, line: number): Definition[] {
  const chain: Definition[] = [];
  for (let inner = latest[Math.min(line, latest.length - 1)]; inner; inner = inner.parent)
    if (inner.end_line >= line) chain.unshift(inner);
  return chain;
}

/** The largest definition around a line that has at most `most` lines, or else a window, under the headings above it. */
export function around(outline: Outline, line: number, most: number, reach: number): number[] {
  const chain = enclosing(outline, line);
  const whole = chain.find((one) => lengthOf(one) <= most && (one.kind !== "type" || one === chain.at(-1)));
  const { start_line = 1, end_line = outline.code.length } = chain.at(-1) ?? {};
  const body = whole
    ? range(whole.start_line, whole.end_line)
    : range(Math.max(start_line, line - reach), Math.min(end_line, line + reach));
  return [...chain.map((one) => one.line), ...body];
}

/** The code around where a site was, and around where its quote now is. */
export async function aroundSite(file: SourceFile, { line, quote = "" }: CitedSite): Promise<number[]> {
  const outline = await file.outline();
  const start = quote.trim().split("\n")[0];
  const [nearest = line] = file.text.lines
    .flatMap((text, at) => (start && text.includes(start) ? [at + 1] : []))
    .sort((a, b) => Math.abs(a - line) - Math.abs(b - line));
  return [line, nearest].flatMap((one) => around(outline, Math.min(one, outline.code.length), 160, 30));
}

/** A definition in about `most` lines: all of it, or its start and the first line of each member. */
export function abridge(outline: Outline, definition: Definition, most: number): number[] {
  const all = withShortComments(outline, range(definition.start_line, definition.end_line));
  const heading = enclosing(outline, definition.line).map(({ line }) => line);
  if (all.length <= most) return [...heading, ...all];
  const members = outline.definitions.filter(({ parent, name }) => parent === definition && name);
  const start = all.slice(0, members.length > 0 ? most / 2 : most);
  return [...heading, ...start, ...members.slice(0, most / 2).map(({ line }) => line)];
}

export function withShortComments({ code }: Outline, lines: number[]): number[] {
  let run = 0;
  return lines.filter((line) => (run = code[line - 1]?.trim() ? 0 : run + 1) <= COMMENT_LINES);
}

/** The lines whose code holds a word. */
export function linesWith({ code }: Outline, word: string): number[] {
  return code.flatMap((text, at) => (text.includes(word) && wordsIn(text).includes(word) ? [at + 1] : []));
}

/** The chosen lines with their numbers, each once and in order, and with the change marked if there is one. */
export function renderLines(lines: readonly string[], chosen: ReadonlySet<number>, diff?: Diff): string {
  const rows: string[] = [];
  let last = 0;
  const numbers = [...new Set([...chosen, ...(diff?.removed.keys() ?? [])])].sort((a, b) => a - b);
  for (const line of numbers) {
    if (line - last === 2 && !lines[last]?.trim()) rows.push(`${diff ? "  " : ""}${last + 1}| `);
    else if (line - last > 1) rows.push("…");
    for (const old of diff?.removed.get(line) ?? []) rows.push(`- | ${diff?.before.lines[old - 1] ?? ""}`);
    const mark = diff ? `${diff.added.has(line) ? "+" : " "} ` : "";
    if (line <= lines.length) rows.push(`${mark}${line}| ${lines[line - 1]}`);
    last = line;
  }
  return [...rows, ...(last < lines.length ? ["…"] : [])].join("\n");
}
