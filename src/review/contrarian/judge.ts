import { asFailure, describeFailure, type Failure } from "../../errors.ts";
import { sumOf } from "../../lists.ts";
import type { ModelSpec } from "../../models/spec.ts";
import type { Effort } from "../../settings/sections/models.ts";
import { clip, someOf } from "../../text.ts";
import { blocks, bySeverity, type Finding, fileOf } from "../findings.ts";
import { reviewOnce } from "../one-pass.ts";
import type { ReviewerClient } from "../reviewer-client.ts";
import { inline } from "../safe-text.ts";
import type { Packet } from "../source/packet.ts";
import type { Subject } from "../subject.ts";
import { briefingFor, ReportedFinding, STAKES } from "./briefing.ts";
import { type Dialogue, raisedIn } from "./dialogue.ts";
import { idsFor } from "./ids.ts";
import type { Category, CompletedOpinion, JudgeFinding } from "./opinion.ts";

export interface Judge {
  spec: ModelSpec;
  effort: Effort | undefined;
  client: ReviewerClient;
}

export interface JudgeInput {
  subject: Subject;
  parts: readonly Packet[];
  rubric: string;
  dialogue: Dialogue;
}

const LISTS: Record<Finding["kind"], Category> = {
  defect: "exactitude",
  gap: "missing",
  risk: "premises",
  improvement: "alternatives",
};

/** Has one judge read every part. It fails only if no part was finished. */
export async function askJudge(
  { spec, effort, client }: Judge,
  { subject, parts, rubric, dialogue }: JudgeInput,
): Promise<CompletedOpinion | Failure> {
  const endings = await Promise.allSettled(
    parts.map((packet) =>
      reviewOnce(
        { subject, packet, evidence: packet.text, unsent: [] },
        {
          schema: ReportedFinding,
          stakes: STAKES,
          briefing: briefingFor(rubric, dialogue, packet.shown),
          quick: true,
        },
        { models: [spec], effort },
        client,
      ),
    ),
  );
  const passes = endings.flatMap((ending) => (ending.status === "fulfilled" ? ending.value.value : []));
  const [failure] = endings.flatMap((ending) =>
    ending.status === "rejected" ? asFailure(ending.reason) : [],
  );
  if (failure && passes.length === 0) return failure;

  const reported = passes
    .flatMap(({ findings }) => findings)
    .sort(bySeverity)
    .map(asDialogue);
  const ids = idsFor(reported, raisedIn(dialogue));
  const findings = reported
    .map((finding, at) => ({ ...finding, id: ids[at] ?? "" }))
    .filter(({ id }, at) => ids.indexOf(id) === at);
  const listed = (wanted: Category): JudgeFinding[] =>
    findings
      .filter(({ id, category }) => category === wanted && !dialogue.settled.has(id))
      .map(({ id, severity, text, topic, place }) => ({ id, severity, text, topic, place }));
  const wrong = listed("exactitude");
  const fails = wrong.some(({ severity }) => blocks(severity));
  const settled = findings.flatMap(({ id }) => (dialogue.settled.has(id) ? id : []));
  const unread = parts.flatMap(({ shown }, at) => (endings[at]?.status === "fulfilled" ? [] : shown));
  const unfounded = sumOf(passes, (pass) => pass.unfounded);
  return {
    model: spec.name,
    status: "done",
    exactitude: { verdict: fails ? "fail" : wrong.length > 0 ? "warn" : "ok", findings: wrong },
    missing: listed("missing"),
    premises: listed("premises"),
    alternatives: listed("alternatives"),
    notes: [
      ...(failure ? [`It did not review ${someOf(unread, 10)}: ${describeFailure(failure)}`] : []),
      ...(settled.length > 0 ? [`Already settled, and so left out: ${settled.join(", ")}.`] : []),
      ...(unfounded > 0 ? [`Findings left out because their quotes are not in the code: ${unfounded}.`] : []),
    ],
    unread: unread.slice(0, 20),
  };
}

/** A finding as the dialogue has it: one line, at one place, in one list. Whatever blocks is in the first list. */
function asDialogue({
  severity,
  kind,
  title,
  detail,
  remedy,
  citations: [site],
  topic,
  earlier,
}: ReportedFinding) {
  const sentences = [inline(title, 200), inline(detail, 600), inline(remedy, 400)];
  return {
    severity,
    topic,
    earlier,
    category: blocks(severity) ? "exactitude" : LISTS[kind],
    text: sentences.map((sentence) => sentence.replace(/(?<![.!?…])$/, ".")).join(" "),
    place: site ? { ...site, path: fileOf(site.path) ?? site.path, quote: clip(site.quote, 200) } : null,
  };
}
