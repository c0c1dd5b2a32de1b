import { InputError } from "../../errors.ts";
import { baseOf } from "../source/refs.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { Subject } from "./subject.ts";

/** How the caller picked out a change. */
export interface Choice {
  base_ref?: string | undefined;
  head_ref?: string | undefined;
  include_uncommitted?: boolean | undefined;
}

export function refuseEmpty({ changes, base }: Snapshot, { include_uncommitted }: Choice): void {
  if (changes.length > 0) return;
  throw new InputError(
    include_uncommitted
      ? "There is nothing to review: nothing is uncommitted. Leave out include_uncommitted to review the branch."
      : `There is nothing to review: the head does not differ from ${base?.ref ?? "an empty repository"}. ` +
          "Set include_uncommitted for work that is not committed, or base_ref to an earlier commit, such as HEAD~1.",
  );
}

/** `base..branch`, which is the same before and after the work is committed. */
export async function derivedKey({ branch, base, origin, head }: Snapshot, choice: Choice): Promise<string> {
  if (!branch) {
    throw new InputError(
      "The head is not a branch, so this review needs a lineage: any key, the same each round.",
    );
  }
  const usual = async (): Promise<string | undefined> => {
    if (!choice.include_uncommitted || !origin || !head) return base?.ref;
    return (await baseOf(origin, head, undefined).catch(onlyInputErrors))?.ref;
  };
  return `${choice.base_ref || (await usual()) || branch}..${branch}`;
}

export function describeSubject({ mode, snapshot }: Subject, { include_uncommitted }: Choice): string {
  const { branch, head, base, changes } = snapshot;
  if (mode === "plan") return "the plan";
  const files = `${changes.length} ${changes.length === 1 ? "file" : "files"}`;
  if (include_uncommitted || !head) return `uncommitted work, ${files}`;
  return `${branch ? `${branch} at ` : ""}${head.slice(0, 10)} against ${base?.ref}, ${files}`;
}

/** The usual slip: a fix that was made but not committed, which a branch review cannot see. */
export async function warnIfDirty({ origin, head }: Snapshot, choice: Choice): Promise<string[]> {
  if (!origin || !head || choice.include_uncommitted) return [];
  const { stdout } = await origin([
    "status",
    "--porcelain=v2",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "-z",
  ]);
  const entries = stdout.toString().split("\0").filter(Boolean);
  const dirty = entries.includes(`# branch.oid ${head}`) && entries.some((entry) => !entry.startsWith("#"));
  return dirty
    ? ["There are uncommitted changes, which were not reviewed. Commit them, or set include_uncommitted."]
    : [];
}

/** A repository need not have a default branch for its working tree to be reviewed. */
function onlyInputErrors(error: unknown): undefined {
  if (!(error instanceof InputError)) throw error;
}
