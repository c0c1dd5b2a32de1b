// Whether a memory's files have changed is only a remark, so no call fails or waits long for it.
import { resolve } from "node:path";
import { withDeadline } from "../deadline.ts";
import { messageOf } from "../errors.ts";
import { findProject } from "../git/project.ts";
import { log } from "../log.ts";
import { findChangedFiles, recordFiles, type WorkTree } from "../memory/changed-files.ts";
import type { Match, Memory } from "../memory/memory.ts";
import { gitOf } from "./git.ts";
import type { Call } from "./tool.ts";

const WAIT_MS = { patient: 3000, hurried: 500 };

export async function noteFilesOf(call: Call, cwd: string | undefined, memory: Memory): Promise<void> {
  if (memory.project) await inWorkTree(call, cwd, WAIT_MS.patient, (tree) => recordFiles(tree, memory));
}

/** A global memory is about no project's files. */
export function withChangedFiles(
  call: Call,
  cwd: string | undefined,
  matches: readonly Match[],
  pace: keyof typeof WAIT_MS,
): Promise<Match[]> {
  return Promise.all(
    matches.map(async (match) => {
      if (!match.memory.project) return match;
      const changed = await inWorkTree(call, cwd, WAIT_MS[pace], (tree) =>
        findChangedFiles(tree, match.memory),
      );
      return changed?.length ? { ...match, changed } : match;
    }),
  );
}

async function inWorkTree<T>(
  { runtime, signal }: Call,
  cwd: string | undefined,
  ms: number,
  work: (tree: WorkTree) => Promise<T>,
): Promise<T | undefined> {
  const root = (findProject(resolve(runtime.cwd, cwd ?? "")) ?? findProject(runtime.cwd))?.root;
  if (!root) return undefined;
  try {
    return await withDeadline(ms, signal, (inTime) =>
      work({ store: runtime.store, git: gitOf(runtime), root, signal: inTime }),
    );
  } catch (error) {
    log.debug(`A memory's files were not looked at. ${messageOf(error)}`);
    return undefined;
  }
}
