import { splitLines } from "../../evidence/lines.ts";
import { CATEGORIES, type Category } from "./opinion.ts";

export interface Raised {
  id: string;
  category: Category;
  path: string | undefined;
  text: string;
}

/** What REPORT.md holds. */
export interface Dialogue {
  reviews: { model: string; verdict: string; findings: Raised[] }[];
  /** The last word on each finding that Judge A has closed. */
  settled: Map<string, { mark: string; line: string }>;
  /** The text of Judge A's blocks, oldest first. */
  replies: string[];
}

const BLOCK = /^(?:#{1,6} {0,4})?\*{0,2}\[Judge ([AB])\]\*{0,2}(.*)/i;
const FINDING = /^- \*\*([0-9a-f]{6})\*\* (?:`([^`]+):\d+(?:-\d+)?` )?(.*)/;
const MARK = /(?<!\b(?:not|partly|partially|be|never|yet) |n['’]t )\b(addressed|won['’]?t[ -]?fix|disagree)/i;

/** Reads our own blocks exactly, and Judge A's as people and agents write them. */
export function parseDialogue(text: string): Dialogue {
  const dialogue: Dialogue = { reviews: [], settled: new Map(), replies: [] };
  const known = new Set<string>();
  let speaker: string | undefined;
  let category: Category = "exactitude";
  for (const line of splitLines(text).map((one) => one.trim())) {
    const [, opener, rest = ""] = BLOCK.exec(line) ?? [];
    speaker = opener?.toUpperCase() ?? speaker;
    if (opener && speaker === "B")
      dialogue.reviews.push({ model: rest.trim(), verdict: "unknown", findings: [] });
    if (opener && speaker === "A") dialogue.replies.push("");
    const review = dialogue.reviews.at(-1);

    if (speaker === "B" && review) {
      review.verdict = /^Verdict: (\w+)/.exec(line)?.[1] ?? review.verdict;
      category = CATEGORIES.find((name) => line === `### ${name}`) ?? category;
      const [, id, path, said = ""] = FINDING.exec(line) ?? [];
      if (id) review.findings.push({ id, category, path, text: said });
      if (id) known.add(id);
    } else if (speaker === "A" && line) {
      dialogue.replies.push(`${dialogue.replies.pop() ?? ""}${opener ? rest.trim() : line}\n`);
      readAnswers(line, known, dialogue.settled);
    }
  }
  return dialogue;
}

/** One line may answer several findings, alike (`a, b: addressed`) or not (`a: addressed; b: later`). */
function readAnswers(line: string, known: ReadonlySet<string>, settled: Dialogue["settled"]): void {
  for (const clause of line.split(/[;.] (?=\W{0,3}[0-9a-f]{6}\b)/i)) {
    const ids = (clause.toLowerCase().match(/\b[0-9a-f]{6}\b/g) ?? []).filter((id) => known.has(id));
    const mark = MARK.exec(clause)?.[1]?.toLowerCase();
    for (const id of ids) {
      if (mark) settled.set(id, { mark: mark.startsWith("won") ? "won't fix" : mark, line: clause });
      else if (/\breopen|\bnot (?:yet )?addressed/i.test(clause)) settled.delete(id);
    }
  }
}

/** Each finding once, in its latest wording, oldest first. */
export function raisedIn({ reviews }: Dialogue): Raised[] {
  return [...new Map(reviews.flatMap(({ findings }) => findings).map((one) => [one.id, one])).values()];
}
