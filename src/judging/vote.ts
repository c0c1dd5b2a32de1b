export interface Ballot {
  verdict: "supported" | "refuted";
  findings: string[];
}

export interface Tally {
  verdict: Ballot["verdict"] | "inconclusive";
  /** The winning side's findings. After a tie, the split and then the objections. */
  findings: string[];
  /** The losing side's findings. After a tie, the supporters'. */
  dissent: string[];
  /** The share of ballots on the larger side: agreement, and not a probability. */
  confidence: number;
}

/** A panel stands only if at least half of its passes finished. */
export function quorumOf(passes: number): number {
  return Math.ceil(passes / 2);
}

/** Counts one or more ballots. */
export function tally(ballots: readonly Ballot[]): Tally {
  const ayes = ballots.filter(({ verdict }) => verdict === "supported");
  const noes = ballots.filter(({ verdict }) => verdict === "refuted");
  const [winners, losers] = ayes.length > noes.length ? [ayes, noes] : [noes, ayes];
  const count = {
    findings: findingsOf(winners),
    dissent: findingsOf(losers),
    confidence: winners.length / ballots.length,
  };
  if (winners.length > losers.length)
    return { verdict: winners === ayes ? "supported" : "refuted", ...count };
  const split = `The judges split ${ayes.length} to ${noes.length}.`;
  return { verdict: "inconclusive", ...count, findings: [split, ...count.findings] };
}

/** Words, whole numbers, signs and operators. Other punctuation carries no meaning. */
const TERM =
  /\d+(?:[.,]\d+)+|[\p{L}\p{M}\p{N}_]+(?:['’]\p{L}+)?|[\p{Sm}\p{Sc}^%*&#/]|(?<![\p{L}\p{N}])-(?=\d)|!(?=[=\p{L}])/gu;
const FILLER =
  /^(an?|the|is|are|it|its|this|that|so|thus|therefore|because|since|as|per|also|actually|indeed|however|claim)$/;

/**
 * Drops a finding that only rearranges an earlier one. One word, such as `not` or a name, can make a
 * different point, so a high share of common words is not enough.
 */
function findingsOf(ballots: readonly Ballot[]): string[] {
  const distinct = new Map<string, string>();
  for (const finding of ballots.flatMap(({ findings }) => findings)) {
    const key = gistOf(finding);
    if (finding.trim() && !distinct.has(key)) distinct.set(key, finding.trim());
  }
  return [...distinct.values()];
}

/** Clauses may come in any order. Within one, order is meaning: who calls whom, which is larger. */
function gistOf(finding: string): string {
  return finding
    .toLowerCase()
    .split(/[,;:.]\s|[()—]|\b(?:because|since)\b/)
    .map((clause) => (clause.match(TERM) ?? []).filter((term) => !FILLER.test(term)).join(" "))
    .filter(Boolean)
    .toSorted()
    .join("|");
}
