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

/** Drops repeats that differ only in case, spacing or a full stop. Signs and operators carry meaning. */
function findingsOf(ballots: readonly Ballot[]): string[] {
  const distinct = new Map<string, string>();
  for (const finding of ballots.flatMap(({ findings }) => findings)) {
    const key = finding.toLowerCase().replaceAll(/\s+/g, " ").trim().replace(/\.$/, "");
    if (key && !distinct.has(key)) distinct.set(key, finding.trim());
  }
  return [...distinct.values()];
}
