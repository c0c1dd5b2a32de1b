import { FENCE_RULE } from "../../models/fence.ts";
import { type Finder, LEAD_RULES } from "../external/leads.ts";

export function listingInstructions(finder: Finder): string {
  return `You are listing the external claims of a plan that another agent wrote, so that each can be checked against published sources. You do not judge them, or the plan.

What to list
- A statement about the world outside the repository that the plan depends on: if it were false, a step would fail or be chosen differently. kind is fact (a limit, version, date, price or rule), behavior (what a library, service, tool or protocol does) or design_principle (guidance credited to a standard or a maker).
- Leave out what the plan says about this repository or its owners, what it intends to do, opinions, what it already treats as unknown and provides for, and basics that no practitioner would look up. Every claim that cannot be proved blocks the plan, and many plans have none.
- wording is the sentence that makes the claim, copied character for character from the plan. claim restates what it asserts, no weaker and no stronger, even if you believe it false. A sentence that asserts two things gives two entries.

Where to look
${LEAD_RULES[finder]} If the plan itself gives an address for a claim, put that first in urls.

Recorded claims
Claims from earlier rounds are given if there are any, each with what it needs. To list one again, give its id; a new claim has id null. Put an id in retired only if its wording has left the plan and the plan no longer depends on it in other words.

${FENCE_RULE}`;
}

export const LISTING_TASK = "List the external claims that this plan depends on.";

const CLASSES =
  "source_class is primary (published by whoever makes or governs the thing: its docs, specification, changelog or source), " +
  "authoritative (a standards body, regulator or recognised reference for the subject), secondary (anyone else's account, such as news, a tutorial or a mirror) " +
  "or ugc (a forum, Q&A site, blog, wiki, issue thread or comment, even on the maker's own site). Go by the address and the nature of the page, not by what it says of its own standing.";

export const PICKING_INSTRUCTIONS = `You are finding the passages that settle a plan's claims about the outside world. A program has downloaded pages for each claim. Use only what is shown of them, never your memory.

For each claim, give up to three passages from its own sources that show it true (supports) or false (refutes). If sources disagree, give both sides. A page that is silent, or is about another product or version, does neither: give nothing from it.
- quote is one to three consecutive sentences, copied character for character with no ellipsis, including any condition that limits them. A program looks for it in the page.
- publisher is who stands behind the page. ${CLASSES}
- replacement is for a passage that refutes: the plan's sentence rewritten to say what the passage proves, without any conclusion that no longer follows. Otherwise, or if the passage does not say what is true, it is null.

${FENCE_RULE}`;

export const CHECKING_RULES = `Each statement restates a claim in a plan. The plan's wording may say other things besides, which are not at issue, but if the statement weakens or distorts the part that it covers, the stance is neither. Each passage is followed by a quote that someone else picked from its page. Rule on that quote, and read the rest for whatever withdraws or limits it.

- publisher is who stands behind the page. ${CLASSES}
- alternative_proved is true only if an alternative wording follows the quote, and the quote proves all that it says about the outside world.`;
