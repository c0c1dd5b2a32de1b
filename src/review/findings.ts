import * as z from "zod";
import { uniqueBy } from "../lists.ts";

/** Gravest first. Plans use `FATAL` where code uses `BLOCKER`. */
export const SEVERITIES = ["FATAL", "BLOCKER", "MAJOR", "MINOR", "OUT-OF-SCOPE"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const KINDS = ["defect", "risk", "gap", "improvement"] as const;

export const MODES = ["branch", "plan"] as const;
export type Mode = (typeof MODES)[number];

export const PHASES = ["census", "correction", "final", "clear"] as const;
export type Phase = (typeof PHASES)[number];

export const Citation = z.object({
  path: z.string(),
  start_line: z.int(),
  end_line: z.int(),
  quote: z.string(),
});
export type Citation = z.infer<typeof Citation>;

export const IN_REPOSITORY = "repository/";

/** The path in the repository that a resolved citation names. The plan has none. */
export function fileOf(path: string): string | undefined {
  return path.startsWith(IN_REPOSITORY) ? path.slice(IN_REPOSITORY.length) : undefined;
}

export const Finding = z.object({
  severity: z.enum(SEVERITIES),
  kind: z.enum(KINDS),
  title: z.string(),
  detail: z.string(),
  remedy: z.string(),
  citations: z.array(Citation),
});
export type Finding = z.infer<typeof Finding>;

export function blocks(severity: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf("MAJOR");
}

export function gravest(first: Severity, ...others: (Severity | undefined)[]): Severity {
  return SEVERITIES.find((severity) => severity === first || others.includes(severity)) ?? first;
}

export function bySeverity(a: { severity: Severity }, b: { severity: Severity }): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

/** Every site that `findings` cite, once each. */
export function sitesOf(findings: readonly Pick<Finding, "citations">[]): Citation[] {
  const all = findings.flatMap(({ citations }) => citations);
  return uniqueBy(all, (site) => `${site.path}:${site.start_line}-${site.end_line}`);
}
