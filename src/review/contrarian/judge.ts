import { normalize } from "node:path/posix";
import { describeFailure, type Failure } from "../../errors.ts";
import { sumOf, uniqueBy } from "../../lists.ts";
import type { Panel, Pass } from "../../models/panel.ts";
import { canRead, type ModelSpec } from "../../models/spec.ts";
import { checkCitation, type Source } from "../../quotes.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { clip, someOf } from "../../text.ts";
import { inline } from "../safe-text.ts";
import type { Packet } from "../source/packet.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { type Dialogue, raisedIn } from "./dialogue.ts";
import { idsFor } from "./ids.ts";
import { CATEGORIES, type Category, type CompletedOpinion, type JudgeFinding, worst } from "./opinion.ts";
import { INSTRUCTIONS, JudgeReply, promptFor, type UncheckedFinding } from "./pass.ts";

export interface Judge {
  spec: ModelSpec;
  panel: Panel;
  timeoutMs: number;
}

export interface JudgeInput {
  snapshot: Snapshot;
  parts: readonly Packet[];
  rubric: string;
  dialogue: Dialogue;
}

/** A claim with its place confirmed, or what is wrong with it. */
type CheckedFinding = UncheckedFinding & { category: Category; problem?: string };

const MAX_IN_A_LIST = 15;

/** Has one judge read every part. It fails only if no part was finished. */
export async function askJudge(
  { spec, panel, timeoutMs }: Judge,
  input: JudgeInput,
): Promise<CompletedOpinion | Failure> {
  const { snapshot, parts, rubric, dialogue } = input;
  const workspace = canRead(spec) ? await snapshot.checkout() : undefined;
  const replies = await panel.convene(
    parts.map(({ text, shown }): Pass<JudgeReply> => {
      let tries = 0;
      return {
        instructions: INSTRUCTIONS,
        evidence: text,
        prompt: promptFor(rubric, dialogue, shown, workspace !== undefined),
        schema: JudgeReply,
        retry: true,
        repair: true,
        workspace,
        timeoutMs,
        violation: async (reading) =>
          violationIn(reading, await checkFindings(reading, snapshot, workspace), tries++ > 0),
      };
    }),
  );
  const readings = replies.flatMap((reply) => (reply.ok ? [reply.value] : []));
  const [failure] = replies.flatMap((reply) => (reply.ok ? [] : [reply.failure]));
  if (failure && readings.length === 0) return failure;

  const sorted = await Promise.all(
    readings.map(async (reading) =>
      sift(reading, await checkFindings(reading, snapshot, workspace), dialogue),
    ),
  );
  const listed = (wanted: Category): JudgeFinding[] => {
    const points = sorted.flatMap(({ kept }) =>
      kept.flatMap(({ category, ...point }) => (category === wanted ? [point] : [])),
    );
    return uniqueBy(points, ({ id }) => id);
  };
  const unread = parts.flatMap(({ shown }, at) => (replies[at]?.ok ? [] : shown));
  const settled = sorted.flatMap((part) => part.settled);
  const unfounded = sumOf(sorted, (part) => part.unfounded);
  return {
    model: spec.name,
    status: "done",
    exactitude: { verdict: worst(sorted.map(({ verdict }) => verdict)), findings: listed("exactitude") },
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

async function checkFindings(
  reading: JudgeReply,
  snapshot: Snapshot,
  workspace = ".",
): Promise<CheckedFinding[]> {
  // An agent names files as its tools do, which is often in full.
  const fromRoot = (path: string): string =>
    normalize(path.startsWith(`${workspace}/`) ? path.slice(workspace.length + 1) : path);
  const claims = CATEGORIES.flatMap((category) =>
    (category === "exactitude" ? reading.exactitude.findings : reading[category])
      .filter(({ text }) => text.trim())
      .slice(0, MAX_IN_A_LIST)
      .map((claim) => ({
        ...claim,
        category,
        // Before it is clipped or escaped, which would leave a secret in pieces that no rule knows.
        text: maskSecrets(claim.text),
        place: claim.place && { ...claim.place, path: fromRoot(claim.place.path) },
      })),
  );
  const contents = await snapshot.read(claims.flatMap(({ place }) => place?.path ?? []));
  const sources = [...contents].flatMap(([path, content]): Source[] =>
    "lines" in content && content.regular ? [{ path, lines: content.lines }] : [],
  );
  const deleted = snapshot.changes.filter(({ status }) => status === "deleted").map(({ path }) => path);
  return claims.map((claim): CheckedFinding => {
    // What was deleted has no lines to cite.
    if (claim.place && deleted.includes(claim.place.path)) return { ...claim, place: null };
    if (!claim.place) {
      const needed = claim.category === "exactitude" && deleted.length === 0;
      return needed ? { ...claim, problem: `"${clip(claim.text, 60)}" needs a place.` } : claim;
    }
    const check = checkCitation(claim.place, sources);
    if (check.ok) return { ...claim, place: check.citation };
    return check.corrected ? { ...claim, place: check.corrected } : { ...claim, problem: check.message };
  });
}

/** A second answer may keep some bad quotes, whose findings are dropped, unless its verdict rests on them. */
function violationIn(
  { exactitude }: JudgeReply,
  claims: readonly CheckedFinding[],
  lastChance: boolean,
): string | undefined {
  const problems = claims.flatMap(({ problem }) => problem ?? []);
  const grounded = claims.some(({ category, problem }) => category === "exactitude" && !problem);
  if (!grounded && (exactitude.verdict === "fail" || exactitude.findings.length > 0)) {
    return [
      `The verdict "${exactitude.verdict}" has no exactitude finding that checks out.`,
      ...problems,
    ].join("\n");
  }
  return problems.length > 0 && !lastChance ? problems.join("\n") : undefined;
}

interface FilteredFindings {
  verdict: CompletedOpinion["exactitude"]["verdict"];
  kept: (JudgeFinding & { category: Category })[];
  settled: string[];
  unfounded: number;
}

/** Gives each finding its lasting id, and drops those that are settled or unfounded. */
function sift(
  { exactitude }: JudgeReply,
  claims: readonly CheckedFinding[],
  dialogue: Dialogue,
): FilteredFindings {
  const founded = claims.filter(({ problem }) => !problem);
  const ids = idsFor(founded, raisedIn(dialogue));
  const points = founded.map(({ place, text, topic, category }, at) => ({
    id: ids[at] ?? "",
    category,
    topic,
    text: inline(text, 800),
    place: place && { ...place, quote: clip(place.quote, 200) },
  }));
  const kept = points.filter(({ id }) => !dialogue.settled.has(id));
  const wrong = (list: typeof points): boolean => list.some(({ category }) => category === "exactitude");
  const stated = wrong(points) ? "ok" : exactitude.verdict;
  return {
    verdict: wrong(kept) ? worst([exactitude.verdict, "warn"]) : stated,
    kept,
    settled: points.filter((point) => !kept.includes(point)).map(({ id }) => id),
    unfounded: claims.length - points.length,
  };
}
