import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ConfigError } from "../errors.ts";
import { groupBy } from "../lists.ts";
import { pathWithin, realPath, statsOf } from "../paths.ts";
import { replaceFile } from "../replace-file.ts";
import type { ProjectCheck } from "../settings/project-checks.ts";
import { tomlIn } from "../settings/project-config.ts";
import {
  CONFIG_FILE,
  type ProjectFile,
  parseProjectFile,
  readProjectFile,
} from "../settings/project-file.ts";

/**
 * Checks that guards and checks can be added to a project's file, and gives the function that does it. They go at the
 * end, except that a check which is there already gains the steps. Every other byte stays as it is.
 */
export async function prepareAddition(
  root: string,
  subfolder: string,
  { guards = [], checks = [] }: Partial<Pick<ProjectFile, "guards" | "checks">>,
): Promise<() => Promise<void>> {
  const path = join(root, subfolder, CONFIG_FILE);
  const refuse = (why: string): ConfigError => new ConfigError(`Nothing was saved. ${why}`);
  if (statsOf(path)?.isSymbolicLink() && !pathWithin(root, statsOf(path, true) ? realPath(path) : "/"))
    throw refuse(`${CONFIG_FILE} is a link that leads out of the project, or nowhere.`);
  const { problems, checks: declared } = await readProjectFile(root, subfolder);
  if (problems.length > 0) throw refuse(`Mend this first:\n${problems.join("\n")}`);

  const old = statsOf(path) ? readFileSync(path) : Buffer.alloc(0);
  const text = new TextDecoder().decode(old);
  if (checks.length > 0 && /^\s*(?:checks\s*=|\[\s*checks\s*\])/m.test(text))
    throw refuse(`TOML cannot add to checks as ${CONFIG_FILE} writes them. Start each with [[checks]].`);
  if (guards.length > 0 && /^\s*(?:(?:gate\.)?guards\s*=|gate\s*=|\[\s*gate\.guards\s*\])/m.test(text))
    throw refuse(`TOML cannot add to guards as ${CONFIG_FILE} writes them. Start each with [[gate.guards]].`);

  const lineEnd = /\r\n?/.exec(text)?.[0] ?? "\n";
  const { lineOf } = await tomlIn(text);
  // Latin-1 keeps each byte, whatever the file's encoding.
  const lines = old.toString("latin1").split(/(?<=\n|\r(?!\n))/);
  const tables = guards.map((guard) => tableOf("gate.guards", guard));
  for (const [command, same] of groupBy(checks, (check) => check.command)) {
    const at = declared.findIndex((check) => check.command === command);
    const before = [...new Set([...(declared[at]?.before ?? []), ...same.flatMap((check) => check.before)])];
    if (at < 0) {
      tables.push(tableOf("checks", { ...same[0], before }));
      continue;
    }
    // With no `before`, this is the line of the check's header.
    const line = (lineOf(["checks", at, "before"]) ?? 1) - 1;
    const typed = lines[line] ?? "";
    lines[line] = /^\s*before\b/.test(typed)
      ? typed.replace(/=\s*(?:\[[^\]]*\]|"\w+"|'\w+')/, `= ${valueOf(before)}`)
      : `${typed}before = ${valueOf(before)}${lineEnd}`;
  }
  const gap = text === "" || tables.length === 0 ? "" : /[\r\n]$/.test(text) ? "\n" : "\n\n";
  const added = (gap + tables.join("\n")).replaceAll("\n", lineEnd);
  const bytes = Buffer.concat([Buffer.from(lines.join(""), "latin1"), Buffer.from(added)]);

  const result = await parseProjectFile(new TextDecoder().decode(bytes));
  const isIn = ({ command, before }: ProjectCheck): boolean =>
    result.checks.some(
      (check) => check.command === command && before.every((step) => check.before.includes(step)),
    );
  const missed = checks.find((check) => !isIn(check));
  if (result.problems.length > 0) throw refuse(`It would not be read whole. ${result.problems.join(" ")}`);
  if (missed) throw refuse(`Add ${valueOf(missed.before)} to the before of ${missed.command} yourself.`);
  return () => replaceFile(path, bytes);
}

function tableOf(name: string, values: object): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined && String(value) !== "");
  return `[[${name}]]\n${given.map(([key, value]) => `${key} = ${valueOf(value)}\n`).join("")}`;
}

/** JSON's strings are TOML's too, once DEL is escaped. */
function valueOf(value: unknown): string {
  return Array.isArray(value)
    ? `[${value.map(valueOf).join(", ")}]`
    : JSON.stringify(value).replaceAll("\x7f", "\\u007f");
}
