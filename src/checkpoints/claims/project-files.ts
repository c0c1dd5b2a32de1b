import { existsSync, readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { findProject } from "../../git/project.ts";
import type { Step } from "../../harnesses/steps.ts";
import { pathWithin, slashed, statsOf } from "../../paths.ts";
import type { ShellCommand } from "../../shell/command.ts";
import { looksGenerated } from "../folders.ts";
import { walk } from "../walk.ts";
import type { CheckRun, TimelineEvent } from "./events.ts";
import { isTestFile } from "./files.ts";
import type { ClaimKind } from "./phrases.ts";

export interface ProjectFiles {
  /** The project's folder. Changes outside it make nothing stale. */
  root: string | undefined;
  /** The project's files, asked for only to learn whether a filter left any test out. */
  files?: () => Promise<readonly string[]>;
  /** The checks that the project declares a command to be. This outweighs what its name or output suggests. */
  declared?: (command: ShellCommand) => ClaimKind[];
  /** The text of a small file in the project. */
  read?: (path: string) => string | undefined;
  /** When a file was last written. */
  writtenAt?: (path: string) => number | undefined;
  /** Adds what scripts changed, from the snapshots around them. */
  addScriptedEdits?: (events: TimelineEvent[]) => Promise<TimelineEvent[]>;
  /** Corrects what the edits suggest, from the snapshots that runs ran on. */
  compare?: (inferred: Staleness) => Promise<Staleness>;
}

/** For each stale run, the event that made it so. */
export interface Staleness {
  events: TimelineEvent[];
  stale: Map<CheckRun, TimelineEvent>;
  /** The claims are of work that was committed, and not of the branch that the session went to next. */
  ofDelivered: boolean;
}

const LISTING_MS = 2000;
const MAX_SCRIPT_BYTES = 20_000;

/** Where a session works, by its hook's word or else by its first call. */
export function projectFilesOf(steps: readonly Step[], cwd?: string): ProjectFiles {
  const folder = cwd ?? steps.filter((step) => step.type === "call").find((call) => call.cwd)?.cwd;
  if (!folder || !existsSync(folder)) return { root: folder };
  const tree = findProject(folder)?.root;
  // Through a symbolic link, the session's paths would not start with the work tree's real one.
  const root = tree && folder.startsWith(tree) ? tree : folder;
  return {
    root,
    files: () => testFilesIn(root),
    read: (path) => readSmallFile(root, path),
    writtenAt: (path) => statsOf(resolve(folder, path))?.mtimeMs,
  };
}

function readSmallFile(root: string, path: string): string | undefined {
  const stats = pathWithin(root, path) ? statsOf(path) : undefined;
  return stats?.isFile() && stats.size <= MAX_SCRIPT_BYTES ? readFileSync(path, "utf8") : undefined;
}

/** Empty if they cannot all be listed in time. */
async function testFilesIn(root: string): Promise<string[]> {
  const signal = AbortSignal.timeout(LISTING_MS);
  const files: string[] = [];
  try {
    await walk(root, signal, (found, entry) => {
      const path = slashed(relative(root, found));
      if (entry.isFile() && isTestFile(path)) files.push(path);
      return entry.isDirectory() && !/^(?:\.|vendor$)/.test(entry.name) && !looksGenerated(path);
    });
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return signal.aborted ? [] : files;
}
