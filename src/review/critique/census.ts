import * as z from "zod";
import { sha256 } from "../../hash.ts";
import { fenceAll } from "../../models/fence.ts";
import type { Route } from "../../models/routing.ts";
import { bySeverity, gravest, SEVERITIES, sitesOf } from "../findings.ts";
import {
  askAll,
  modelAt,
  type Question,
  type ReviewerClient,
  type ReviewerResponse,
} from "../reviewer-client.ts";
import { describeFinding } from "../tracking/describe.ts";
import { findClass, findFinding, findingOfClass, type Lineage } from "../tracking/lineage.ts";
import type { LineageStore } from "../tracking/lineage-store.ts";
import { Reply, type ReportedFinding } from "../tracking/reply.ts";
import { LANES, type Lane, MERGE_INSTRUCTIONS } from "./prompts.ts";

export interface CensusInput {
  state: Lineage;
  artifact: string;
  route: Route;
  questionFor(lane: Lane, seat: number): Question<Reply>;
}

const SavedLane = z.object({ value: Reply, model: z.string(), session: z.string().optional() });

const Merge = z.object({
  groups: z.array(
    z.object({ labels: z.array(z.string()), title: z.string(), detail: z.string(), remedy: z.string() }),
  ),
});
type Group = z.infer<typeof Merge>["groups"][number];

/** The lanes as one reply. It speaks in the session of the lane with the gravest finding, which a rebuttal is likeliest to be about. */
export async function runCensus(
  census: CensusInput,
  client: ReviewerClient,
  lineageStore: LineageStore,
): Promise<ReviewerResponse<Reply> & { reused: number }> {
  let reused = 0;

  async function runLane(lane: Lane, seat: number): Promise<ReviewerResponse<Reply>> {
    const question = census.questionFor(lane, seat);
    const { artifact, route } = census;
    const asked = [
      artifact,
      modelAt(route, seat)?.name,
      route.effort,
      question.instructions,
      question.evidence,
      question.prompt,
    ];
    const fingerprint = sha256(JSON.stringify(asked));
    const saved = SavedLane.safeParse(await lineageStore.savedLane(lane, fingerprint)).data;
    if (saved) reused++;
    const response = saved ?? (await client.ask(route, question, seat));
    if (!saved) await lineageStore.saveLane(lane, fingerprint, response);
    return { ...response, value: ownedBy(lane, response.value) };
  }

  const lanes = await askAll(LANES[census.state.mode], runLane);
  const rank = ({ value }: ReviewerResponse<Reply>): number =>
    Math.min(SEVERITIES.length, ...value.findings.map(({ severity }) => SEVERITIES.indexOf(severity)));
  const speaker = lanes.reduce((best, lane) => (rank(lane) < rank(best) ? lane : best));
  const replies = lanes.map(({ value }) => value);
  const value: Reply = {
    strengths: [...new Set(replies.flatMap(({ strengths }) => strengths.slice(0, 2)))],
    findings: await mergeLanes(replies, census, client),
    new_classes: replies.flatMap((reply) => reply.new_classes),
    closed_findings: replies.flatMap((reply) => reply.closed_findings),
    satisfied_classes: replies.flatMap((reply) => reply.satisfied_classes),
    files_read: replies.flatMap((reply) => reply.files_read),
  };
  return { ...speaker, value, reused };
}

/** Keeps one lane's class keys apart from another's, and leaves closing to the lane that was asked to assess. */
function ownedBy(lane: Lane, reply: Reply): Reply {
  const keys = new Set(reply.new_classes.map(({ key }) => key));
  return {
    ...reply,
    ...(lane !== "integrity" && { closed_findings: [], satisfied_classes: [] }),
    new_classes: reply.new_classes.map((proposal) => ({ ...proposal, key: `${lane}/${proposal.key}` })),
    findings: reply.findings.map((finding) =>
      finding.class !== null && keys.has(finding.class)
        ? { ...finding, class: `${lane}/${finding.class}` }
        : finding,
    ),
  };
}

/** The model only says which findings are one. Code joins them, so none can be dropped or downgraded. */
async function mergeLanes(
  replies: readonly Reply[],
  { state, route }: CensusInput,
  client: ReviewerClient,
): Promise<ReportedFinding[]> {
  const all = replies.flatMap(({ findings }) => findings).sort(bySeverity);
  if (replies.filter(({ findings }) => findings.length > 0).length < 2) return all;
  const proposals = replies.flatMap((reply) => reply.new_classes);
  const proposalOf = (finding: ReportedFinding): Reply["new_classes"][number] | undefined =>
    proposals.find(({ key }) => key === finding.class);
  const recordOf = (finding: ReportedFinding): string | undefined =>
    finding.id ??
    finding.challenges ??
    findingOfClass(state, proposalOf(finding)?.replaces ?? finding.class)?.id;
  const labelled = new Map(all.map((finding, index) => [`L${index + 1}`, finding]));
  const membersOf = ({ labels }: Group): ReportedFinding[] =>
    all.filter((_, index) => labels.includes(`L${index + 1}`));

  const listing = [...labelled].map(([id, finding]) => {
    const rule = (proposalOf(finding) ?? findClass(state, finding.class))?.invariant;
    const record = recordOf(finding);
    return [
      describeFinding({ ...finding, id }),
      rule && `Rule: ${rule}`,
      record && `Tied to record: ${record}`,
    ]
      .filter(Boolean)
      .join("\n");
  });
  const { value } = await client.ask(route, {
    label: "merge",
    instructions: MERGE_INSTRUCTIONS,
    prompt: fenceAll({ findings: listing.join("\n\n") }),
    schema: Merge,
    objections({ groups }) {
      const labels = groups.flatMap((group) => group.labels);
      const mixed = groups.filter(
        (group) => new Set(membersOf(group).flatMap((member) => recordOf(member) ?? [])).size > 1,
      );
      const blank = groups.filter(({ title, detail, remedy }) =>
        [title, detail, remedy].some((text) => !text.trim()),
      );
      return [
        ...labels.filter((label) => !labelled.has(label)).map((label) => `${label} is not a label.`),
        ...labels
          .filter((label, index) => labels.indexOf(label) < index)
          .map((label) => `${label} is listed twice.`),
        ...mixed.map((group) => `${group.labels.join(", ")} are tied to different records.`),
        ...blank.map((group) => `The group ${group.labels.join(", ")} needs a title, a detail and a remedy.`),
      ];
    },
  });

  return all.flatMap((finding) => {
    const group = value.groups.find((candidate) => membersOf(candidate).includes(finding));
    const members = group ? membersOf(group) : [];
    if (!group || members.length < 2) return [finding];
    if (finding !== members[0]) return [];
    const id = members.map(recordOf).find(Boolean) ?? null;
    const replacing = members.find((member) => proposalOf(member)?.replaces)?.class;
    return {
      ...finding,
      title: group.title,
      detail: group.detail,
      remedy: group.remedy,
      severity: gravest(finding.severity, ...members.map(({ severity }) => severity)),
      citations: sitesOf(members),
      id,
      class:
        replacing ?? findFinding(state, id)?.classId ?? members.find((member) => member.class)?.class ?? null,
    };
  });
}
