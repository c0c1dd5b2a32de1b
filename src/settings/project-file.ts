// Checked by hand: this runs before every action, where loading a schema library costs more than the rest.
import { join } from "node:path";
import { checksIn, type ProjectCheck } from "./project-checks.ts";
import { describeMistake, readToml, tomlIn } from "./project-config.ts";
import { guardsIn, type ProjectGuard } from "./project-guards.ts";
import { type Report, reportUnknown } from "./project-values.ts";
import type { Toml } from "./toml.ts";

export const CONFIG_FILE = ".backsight.toml";

const TABLES = ["checks", "gate", "review"];
const MAX_PROBLEMS = 25;

export interface ProjectFile {
  guards: ProjectGuard[];
  checks: ProjectCheck[];
  /** Each is a sentence that names the file and the line, in the order of the lines. */
  problems: string[];
}

/** Every guard and check that can be read, whatever else is wrong. It never throws, and nothing in the file switches a rule off. */
export async function readProjectFile(root: string, subfolder = ""): Promise<ProjectFile> {
  const toml = await readToml(join(root, subfolder, CONFIG_FILE));
  return toml ? projectFileOf(toml, subfolder) : { guards: [], checks: [], problems: [] };
}

export async function parseProjectFile(text: string): Promise<ProjectFile> {
  return projectFileOf(await tomlIn(text), "");
}

function projectFileOf(toml: Toml, subfolder: string): ProjectFile {
  const { tables, lineOf } = toml;
  const mistakes = [...toml.mistakes];
  const report: Report = (path, message) => void mistakes.push({ line: lineOf(path), message });

  reportUnknown(tables, [], TABLES, report);
  const guards = guardsIn(tables["gate"] ?? {}, report);
  const checks = subfolder ? [] : checksIn(tables["checks"] ?? [], report);
  for (const table of subfolder ? ["checks", "review"] : [])
    if (tables[table])
      report([table], `only guards are read in a subfolder; move ${table} to the file at the root`);
  const name = subfolder ? `${subfolder}/${CONFIG_FILE}` : CONFIG_FILE;
  mistakes.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  return {
    guards,
    checks,
    problems: mistakes.slice(0, MAX_PROBLEMS).map((mistake) => describeMistake(name, mistake)),
  };
}
