import * as z from "zod";
import { Citation, Finding, type Mode, type Severity } from "../findings.ts";

const ReportedFinding = Finding.extend({
  id: z
    .string()
    .nullable()
    .describe("The id of the recorded finding that this restates, or null if it is new."),
  class: z.string().nullable().describe("A recorded class's id, the key of one in new_classes, or null."),
  challenges: z.string().nullable().describe("The id of the conceded finding that this overturns, or null."),
});
export type ReportedFinding = z.infer<typeof ReportedFinding>;

const NewClass = z.object({
  key: z.string().describe("A short name of your own, by which findings in this reply refer to it."),
  invariant: z.string(),
  pattern: z.string().nullable(),
  pathspec: z.string().nullable(),
  procedure: z.string().nullable(),
  members: z.array(z.string()),
  replaces: z.string().nullable().describe("The id of the recorded class that it supersedes, or null."),
});
export type NewClass = z.infer<typeof NewClass>;

/** What a reviewer says in any phase of a tracked review. */
export const Reply = z.object({
  strengths: z.array(z.string()),
  findings: z.array(ReportedFinding),
  new_classes: z.array(NewClass),
  closed_findings: z.array(z.object({ id: z.string(), reason: z.string(), citations: z.array(Citation) })),
  satisfied_classes: z.array(
    z.object({
      id: z.string(),
      members: z.array(z.object({ member: z.string(), citations: z.array(Citation) })),
    }),
  ),
  files_read: z.array(z.string()).describe("Files missing from the packet that you opened yourself."),
});
export type Reply = z.infer<typeof Reply>;

const severityIn = (mode: Mode) => Finding.shape.severity.exclude([mode === "plan" ? "BLOCKER" : "FATAL"]);

export function replySchema(mode: Mode): z.ZodType<Reply> {
  return Reply.extend({ findings: z.array(ReportedFinding.extend({ severity: severityIn(mode) })) });
}

/** A finding with the severities that its kind of work may have. */
export function findingSchema(
  mode: Mode,
): z.ZodObject<Omit<typeof Finding.shape, "severity"> & { severity: z.ZodType<Severity> }> {
  return Finding.extend({ severity: severityIn(mode) });
}

export function citationsIn(reply: Reply): Citation[] {
  const members = reply.satisfied_classes.flatMap((satisfied) => satisfied.members);
  return [...reply.findings, ...reply.closed_findings, ...members].flatMap(({ citations }) => citations);
}
