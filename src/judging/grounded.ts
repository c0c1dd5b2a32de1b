import type { Excerpts } from "../files/excerpts.ts";
import { createMatcher } from "../files/measure.ts";
import { placeOf } from "../lines.ts";
import type { Panel } from "../models/panel.ts";
import { oneModelCaveat, quorum, quorumOf } from "../models/quorum.ts";
import { type Citation, checkCitation, type Source } from "../quotes.ts";
import { holdsMask } from "../secrets/mask.ts";
import { clip, clipAll } from "../text.ts";
import { type Count, type CountResult, comparePartialCount, quantityOf } from "./count.ts";
import { type GroundedAnswer, groundedPass } from "./grounded-pass.ts";
import { findingsOf, majorityOf, type Vote } from "./vote.ts";

interface VotedVerdict extends Vote {
  confidence: number;
  dissent?: string[];
  citations?: Citation[];
  reason?: string;
}

export type GroundedResult = (VotedVerdict | CountResult) & {
  passes: number;
  missing_evidence: string[];
  caveat?: string | undefined;
};

/** A reading with only the findings whose quotes were found. With none left, its verdict does not stand. */
interface CheckedAnswer {
  verdict: GroundedAnswer["verdict"];
  findings: string[];
  citations: Citation[];
  /** Why the verdict was set aside, if it was. */
  fault?: string;
}

/** Judges a claim against excerpts. If most judges say that it turns on a count, code counts instead. */
export async function judgeExcerpts(
  panel: Panel,
  { claim, excerpts, passes }: { claim: string; excerpts: Excerpts; passes: number },
): Promise<GroundedResult> {
  const pass = groundedPass(claim, excerpts);
  const replies = await panel.convene(Array.from({ length: passes }, () => pass));
  const answers = quorum(replies, quorumOf(passes));
  const readings = answers.map(({ value }) => value);
  const counting = readings.filter(({ count }) => count);
  const ruling =
    counting.length * 2 > readings.length
      ? byCount(counting, readings.length, excerpts)
      : byVote(readings.map((reading) => checkQuotes(reading, excerpts.sources)));
  const missing = readings.flatMap(({ missing_evidence }) => missing_evidence);
  const caveat = "executed_form" in ruling ? undefined : oneModelCaveat(answers.map(({ model }) => model));
  return { ...ruling, passes: readings.length, missing_evidence: clipAll(missing, 10, 250), caveat };
}

function byCount(
  readings: readonly GroundedAnswer[],
  passes: number,
  { sources, skipped }: Excerpts,
): VotedVerdict | CountResult {
  const unsettled = (why: string): VotedVerdict => ({
    verdict: "inconclusive",
    findings: [],
    confidence: readings.length / passes,
    reason: `The claim turns on a count, but ${why}`,
  });
  const [source] = sources;
  if (!source || sources.length > 1)
    return unsettled("there are several sources. Select one, or pass count to total them.");
  if (readings.some(({ findings }) => findings.length > 0)) {
    return unsettled("asserts more besides. Pass count for the number, and verify the rest by itself.");
  }
  const counts = readings.flatMap(({ count }): Count[] => {
    if (!count) return [];
    return [{ ...count, literal: count.of === "matches" ? (count.literal ?? undefined) : undefined }];
  });
  const keyOf = ({ of, literal, op, value }: Count): string => JSON.stringify([of, literal, op, value]);
  const agreed = counts.find(
    (one) => counts.filter((other) => keyOf(other) === keyOf(one)).length * 2 > counts.length,
  );
  if (!agreed) return unsettled("the judges differ on what to count. Pass count.");
  const quantity = quantityOf(agreed);
  if (quantity.of !== "matches") return comparePartialCount(skipped, agreed, source.extent[quantity.of]);
  if (holdsMask(quantity.literal)) return unsettled("what is to be counted is masked. Pass count.");
  const matcher = createMatcher(quantity.literal);
  matcher.feed(source.text);
  return comparePartialCount(skipped, agreed, matcher.count());
}

function checkQuotes(
  { count, verdict, findings }: GroundedAnswer,
  sources: readonly Source[],
): CheckedAnswer {
  const vetted: CheckedAnswer = { verdict: count ? "inconclusive" : verdict, findings: [], citations: [] };
  let fault = "It cited nothing.";
  for (const { finding, ...cited } of findings) {
    const check = checkCitation(cited, sources);
    // Models miscount lines. A real quote that stands in one place only is still evidence.
    const citation = check.ok ? check.citation : check.corrected;
    if (citation) {
      vetted.findings.push(`${placeOf(citation.path, citation)}: ${finding.trim() || citation.quote}`);
      vetted.citations.push(citation);
    } else if (!check.ok) fault = clip(check.message, 300);
  }
  if (vetted.verdict === "inconclusive" || vetted.citations.length > 0) return vetted;
  return { ...vetted, verdict: "inconclusive", fault };
}

/** A verdict needs a majority of all who finished: a judge who could not tell, or could not cite, is not for it. */
function byVote(judges: readonly CheckedAnswer[]): VotedVerdict {
  const siding = (side: CheckedAnswer["verdict"]): CheckedAnswer[] =>
    judges.filter(({ verdict }) => verdict === side);
  const verdict = majorityOf(judges);
  if (verdict !== "inconclusive") {
    const winners = siding(verdict);
    return {
      verdict,
      findings: clipAll(findingsOf(winners), 10, 550),
      dissent: clipAll(findingsOf(siding(verdict === "supported" ? "refuted" : "supported")), 4, 550),
      confidence: winners.length / judges.length,
      citations: citationsOf(winners),
    };
  }

  const sides = [siding("refuted"), siding("supported"), siding("inconclusive")];
  const [against = 0, behind = 0, unsure = 0] = sides.map((side) => side.length);
  const faults = judges.flatMap(({ fault }) => fault ?? []);
  const split = [
    behind > 0 && `${behind} supported it`,
    against > 0 && `${against} refuted it`,
    unsure > faults.length && `${unsure - faults.length} could not tell from the selected text`,
    faults.length > 0 && `${faults.length} gave a verdict with no citation that checks out`,
  ].filter(Boolean);
  const findings = sides.flat().flatMap((judge) => judge.findings);
  return {
    verdict: "inconclusive",
    findings: clipAll(findings, 10, 550),
    confidence: Math.max(against, behind, unsure) / judges.length,
    citations: citationsOf(sides.flat()),
    reason: [`No verdict has a majority of the judges: ${split.join(", ")}.`, ...faults.slice(0, 1)].join(
      " ",
    ),
  };
}

/** One for each place. */
function citationsOf(judges: readonly CheckedAnswer[]): Citation[] {
  const places = new Map(
    judges.flatMap(({ citations }) => citations).map((one) => [placeOf(one.path, one), one]),
  );
  return [...places.values()].slice(0, 10).map((one) => ({ ...one, quote: clip(one.quote, 400) }));
}
