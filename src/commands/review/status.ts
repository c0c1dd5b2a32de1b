import { gitOf } from "../../app/git.ts";
import { blockingClaims, claimsBlock } from "../../review/claims/register.ts";
import { parseDialogue, raisedIn } from "../../review/contrarian/dialogue.ts";
import { readReport } from "../../review/contrarian/root-files.ts";
import { renderTitle } from "../../review/critique/report.ts";
import { bySeverity, Finding } from "../../review/findings.ts";
import { resolveProject } from "../../review/project.ts";
import { inline } from "../../review/safe-text.ts";
import { lineOf } from "../../review/source/scratch.ts";
import { pin } from "../../review/source/snapshot.ts";
import { sidesOf } from "../../review/subject.ts";
import { classesBlockingAlone, hasBlockers, type Lineage } from "../../review/tracking/lineage.ts";
import { listLineages } from "../../review/tracking/lineage-store.ts";
import { counted } from "../../text.ts";
import { print } from "../output.ts";
import type { Session } from "../session.ts";

const WORDS = {
  accepted: "accepted",
  blocked: "blocked",
  "final-due": "awaits its final review",
  damaged: "cannot be read",
};

/** Lists the project's reviews. It asks no model. */
export async function printStatus(session: Session, { json }: { json?: boolean }): Promise<number> {
  const { root, id } = resolveProject(session.runtime.cwd);
  const saved = await listLineages(session.runtime.store, id);
  const trees = saved.length > 0 ? await listPresentTrees(session, root) : new Set();
  const reviews = saved.map(({ key, updatedAt, lineage }) => ({
    lineage: key,
    verdict: verdictOf(lineage),
    round: lineage?.round,
    reviewed: lineage?.reviewed,
    updated_at: updatedAt,
    // A plan's text is not kept, so there is no telling whether it has changed.
    changed_since: lineage?.mode === "branch" ? !trees.has(sidesOf(lineage.artifact ?? "").tree) : undefined,
    findings: (lineage?.debt ?? [])
      .filter(({ status }) => status === "open")
      .sort(bySeverity)
      .map((finding) => ({ id: finding.id, ...Finding.parse(finding) })),
    classes: (lineage ? classesBlockingAlone(lineage) : []).map(({ id: name, invariant }) => ({
      id: name,
      invariant,
    })),
    claims: (lineage ? blockingClaims(lineage.claims) : []).map((claim) => ({
      id: claim.id,
      status: claim.verdict.status,
      wording: claim.wording,
    })),
  }));
  const report = await readReport(root);
  const dialogue = parseDialogue(report.text ?? "");
  const unanswered = raisedIn(dialogue).filter((finding) => !dialogue.settled.has(finding.id));
  if (json) {
    print(JSON.stringify({ reviews, unanswered }, null, 2));
    return 0;
  }

  const entries = reviews.map(
    ({ lineage, verdict, round, reviewed, updated_at, changed_since, findings, classes, claims }) =>
      [
        `${inline(lineage)}: ${WORDS[verdict]} (${round ? `round ${round}, ` : ""}${updated_at.slice(0, 10)})${changed_since ? ", but that code has since changed or gone" : ""}`,
        ...(reviewed ? [`Reviewed: ${inline(reviewed)}`] : []),
        ...findings.map((finding) => `${renderTitle(finding)} [${finding.severity}]`),
        ...classes.map((entry) => `- Class ${entry.id}: ${inline(entry.invariant)}`),
        ...claims.map((claim) => `- ${claim.id}: ${inline(claim.wording)} [${claim.status}]`),
      ].join("\n"),
  );
  if (unanswered.length > 0)
    entries.push(`${report.name} has ${counted(unanswered.length, "unanswered finding")}.`);
  print(
    entries.join("\n\n") || `${root} has no tracked review yet. Start one with: backsight review --track`,
  );
  return 0;
}

function verdictOf(lineage: Lineage | undefined): keyof typeof WORDS {
  if (!lineage) return "damaged";
  if (hasBlockers(lineage) || claimsBlock(lineage.claims)) return "blocked";
  return lineage.phase === "clear" ? "accepted" : "final-due";
}

/** The working tree, and the tree at each branch's tip. */
async function listPresentTrees({ runtime, signal }: Session, root: string): Promise<Set<string>> {
  await using snapshot = await pin(gitOf(runtime), root, { kind: "working" }, signal);
  const tips = await snapshot.origin?.([
    "log",
    "--no-walk",
    "--no-show-signature",
    "--format=%T",
    "--branches",
    ...(snapshot.head ? [snapshot.head] : []),
    "--",
  ]);
  return new Set([snapshot.id, ...(tips ? lineOf(tips).split("\n") : [])]);
}
