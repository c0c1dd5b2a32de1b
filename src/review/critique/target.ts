import { InputError } from "../../errors.ts";
import { counted } from "../../text.ts";
import { findBase } from "../source/base-settings.ts";
import { holdsDialogue } from "../source/dialogue-file.ts";
import type { Base } from "../source/refs.ts";
import { fieldsOf } from "../source/scratch.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { type BranchSelection, type Subject, sidesOf } from "../subject.ts";
import type { Lineage } from "../tracking/lineage.ts";

export class EmptyChange extends InputError {}

export function refuseEmpty({ changes, base }: Snapshot, { include_uncommitted }: BranchSelection): void {
  if (changes.length > 0) return;
  throw new EmptyChange(
    include_uncommitted
      ? "There is nothing to review: nothing is uncommitted. Leave out include_uncommitted to review the branch."
      : `There is nothing to review: the head does not differ from ${base?.ref ?? "an empty repository"}. ` +
          "Set include_uncommitted for work that is not committed, or base_ref to the id of the commit before the work.",
  );
}

/**
 * A base such as HEAD~1 moves with each fix that is committed. The work that was under review would sink beneath
 * it, and a final of the fix alone would accept the whole. A rebase moves the base too, but takes the work along.
 */
export async function refuseMovedBase(
  { origin, base }: Snapshot,
  before: Lineage,
  key: string,
): Promise<void> {
  if (!origin || !base || !before.artifact || before.phase === "clear") return;
  const then = sidesOf(before.artifact);
  const passed = await origin(["log", "--format=%T", `${then.base}..${base.commit}`, "--"], { allow: [128] });
  if (!passed.stdout.includes(then.tree)) return;
  throw new InputError(
    `The base ${base.ref} has moved past the work of round ${before.round}, which was never accepted and would no longer be covered. ` +
      `To go on with it, pass base_ref "${then.base.slice(0, 12)}" and lineage ${JSON.stringify(key)}. For other work, pass a new lineage.`,
  );
}

/** `base..branch`, which is the same before and after the work is committed. */
export async function deriveLineageKey(snapshot: Snapshot, choice: BranchSelection): Promise<string> {
  const { branch } = snapshot;
  if (!branch) {
    throw new InputError(
      "The head is not a branch, so this review needs a lineage: any key, the same each round.",
    );
  }
  return `${choice.base_ref || (await findBranchBase(snapshot, choice))?.ref || branch}..${branch}`;
}

export function describeSubject(
  { mode, snapshot }: Subject,
  { include_uncommitted }: BranchSelection,
): string {
  const { branch, head, base, changes } = snapshot;
  if (mode === "plan") return "the plan";
  const files = counted(changes.length, "file");
  if (include_uncommitted || !head) return `uncommitted work, ${files}`;
  return `${branch ? `${branch} at ` : ""}${head.slice(0, 10)} against ${base?.ref}, ${files}`;
}

/** Work that the caller may think was reviewed: a fix that is not committed, or the commits beneath one. */
export async function readScopeNotes(snapshot: Snapshot, choice: BranchSelection): Promise<string[]> {
  const { origin, root, head } = snapshot;
  if (!origin || !head) return [];
  if (choice.include_uncommitted) {
    const base = await findBranchBase(snapshot, choice);
    if (!base || base.commit === head) return [];
    return [
      `This covers only uncommitted work, not the commits since ${base.ref}. To cover both, commit, and leave out include_uncommitted.`,
    ];
  }
  const flags = ["--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-z"];
  const entries = fieldsOf(await origin(["status", ...flags]));
  const isWork = (entry: string): boolean =>
    !entry.startsWith("#") && !(entry.startsWith("? ") && holdsDialogue(root, entry.slice(2)));
  const dirty = entries.includes(`# branch.oid ${head}`) && entries.some(isWork);
  return dirty
    ? ["There are uncommitted changes, which were not reviewed. If they belong to this work, commit them."]
    : [];
}

/** Where the branch left its base. A working tree can be reviewed without one. */
async function findBranchBase(
  { origin, head, base }: Snapshot,
  choice: BranchSelection,
): Promise<Base | undefined> {
  if (!choice.include_uncommitted || !origin || !head) return base;
  return findBase(origin, head, choice.base_ref || undefined);
}
