import { existsSync, readFileSync } from "node:fs";
import { projectOf } from "../../app/project.ts";
import { InputError, messageOf } from "../../errors.ts";
import { salvageMemories } from "../../memory/salvage.ts";
import type { StoredMemory } from "../../memory/selection.ts";
import { toJsonLine } from "../../memory/transfer.ts";
import { replaceFile } from "../../replace-file.ts";
import { complain, print } from "../output.ts";
import { readProjectOption } from "../project-option.ts";
import type { Session } from "../session.ts";
import { projectNamed, type ScopeOption } from "./scope.ts";
import { byScope, damageIn, memories } from "./wording.ts";

export interface ExportOptions extends ScopeOption {
  project?: string;
  all?: boolean;
  force?: boolean;
}

interface Choice {
  includes(memory: StoredMemory): boolean;
  /** Set if no flag chose: the project that the command was run in, or null outside one. */
  byDefault?: string | null;
}

/** Exits with 2 if the database is damaged, once it has written all that can be read. */
export async function exportTo(
  session: Session,
  file: string | undefined,
  options: ExportOptions,
): Promise<number> {
  const { store } = session.runtime;
  // Before the memories are read, since finding a project may give them its name.
  const choice = await choose(session, options);
  const salvage = await store.read(salvageMemories);
  const damage = damageIn(salvage);
  const chosen = salvage.memories.filter((memory) => choice.includes(memory));
  if (options.project !== undefined && chosen.length === 0)
    throw new InputError(
      `No memory belongs to ${options.project}. For the projects, run: backsight memory list --all`,
    );
  const lines = chosen.map(toJsonLine);
  if (file === undefined || file === "-") {
    for (const line of lines) print(line);
  } else {
    if (damage && existsSync(file)) {
      throw new InputError(
        `${store.path} is damaged: ${damage}. ${file} may hold what is lost, so it was kept. Export to a new file.`,
      );
    }
    if (choice.byDefault && options.force) keepBackup(file, choice.byDefault);
    await write(file, lines, options);
    print(`Exported ${memories(lines.length)} to ${file}.`);
  }
  const rest = salvage.memories.length - chosen.length;
  if (choice.byDefault && rest > 0)
    complain(
      `Only this project's active memories were exported. For a backup, with ${rest} more, add --all.`,
    );
  if (choice.byDefault === null && chosen.length > 0)
    complain(`This is a backup of everything:\n${byScope(chosen)}`);
  if (!damage) return 0;
  return complain(
    `${store.path} is damaged: ${damage}. Export all that can be read with --all, move the database aside, and ` +
      "import the export. Keep the old file: sqlite3's `.recover` may find more in it.",
  );
}

async function choose(session: Session, { all, scope, project }: ExportOptions): Promise<Choice> {
  if (all) return { includes: () => true };
  if (scope) {
    const named = await projectNamed(session, scope);
    return { includes: (memory) => memory.project === named };
  }
  if (project !== undefined) {
    const { matches } = await readProjectOption(session, project);
    return { includes: ({ project: name }) => name !== null && matches(name) };
  }
  const here = await projectOf(session, undefined, { afresh: true });
  if (!here) return { includes: () => true, byDefault: null };
  return { includes: (memory) => memory.project === here && memory.status === "active", byDefault: here };
}

/** One project's memories must not replace a backup of everything unasked. */
function keepBackup(file: string, project: string): void {
  const projects =
    (existsSync(file) && readFileSync(file, "utf8").match(/"project":(?:null|"(?:[^"\\]|\\.)*")/g)) || [];
  if (projects.every((field) => field === `"project":${JSON.stringify(project)}`)) return;
  throw new InputError(
    `${file} holds more than this project's memories, so it was kept. Add --all for a backup, or --scope project.`,
  );
}

async function write(file: string, lines: readonly string[], { force }: ExportOptions): Promise<void> {
  if (existsSync(file) && !force) throw new InputError(`${file} exists. Add --force to replace it.`);
  await replaceFile(file, lines.map((line) => `${line}\n`).join(""), 0o600).catch((error: unknown) => {
    throw new InputError(`Cannot write ${file}: ${messageOf(error)}.`, { cause: error });
  });
}
