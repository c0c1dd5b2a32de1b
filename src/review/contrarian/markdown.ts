import { basename } from "node:path";
import { placeOf } from "../../lines.ts";
import { inline } from "../safe-text.ts";
import {
  allFindings,
  CATEGORIES,
  findingsIn,
  type JudgeFinding,
  type Opinion,
  type SecondOpinions,
} from "./opinion.ts";

/** Outside text on one line, where it can be neither a block's heading, a link nor HTML. Code spans are kept. */
export function literal(text: string): string {
  return inline(text)
    .split(/(`[^`]+`)/)
    .map((part, at) => (at % 2 === 1 ? part : part.replaceAll(/[\\`<[]/g, "\\$&")))
    .join("")
    .replaceAll(/\[(?=Judge [AB]\])/gi, "[\u2060");
}

const code = (text: string): string => literal(`\`${text.replaceAll("`", "'")}\``);

function lineFor({ id, place, text }: JudgeFinding): string {
  return `- **${id}** ${place ? `${code(placeOf(place.path, place))} ` : ""}${literal(text)}`;
}

/** One `[Judge B]` block, as both the caller and REPORT.md get it. */
export function blockFor(opinion: Opinion, facts: readonly string[] = []): string {
  const verdict = opinion.status === "FAILED" ? "FAILED" : opinion.exactitude.verdict;
  const heading = [
    `## [Judge B] ${literal(opinion.model)}`,
    [`Verdict: ${verdict}`, ...facts.map(literal)].join(" · "),
  ];
  if (opinion.status === "FAILED")
    return [...heading, `It gave no review: ${literal(opinion.error)}`].join("\n\n");
  const sections = CATEGORIES.flatMap((category) => {
    const points = findingsIn(opinion, category);
    return points.length > 0 ? [`### ${category}`, points.map(lineFor).join("\n")] : [];
  });
  return [...heading, ...sections, ...opinion.notes.map((note) => `Note: ${literal(note)}`)].join("\n\n");
}

export function renderOpinions({
  verdict,
  scope,
  convergence,
  reviews,
  unread,
  notes,
  report,
}: SecondOpinions): string {
  const hints = convergence.map(({ judges, of, members }) => {
    const lines = members.map(({ model, id }) => {
      const point = reviews
        .flatMap((review) => (review.model === model ? allFindings(review) : []))
        .find((one) => one.id === id);
      return `- ${literal(model)}, **${id}**${point ? `: ${literal(inline(point.text, 160))}` : ""}`;
    });
    return [`⚠ ${judges}/${of} judges:`, ...lines].join("\n");
  });
  const answerable = report && reviews.some((review) => allFindings(review).length > 0);
  return [
    `# Second opinion: ${verdict}`,
    `Scope: ${literal(scope)}.`,
    ...(unread.length > 0 ? [`Not read, so not known to be clean: ${unread.map(literal).join(", ")}.`] : []),
    ...notes.map((note) => `Note: ${literal(note)}`),
    ...hints,
    ...reviews.map((review) => blockFor(review)),
    ...(answerable
      ? [
          `To answer, add a \`## [Judge A]\` heading to ${basename(report)}, and under it a line for each finding: ` +
            "`- <id>: addressed`, `won't fix` or `disagree`, with your reason. Those are not raised again.",
        ]
      : []),
  ].join("\n\n");
}
