import { sumOf } from "../lists.ts";
import { fenceAll } from "../models/fence.ts";
import { secretByName } from "../secrets/secret-files.ts";
import { clip, paragraphs, someOf } from "../text.ts";
import { abridge, around, type Excerpt } from "./source/excerpts.ts";
import { filesMentioned, filesSingledOut } from "./source/mentions.ts";
import { buildPacket, type Packet } from "./source/packet.ts";
import type { Snapshot } from "./source/snapshot.ts";
import { symbolsOf } from "./source/symbols.ts";

const MAX_TERMS = 12;
const MAX_FOUND = 25;
const MAX_LISTED = 400;
/** The room for code that the text does not name. A repository that fits in it is sent whole. */
const FOUND_CHARS = 50_000;
const MAX_HITS_IN_A_FILE = 6;
/** A longer file holds more words by chance, so its matches count for less. */
const TYPICAL_BYTES = 8000;
const NOT_THE_CODE =
  /(?:^|\/)(?:tests?|__tests__|fixtures?|vendor)\/|[._](?:test|spec)\.|\.(?:jsonl|csv|svg|snap)$/;
/** Common in questions and plans, but rare enough in code to pass for telling. */
const FILLER = new Set(
  (
    "about after also another because before being could does from happen happens have here into just make must only " +
    "other really should some that their them then there these they this used what when where whether which while will with would"
  ).split(" "),
);

export interface RelatedFilesQuery {
  /** A plan or a question. */
  text: string;
  hints: readonly string[];
  maxChars: number;
  /** The reviewer can search for itself, so it is sent only the files that were named. */
  explores: boolean;
}

/** The code that a text is about, for a reviewer that has no diff to start from. */
export async function packRelatedFiles(
  snapshot: Snapshot,
  { text, hints, maxChars, explores }: RelatedFilesQuery,
): Promise<Packet> {
  const paths = [...snapshot.files.keys()].filter((path) => !secretByName(path));
  const named = [...hints, ...mentioned(text, paths)];
  const isSmall = sumOf(paths, (path) => snapshot.files.get(path)?.bytes ?? 0) <= FOUND_CHARS;
  const background = !explores && isSmall ? [...named, ...paths] : named;
  const excerpts = explores || isSmall ? [] : await findExcerpts(snapshot, termsOf(text), paths);
  const shallowFirst = paths.toSorted((a, b) => a.split("/").length - b.split("/").length);
  const listing = fenceAll({ "files-in-repository": someOf(shallowFirst, MAX_LISTED, "\n") });
  const packet = await buildPacket(snapshot, {
    maxChars: maxChars - listing.length,
    subjects: [],
    background,
    extra: { excerpts, maxChars: FOUND_CHARS },
  });
  const omitted = packet.omitted.filter((path) => named.includes(path));
  return { ...packet, text: paragraphs(listing, packet.text), omitted };
}

/** Files named beyond doubt come first. A name that many files end in brings only some of them. */
function mentioned(text: string, paths: readonly string[]): string[] {
  const any = [...filesMentioned(text, paths).values()].flat();
  return [...filesSingledOut(text, paths), ...any.slice(0, MAX_FOUND)];
}

/** Tells the caller, who may be asking about them, which files the reviewer knows nothing of. */
export function untrackedNotes({ unchosen }: Snapshot): string[] {
  const paths = unchosen.filter((path) => !secretByName(path));
  return paths.length > 0 ? [clip(`Untracked and not named, so not sent: ${someOf(paths, 5)}.`, 500)] : [];
}

/** In the files that best match the terms, the definitions that they name and the code around the lines that hold most of them. */
async function findExcerpts(
  snapshot: Snapshot,
  terms: string[],
  paths: readonly string[],
): Promise<Excerpt[]> {
  const files = await symbolsOf(snapshot).open(await search(snapshot, terms, paths));
  const lowered = terms.map((term) => term.toLowerCase());
  const excerpts: Excerpt[] = [];
  for (const [rank, file] of [...files.values()].entries()) {
    if ("why" in file) continue;
    const outline = await file.outline();
    const weight = 1 / (1 + rank / 4);
    for (const definition of outline.definitions.filter(({ name }) => terms.includes(name)))
      excerpts.push({ file, definition, lines: abridge(outline, definition, 150), weight: 10 * weight });
    const hits = file.text.lines
      .map((text, at) => ({
        line: at + 1,
        count: lowered.filter((term) => text.toLowerCase().includes(term)).length,
      }))
      .sort((a, b) => b.count - a.count)
      .filter(({ count }, at) => at === 0 || (count > 0 && at < MAX_HITS_IN_A_FILE));
    for (const { line, count } of hits)
      excerpts.push({ file, lines: around(outline, line, 100, 20), weight: weight * (1 + count) });
  }
  return excerpts;
}

/** The files that hold the rarest terms, best first. */
async function search(
  { scratch, id, files }: Snapshot,
  terms: readonly string[],
  paths: readonly string[],
): Promise<string[]> {
  const scores = new Map<string, number>();
  for (const term of terms) {
    const { stdout } = await scratch.git(["grep", "-l", "-z", "-I", "-i", "-F", "-e", term, id], {
      allow: [1],
    });
    const holding = stdout
      .toString()
      .split("\0")
      .filter(Boolean)
      .map((hit) => hit.slice(id.length + 1));
    const titled = paths.filter((path) => path.toLowerCase().includes(term.toLowerCase()));
    for (const hits of [holding, titled]) {
      const rarity = Math.log((paths.length + 1) / hits.length);
      for (const path of hits) scores.set(path, (scores.get(path) ?? 0) + rarity);
    }
  }
  const weightOf = (path: string): number =>
    (NOT_THE_CODE.test(path) ? 0.5 : 1) / Math.sqrt(1 + (files.get(path)?.bytes ?? 0) / TYPICAL_BYTES);
  return [...scores]
    .map(([path, score]) => ({ path, score: score * weightOf(path) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_FOUND)
    .map(({ path }) => path);
}

/** Identifiers first, then the longest words, which are the likeliest to be rare. Those lose their endings. */
function termsOf(text: string): string[] {
  const words = text.match(/[\p{L}_][\p{L}\p{N}_]{3,60}/gu) ?? [];
  const identifiers = words.filter((word) => /_|\p{Ll}\p{Lu}/u.test(word) || text.includes(`\`${word}`));
  const stems = words
    .filter((word) => !FILLER.has(word.toLowerCase()))
    .toSorted((a, b) => b.length - a.length)
    .map((word) => word.toLowerCase().replace(/(?<=.{4})(?:ing|ied|ies|ed|es|s)$/, ""));
  return [...new Set([...identifiers, ...stems])].slice(0, MAX_TERMS);
}
