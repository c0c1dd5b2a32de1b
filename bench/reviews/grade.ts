import * as z from "zod";
import { sha256 } from "../../src/hash.ts";
import { FENCE_RULE, fenceAll } from "../../src/models/fence.ts";
import type { Panel } from "../../src/models/panel.ts";
import type { Severity } from "../../src/review/findings.ts";
import type { Bug } from "./changes.ts";

export interface Finding {
  severity: Severity;
  title: string;
  detail: string;
}

const INSTRUCTIONS = `A code change brought in a bug that was later fixed. You are given that bug, and numbered findings from reviews of the change. Say of each finding whether it names that bug.

It does if it points to the same cause, or to the same failure in the same code, so that an author who acted on it would fix the bug. Its wording and its example may differ, and it may raise other matters too. It does not if it is about another problem in the same place, or is so general that the author would still have to discover the bug. Judge each finding by itself: several may name the bug, or none.

${FENCE_RULE}`;

const Grades = z.object({
  grades: z.array(z.object({ finding: z.int(), reason: z.string(), names_the_bug: z.boolean() })),
});

const wordsOf = ({ title, detail }: Finding): string => `${title}\n${detail}`;

/** Those of `findings` that name the bug. The grader sees each wording once, shuffled, with no source or severity. */
export async function naming(bug: Bug, findings: Finding[], panel: Panel): Promise<Finding[]> {
  if (findings.length === 0) return [];
  const texts = [...new Set(findings.map(wordsOf))].sort((a, b) => sha256(a).localeCompare(sha256(b)));
  const { value } = await panel.ask({
    instructions: INSTRUCTIONS,
    prompt: fenceAll({
      bug: `In ${bug.path}, at ${bug.place}: ${bug.description}`,
      findings: texts.map((text, at) => `${at + 1}. ${text}`).join("\n\n"),
    }),
    schema: Grades,
    retry: true,
    violation: ({ grades }) =>
      grades.length === texts.length && grades.every(({ finding }, at) => finding === at + 1)
        ? undefined
        : `Grade each of the findings 1 to ${texts.length} once, in order.`,
  });
  return findings.filter((finding) => value.grades[texts.indexOf(wordsOf(finding))].names_the_bug);
}
