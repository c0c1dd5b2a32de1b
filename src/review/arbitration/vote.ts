import * as z from "zod";
import { FENCE_RULE } from "../../models/fence.ts";
import { paragraphs } from "../../text.ts";
import { CITATION_RULE } from "../citations.ts";
import { Citation } from "../findings.ts";
import { canExplore, type ReviewerClient } from "../reviewer-client.ts";
import { PACKET_GUIDE } from "../source/packet.ts";
import {
  MAX_CITED_LINES,
  SOURCE,
  type VerifiedCitation,
  type VoteSources,
  verifyCitation,
} from "./citations.ts";
import { AUTHORITIES, RISKS } from "./constants.ts";
import type { Decider } from "./deciders.ts";
import { type Framing, showFraming } from "./framing.ts";

const MAX_OTHERS = 3;

const INSTRUCTIONS = `Decide a question about a repository by choosing one of the options given. Their order and labels are random and mean nothing. What an option says of itself is a claim: test it against the code and any captured pages. Code outranks comments, docs and commit subjects. Judge by the stakes given, and not by a larger or more hostile world.

rationale: what each option would mean here and what settles it, in a short paragraph.
decisive: the one citation that most makes your choice better than the others, not merely one on the subject. If nothing that you can cite supports your choice, give null: that is better than a citation for show. others: up to ${MAX_OTHERS} more.
source_check: null unless decisive cites a captured page. Then say whether its publisher is an authority on the matter (the maker or the standards body), whether the quote by itself entails the fact that you rely on, and whether that fact applies to this repository and its versions.
choice: the label of the best option given. Choose one even if you also propose a better.
risk: the worst harm from carrying out your choice as it is stated, within the stakes. NONE; MINOR if it can be lived with or easily mended; MAJOR if it must be dealt with before going ahead; FATAL if the option cannot work. MAJOR and FATAL stop the work. Say what the harm is in risk_reason, which is empty for NONE.
authority: human-owner if the choice turns on what only the project's owner can settle, such as product aims, spending, legal exposure or appetite for risk. Otherwise technical.
better_option: null, unless a different course is clearly better than every option given. Then state it so that it stands alone. This sends the question back to be asked again, so never use it for a refinement of your choice.

${CITATION_RULE} A citation spans at most ${MAX_CITED_LINES} lines. ${PACKET_GUIDE}
A captured page has no line numbers: cite it with a path such as "${SOURCE}S1", 0 for both lines, and a quote from it. A page where anyone can write cannot be decisive.

${FENCE_RULE}`;

const VoteAnswer = z.object({
  rationale: z.string(),
  decisive: Citation.nullable(),
  others: z.array(Citation),
  source_check: z
    .object({ authoritative: z.boolean(), entails: z.boolean(), relevant: z.boolean() })
    .nullable(),
  choice: z.string(),
  risk: z.enum(RISKS),
  risk_reason: z.string(),
  authority: z.enum(AUTHORITIES),
  better_option: z.string().nullable(),
});
type VoteAnswer = z.infer<typeof VoteAnswer>;

export interface Vote extends Pick<VoteAnswer, "rationale" | "risk" | "risk_reason" | "authority"> {
  decider: Decider;
  /** The option's id. */
  choice: string;
  better_option: string | undefined;
  decisive: VerifiedCitation | undefined;
  /** Every citation that resolved, the decisive one first. */
  verified: VerifiedCitation[];
  /** What was wrong with each that did not. */
  miscited: string[];
  /** Why the vote is not substantiated, if it is not. */
  doubt: string | undefined;
}

export interface VoteInput extends VoteSources {
  framing: Framing;
  /** The repository and the captured pages, the same for both deciders. */
  evidence: string;
}

/** One cold vote. `secondLook` is added to the prompt in the second round. */
export async function castVote(
  decider: Decider,
  voteInput: VoteInput,
  client: ReviewerClient,
  secondLook?: string,
): Promise<Vote> {
  const { route, ballot } = decider;
  const reach = canExplore(route)
    ? "Your working folder is a read-only copy of the repository. Search it and open whatever you need."
    : "You can see only what is given here. Do not assume what an unseen file holds.";
  const { value } = await client.ask(route, {
    label: secondLook ? "reconcile" : "vote",
    instructions: INSTRUCTIONS,
    evidence: voteInput.evidence,
    prompt: paragraphs(showFraming(voteInput.framing, ballot), reach, secondLook),
    schema: VoteAnswer.extend({ choice: z.enum(ballot.map(({ label }) => label)) }),
    workspace: () => voteInput.snapshot.checkout(),
    // A vote that is still miscited after its retry is a vote all the same. Those citations count for nothing.
    objections: async (answer, retried) => [
      ...flawsIn(answer),
      ...(retried ? [] : (await read(answer, decider, voteInput)).miscited),
    ],
  });
  return read(value, decider, voteInput);
}

function flawsIn({ rationale, others, risk, risk_reason }: VoteAnswer): string[] {
  return [
    ...(rationale.trim() ? [] : ["rationale is blank."]),
    ...(others.length > MAX_OTHERS ? [`others may hold at most ${MAX_OTHERS} citations.`] : []),
    ...(risk !== "NONE" && !risk_reason.trim()
      ? [`risk is ${risk}, so risk_reason must say what the harm is.`]
      : []),
  ];
}

async function read(answer: VoteAnswer, decider: Decider, voteInput: VoteInput): Promise<Vote> {
  const { ballot } = decider;
  const withIds = (text: string): string =>
    text.replaceAll(/OPT-[\da-f]{8}/g, (found) => ballot.find(({ label }) => label === found)?.id ?? found);
  const [first, ...others] = await Promise.all(
    [answer.decisive, ...answer.others.slice(0, MAX_OTHERS)].map(
      async (cited) => cited && verifyCitation(cited, voteInput),
    ),
  );
  const all = [first, ...others].flatMap((citation) => citation ?? []);
  const better = answer.better_option?.trim() ?? "";
  return {
    decider,
    choice: withIds(answer.choice),
    rationale: withIds(answer.rationale),
    risk: answer.risk,
    risk_reason: withIds(answer.risk_reason),
    authority: answer.authority,
    // Models that are not held to the schema often spell null as a word.
    better_option: /^(?:none|null|n\/a)?\.?$/i.test(better) ? undefined : withIds(better),
    decisive: first && typeof first !== "string" ? first : undefined,
    verified: all.filter((citation) => typeof citation !== "string"),
    miscited: all.filter((citation) => typeof citation === "string"),
    doubt: doubtAbout(first, answer),
  };
}

function doubtAbout(
  decisive: VerifiedCitation | string | null | undefined,
  { source_check }: VoteAnswer,
): string | undefined {
  if (!decisive) return "It cites nothing as decisive.";
  if (typeof decisive === "string") return decisive;
  if (!("source" in decisive)) return undefined;
  if (decisive.source.userContent) return "Its decisive source is a site where anyone can write.";
  const { authoritative, entails, relevant } = source_check ?? {};
  return authoritative && entails && relevant
    ? undefined
    : "It did not affirm that its decisive source is authoritative, entails the point and is relevant.";
}
