import { ignoreInputError } from "../../errors.ts";
import { sha256 } from "../../hash.ts";
import { type LineRange, placeOf, splitLines } from "../../lines.ts";
import { someOf } from "../../text.ts";
import { diffReader } from "../source/diffs.ts";
import { isGenerated } from "../source/generated.ts";
import { listChanges } from "../source/objects.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { artifactOf, buildReviewContext, type ReviewContext, type Subject, sidesOf } from "../subject.ts";
import type { Lineage } from "../tracking/lineage.ts";

const MAX_LISTED = 100;
/** Lines added and removed. */
const SMALL_EDIT_LINES = 100;
const SMALL_SHARE_OF_PLAN = 0.2;
const BUCKETS = 512;

/**
 * The lines that a change adds and removes, counted by their hash. Two tallies differ by about as many lines as
 * were edited between them, which can so be told when git no longer has the earlier work, or never had it.
 */
export async function tallyChangedLines({ mode, snapshot }: Subject): Promise<number[]> {
  if (mode === "plan") return [];
  const { scratch, before, id } = snapshot;
  const flags = ["-r", "--patch", "--unified=0", "--find-renames"];
  const { stdout } = await scratch.git(["diff-tree", ...flags, before, id]);
  const tally = Array.from({ length: BUCKETS }, () => 0);
  for (const [line] of stdout.toString("latin1").matchAll(/^[-+].*/gm)) {
    const bucket = Number.parseInt(sha256(line).slice(0, 4), 16) % BUCKETS;
    tally[bucket] = (tally[bucket] ?? 0) + 1;
  }
  return tally;
}

/** Against another base there is other work under review, however alike the files are. */
export function isSmallEdit(before: Lineage, subject: Subject, tally: readonly number[]): boolean {
  if (!before.acceptance) return false;
  if (subject.mode === "plan") {
    const [then, now] = [new Set(before.marks), new Set(fingerprintsOf(subject))];
    const differing = [...then, ...now].filter((mark) => then.has(mark) !== now.has(mark));
    return differing.length <= then.size * SMALL_SHARE_OF_PLAN;
  }
  const distance = before.tally?.reduce((sum, count, at) => sum + Math.abs(count - (tally[at] ?? 0)), 0);
  const sameBase = sidesOf(before.acceptance.artifact).base === sidesOf(artifactOf(subject)).base;
  return sameBase && distance !== undefined && distance <= SMALL_EDIT_LINES;
}

/**
 * The context for a review of the edit alone. Without the accepted tree, it has the whole change to each edited
 * file. It is absent if the edit cannot be shown, as when a picture is replaced.
 */
export async function buildEditContext(
  { acceptance, marks }: Lineage,
  subject: Subject,
  explores: boolean,
): Promise<ReviewContext | undefined> {
  if (!acceptance || subject.mode === "plan") return undefined;
  const { tree } = sidesOf(acceptance.artifact);
  const { scratch, id, files, changes } = subject.snapshot;
  const snapshot = { ...subject.snapshot };
  if ((await scratch.git(["cat-file", "-e", tree], { allow: [1, 128] })).code === 0) {
    snapshot.changes = await listChanges(scratch, tree, id);
    snapshot.diffs = diffReader(scratch, { before: tree, after: id }, files);
  } else {
    const edited = new Set(editedFiles(marks, subject));
    snapshot.changes = changes.filter(({ path }) => edited.has(path));
    // A file that is back as it was at the base has no change to show.
    if (snapshot.changes.length < edited.size) return undefined;
  }
  const context = await buildReviewContext({ ...subject, snapshot }, explores).catch(ignoreInputError);
  // What was accepted as generated has never been read, so its edit is not enough once it counts as code.
  const unveiled = snapshot.changes.some(
    ({ path, from = path }) => isGenerated(from, undefined, snapshot) && context?.packet.shown.includes(path),
  );
  return unveiled ? undefined : context;
}

/** Enough to tell later where the work was edited, without keeping it: a digest of each plan line or changed file. */
export function fingerprintsOf({ mode, plan = "", snapshot }: Subject): string[] {
  if (mode === "plan") return splitLines(plan).map((line) => sha256(line).slice(0, 8));
  const paths = snapshot.changes.flatMap(({ path, from }) => (from === undefined ? path : [from, path]));
  return paths.map((path) => markOf(path, snapshot));
}

/** The files, or the plan's lines, that are not as they were when `marks` were taken. */
export function editedSince(marks: readonly string[], subject: Subject): string {
  if (subject.mode === "branch") return someOf(editedFiles(marks, subject), MAX_LISTED, "\n");
  const [then, now] = [new Set(marks), fingerprintsOf(subject)];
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

function editedFiles(marks: readonly string[], subject: Subject): string[] {
  const then = new Set(marks);
  const paths = [...marks, ...fingerprintsOf(subject)].map((mark) => mark.slice(mark.indexOf(" ") + 1));
  return [...new Set(paths)].filter((path) => !then.has(markOf(path, subject.snapshot)));
}

function markOf(path: string, { files }: Snapshot): string {
  return `${files.get(path)?.id.slice(0, 12) ?? "deleted"} ${path}`;
}
