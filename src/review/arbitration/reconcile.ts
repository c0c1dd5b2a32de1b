import { numberLines } from "../../lines.ts";
import { fence } from "../../models/fence.ts";
import { clip } from "../../text.ts";
import { askAll, type ReviewerClient } from "../reviewer-client.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { isNewTo, placeOfCitation, readLines, type VerifiedCitation } from "./citations.ts";
import { castVote, type Vote, type VoteInput } from "./vote.ts";

const AROUND = 3;
const MAX_LINE_CHARS = 1000;

/** With nothing new for one side, a second round could only test which of them gives way. */
export function canReconcile(votes: readonly Vote[]): boolean {
  const cited = votes
    .flatMap(({ verified }) => verified)
    .map((citation) => ("path" in citation ? { ...citation, quoted: citation } : citation));
  return votes.every(({ verified }) => cited.some((citation) => isNewTo(verified, citation)));
}

/** A second vote, in which each sees all that was cited, and nothing of who cited it or why. */
export async function reconcile(
  votes: readonly Vote[],
  voteInput: VoteInput,
  client: ReviewerClient,
): Promise<Vote[]> {
  const excerpts = await readExcerpts(
    votes.flatMap(({ verified }) => verified),
    voteInput.snapshot,
  );
  return askAll(votes, async (before) => {
    const after = await castVote(before.decider, voteInput, client, secondLook(before, excerpts));
    const owes = after.choice !== before.choice || before.doubt !== undefined;
    if (!owes || !after.decisive || isNewTo(before.verified, after.decisive)) return after;
    const why = before.doubt ? "Its first vote was unsubstantiated" : "It changed its choice";
    return { ...after, doubt: `${why}, and its decisive citation is nothing new to it.` };
  });
}

function secondLook({ decider, choice, verified, doubt }: Vote, excerpts: string): string {
  const label = decider.ballot.find(({ id }) => id === choice)?.label;
  const cited =
    verified.length > 0
      ? `, citing:\n${fence("cited-before", verified.map(placeOfCitation).join("\n"))}`
      : ".";
  return [
    `This is a second look. The first time, you chose ${label}${cited}`,
    "A program has copied out these places, which may bear on the decision. Some you did not cite.",
    excerpts,
    "Decide afresh. Keeping your choice and changing it are equally acceptable: follow the evidence. " +
      (doubt
        ? "Your first vote had no sound decisive citation, so whichever you choose"
        : "If you change it") +
      ", your decisive citation must quote a line or a page that you did not cite before.",
  ].join("\n\n");
}

/** In the order of their paths, with overlapping lines shown once. */
async function readExcerpts(verified: readonly VerifiedCitation[], snapshot: Snapshot): Promise<string> {
  const inFiles = verified.filter((citation) => "path" in citation);
  const parts: string[] = [];
  for (const path of [...new Set(inFiles.map((citation) => citation.path))].sort()) {
    const here = inFiles.filter((citation) => citation.path === path);
    const rows = (await readLines(snapshot, path)).flatMap((text, at) =>
      here.some(({ start_line, end_line }) => at + 1 >= start_line - AROUND && at + 1 <= end_line + AROUND)
        ? numberLines([text.length > MAX_LINE_CHARS ? clip(text, MAX_LINE_CHARS) : text], at + 1)
        : [],
    );
    parts.push(fence("excerpt", [`path: ${JSON.stringify(path)}`, ...rows].join("\n")));
  }
  const onPages = verified.flatMap((citation) =>
    "source" in citation ? `${placeOfCitation(citation)}\n${citation.quote}` : [],
  );
  return [...parts, ...[...new Set(onPages)].sort().map((text) => fence("excerpt", text))].join("\n\n");
}
