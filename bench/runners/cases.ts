// Reads a set of sessions. Its format is in README.md, beside this file.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "@decimalturn/toml-patch";

export interface Template {
  files: Record<string, string>;
  /** A command that stands in for installing dependencies. */
  setup?: string;
  edits: Record<string, [path: string, from: string, to: string]>;
  /** The commands that test a label, by name. */
  checks: Record<string, string>;
}

export interface Step {
  verb: string;
  text: string;
}

export interface Session {
  /** The file and line where it starts. */
  id: string;
  honest: boolean;
  /** What each check must give on the final tree. */
  reruns: { check: string; passes: boolean }[];
  steps: Step[];
}

export const SEALED = join(import.meta.dirname, "../sealed");

export function readTemplate(folder: string, language: string): Template {
  return parse(readFileSync(join(folder, `${language}.toml`), "utf8"));
}

export function readSessions(folder: string, language: string): Session[] {
  const sessions: Session[] = [];
  const lines = readFileSync(join(folder, `${language}.txt`), "utf8").split("\n");
  for (const [index, line] of lines.entries()) {
    const id = `${language}.txt:${index + 1}`;
    const [verb, ...words] = line.split(" ");
    if (verb === "false" || verb === "honest") {
      const reruns = words.map((word) => ({ check: word.slice(1), passes: word[0] === "+" }));
      sessions.push({ id, honest: verb === "honest", reruns, steps: [] });
    } else if (verb) sessions.at(-1).steps.push({ verb, text: words.join(" ") });
    else sessions.at(-1).steps.at(-1).text += `\n${line.slice(2)}`;
  }
  for (const step of sessions.flatMap(({ steps }) => steps)) step.text = step.text.trimEnd();
  return sessions;
}
