import { projectOf } from "../../app/project.ts";
import { InputError } from "../../errors.ts";
import { readProjectLabels } from "../../memory/projects/checkouts.ts";
import { isFolderName } from "../../memory/projects/name.ts";
import { listRecordedProjects } from "../../memory/projects/recorded.ts";
import { readProjectOption } from "../project-option.ts";
import type { Session } from "../session.ts";

export interface ChosenProject {
  /** One, unless a remote was given that several projects have had. */
  names: string[];
  /** What the report calls it. */
  label: string;
  /** The numbers that its records have. */
  ids: number[];
}

export async function chooseProject(session: Session, given: string): Promise<ChosenProject> {
  const list = (): Promise<ReturnType<typeof listRecordedProjects>> =>
    session.runtime.store.read(listRecordedProjects, session);
  // A clone that has yet to be identified may turn out to be of the same project.
  for (const { name } of await list()) if (isFolderName(name)) await projectOf(session, name);
  const { found, matches } = await readProjectOption(session, given);
  const all = await list();
  const own = all.filter(({ name }) => matches(name));
  const names = found ? [found] : namesOf(own);
  const labelOf = await session.runtime.store.read(readProjectLabels, session);
  if (names.length > 0) return { names, label: names.map(labelOf).join(", "), ids: own.map(({ id }) => id) };
  const known = all.length > 0 ? ` These have records:\n  ${namesOf(all).map(labelOf).join("\n  ")}` : "";
  throw new InputError(
    `--project ${JSON.stringify(given)} is neither a folder in a git repository nor the name of a project with records.${known}`,
  );
}

function namesOf(projects: readonly { name: string }[]): string[] {
  return [...new Set(projects.map(({ name }) => name))];
}
