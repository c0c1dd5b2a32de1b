import * as z from "zod";
import { asFailure } from "../../errors.ts";
import { FENCE_RULE, fence, fenceAll } from "../../models/fence.ts";
import type { Route } from "../../models/routing.ts";
import { paragraphs } from "../../text.ts";
import type { Mode } from "../findings.ts";
import { canExplore, type ReviewerClient } from "../reviewer-client.ts";
import { PACKET_GUIDE } from "../source/packet.ts";
import type { ReviewContext } from "../subject.ts";
import { buildCheckedDiff, type CheckedDiff } from "./diff.ts";
import { applyEdits, Edit, openPlan, openRepository, PLAN_FILE } from "./edits.ts";
import type { Proposal } from "./result.ts";
import type { PatchTarget } from "./targets.ts";

const MAX_EDITS = 100;

const Draft = z.object({
  edits: z.array(Edit),
  addresses: z.array(z.string()),
  skipped: z.array(z.object({ id: z.string(), reason: z.string() })),
  summary: z.string(),
});
type Draft = z.infer<typeof Draft>;

const SCOPE: Record<Mode, string> = {
  branch:
    "path is from the repository's root. To create a file, give an empty old_text; to delete one, an empty old_text and null for new_text. " +
    "Follow the style of the code around, and mend or add a test where the project has tests for that code.",
  plan:
    `Edit only the plan, whose path is ${PLAN_FILE}. Keep its voice, and carry a correction through to every step that rests on it. ` +
    "For a refuted claim, say only what the quoted source proves. For an unverified one, remove the sentence and make the plan work whether or not it is true. Add no new claim about the outside world.",
};

const instructionsFor = (
  mode: Mode,
): string => `A review of another agent's work is over, and you are drafting a patch for what blocks it. The author will read your patch and decide. Nothing you write changes the verdict, and nobody has run it, so do not say that it is tested.

- Make the smallest change that removes each blocker at every place where it occurs. Change nothing else.
- Each edit replaces old_text with new_text in one file. Copy old_text character for character, with its indentation and without the line numbers or diff marks that are shown, and make it just long enough to occur once in the file. Edits are made in order, and a program rejects the whole patch if one does not fit.
- A line with a mask, such as [masked:password], cannot be changed, moved or removed, and no edit may add a mask, a key or a password. Skip a blocker that needs this, and tell the author what to change.
- ${SCOPE[mode]}
- Put each blocker's id either in addresses, if your edits remove it, or in skipped with the reason. Skip one that needs a decision of the author's or a file that you cannot see; no edit is better than a guess.
- summary says in a sentence or two what the patch does, and what the author should check.

${PACKET_GUIDE}

${FENCE_RULE}`;

export interface DraftInput {
  reviewContext: ReviewContext;
  targets: readonly PatchTarget[];
  stakes: string | undefined;
  /** A plan under review, exactly as its author has it. */
  planSource: string | undefined;
}

/** Asks for edits, and makes a diff of them. It throws if the reviewer cannot be reached. */
export async function draftPatch(input: DraftInput, route: Route, client: ReviewerClient): Promise<Proposal> {
  const { subject, evidence } = input.reviewContext;
  const reach = canExplore(route)
    ? "Your working folder is a read-only copy of the repository. Open each file before you edit it."
    : "You can see only what is given here.";
  let proven: CheckedDiff | undefined;
  try {
    const { value } = await client.ask(route, {
      label: "proposal",
      instructions: instructionsFor(subject.mode),
      evidence: paragraphs(
        evidence,
        fenceAll({ stakes: input.stakes, ...subject.remarks }),
        fence("blockers", input.targets.map(({ text }) => text).join("\n\n")),
      ),
      prompt: `Draft the patch for these blockers. ${reach}`,
      schema: Draft,
      workspace: () => subject.snapshot.checkout(),
      async objections(draft) {
        const built = await build(draft, input);
        proven = built.proven;
        return [...built.problems, ...misfiled(draft, input.targets)];
      },
    });
    const { summary, addresses, skipped } = value;
    if (!proven) return { status: "DECLINED", reason: "The reviewer offered no edit.", summary, skipped };
    const source =
      input.planSource === undefined
        ? `commit ${subject.snapshot.head?.slice(0, 10)}`
        : "the plan as reviewed";
    const { diff, flags } = proven;
    const how =
      flags.length > 0
        ? ` with git apply ${flags.join(" ")}, as it leaves out a secret next to a change`
        : "";
    const reason = `It applies to ${source}${how}, and has been neither applied nor tested.`;
    return { status: "PROPOSED", reason, summary, addresses, skipped, diff };
  } catch (error) {
    const { kind, message } = asFailure(error);
    if (kind !== "validation_failure") throw error;
    return { status: "REJECTED", reason: message };
  }
}

async function build(
  { edits }: Draft,
  { reviewContext, planSource }: DraftInput,
): Promise<{ proven?: CheckedDiff; problems: string[] }> {
  if (edits.length === 0) return { problems: [] };
  if (edits.length > MAX_EDITS)
    return { problems: [`Give at most ${MAX_EDITS} edits, and skip what does not fit.`] };
  const { snapshot } = reviewContext.subject;
  const ofPlan = planSource !== undefined;
  const { rewrites, problems } = await applyEdits(
    edits,
    ofPlan ? openPlan(planSource) : openRepository(snapshot),
  );
  if (problems.length > 0) return { problems };
  if (rewrites.length === 0) return { problems: ["The edits change nothing."] };
  if (ofPlan && rewrites.some(({ after }) => !after?.trim()))
    return { problems: ["The plan cannot be deleted."] };
  const proof = await buildCheckedDiff(snapshot.scratch, ofPlan ? undefined : snapshot.id, rewrites);
  return "diff" in proof ? { proven: proof, problems: [] } : { problems: [proof.problem] };
}

function misfiled({ edits, addresses, skipped }: Draft, targets: readonly PatchTarget[]): string[] {
  const filed = [...addresses, ...skipped.map(({ id }) => id)];
  const ids = targets.map(({ id }) => id);
  const problems: [boolean, string][] = [
    [
      filed.length !== ids.length || !ids.every((id) => filed.includes(id)),
      `addresses and skipped together must hold exactly these ids, once each: ${ids.join(", ")}.`,
    ],
    [edits.length > 0 !== addresses.length > 0, "Give edits if you address a blocker, and only then."],
  ];
  return problems.flatMap(([found, problem]) => (found ? problem : []));
}
