import { existsSync } from "node:fs";
import { findProject } from "../../git/project.ts";
import type { Harness } from "../../harnesses/harness.ts";
import { HARNESSES } from "../../harnesses/list.ts";
import type { Scope, Setup } from "../../harnesses/setup.ts";
import { findOnPath } from "../../processes/programs.ts";
import type { Environment } from "../../settings/setting.ts";

/** A harness, with its setup loaded. */
export interface Target {
  harness: Harness;
  setup: Setup;
}

/** Where one harness reads its servers and hooks from. */
export interface Place extends Target {
  scope: Scope;
  serverFile: string;
  hooksFile: string;
  /** The project's or the harness's own folder. A removal takes away the folders within it that it empties. */
  folder: string;
  /** Another harness that reads the same `serverFile` and stays set up, so that a removal leaves the server. */
  keepsServerFor?: Harness | undefined;
}

export function loadTargets(): Promise<Target[]> {
  return Promise.all(HARNESSES.map(async (harness) => ({ harness, setup: await harness.loadSetup() })));
}

export function placeOf({ harness, setup }: Target, scope: Scope, env: Environment, cwd: string): Place {
  const root = findProject(cwd)?.root ?? cwd;
  const folder = scope === "project" ? root : harness.folder(env);
  return { harness, setup, scope, folder, ...setup.files(scope, env, root) };
}

export function filesOf({ serverFile, hooksFile }: Place): string[] {
  return [...new Set([serverFile, hooksFile])];
}

/** Whether the user seems to have the harness. An editor extension leaves a folder, and no command. */
export function isPresent({ harness, setup }: Target, env: Environment): boolean {
  return existsSync(harness.folder(env)) || (!setup.hasNamesakes && Boolean(findOnPath(setup.program, env)));
}

/** The same harness's other scope. Undefined in the home folder, where the two are one. */
export function otherPlace(place: Place, env: Environment, cwd: string): Place | undefined {
  const other = placeOf(place, place.scope === "user" ? "project" : "user", env, cwd);
  return other.hooksFile === place.hooksFile ? undefined : other;
}
