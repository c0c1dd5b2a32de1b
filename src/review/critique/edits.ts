import { sha256 } from "../../hash.ts";
import { type LineRange, placeOf, splitLines } from "../../lines.ts";
import { sumOf } from "../../lists.ts";
import { someOf } from "../../text.ts";
import { diffReader } from "../source/diffs.ts";
import { listChanges } from "../source/objects.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { artifactOf, type Subject, sidesOf } from "../subject.ts";
import type { Lineage } from "../tracking/lineage.ts";

const MAX_LISTED = 100;
/** Lines added and removed. */
const SMALL_EDIT_LINES = 100;
const SMALL_SHARE_OF_PLAN = 0.2;

/**
 * The snapshot as a change to the accepted work, if that change is small. Against another base there is other
 * work under review, however alike the files are. If git no longer has the accepted tree, nothing can be told.
 */
export async function findSmallEdit(
  { acceptance, marks }: Lineage,
  subject: Subject,
): Promise<Snapshot | undefined> {
  if (!acceptance || acceptance.artifact === artifactOf(subject)) return undefined;
  const { tree, base } = sidesOf(acceptance.artifact);
  const { mode, snapshot } = subject;
  const { scratch, id, files } = snapshot;
  if (mode === "plan" ? !isMostlyKept(marks, subject) : base !== sidesOf(artifactOf(subject)).base)
    return undefined;
  const { code, stdout } = await scratch.git(["diff-tree", "-r", "--numstat", "--find-renames", tree, id], {
    allow: [128],
  });
  const counts = [...stdout.toString().matchAll(/^(\d+)\t(\d+)\t/gm)];
  if (code !== 0 || sumOf(counts, ([, added, removed]) => Number(added) + Number(removed)) > SMALL_EDIT_LINES)
    return undefined;
  return {
    ...snapshot,
    base: { ref: "the accepted work", commit: tree },
    changes: await listChanges(scratch, tree, id),
    diffs: diffReader(scratch, { before: tree, after: id }, files),
  };
}

function isMostlyKept(marks: readonly string[], plan: Subject): boolean {
  const [then, now] = [new Set(marks), new Set(fingerprintsOf(plan))];
  const differing = [...then, ...now].filter((mark) => then.has(mark) !== now.has(mark));
  return differing.length <= then.size * SMALL_SHARE_OF_PLAN;
}

/** Enough to tell later where the work was edited, without keeping it: a digest of each plan line or changed file. */
export function fingerprintsOf({ mode, plan = "", snapshot }: Subject): string[] {
  if (mode === "branch") return snapshot.changes.map(({ path }) => markOf(path, snapshot));
  return splitLines(plan).map((line) => sha256(line).slice(0, 8));
}

/** The files, or the plan's lines, that are not as they were when `marks` were taken. */
export function editedSince(marks: readonly string[], subject: Subject): string {
  const [then, now] = [new Set(marks), fingerprintsOf(subject)];
  if (subject.mode === "branch") {
    const paths = new Set([...marks, ...now].map((mark) => mark.slice(mark.indexOf(" ") + 1)));
    return someOf(
      [...paths].filter((path) => !then.has(markOf(path, subject.snapshot))),
      MAX_LISTED,
      "\n",
    );
  }
  const ranges: LineRange[] = [];
  for (const [index, mark] of now.entries()) {
    if (then.has(mark)) continue;
    const last = ranges.at(-1);
    if (last?.end_line === index) last.end_line++;
    else ranges.push({ start_line: index + 1, end_line: index + 1 });
  }
  return someOf(
    ranges.map((range) => placeOf("plan", range)),
    MAX_LISTED,
    "\n",
  );
}

function markOf(path: string, { files }: Snapshot): string {
  return `${files.get(path)?.id.slice(0, 12) ?? "deleted"} ${path}`;
}
