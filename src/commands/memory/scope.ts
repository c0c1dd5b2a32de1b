import { projectOf } from "../../app/project.ts";
import { InputError } from "../../errors.ts";
import type { Scope } from "../../memory/memory.ts";
import type { Session } from "../session.ts";

export interface ScopeOption {
  scope?: "project" | "global";
}

/** The project that `--scope` names, or null for the global scope. */
export async function projectNamed(session: Session, scope: Scope): Promise<string | null> {
  if (scope === "global") return null;
  const project = await projectOf(session, undefined, { afresh: true });
  if (project) return project;
  throw new InputError(`${session.runtime.cwd} is not in a git repository, so it has no ${scope} scope.`);
}
