export const VERDICTS = ["supported", "refuted", "inconclusive"] as const;

export interface Vote {
  /** `inconclusive` is the vote of a judge who cannot tell, whose findings say what is missing. */
  verdict: (typeof VERDICTS)[number];
  findings: string[];
}

/** A verdict needs more than half of all the ballots: a judge who cannot tell is not for it. */
export function majorityOf(ballots: readonly Pick<Vote, "verdict">[]): Vote["verdict"] {
  const wins = (side: Vote["verdict"]): boolean =>
    ballots.filter(({ verdict }) => verdict === side).length * 2 > ballots.length;
  return VERDICTS.find(wins) ?? "inconclusive";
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
export function findingsOf(ballots: readonly Vote[]): string[] {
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
