import type { Route } from "../../models/routing.ts";
import { PACKET_CHARS } from "../../review/critique/args.ts";
import { blocks, fileOf, type Severity } from "../../review/findings.ts";
import { reviewOnce } from "../../review/one-pass.ts";
import { canExplore } from "../../review/reviewer-client.ts";
import { bindGit } from "../../review/source/scratch.ts";
import { describeSkipped } from "../../review/source/skipped.ts";
import { pin } from "../../review/source/snapshot.ts";
import { buildReviewContext, type Subject } from "../../review/subject.ts";
import { findingSchema } from "../../review/tracking/reply.ts";
import { gitOf } from "../git.ts";
import type { Caller } from "../panels.ts";
import { readBranchConfig } from "./config.ts";
import { reviewerClientFor } from "./services.ts";

export interface CommitFinding {
  severity: Severity;
  blocks: boolean;
  title: string;
  detail: string;
  remedy: string;
  /** From the repository's root. Absent for a finding about a file that the commit deletes. */
  place: { file: string; line: number; quote: string } | undefined;
}

export interface CommitReview {
  model: string;
  /** Gravest first. */
  findings: CommitFinding[];
  /** Changed files that could hide a fault and that nobody read, each with the reason. */
  unread: string[];
}

/**
 * One pass by one reviewer over what `commit` changed, held to its message and the project's stakes. It keeps no
 * state and writes nothing to the repository. A commit with nothing to show a reviewer is an `InputError`.
 */
export async function reviewCommit(
  call: Caller,
  { folder, commit, route }: { folder: string; commit: string; route: Route },
): Promise<CommitReview> {
  const { runtime, signal } = call;
  await using snapshot = await pin(gitOf(runtime), folder, { kind: "last-commit", head: commit }, signal);
  const { root, head = commit, base } = snapshot;
  const git = bindGit(gitOf(runtime), root, { signal });
  const { config } = await readBranchConfig(git, root, { base_ref: base?.commit, head_ref: head });
  const subject: Subject = {
    mode: "branch",
    snapshot,
    plan: undefined,
    maxChars: Math.min(config.max_packet_chars ?? PACKET_CHARS.usual, PACKET_CHARS.most),
    remarks: { project_summary: config.project_summary },
  };
  const { model, value } = await reviewOnce(
    await buildReviewContext(subject, canExplore(route)),
    { schema: findingSchema("branch"), stakes: config.stakes, quick: true },
    route,
    reviewerClientFor(call, false),
  );
  const findings = value.findings.map(({ severity, title, detail, remedy, citations: [site] }) => ({
    severity,
    blocks: blocks(severity),
    title,
    detail,
    remedy,
    place: site && { file: fileOf(site.path) ?? site.path, line: site.start_line, quote: site.quote },
  }));
  return { model, findings, unread: value.unread.map(describeSkipped) };
}
