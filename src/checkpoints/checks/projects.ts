import { findProject } from "../../git/project.ts";
import type { Step } from "../../harnesses/steps.ts";
import { readProjectFile } from "../../settings/project-file.ts";
import { commandsOf } from "../changes.ts";
import type { ProjectFiles } from "../claims/project-files.ts";
import { flatSteps } from "../subagents.ts";
import { declare, declaredKinds } from "./declared.ts";

const MAX_FOLDERS = 50;

/** Adds the checks that are declared by each project in which the session has run a command. */
export async function withDeclared(place: ProjectFiles, steps: readonly Step[]): Promise<ProjectFiles> {
  const folders = flatSteps(steps).flatMap((step) =>
    step.type === "call" ? commandsOf(step).flatMap(({ cwd }) => cwd ?? []) : [],
  );
  const latest = [...new Set([place.root ?? [], folders.reverse()].flat())].slice(0, MAX_FOLDERS);
  const roots = new Set(latest.flatMap((folder) => findProject(folder)?.root ?? []));
  const files = await Promise.all(
    [...roots].map(async (root) => declare((await readProjectFile(root)).checks, root)),
  );
  const checks = files.flat();
  return { ...place, declared: (command) => declaredKinds(command, checks) };
}
