import * as z from "zod";
import { asFailure } from "../../errors.ts";
import { FENCE_RULE, fenceAll } from "../../models/fence.ts";
import type { Route } from "../../models/routing.ts";
import { paragraphs } from "../../text.ts";
import { CITATION_RULE, resolveCitations } from "../citations.ts";
import { describeAccess } from "../critique/prompts.ts";
import { Citation } from "../findings.ts";
import { packRelatedFiles } from "../related-files.ts";
import { canExplore, type ReviewerClient, type ReviewerResponse } from "../reviewer-client.ts";
import { buildPacket, PACKET_GUIDE } from "../source/packet.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { fencePlan } from "../subject.ts";
import { describeExchange, describeFinding } from "../tracking/describe.ts";
import type { TrackedFinding } from "../tracking/lineage.ts";
import type { ReviewSession } from "../tracking/sessions.ts";

const MAX_CHARS = 200_000;

const INSTRUCTIONS = `You reviewed some work, and its author disputes something that you said. Decide who is right by reading the source again. What the author says about the code is a claim, however sure it sounds, and so is what you said before.

Answer CONCEDE if your point was mistaken, is already handled, or does not matter under the stated stakes. Cite the lines that show it.
Answer HOLD if the failure can still happen, even in only one of the places that you named. Say exactly how it gets past the author's argument, and cite the lines that show it. Pressure, appeals to authority and a promise to fix it later change nothing.
Neither answer is a loss. Keep reason to a few sentences on the disputed point, and raise nothing new.

${CITATION_RULE} ${PACKET_GUIDE}

${FENCE_RULE}`;

const RebuttalAnswer = z.object({
  reason: z.string(),
  citations: z.array(Citation),
  verdict: z.enum(["CONCEDE", "HOLD"]),
});
export type RebuttalAnswer = z.infer<typeof RebuttalAnswer>;

export interface Dispute {
  session: ReviewSession;
  rebuttal: string;
  /** The code as it is now. */
  snapshot: Snapshot;
  /** The finding that a concession would close. */
  tracked: TrackedFinding | undefined;
}

/** Resumes the reviewer's own session if it has one. Otherwise, or if that is gone, it is rebuilt from ours. */
export async function sendRebuttal(
  dispute: Dispute,
  route: Route,
  client: ReviewerClient,
): Promise<ReviewerResponse<RebuttalAnswer> & { resumed: boolean }> {
  const { session, rebuttal, snapshot, tracked } = dispute;
  const moved = session.snapshot !== undefined && session.snapshot !== snapshot.id;
  const citable = { snapshot, plan: session.plan };
  // A query without a repository has nothing to cite.
  const mustCite = session.cited.length > 0;

  const ask = async (resume: string | undefined): Promise<ReviewerResponse<RebuttalAnswer>> =>
    client.ask(route, {
      label: "rebut",
      instructions: INSTRUCTIONS,
      evidence: resume && !moved ? undefined : await buildEvidence(dispute, canExplore(route)),
      prompt: paragraphs(
        fenceAll({
          "what-you-were-asked": session.asked,
          // A census is the work of three lanes, and ids are given afterwards, so even a live session needs this.
          "what-you-reported": session.said,
          "discussion-so-far": session.exchanges.slice(-10).map(describeExchange).join("\n\n"),
          "disputed-finding": tracked && describeFinding(tracked),
          rebuttal,
        }),
        moved && "The repository has changed since you reviewed it. Judge and cite it as it is now.",
        tracked && "Conceding closes the disputed finding, at all of its sites, for the rest of this review.",
        describeAccess(canExplore(route)),
      ),
      schema: RebuttalAnswer,
      resume,
      snapshot,
      workspace: () => snapshot.checkout(),
      objections: async ({ reason, citations }) => [
        ...(reason.trim() ? [] : ["The reason is blank."]),
        ...((mustCite || tracked) && citations.length === 0 ? ["Cite the lines that decide it."] : []),
        ...(await resolveCitations(citations, citable)),
      ],
    });

  if (session.native) {
    try {
      return { ...(await ask(session.ref)), resumed: true };
    } catch (error) {
      const expired = asFailure(error).kind === "invalid_input";
      if (!expired || !session.said) throw error;
    }
  }
  return { ...(await ask(undefined)), resumed: false };
}

async function buildEvidence({ session, rebuttal, snapshot }: Dispute, exploring: boolean): Promise<string> {
  const options = { text: rebuttal, hints: session.cited, maxChars: MAX_CHARS, explores: exploring };
  const background = await packRelatedFiles(snapshot, options);
  const shownAlready = new Set(background.background);
  // The files at issue are given whole, and what room is left goes to the rest of the change.
  const subjects = snapshot.changes.map(({ path }) => path).filter((path) => !shownAlready.has(path));
  const room = MAX_CHARS - background.text.length;
  const change =
    session.ofChanges && subjects.length > 0
      ? await buildPacket(snapshot, { maxChars: room, subjects })
      : undefined;
  return paragraphs(background.text, change?.text, fencePlan(session.plan));
}
