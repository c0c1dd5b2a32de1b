import { setImmediate as breathe } from "node:timers/promises";
import { placeOf, range } from "../../lines.ts";
import { groupBy, sumOf } from "../../lists.ts";
import { fence, fenceAll } from "../../models/fence.ts";
import { secretByName } from "../../secrets/secret-files.ts";
import { paragraphs, someOf } from "../../text.ts";
import { type Diff, isOnlyMoved } from "./diffs.ts";
import { aroundSite, type CitedSite, type Excerpt, renderLines } from "./excerpts.ts";
import { isGenerated } from "./generated.ts";
import type { FileChange } from "./objects.ts";
import { parseOutline } from "./outline.ts";
import { batchesOf } from "./read.ts";
import { couldMatter, type SkippedFile } from "./skipped.ts";
import type { Snapshot } from "./snapshot.ts";
import { findSurroundings, type Reviewed } from "./surroundings.ts";
import { type SourceFile, symbolsOf } from "./symbols.ts";

export interface PacketOptions {
  maxChars: number;
  /** What is under review. By default, every changed file. One that has not changed is shown whole. */
  subjects?: readonly string[] | undefined;
  /** Under review as whole files, so a diff alone does not count as having shown one. */
  whole?: boolean | undefined;
  /** Files to show whole, ahead of what surrounds the change. */
  background?: readonly string[] | undefined;
  /** Places to show whether or not they changed. A small file is shown whole. */
  cited?: readonly CitedSite[] | undefined;
  /** Further lines to show, and how much room they may take. */
  extra?: { excerpts: readonly Excerpt[]; maxChars: number } | undefined;
}

/** What a reviewer is sent. */
export interface Packet {
  /** Fenced. Lines carry their numbers in the snapshot. */
  text: string;
  /** Subjects whose change, or whole text, is in it. */
  shown: string[];
  /** Other files that are in it, whole or in part. */
  background: string[];
  /** Subjects that a reviewer ought to read, and that are not in it. Nothing may call them clean. */
  unread: SkippedFile[];
  /** Subjects that are not for reviewing: pictures, keys, generated files and other repositories. */
  withheld: SkippedFile[];
  /** Background that was asked for and did not fit. */
  omitted: string[];
}

/** Says how to read a packet. It belongs in the instructions. */
export const PACKET_GUIDE =
  'Files are shown with "12| " before each line, and "…" where lines are left out. In a diff, "+" marks an added line and "-" a removed one, ' +
  "which has no number because it no longer exists. Background is other code that seemed related, often by name alone, and is seldom all that is. " +
  "Cite and quote only numbered lines, leaving out the marks and numbers.";

const MAX_LISTED = 200;
const MAX_LISTED_DEFINITIONS = 15;
const SMALL_FILE_CHARS = 12_000;
const CONTEXT_LINES = 3;
/** What a fence and its heading add to a file, besides its path, and what a number and a gap add to a line. */
const OVERHEAD = { file: 90, line: 9 };

/** The room for what surrounds a change: a few times a small one, and a fraction of a large one. */
const allowanceFor = (changeChars: number): number =>
  Math.min(8000 + 5 * changeChars, 22_000 + changeChars / 4);

/** The lines of one file that will be shown. */
interface Page {
  file: SourceFile;
  lines: Set<number>;
  diff?: Diff | undefined;
}

/** Fills the room in order of need: every changed line, then the files asked for, then what bears most on the change. */
export async function buildPacket(snapshot: Snapshot, options: PacketOptions): Promise<Packet> {
  const symbols = symbolsOf(snapshot);
  const changes = new Map(snapshot.changes.map((change) => [change.path, change]));
  const subjects = options.subjects ?? [...changes.keys()];
  const overview = fenceAll({
    "under-review": someOf(
      subjects.map((path) => describe(path, changes.get(path))),
      MAX_LISTED,
      "\n",
    ),
  });
  const pages = new Map<string, Page>();
  let room = options.maxChars - overview.length;

  /** Adds the lines, unless that would leave less room than `reserve`. */
  function show(file: SourceFile, lines: readonly number[], reserve = 0, diff?: Diff): boolean {
    const page = pages.get(file.path) ?? { file, lines: new Set(), diff };
    const fresh = [...new Set(lines)].filter((line) => !page.lines.has(line));
    if (fresh.length * OVERHEAD.line > room - reserve) return false;
    const removed = diff ? charsIn(diff.before.lines, [...diff.removed.values()].flat()) : 0;
    const heading = pages.has(file.path) ? 0 : OVERHEAD.file + file.path.length;
    const cost = heading + removed + charsIn(file.text.lines, fresh);
    if (cost > room - reserve) return false;
    for (const line of fresh) page.lines.add(line);
    pages.set(file.path, page);
    room -= cost;
    return true;
  }
  const showWhole = (file: SourceFile): boolean =>
    file.text.unmasked.length <= room && show(file, range(1, file.text.lines.length));

  const skipped: SkippedFile[] = options.subjects ? [] : [...snapshot.passedOver];
  const reviewed: Reviewed[] = [];
  for await (const one of readSubjects(snapshot, subjects, changes, options.whole ?? false)) {
    if ("why" in one) skipped.push(one);
    else if (one.diff && isEmpty(one.diff)) reviewed.push(one);
    else if (one.diff ? show(one.file, hunksOf(one.file, one.diff), 0, one.diff) : showWhole(one.file))
      reviewed.push(one);
    else skipped.push({ path: one.file.path, why: "did not fit" });
    await breathe();
  }
  const allowance = options.extra?.maxChars ?? allowanceFor(options.maxChars - overview.length - room);

  const omitted: string[] = [];
  for (const batch of batchesOf(snapshot.files, [...new Set(options.background)])) {
    for (const file of (await symbols.open(batch)).values())
      if (!("why" in file) && !showWhole(file)) omitted.push(file.path);
  }
  const cited = groupBy(options.cited ?? [], ({ path }) => path);
  for (const file of (await symbols.open([...cited.keys()])).values()) {
    if ("why" in file || (file.text.unmasked.length <= SMALL_FILE_CHARS && showWhole(file))) continue;
    const sites = await Promise.all((cited.get(file.path) ?? []).map((site) => aroundSite(file, site)));
    if (!show(file, sites.flat())) omitted.push(file.path);
  }

  const excerpts = [...(options.extra?.excerpts ?? [])];
  for (const one of reviewed) for (const found of await findSurroundings(one, symbols)) excerpts.push(found);
  const absent = new Set(skipped.map(({ path }) => path));
  const reserve = Math.max(0, room - allowance);
  const passed = byWorth(excerpts.filter(({ file }) => !absent.has(file.path))).filter(
    ({ file, lines }) => !show(file, lines, reserve),
  );

  const own = new Set(subjects);
  const parts = [...pages].map(([path, { file, lines, diff }]) => {
    const label = diff ? "diff" : own.has(path) ? "file" : "background";
    const heading = describe(path, diff && changes.get(path));
    return fence(label, `${heading}\n${renderLines(file.text.lines, lines, diff)}`);
  });
  const missing = [
    ...skipped.map(({ path, why }) => `${JSON.stringify(path)} (${why})`),
    ...omitted.map((path) => `${JSON.stringify(path)} (background that did not fit)`),
    ...(reserve > 0 ? describeDefinitions(passed) : []),
  ];
  return {
    text: paragraphs(overview, ...parts, fenceAll({ "not-shown": someOf(missing, MAX_LISTED, "\n") })),
    shown: subjects.filter((path) => !absent.has(path)),
    background: [...pages.keys()].filter((path) => !own.has(path)),
    unread: skipped.filter(couldMatter),
    withheld: skipped.filter((file) => !couldMatter(file)),
    omitted,
  };
}

/** Each subject with its diff, or why it is withheld. A deleted file comes last, as it says least about what the code does now. */
async function* readSubjects(
  snapshot: Snapshot,
  subjects: readonly string[],
  changes: ReadonlyMap<string, FileChange>,
  whole: boolean,
): AsyncGenerator<Reviewed | SkippedFile> {
  const isGone = (path: string): boolean => !snapshot.files.has(path);
  const changeOf = (path: string): FileChange | undefined =>
    !whole || isGone(path) ? changes.get(path) : undefined;
  const ordered = subjects.toSorted((a, b) => Number(isGone(a)) - Number(isGone(b)));
  for (const batch of batchesOf(snapshot.files, ordered)) {
    const files = await symbolsOf(snapshot).open(batch);
    const diffs = await snapshot.diffs(batch.flatMap((path) => changeOf(path) ?? []));
    for (const path of batch) {
      const [change, diff] = [changeOf(path), diffs.get(path)];
      const file = files.get(path) ?? deletedFile(path, snapshot);
      const formerly = isGone(path) ? path : change?.from;
      // That a file was moved or deleted is all in the overview, even if its text cannot be shown.
      const told = change && (isOnlyMoved(change) || (isGone(path) && !diff));
      if ("why" in file) {
        if (!told || file.why === "generated") yield file;
      } else if (told)
        yield { file, formerly, diff: { before: file.text, added: new Set(), removed: new Map() } };
      else yield change || !isGone(path) ? { file, formerly, diff } : { path, why: "did not fit" };
    }
  }
}

function deletedFile(path: string, snapshot: Snapshot): SourceFile | SkippedFile {
  if (isGenerated(path, undefined, snapshot)) return { path, why: "generated" };
  if (secretByName(path)) return { path, why: "secret" };
  return { path, text: { lines: [], unmasked: "", regular: true }, outline: () => parseOutline("", "") };
}

const isEmpty = ({ added, removed }: Diff): boolean => added.size + removed.size === 0;

function hunksOf({ text }: SourceFile, { added, removed }: Diff): number[] {
  return [...added, ...removed.keys()].flatMap((line) =>
    range(Math.max(1, line - CONTEXT_LINES), Math.min(text.lines.length, line + CONTEXT_LINES)),
  );
}

function charsIn(text: readonly string[], lines: readonly number[]): number {
  return sumOf(lines, (line) => (text[line - 1]?.length ?? 0) + OVERHEAD.line);
}

/** A long excerpt has to be needed more than a short one, though not in proportion. */
function byWorth(excerpts: readonly Excerpt[]): Excerpt[] {
  const worth = ({ weight, lines }: Excerpt): number => weight / Math.sqrt(10 + lines.length);
  return excerpts.filter(({ lines }) => lines.length > 0).sort((a, b) => worth(b) - worth(a));
}

/** Where the definitions that found no room are, so that a reviewer can ask for them. */
function describeDefinitions(excerpts: readonly Excerpt[]): string[] {
  const places = new Set<string>();
  for (const { file, definition } of excerpts) {
    if (places.size === MAX_LISTED_DEFINITIONS) break;
    // A name comes from the unmasked text, so it is given only if the masked text has it too.
    if (
      definition &&
      definition.kind !== "value" &&
      file.text.lines[definition.line - 1]?.includes(definition.name)
    )
      places.add(`${definition.name} (defined at ${JSON.stringify(placeOf(file.path, definition))})`);
  }
  return [...places];
}

function describe(path: string, change: FileChange | undefined): string {
  const from = change?.from === undefined ? "" : ` from ${JSON.stringify(change.from)}`;
  return `path: ${JSON.stringify(path)}${change ? ` (${change.status}${from})` : ""}`;
}
