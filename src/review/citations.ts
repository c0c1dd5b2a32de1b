import { placeOf, splitLines } from "../lines.ts";
import { checkCitation, type Source } from "../quotes.ts";
import { type Citation, fileOf, IN_REPOSITORY } from "./findings.ts";
import type { Content, Text, Withheld } from "./source/read.ts";
import type { Snapshot } from "./source/snapshot.ts";

const PLAN = "plan";

/** Goes in the instructions of every prompt whose citations are checked here. */
export const CITATION_RULE =
  'A citation has a path ("repository/" and then the path from the repository\'s root, or "plan" for the plan), the first and last line, ' +
  "and a quote copied character for character from within those lines: one or two whole statements or sentences, with no ellipsis and no line numbers. " +
  "A program looks for every quote at the lines that you give, and rejects your whole reply if one is not there. " +
  "Cite only what you have read, never from memory. For something that is missing or was removed, cite the line that needs it.";

/** What may be cited. */
export interface Citable {
  snapshot: Pick<Snapshot, "files" | "read"> | undefined;
  plan?: string | undefined;
}

/** One sentence for each citation that does not resolve. Lines and quotes are never repaired. */
export async function resolveCitations(citations: readonly Citation[], citable: Citable): Promise<string[]> {
  return [...new Set((await findBadCitations(citations, citable)).values())];
}

/**
 * What is wrong with each citation that does not resolve. The path of each that does is set to its one spelling,
 * `plan` or `repository/<path>`. With `mendLines`, a quote that stands in one other place is moved there.
 */
export async function findBadCitations(
  citations: readonly Citation[],
  citable: Citable,
  mendLines = false,
): Promise<Map<Citation, string>> {
  const paths = citations.map(({ path }) => canonical(path, citable));
  const files = [...new Set(paths.flatMap((path) => fileOf(path) ?? []))];
  const contents = (await citable.snapshot?.read(files)) ?? new Map<string, Content>();
  const plan = citable.plan === undefined ? undefined : { lines: splitLines(citable.plan), regular: true };
  const sources = new Map<string, Source>();
  const problems = new Map<Citation, string>();
  for (const [index, citation] of citations.entries()) {
    const path = paths[index] ?? "";
    const content = path === PLAN ? plan : contents.get(fileOf(path) ?? "");
    const resolved = resolve({ ...citation, path }, content, sources, mendLines);
    if (typeof resolved === "string") problems.set(citation, resolved);
    else Object.assign(citation, resolved);
  }
  return problems;
}

/** The prefix may be left out, as packets show paths without it. */
function canonical(written: string, { snapshot, plan }: Citable): string {
  if (written === PLAN && plan !== undefined) return PLAN;
  const readings = [fileOf(written), written].flatMap((path) => (path ? [path.replace(/^\.\//, "")] : []));
  const spellings = readings.flatMap((path) => [path, path.normalize("NFC"), path.normalize("NFD")]);
  const found = spellings.find((path) => snapshot?.files.has(path));
  return found === undefined ? written : IN_REPOSITORY + found;
}

/** The citation, or what is wrong with it. `sources` keeps each file for the next, so that it is indexed once. */
function resolve(
  citation: Citation,
  content: Omit<Text, "unmasked"> | { withheld: Withheld } | undefined,
  sources: Map<string, Source>,
  mendLines: boolean,
): Citation | string {
  const { path, start_line, end_line } = citation;
  if (!content)
    return `${JSON.stringify(path)} is not a file of what is under review. Give the path from the repository's root.`;
  if ("withheld" in content) return `${path} is withheld (${content.withheld}) and cannot be cited.`;
  if (!content.regular) return `${path} is a link or a submodule and cannot be cited.`;
  const { lines } = content;
  const source = sources.get(path) ?? { path, lines };
  sources.set(path, source);
  const check = checkCitation(citation, [source]);
  if (mendLines) return check.ok ? check.citation : (check.corrected ?? check.message);
  if (start_line < 1 || end_line < start_line || end_line > lines.length) {
    return `${placeOf(path, citation)} does not exist: ${path} has lines 1 to ${lines.length}.`;
  }
  return check.ok ? citation : check.message;
}
