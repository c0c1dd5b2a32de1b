import { readFile } from "node:fs/promises";
import { buffer as readAll } from "node:stream/consumers";
import { projectOf } from "../../app/project.ts";
import { messageOf } from "../../errors.ts";
import { readParallax } from "../../memory/parallax.ts";
import { readProjectLabels } from "../../memory/projects/checkouts.ts";
import { findMemory } from "../../memory/rows.ts";
import { commitDurably } from "../../memory/save.ts";
import { type ImportEntry, importMemories, parseJsonLines, refuse } from "../../memory/transfer.ts";
import { print } from "../output.ts";
import type { Session } from "../session.ts";
import { withProgress } from "./progress.ts";
import { embedWaiting } from "./reindex.ts";
import { projectNamed, type ScopeOption } from "./scope.ts";
import { byScope, memories } from "./wording.ts";

export async function importFrom(session: Session, file: string, { scope }: ScopeOption): Promise<number> {
  const project = scope && (await projectNamed(session, scope));
  const incoming = await read(file);
  const { added, known, masked } = await withProgress("Importing", incoming.length, (advance) =>
    session.runtime.store.read(
      (db) => commitDurably(db, () => importMemories(db, incoming, { project, advance })),
      session,
    ),
  );
  print(`Imported ${memories(added)}.${known > 0 ? ` Already here: ${memories(known)}.` : ""}`);
  if (masked > 0) print(`Secrets were masked in ${memories(masked)}.`);
  const shared = incoming.filter(
    ({ memory }) => memory.team_id && (!scope || memory.project === project),
  ).length;
  if (shared > 0 && added > 0)
    print(`The file has ${memories(shared)} of a team, which will be synced with it.`);
  if (!scope) await sayWhatIsUnseen(session, incoming);
  await embedWaiting(session);
  return 0;
}

async function sayWhatIsUnseen(session: Session, incoming: readonly ImportEntry[]): Promise<void> {
  // This also takes in what the file holds under another name for this project.
  const here = await projectOf(session);
  if (!here) return;
  const stored = await session.runtime.store.read((db) =>
    incoming.flatMap(({ memory }) => findMemory(db, memory.id) ?? []),
  );
  const unseen = stored.filter(({ project }) => project && project !== here);
  if (unseen.length === 0) return;
  const labelOf = await session.runtime.store.read(readProjectLabels);
  print(`This is ${labelOf(here)}, so nothing here sees these:\n${byScope(unseen, labelOf)}`);
  const isOneProject = new Set(stored.map(({ project }) => project)).size === 1;
  print(
    isOneProject
      ? "If they are meant for this project, import the file again with --scope project."
      : "To copy a project's here, run: backsight memory export --project <name> | backsight memory import - --scope project",
  );
}

async function read(file: string): Promise<ImportEntry[]> {
  if (file === "-") return parseJsonLines("stdin", await readAll(process.stdin));
  const bytes = await readFile(file).catch((error: unknown) => {
    throw refuse(file, `it cannot be read (${messageOf(error)})`, error);
  });
  if (/\.mdc?$/i.test(file) && !bytes.toString().trimStart().startsWith("{"))
    throw refuse(file, "it is not an export. To turn its rules into guards, run `backsight rules import`");
  const isDatabase = bytes.toString("latin1", 0, 15) === "SQLite format 3";
  return isDatabase ? readParallax(file) : parseJsonLines(file, bytes);
}
