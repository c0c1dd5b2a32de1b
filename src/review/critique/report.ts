import { placeOf } from "../../lines.ts";
import { counted, paragraphs } from "../../text.ts";
import type { ReportedClaim } from "../claims/register.ts";
import { blocks, type Citation, type Finding, fileOf } from "../findings.ts";
import type { Proposal } from "../proposal/result.ts";
import { blockQuote, inline, isHarmless } from "../safe-text.ts";
import type { Critique } from "./result.ts";

const SECTIONS: Record<Finding["kind"], string> = {
  defect: "What doesn't work",
  risk: "Risks",
  gap: "Gaps",
  improvement: "Improvements",
};

const HEADLINES = {
  accepted: "Accepted: nothing blocks",
  blocked: "Blocked",
  "final-due": "Nothing blocks so far, and the final review is due",
  undecided: "Not accepted, although no blocker was found",
};

/** The verdict, what blocks and what to do. `renderBlocker` says how much of each finding to show. */
export function renderOpening(result: Critique, renderBlocker = renderTitle): string {
  const { verdict, round, phase, not_reviewed } = result;
  const findings = result.findings.filter(({ severity }) => blocks(severity));
  const blockers = [
    ...findings.map(renderBlocker),
    ...result.classes
      .filter(({ id, severity }) => blocks(severity) && !findings.some(({ class_id }) => class_id === id))
      .map(renderClass),
    ...(result.claims ?? [])
      .filter(({ status }) => status !== "supported")
      .map(({ id, status, wording }) => `- ${id}: this claim is ${status}: ${code(wording)}`),
  ];
  const calm = verdict ? HEADLINES[verdict] : "One review found no blocker";
  return paragraphs(
    `# ${blockers.length > 0 ? `Blocked by ${counted(blockers.length, "problem")}` : calm}`,
    blockers.join("\n"),
    `**Next:** ${inline(result.next_step)}`,
    `**Reviewed:** ${inline(result.reviewed)} (${verdict ? `round ${round}, ${phase}` : phase})`,
    not_reviewed.length > 0 && `**Not reviewed:** ${inline(not_reviewed.join(", "))}`,
    ...result.notes.map((note) => `**Note:** ${inline(note)}`),
  );
}

export function renderTitle({ id, title, citations: [site] }: Critique["findings"][number]): string {
  return `- ${id}: ${inline(title)}${site ? ` (${code(placeOf(fileOf(site.path) ?? site.path, site))})` : ""}`;
}

export function renderCritique(result: Critique): string {
  const { findings, classes, claims = [], proposal } = result;
  const works = [
    ...result.strengths.map((strength) => `- Checked: ${inline(strength)}`),
    ...result.closed.map(({ id, title, reason }) => `- Closed ${id} (${inline(title)}): ${inline(reason)}`),
  ];
  const sections = Object.entries(SECTIONS).map(([kind, heading]) =>
    section(heading, [
      ...findings.filter((finding) => finding.kind === kind).map(renderFinding),
      ...(kind === "defect" ? classes.map(renderClass) : []),
    ]),
  );
  return paragraphs(
    renderOpening(result),
    section("What works", works),
    ...sections,
    claims.length > 0 && `# External claims\n\n${claims.map(renderClaim).join("\n")}`,
    proposal?.summary !== undefined && renderProposal(proposal),
    renderFooter(result),
  );
}

type Footer = Pick<Critique, "engine" | "model" | "session_ref" | "lineage" | "audit">;

/** A reviewer's answer to a query or a rebuttal. */
export function renderReply(
  heading: string,
  body: string,
  result: Footer & { citations: Citation[]; notes: string[]; next_step?: string },
): string {
  return paragraphs(
    `# ${heading}`,
    blockQuote(body),
    result.citations.map((citation) => `- ${renderCitation(citation)}`).join("\n"),
    result.next_step && `**Next:** ${inline(result.next_step)}`,
    ...result.notes.map((note) => `**Note:** ${inline(note)}`),
    renderFooter(result),
  );
}

function renderFooter(result: Footer): string {
  const { engine, model, session_ref, lineage, audit } = result;
  const parts = Object.entries({ engine, model, session_ref, lineage, audit });
  return `---\n${parts.flatMap(([name, value]) => (value ? `${name}: ${inline(value)}` : [])).join(" · ")}`;
}

function renderCitation(citation: Citation): string {
  return `${code(placeOf(citation.path, citation))} ${code(citation.quote)}`;
}

function section(heading: string, items: readonly string[]): string {
  return `## ${heading}\n\n${items.join("\n") || "Nothing notable."}`;
}

export function renderFinding(finding: Critique["findings"][number]): string {
  const { id, severity, class_id, as_of_round } = finding;
  const marks = [class_id && `class ${class_id}`, as_of_round && `as of round ${as_of_round}`].filter(
    Boolean,
  );
  return [
    `- **[${severity}] ${id}: ${inline(finding.title)}**${marks.length > 0 ? ` (${marks.join("; ")})` : ""}`,
    `  - Why: ${inline(finding.detail)}`,
    ...finding.citations.map((citation) => `  - ${renderCitation(citation)}`),
    `  - Remedy: ${inline(finding.remedy)}`,
  ].join("\n");
}

function renderClass({
  id,
  severity,
  status,
  invariant,
  pattern,
  matches = [],
  members,
}: Critique["classes"][number]): string {
  return [
    `- **[${severity}] Class ${id} is ${status}:** ${inline(invariant)}`,
    ...(pattern ? [`  - Pattern: ${code(pattern)}`] : []),
    ...matches.map(({ path, line, line_text }) =>
      line === 0
        ? `  - Binary match: ${code(path)}`
        : `  - Match: ${code(`${path}:${line}`)} ${code(line_text)}`,
    ),
    ...(members ? [`  - Members: ${inline(members.join(", "))}`] : []),
  ].join("\n");
}

function renderClaim({
  id,
  status,
  wording,
  proposition,
  reason,
  evidence,
  replacement,
}: ReportedClaim): string {
  const head = `- **[${status}] ${id}:** ${code(wording)}`;
  if (status === "supported") return `${head} (${evidence.map(({ url }) => code(url)).join(", ")})`;
  return [
    head,
    `  - Checked as: ${inline(proposition)}`,
    `  - Why: ${inline(reason)}`,
    ...evidence.map(
      ({ url, location, publisher, source_class, passage }) =>
        `  - ${inline(publisher)} (${source_class}), ${code(url)}, ${inline(location)}: ${code(passage)}`,
    ),
    ...(replacement ? [`  - Replace with: ${inline(replacement)}`] : []),
  ].join("\n");
}

function renderProposal({
  status,
  reason,
  summary = "",
  addresses,
  skipped = [],
  diff,
  patch_file,
}: Proposal): string {
  const points = [
    `- ${inline(reason)}`,
    `- Summary: ${inline(summary)}`,
    addresses && `- Addresses: ${inline(addresses.join(", "))}`,
    ...skipped.map((target) => `- Leaves ${inline(target.id)}: ${inline(target.reason)}`),
    patch_file && `- The whole patch: ${code(patch_file)}`,
  ];
  // Escaping would break a diff, so one that needs it is left to its file.
  const mark = diff && isHarmless(diff) && "`".repeat(Math.max(3, longestBackticks(diff) + 1));
  return paragraphs(
    `# Patch proposal (${status})`,
    points.filter(Boolean).join("\n"),
    mark && `${mark}diff\n${diff}${mark}`,
  );
}

function longestBackticks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
}

/** A code span whose fence is longer than any run of backticks within it. */
function code(text: string): string {
  const flat = inline(text);
  const longest = longestBackticks(flat);
  const mark = "`".repeat(longest + 1);
  return longest > 0 ? `${mark} ${flat} ${mark}` : `${mark}${flat}${mark}`;
}
