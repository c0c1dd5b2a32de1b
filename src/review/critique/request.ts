import type { Route } from "../../models/routing.ts";
import type { Store } from "../../store/store.ts";
import { auditClaims } from "../claims/audit.ts";
import type { ClaimRegister } from "../claims/register.ts";
import { claimNotes, reportedClaims } from "../claims/status.ts";
import type { Web } from "../external/sources.ts";
import { fileOf } from "../findings.ts";
import type { ReviewerClient, ReviewerResponse } from "../reviewer-client.ts";
import { engineOf, type Reviewer, routeFor } from "../reviewers.ts";
import { describeSkipped, type SkippedFile } from "../source/skipped.ts";
import type { ReviewContext, Subject } from "../subject.ts";
import { describeFinding } from "../tracking/describe.ts";
import { type ReviewSession, refOf } from "../tracking/sessions.ts";
import type { CritiqueArgs } from "./args.ts";
import type { ProposalDeps } from "./propose-patch.ts";
import type { Critique } from "./result.ts";
import type { RoundOutcome } from "./status.ts";
import { describeSubject } from "./target.ts";

/** A critique with its source pinned and its reviewer chosen. */
export interface ReviewRequest extends CritiqueArgs {
  subject: Subject;
  reviewer: Reviewer;
}

export interface ReviewDeps extends ProposalDeps {
  client: ReviewerClient;
  web: () => Promise<Web>;
  store: Store;
  home: string;
  /** Where the source and the plan are kept, so that a resumed review is of the same ones. */
  keptIn?: string | undefined;
}

/** A result, and how it came about. */
export interface FinishedReview {
  result: Critique;
  route: Route;
  claims: ClaimRegister | undefined;
  /** Absent from an untracked review. */
  outcome?: RoundOutcome;
}

/** A plan's register after this call's check of its external claims. A branch has none. */
export async function checkClaims(
  saved: ClaimRegister,
  { subject, options, reviewer, routeOptions }: ReviewRequest,
  { client, web, progress }: Pick<ReviewDeps, "client" | "web" | "progress">,
): Promise<ClaimRegister | undefined> {
  const { mode, plan, snapshot } = subject;
  if (mode !== "plan" || plan === undefined) return undefined;
  if (options.claim_verification === false || options.web_search === false) return { ...saved, audit: "off" };
  progress("Checking external claims");
  const route = routeFor(reviewer, routeOptions);
  return auditClaims(saved, { plan, route, client, workspace: () => snapshot.checkout(), web: await web() });
}

export function withClaimResults(
  register: ClaimRegister | undefined,
  notes: string[],
): Pick<Critique, "claims" | "notes"> {
  return register
    ? { claims: reportedClaims(register), notes: [...notes, ...claimNotes(register)] }
    : { notes };
}

export function provenance(
  { subject, options, reviewer }: ReviewRequest,
  route: Route,
): Pick<Critique, "reviewed" | "engine" | "model"> {
  return {
    reviewed: describeSubject(subject, options),
    engine: engineOf(reviewer.models[0]),
    model: route.models.map(({ name }) => name).join("+"),
  };
}

export function notReviewed({ packet, unsent }: ReviewContext, unread: readonly SkippedFile[]): string[] {
  return [...unread, ...packet.withheld, ...unsent].map(describeSkipped);
}

/** What `rebut` needs to take this review up again. */
export function sessionOf(
  { project, subject, options, reviewer }: ReviewRequest,
  response: ReviewerResponse<unknown>,
  findings: Critique["findings"],
  lineage?: string,
): ReviewSession {
  const { mode, snapshot, plan, remarks } = subject;
  const committed = mode === "branch" && !options.include_uncommitted;
  const asked = Object.entries({ stakes: options.stakes, ...remarks }).flatMap(([name, text]) =>
    text ? `${name}: ${text}` : [],
  );
  return {
    ...refOf(response),
    model: response.model,
    pinned: reviewer.pinned,
    project: project.id,
    lineage,
    branch: committed
      ? { base: snapshot.base?.commit, head: snapshot.head && (snapshot.branch ?? snapshot.head) }
      : undefined,
    ofChanges: mode === "branch",
    snapshot: snapshot.id,
    plan,
    asked: [`Review ${describeSubject(subject, options)}.`, ...asked].join("\n"),
    said: findings.map((finding) => describeFinding(finding)).join("\n\n") || "No findings.",
    cited: [
      ...new Set(findings.flatMap(({ citations }) => citations.map(({ path }) => fileOf(path) ?? path))),
    ],
    exchanges: [],
  };
}
