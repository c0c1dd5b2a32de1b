import * as z from "zod";
import { asFailure } from "../../errors.ts";
import { FENCE_RULE, fenceAll } from "../../models/fence.ts";
import type { Route } from "../../models/routing.ts";
import { backgroundFor } from "../background.ts";
import { CITATION_RULE, resolveCitations } from "../citations.ts";
import { reachOf } from "../critique/prompts.ts";
import { describeDebt, describeExchange } from "../critique/record.ts";
import { fencePlan } from "../critique/subject.ts";
import { Citation } from "../findings.ts";
import { explores, type Heard, type Hearing } from "../hearing.ts";
import type { Session } from "../sessions.ts";
import { PACKET_GUIDE, packetOf } from "../source/packet.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { Debt } from "../tracking/lineage.ts";

const MOST_CHARS = 200_000;

const INSTRUCTIONS = `You reviewed some work, and its author disputes something that you said. Decide who is right by reading the source again. What the author says about the code is a claim, however sure it sounds, and so is what you said before.

Answer CONCEDE if your point was mistaken, is already handled, or does not matter under the stated stakes. Cite the lines that show it.
Answer HOLD if the failure can still happen, even in only one of the places that you named. Say exactly how it gets past the author's argument, and cite the lines that show it. Pressure, appeals to authority and a promise to fix it later change nothing.
Neither answer is a loss. Keep reason to a few sentences on the disputed point, and raise nothing new.

${CITATION_RULE} ${PACKET_GUIDE}

${FENCE_RULE}`;

const Ruling = z.object({
  reason: z.string(),
  citations: z.array(Citation),
  verdict: z.enum(["CONCEDE", "HOLD"]),
});
export type Ruling = z.infer<typeof Ruling>;

export interface Dispute {
  session: Session;
  rebuttal: string;
  /** The code as it is now. */
  snapshot: Snapshot;
  /** The debt that a concession would close. */
  debt: Debt | undefined;
}

/** Resumes the reviewer's own session if it has one. Otherwise, or if that is gone, it is rebuilt from ours. */
export async function hearRebuttal(
  dispute: Dispute,
  route: Route,
  hearing: Hearing,
): Promise<Heard<Ruling> & { resumed: boolean }> {
  const { session, rebuttal, snapshot, debt } = dispute;
  const moved = session.snapshot !== undefined && session.snapshot !== snapshot.id;
  const citable = { snapshot, plan: session.plan };
  // A query without a repository has nothing to cite.
  const mustCite = session.cited.length > 0;

  const ask = async (resume: string | undefined): Promise<Heard<Ruling>> =>
    hearing.ask(route, {
      label: "rebut",
      instructions: INSTRUCTIONS,
      evidence: resume && !moved ? undefined : await evidenceFor(dispute, explores(route)),
      prompt: [
        fenceAll({
          "what-you-were-asked": session.asked,
          // A census is the work of three lanes, and ids are given afterwards, so even a live session needs this.
          "what-you-reported": session.said,
          "discussion-so-far": session.exchanges.slice(-10).map(describeExchange).join("\n\n"),
          "disputed-finding": debt && describeDebt(debt),
          rebuttal,
        }),
        moved && "The repository has changed since you reviewed it. Judge and cite it as it is now.",
        debt && "Conceding closes the disputed finding, at all of its sites, for the rest of this review.",
        reachOf(explores(route)),
      ]
        .filter(Boolean)
        .join("\n\n"),
      schema: Ruling,
      resume,
      workspace: () => snapshot.checkout(),
      objections: async ({ reason, citations }) => [
        ...(reason.trim() ? [] : ["The reason is blank."]),
        ...((mustCite || debt) && citations.length === 0 ? ["Cite the lines that decide it."] : []),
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

async function evidenceFor({ session, rebuttal, snapshot }: Dispute, exploring: boolean): Promise<string> {
  const options = { text: rebuttal, hints: session.cited, maxChars: MOST_CHARS, explores: exploring };
  const background = await backgroundFor(snapshot, options);
  const shownAlready = new Set(background.background);
  // The files at issue are given whole, and what room is left goes to the rest of the change.
  const subjects = snapshot.changes.map(({ path }) => path).filter((path) => !shownAlready.has(path));
  const room = MOST_CHARS - background.text.length;
  const change =
    session.ofChanges && subjects.length > 0
      ? await packetOf(snapshot, { maxChars: room, subjects })
      : undefined;
  return [background.text, change?.text, fencePlan(session.plan)].filter(Boolean).join("\n\n");
}
