import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { projectOf } from "../app/project.ts";
import { findProject } from "../git/project.ts";
import { parseName } from "../memory/projects/name.ts";
import type { Session } from "./session.ts";

export interface ProjectChoice {
  /** Set if the option is a folder in a project. */
  found: string | undefined;
  matches: (name: string) => boolean;
}

/** Reads `--project`: a folder in the project, its name, or its remote. */
export async function readProjectOption(session: Session, given: string): Promise<ProjectChoice> {
  const found = existsSync(given) && findProject(given) ? await projectOf(session, given) : undefined;
  // A folder that is gone may still be the name of memories from format 5.
  const names = new Set([found, given, resolve(given), resolve(given, ".git")]);
  return { found, matches: (name) => names.has(name) || parseName(name).remote === given };
}
