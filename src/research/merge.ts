import * as z from "zod";
import type { Case } from "../evidence/check.ts";
import { groupBy } from "../lists.ts";
import { FENCE_RULE, fence } from "../models/fence.ts";
import type { Panel } from "../models/panel.ts";
import { siteOf } from "../web/sites.ts";
import type { Phase } from "./budget.ts";
import type { PageClaim } from "./claims.ts";
import { describePlan, type ResearchPlan } from "./plan.ts";

/** A statement to verify, with the claims that seem to make it and those that seem to deny it. */
export type Proposition = Case<PageClaim>;

const INSTRUCTIONS = `Several web pages were read for a question, and the claims that they make are numbered below. Sort them into groups, each of which makes one point. Judges will then check each group against the pages, so do not judge truth yourself.

- same: the numbers of claims that make the same point, in whatever words, even if one adds a detail that the others lack. Put first the one that says least, since it will stand for the group and each of the others must bear it out. Claims that give different figures, dates or versions do not make the same point.
- against: the numbers of claims that cannot be true if this group is. Give a dispute once, and not again from the other side.

A claim that stands alone is a group of one. Order the groups by how much they matter to the question, making sure that each sub-question with any evidence has a group near the top. Leave out claims that are beside the point.

${FENCE_RULE}`;

const Grouping = z.object({
  groups: z.array(z.object({ same: z.array(z.int()), against: z.array(z.int()) })),
});

const MAX_BACKING = 3;
const MAX_AGAINST = 2;

/** The `most` propositions that matter most. If the pass fails, only claims in the same words are merged. */
export async function merge(
  phase: Phase,
  panel: Panel,
  inquiry: ResearchPlan,
  claims: readonly PageClaim[],
  most: number,
): Promise<{ propositions: Proposition[]; distinct: number }> {
  const alike = [...groupBy(claims, wordingOf).values()];
  const listing = alike.map(([first], at) => `${at + 1}. ${first?.text.replaceAll(/\s+/g, " ")}`).join("\n");
  const prompt = [describePlan(inquiry), fence("claims", listing), `Give at most ${most} groups.`].join(
    "\n\n",
  );
  const { value } =
    alike.length > 1 ? await phase.ask(panel, { instructions: INSTRUCTIONS, prompt, schema: Grouping }) : {};
  const groups = value?.groups ?? alike.map((_, at) => ({ same: [at + 1], against: [] }));

  const placed = new Set<number>();
  let merged = 0;
  const propositions = groups.flatMap(({ same, against }): Proposition[] => {
    const members = [...new Set(same)].filter((number) => alike[number - 1] && !placed.has(number));
    const claimsOf = (numbers: readonly number[]): PageClaim[] =>
      numbers.flatMap((number) => alike[number - 1] ?? []);
    const backing = claimsOf(members);
    if (!backing[0]) return [];
    for (const number of members) placed.add(number);
    merged += members.length - 1;
    const opposed = claimsOf(against.filter((number) => !members.includes(number)));
    const passages = [...spread(backing, MAX_BACKING), ...spread(opposed, MAX_AGAINST)];
    return [{ statement: backing[0].text, passages }];
  });
  return { propositions: propositions.slice(0, most), distinct: alike.length - merged };
}

/** Ignores case, spacing and sentence punctuation. A sign or a decimal point is part of what is claimed. */
function wordingOf({ text }: PageClaim): string {
  return text
    .toLowerCase()
    .replaceAll(/[.,;:!?](?=\s|$)|["“”]/g, "")
    .replaceAll(/\s+/g, " ");
}

/** The first claim from each site, since more from one site prove no more. */
function spread(claims: readonly PageClaim[], most: number): PageClaim[] {
  const sites = claims.map(({ source }) => siteOf(source.url));
  return claims.filter((_, at) => sites.indexOf(sites[at] ?? "") === at).slice(0, most);
}
