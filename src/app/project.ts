import { resolve } from "node:path";
import { untilAborted, withDeadline } from "../deadline.ts";
import { findProject, type Project } from "../git/project.ts";
import { knownProject, lastProject } from "../memory/projects/checkouts.ts";
import { gitOf } from "./git.ts";
import { type Runtime, service } from "./runtime.ts";

/** A history so long that a hook cannot wait for it must not keep the other checkpoints from running. */
const HURRIED_MS = 1500;

interface Asker {
  runtime: Runtime;
  signal: AbortSignal;
}

export interface ProjectOptions {
  /** For a hook, which waits for no lock. */
  hurried?: boolean;
  /** Asks git even if nothing shows a change, as is worth doing before a memory is filed or handed on. */
  afresh?: boolean;
}

/** One clone is identified at a time. The work outlasts a call that gives up, so a long history is walked once. */
const identifierOf = service((runtime) => {
  const life = new AbortController();
  runtime.onClose(() => life.abort());
  const { store, env } = runtime;
  let queue: Promise<unknown> = Promise.resolve();
  return (folder: string, { hurried, afresh }: ProjectOptions): Promise<string> => {
    const deps = { store, env, git: gitOf(runtime), signal: life.signal, waitMs: hurried ? 0 : undefined };
    const identified = queue.then(
      async () =>
        (!afresh && (await store.read((db) => knownProject(db, folder), deps))) ||
        (await import("../memory/projects/identify.ts")).identifyProject(folder, deps),
    );
    queue = identified.catch(() => {});
    return identified;
  };
});

/** The name of the project that holds `cwd` or, failing that, the server's own folder. */
export async function projectOf(
  asker: Asker,
  cwd?: string,
  options: ProjectOptions = {},
): Promise<string | undefined> {
  const own = asker.runtime.cwd;
  return projectOfTree(asker, findProject(resolve(own, cwd ?? "")) ?? findProject(own), options);
}

export async function projectOfTree(
  { runtime, signal }: Asker,
  tree: Project | undefined,
  options: ProjectOptions,
): Promise<string | undefined> {
  const folder = tree?.id;
  if (!folder) return undefined;
  const waitOptions = { signal, waitMs: options.hurried ? 0 : undefined };
  const known = !options.afresh && (await runtime.store.read((db) => knownProject(db, folder), waitOptions));
  if (known) return known;
  const identified = identifierOf(runtime)(folder, options);
  if (!options.hurried) return untilAborted(identified, signal);
  return withDeadline(HURRIED_MS, signal, (inTime) => untilAborted(identified, inTime)).catch(() =>
    runtime.store.read((db) => lastProject(db, folder), waitOptions),
  );
}

/** Who saves a memory: git's `user.name`, or else the account's. */
export async function authorOf({ runtime, signal }: Asker, cwd?: string): Promise<string | undefined> {
  const folder = findProject(resolve(runtime.cwd, cwd ?? ""))?.root ?? runtime.cwd;
  const named = await gitOf(runtime)(folder, ["config", "user.name"], { signal }).then(
    ({ stdout }) => stdout.toString(),
    () => "",
  );
  return (named.trim() || runtime.env["USER"] || runtime.env["USERNAME"])?.slice(0, 100);
}
