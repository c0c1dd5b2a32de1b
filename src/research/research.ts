import { InputError } from "../errors.ts";
import { sumOf } from "../lists.ts";
import type { Panel } from "../models/panel.ts";
import { oneModelCaveat } from "../models/quorum.ts";
import { clipAll } from "../text.ts";
import type { Capture } from "../web/capture.ts";
import type { Search } from "../web/search/search.ts";
import { domainIn, isUnder, webUrl } from "../web/sites.ts";
import { createBudget } from "./budget.ts";
import type { Source } from "./claims.ts";
import { gather } from "./gather.ts";
import { merge } from "./merge.ts";
import { planResearch, type ResearchPlan } from "./plan.ts";
import type { DEPTHS, Report } from "./report.ts";
import { type Evidence, type SynthesisResult, synthesize } from "./synthesis.ts";
import { credibilityOf, type JudgedProposition, rounded, verify } from "./verify.ts";

export interface ResearchRequest {
  question: string;
  depth: (typeof DEPTHS)[number];
  focus: readonly string[];
  urls: readonly string[];
  max_sources?: number | undefined;
  domains_allow?: readonly string[] | undefined;
  domains_deny?: readonly string[] | undefined;
  budget_tokens?: number | undefined;
  deadline_ms?: number | undefined;
  concurrency: number;
}

export interface ResearchDeps {
  /** Without it, only `urls` are read. */
  search: Search | undefined;
  capture: Capture;
  panels: Record<"scope" | "extract" | "verify" | "synthesize", Panel>;
  /** The tokens that the panels have used so far. */
  spent: () => number;
  progress: (message: string) => void;
  signal: AbortSignal;
}

const TIERS = {
  quick: { angles: 3, sources: 8, votes: 1, propositions: 16, deadlineMs: 120_000, tokens: 350_000 },
  standard: { angles: 5, sources: 25, votes: 2, propositions: 32, deadlineMs: 240_000, tokens: 1_600_000 },
  deep: { angles: 8, sources: 60, votes: 3, propositions: 48, deadlineMs: 480_000, tokens: 5_500_000 },
};

/** The room for findings and their sources. With the answer, that is what a harness shows inline. */
const MAX_EVIDENCE_CHARS = 20_000;

export async function research(request: ResearchRequest, services: ResearchDeps): Promise<Report> {
  const { panels, progress, spent } = services;
  const started = Date.now();
  const tier = TIERS[request.depth];
  const { concurrency, urls, max_sources: sources = tier.sources + urls.length } = request;
  if (urls.length > sources)
    throw new InputError(
      `There are ${urls.length} urls, but max_sources is ${sources}. Raise it, or give fewer.`,
    );
  const terms = { urls, sources, concurrency, admits: filterOf(request) };
  const ceilings = {
    tokens: request.budget_tokens ?? tier.tokens,
    deadlineMs: request.deadline_ms ?? tier.deadlineMs,
    concurrency,
  };
  const allowance = createBudget(ceilings, spent, services.signal);

  progress("Planning");
  const inquiry = await allowance.during("scope", (phase) =>
    planResearch(phase, panels.scope, { ...request, angles: tier.angles }),
  );
  const harvest = await allowance.during("gather", (phase) =>
    gather(phase, inquiry, terms, { ...services, panel: panels.extract }),
  );
  progress(`Merging ${harvest.claims.length} claims`);
  const { propositions, distinct } = await allowance.during("merge", (phase) =>
    merge(phase, panels.verify, inquiry, harvest.claims, tier.propositions),
  );
  progress(`Verifying ${propositions.length} claims`);
  const rulings = await allowance.during("verify", (phase) =>
    verify(phase, panels.verify, propositions, tier.votes),
  );
  const evidence = evidenceFrom(rulings, harvest.sources);
  const { findings } = evidence;
  progress("Writing the answer");
  const outcome =
    findings.length > 0
      ? await allowance.during("synthesis", (phase) =>
          synthesize(phase, panels.synthesize, inquiry, evidence),
        )
      : undefined;

  const stopReason =
    (outcome && "fault" in outcome ? outcome.fault : undefined) ?? allowance.stopped() ?? null;
  const unquoted = harvest.offered - harvest.claims.length;
  const mean = (total: number, count: number): number => (count > 0 ? rounded(total / count) : 0);
  const unshown = rulings.filter(({ finding }) => finding).length - findings.length;
  const { models } = panels.verify;
  const judges = Array.from({ length: tier.votes }, (_, seat) => models[seat % models.length]?.name ?? "");
  return {
    ...conclusionOf(outcome, inquiry, unshown),
    confidence: mean(
      sumOf(findings, ({ confidence }) => confidence),
      findings.length,
    ),
    refutation_rate: mean(rulings.filter(({ finding }) => !finding).length, rulings.length),
    key_findings: [...findings],
    disagreements: [...evidence.disagreements],
    sources: evidence.sources.map(({ fetchedAt, ...source }) => ({
      ...source,
      fetched_at: fetchedAt,
      credibility: credibilityOf(source.url),
    })),
    unfetched: harvest.unfetched.slice(0, 8),
    caveat: rulings.length > 0 ? oneModelCaveat(judges) : undefined,
    stats: {
      angles: inquiry.angles.length,
      searches: harvest.searches,
      sources_found: harvest.found,
      sources_fetched: harvest.sources.length,
      claims_extracted: harvest.offered,
      claims_unquoted: unquoted,
      claims_after_dedup: distinct,
      claims_verified: rulings.length,
      claims_dropped: unquoted + distinct - findings.length,
      failed_steps: allowance.failures() + harvest.unfetched.length,
      tokens: spent(),
      elapsed_ms: Date.now() - started,
      stopped_early: stopReason !== null,
      stop_reason: stopReason,
    },
  };
}

function filterOf({
  urls,
  domains_allow = [],
  domains_deny = [],
}: ResearchRequest): (url: string) => boolean {
  const [allowed = [], denied = []] = [domains_allow, domains_deny].map((texts) =>
    texts.map((text) => {
      const domain = domainIn(text);
      if (!domain) throw new InputError(`${JSON.stringify(text)} is not a domain, such as example.com.`);
      return domain;
    }),
  );
  const admits = (url: string): boolean =>
    !denied.some((domain) => isUnder(url, domain)) &&
    (allowed.length === 0 || allowed.some((domain) => isUnder(url, domain)));
  for (const text of urls) {
    const url = webUrl(text);
    if (!url) throw new InputError(`urls: ${JSON.stringify(text)} is not an http(s) URL without a login.`);
    if (!admits(url)) throw new InputError(`urls: ${url} is ruled out by domains_allow or domains_deny.`);
  }
  return admits;
}

/** As many findings as can be shown, the weightiest first. The answer is written from these alone. */
function evidenceFrom(rulings: readonly JudgedProposition[], fetched: readonly Source[]): Evidence {
  const findings = rulings.flatMap(({ finding }) => finding ?? []);
  const quoted = new Set(findings.flatMap(({ quotes }) => quotes.map(({ source }) => source)));
  const evidence = {
    findings,
    disagreements: rulings.flatMap(({ disagreement }) => disagreement ?? []),
    sources: fetched.filter(({ id }) => quoted.has(id)),
  };
  return JSON.stringify(evidence).length <= MAX_EVIDENCE_CHARS
    ? evidence
    : evidenceFrom(rulings.slice(0, -1), fetched);
}

function conclusionOf(
  outcome: SynthesisResult | undefined,
  { subQuestions }: ResearchPlan,
  unshown: number,
): Pick<Report, "answer" | "gaps" | "coverage" | "sub_question_status"> {
  const written = outcome && "answer" in outcome ? outcome : undefined;
  const open = written?.gaps.map(({ sub_question }) => sub_question);
  const status = subQuestions.map((sub_question, at) => ({
    sub_question,
    settled: open?.includes(at + 1) === false,
  }));
  const why =
    outcome && "fault" in outcome && outcome.fault ? "it did not pass the checks" : "time or tokens ran out";
  const cut =
    unshown > 0
      ? [`${unshown} lesser findings were left out for length. Ask a narrower question for more.`]
      : [];
  return {
    answer:
      written?.answer ??
      (outcome
        ? `There is no written answer, because ${why}. The findings have been checked, and stand.`
        : ""),
    gaps: [...clipAll(written?.gaps.map(({ gap }) => gap) ?? subQuestions, 10 - cut.length, 300), ...cut],
    coverage: rounded(status.filter(({ settled }) => settled).length / status.length),
    sub_question_status: status,
  };
}
