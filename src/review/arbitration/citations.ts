import { type LineRange, placeOf } from "../../lines.ts";
import { checkCitation } from "../../quotes.ts";
import { resolveCitations } from "../citations.ts";
import { findOnPage, type Source } from "../external/sources.ts";
import { type Citation, fileOf } from "../findings.ts";
import type { Snapshot } from "../source/snapshot.ts";

export const SOURCE = "SOURCE:";
export const MAX_CITED_LINES = 40;

/** A citation whose quote was found. */
export type VerifiedCitation =
  | (LineRange & {
      /** From the repository's root. */
      path: string;
      quote: string;
      /** Just the lines that the quote covers. */
      quoted: LineRange;
    })
  | { source: Source; quote: string };

export interface VoteSources {
  snapshot: Snapshot;
  sources: readonly Source[];
}

/** What a citation points to, or a sentence on why it points to nothing. */
export async function verifyCitation(
  cited: Citation,
  { snapshot, sources }: VoteSources,
): Promise<VerifiedCitation | string> {
  const { quote, start_line, end_line } = cited;
  if (cited.path.startsWith(SOURCE)) {
    const source = sources.find(({ id }) => id === cited.path.slice(SOURCE.length).trim());
    if (!source) return `${JSON.stringify(cited.path)} is not among the sources.`;
    return findOnPage(source, quote)
      ? { source, quote }
      : `The quote for ${cited.path} is not on that page, or is too short to prove anything.`;
  }
  const citation = { ...cited };
  const [problem] = await resolveCitations([citation], { snapshot });
  if (problem) return problem;
  if (end_line - start_line >= MAX_CITED_LINES)
    return `${placeOf(citation.path, citation)} is more than ${MAX_CITED_LINES} lines. Cite the part that matters.`;
  const path = fileOf(citation.path) ?? "";
  const check = checkCitation({ ...citation, path }, [{ path, lines: await readLines(snapshot, path) }]);
  return check.ok ? { path, start_line, end_line, quote, quoted: check.citation } : check.message;
}

export async function readLines(snapshot: Snapshot, path: string): Promise<string[]> {
  const content = (await snapshot.read([path])).get(path);
  return content && "lines" in content ? content.lines : [];
}

export function placeOfCitation(citation: VerifiedCitation): string {
  return "source" in citation ? SOURCE + citation.source.id : placeOf(citation.path, citation);
}

/** Whether the quote of `citation` reaches a line, or a page, that none of `known` cites. */
export function isNewTo(known: readonly VerifiedCitation[], citation: VerifiedCitation): boolean {
  if ("source" in citation) return !known.some((each) => "source" in each && each.source === citation.source);
  const ranges = known.flatMap((each) => ("path" in each && each.path === citation.path ? [each] : []));
  for (let line = citation.quoted.start_line; line <= citation.quoted.end_line; line++) {
    if (!ranges.some(({ start_line, end_line }) => start_line <= line && line <= end_line)) return true;
  }
  return false;
}
