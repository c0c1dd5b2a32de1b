import { type Checked, checkPassages, type Judges, Ruling } from "../evidence/check.ts";
import { sumOf } from "../lists.ts";
import type { Panel } from "../models/panel.ts";
import { isOfficial, isUserContent, siteOf } from "../web/sites.ts";
import { type Phase, requireSome, type StepResult } from "./budget.ts";
import type { PageClaim } from "./claims.ts";
import type { Proposition } from "./merge.ts";
import type { Disagreement, Finding } from "./report.ts";

/** A proposition that was judged. With no `finding`, its passages did not bear it out. */
export interface JudgedProposition {
  finding?: Finding;
  disagreement?: Disagreement;
}

const BATCH = 8;

/** Has `votes` judges read each batch. A proposition that no judge reached has no ruling. */
export async function verify(
  phase: Phase,
  panel: Panel,
  propositions: readonly Proposition[],
  votes: number,
): Promise<JudgedProposition[]> {
  const batches = Array.from({ length: Math.ceil(propositions.length / BATCH) }, (_, at) =>
    propositions.slice(at * BATCH, (at + 1) * BATCH),
  );
  const attempts: StepResult<unknown>[] = [];
  const ask: Judges<Ruling>["ask"] = async (pass) => {
    const own = await Promise.all(Array.from({ length: votes }, (_, seat) => phase.ask(panel, pass, seat)));
    attempts.push(...own);
    return own.flatMap(({ value }) => value ?? []);
  };
  const checked = await Promise.all(batches.map((batch) => checkPassages(batch, { ruling: Ruling, ask })));
  requireSome(attempts);
  return checked
    .flat()
    .flatMap((passages, at) => countStances(propositions[at]?.statement ?? "", passages) ?? []);
}

function countStances(claim: string, passages: readonly Checked<PageClaim>[]): JudgedProposition | undefined {
  const seats = [...(passages[0]?.rulings.keys() ?? [])];
  if (seats.length === 0) return undefined;
  const shareFor = (stance: Ruling["stance"], ...among: Checked<PageClaim>[]): number =>
    seats.filter((seat) => among.some(({ rulings }) => rulings[seat]?.stance === stance)).length /
    seats.length;
  const having = (stance: Ruling["stance"], enough: (share: number) => boolean): PageClaim[] =>
    passages.filter((passage) => enough(shareFor(stance, passage)));

  const ayes = shareFor("supports", ...passages);
  const agreement = Math.max(ayes, 1 - ayes);
  const clear = (share: number): boolean => share > 2 / 3 + Number.EPSILON;
  if (ayes < 0.5 && clear(agreement)) return {};
  const agreed = having("supports", clear);
  const supporters = agreed.length > 0 ? agreed : having("supports", (share) => share > 0);
  const opponents = having("refutes", (share) => share >= 0.5);
  const contested = agreed.length === 0 || opponents.length > 0;

  const sites = new Set(supporters.map(({ source }) => siteOf(source.url))).size;
  const credibility = sumOf(supporters, ({ source }) => credibilityOf(source.url)) / supporters.length;
  const accord = ayes * (supporters.length / (supporters.length + opponents.length));
  const idsOf = (claims: readonly PageClaim[]): string[] => [
    ...new Set(claims.map(({ source }) => source.id)),
  ];
  const finding: Finding = {
    claim,
    support: contested ? "contested" : sites >= 2 ? "confirmed" : "unverified",
    confidence: rounded(0.6 * accord + (0.25 * Math.min(sites, 3)) / 3 + 0.15 * credibility),
    sources: idsOf(supporters),
    quotes: [...supporters, ...opponents].map(({ source, quote }) => ({ source: source.id, quote })),
  };
  if (!contested) return { finding };
  const others =
    opponents.length > 0
      ? { stance: "contradicts it", sources: idsOf(opponents) }
      : { stance: "some judges find that the passages do not bear it out", sources: [] };
  return {
    finding,
    disagreement: { claim, positions: [{ stance: "supports it", sources: finding.sources }, others] },
  };
}

/** Anyone can register under `.org`, so it counts for less than a restricted suffix. */
export function credibilityOf(url: string): number {
  if (isUserContent(url)) return 0.3;
  if (isOfficial(url)) return 0.7;
  return /\.org(?:\.[a-z]{2})?$/.test(siteOf(url)) ? 0.6 : 0.5;
}

export function rounded(share: number): number {
  return Math.round(share * 1000) / 1000;
}
