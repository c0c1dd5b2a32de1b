import { stripVTControlCharacters } from "node:util";
import { flatten } from "../text.ts";

const HEAD = 16_000;
const TAIL = 48_000;
const LONGEST_LINE = 400;

/** The lines of a tool's output as a terminal would show them. The middle of a very long one is left out. */
export function outputLines(output: string): string[] {
  const kept = output.length > HEAD + TAIL ? `${output.slice(0, HEAD)}\n${output.slice(-TAIL)}` : output;
  return kept
    .split(/[\r\n]+/)
    .map((line) => flatten(stripVTControlCharacters(line.slice(0, LONGEST_LINE))))
    .filter((line) => line !== "");
}
