import type { Finding, Report } from "../../research/report.ts";
import { counted, flatten } from "../../text.ts";

const SUPPORT = { confirmed: "several sites", unverified: "one site", contested: "contested" };

const CEILINGS: Record<string, string> = {
  budget: "It ran short of tokens, so some work was left undone.",
  deadline: "It ran short of time, so some work was left undone.",
};

/** A report for a person: the answer first, then what it rests on and what it leaves open. */
export function describeReport(report: Report): string {
  const { answer, key_findings, gaps, sources, unfetched, stats, caveat } = report;
  const sections = {
    Findings: key_findings.flatMap((finding) => describeFinding(finding, report)),
    "Not settled": gaps.map((gap) => `- ${flatten(gap)}`),
    Sources: sources.map(({ id, title, url }) => `[${id}] ${title ? `${title}: ` : ""}${url}`),
    "Not read": unfetched.map((line) => `- ${line}`),
  };
  const effort = `Read ${counted(stats.sources_fetched, "page")}${stats.searches === 0 ? ", with no search" : ""}.`;
  return [
    answer || "Nothing was found that answers this.",
    ...Object.entries(sections).flatMap(([title, lines]) =>
      lines.length > 0 ? [title, ...lines].join("\n  ") : [],
    ),
    [effort, CEILINGS[stats.stop_reason ?? ""], caveat].filter(Boolean).join(" "),
  ].join("\n\n");
}

function describeFinding({ claim, support, quotes }: Finding, { disagreements }: Report): string[] {
  const against = disagreements.find((one) => one.claim === claim)?.positions[1]?.sources ?? [];
  return [
    `- ${flatten(claim)} (${SUPPORT[support]})`,
    ...quotes.map(
      ({ source, quote }) =>
        `    [${source}]${against.includes(source) ? " against:" : ""} "${flatten(quote)}"`,
    ),
  ];
}
