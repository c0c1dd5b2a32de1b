import * as z from "zod";
import { fenceAll } from "../models/fence.ts";
import type { Route } from "../models/routing.ts";
import { paragraphs } from "../text.ts";
import { findBadCitations } from "./citations.ts";
import { describeAccess, instructionsFor, oneShotTask } from "./critique/prompts.ts";
import { blocks, bySeverity, type Finding, fileOf } from "./findings.ts";
import { canExplore, type ReviewerClient, type ReviewerResponse } from "./reviewer-client.ts";
import type { SkippedFile } from "./source/skipped.ts";
import { type ReviewContext, type Subject, unreadBy } from "./subject.ts";
import { Reply } from "./tracking/reply.ts";
import { incomplete } from "./tracking/validate-reply.ts";

export interface OnePassTerms<F extends Finding> {
  /** Of one finding. `briefing` explains any fields that it adds. */
  schema: z.ZodType<F>;
  stakes?: string | undefined;
  briefing?: string | undefined;
  blockersOnly?: boolean;
  /**
   * An answer with flaws is better than none: wrong line numbers are mended, and a finding whose quote is still
   * not found after the retry is dropped, unless the verdict would then change. No session is kept.
   */
  quick?: boolean;
}

export interface OnePass<F extends Finding> {
  strengths: string[];
  /** Gravest first. */
  findings: F[];
  /** How many were dropped. */
  unfounded: number;
  unread: SkippedFile[];
}

/** One reviewer reads the work once. Nothing is saved. */
export async function reviewOnce<F extends Finding>(
  context: ReviewContext,
  { schema, stakes, briefing, blockersOnly = false, quick = false }: OnePassTerms<F>,
  route: Route,
  client: ReviewerClient,
): Promise<ReviewerResponse<OnePass<F>>> {
  const { subject, evidence } = context;
  const explores = canExplore(route);
  const { strengths, files_read } = Reply.shape;
  let flaws = new Map<F, string[]>();
  const { value, ...response } = await client.ask(route, {
    label: "one-shot",
    instructions: instructionsFor(subject.mode, false),
    evidence: paragraphs(evidence, fenceAll({ stakes, ...subject.remarks })),
    prompt: paragraphs(oneShotTask(subject.mode, blockersOnly), briefing, describeAccess(explores)),
    schema: z.object({ strengths, findings: z.array(schema), files_read }),
    quick,
    workspace: () => subject.snapshot.checkout(),
    snapshot: subject.snapshot,
    async objections({ findings }, retried) {
      flaws = await (quick
        ? findFlawsAfterMending(findings, subject, explores)
        : findFlaws(findings, subject));
      const blockers = findings.filter(({ severity }) => blocks(severity));
      const verdictStands = blockers.length === 0 || blockers.some((finding) => !flaws.has(finding));
      return quick && retried && verdictStands ? [] : [...new Set([...flaws.values()].flat())];
    },
  });
  const findings = value.findings
    .filter((finding) => !flaws.has(finding) && (!blockersOnly || blocks(finding.severity)))
    .sort(bySeverity);
  const unread = unreadBy(context, explores, value.files_read);
  return { ...response, value: { strengths: value.strengths, findings, unfounded: flaws.size, unread } };
}

async function findFlaws<F extends Finding>(
  findings: readonly F[],
  subject: Subject,
  { mendLines = false, mustCite = true } = {},
): Promise<Map<F, string[]>> {
  const cited = findings.flatMap(({ citations }) => citations);
  const bad = await findBadCitations(cited, subject, mendLines);
  const flawsOf = (finding: F): string[] => [
    ...finding.citations.flatMap((citation) => bad.get(citation) ?? []),
    ...incomplete(finding, mustCite),
  ];
  return new Map(
    findings.map((finding) => [finding, flawsOf(finding)] as const).filter(([, flaws]) => flaws.length > 0),
  );
}

async function findFlawsAfterMending<F extends Finding>(
  findings: readonly F[],
  subject: Subject,
  explores: boolean,
): Promise<Map<F, string[]>> {
  const { snapshot } = subject;
  // An agent names files as its tools do, which is often in full.
  const folder = explores ? `${await snapshot.checkout()}/` : "";
  // What was deleted has no lines to cite.
  const deleted = new Set(snapshot.changes.flatMap(({ path, status }) => (status === "deleted" ? path : [])));
  for (const finding of findings) {
    finding.citations = finding.citations
      .map(({ path, ...site }) => ({
        path: path.startsWith(folder) ? path.slice(folder.length) : path,
        ...site,
      }))
      .filter(({ path }) => !deleted.has(fileOf(path) ?? path));
  }
  return findFlaws(findings, subject, { mendLines: true, mustCite: deleted.size === 0 });
}
