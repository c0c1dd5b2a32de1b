import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { asFailure, describeFailure, InputError, ignoreInputError, messageOf } from "../../errors.ts";
import type { Git } from "../../git/git.ts";
import { log } from "../../log.ts";
import type { Route } from "../../models/routing.ts";
import { replaceFile } from "../../replace-file.ts";
import type { WriteAudit } from "../audit.ts";
import { claimsBlock } from "../claims/register.ts";
import { draftPatch } from "../proposal/draft.ts";
import type { Proposal } from "../proposal/result.ts";
import { type PatchTarget, patchTargets } from "../proposal/targets.ts";
import type { ReviewerClient } from "../reviewer-client.ts";
import { findCommit } from "../source/refs.ts";
import { pin } from "../source/snapshot.ts";
import { type ReviewContext, readPlan } from "../subject.ts";
import type { Lineage } from "../tracking/lineage.ts";
import { type CritiqueOptions, planTarget } from "./args.ts";
import type { Critique } from "./result.ts";

export interface ProposalDeps {
  /** Apart from the review's client, as a proposal is audited on its own. Browsing is off. */
  drafting: ReviewerClient;
  git: Git;
  audit: WriteAudit;
  progress: (message: string) => void;
  signal: AbortSignal;
}

/** A round whose verdict is in. */
export interface FinishedRound {
  options: CritiqueOptions;
  reviewContext: ReviewContext;
  route: Route;
  phase: Critique["phase"];
  after: Lineage;
}

export function unavailable(reason: string): Proposal {
  return { status: "UNAVAILABLE", reason };
}

/** A candidate patch, or why there is none. Only cancellation throws, so nothing here can cost a round its verdict. */
export async function proposePatch(
  finished: FinishedRound,
  deps: ProposalDeps,
): Promise<Proposal | undefined> {
  const { options, phase, after } = finished;
  if (options.propose_patch === false) return undefined;
  const targets = patchTargets(after);
  if (targets.length === 0) {
    return claimsBlock(after.claims)
      ? unavailable("A claim that could not be checked is no reason to rewrite the plan.")
      : { status: "NOT-NEEDED", reason: "There is no blocker to fix." };
  }
  if (phase !== "census" && phase !== "final")
    return unavailable("A patch is proposed only after a census or a final.");
  if (options.include_uncommitted) return unavailable("No patch is proposed for uncommitted work.");
  return propose(finished, targets, deps);
}

async function propose(
  finished: FinishedRound,
  targets: readonly PatchTarget[],
  deps: ProposalDeps,
): Promise<Proposal> {
  const { options, reviewContext, route, after } = finished;
  const { mode, snapshot } = reviewContext.subject;
  const client = deps.drafting;
  let proposal: Proposal;
  try {
    if (mode === "branch" && (!snapshot.head || (await readWorkingTree(finished, deps)).dirty))
      return unavailable("The working tree has uncommitted changes, which a patch might not fit.");
    deps.progress("Drafting a patch");
    const planSource = mode === "plan" ? await readPlanSource(finished) : undefined;
    proposal = await draftPatch(
      { reviewContext, targets, stakes: after.stakes ?? undefined, planSource },
      route,
      client,
    );
    const moved = proposal.diff && (await findChangeSince(finished, deps));
    if (moved)
      proposal = {
        ...proposal,
        status: "STALE",
        reason: `${moved} since the review began. ${proposal.reason}`,
      };
  } catch (error) {
    deps.signal.throwIfAborted();
    proposal = unavailable(describeFailure(asFailure(error)));
  }
  const audit = await deps.audit("proposal", {
    lineage: options.lineage,
    round: after.round,
    artifact: after.artifact,
    targets,
    proposal,
    passes: client.passes,
    replies: client.transcript,
  });
  return {
    ...proposal,
    audit,
    patch_file: audit && proposal.diff && (await savePatch(audit, proposal.diff)),
  };
}

async function readWorkingTree(
  { reviewContext, options }: FinishedRound,
  deps: ProposalDeps,
): Promise<{ id: string; dirty: boolean }> {
  const { mode, plan, snapshot } = reviewContext.subject;
  const target = mode === "plan" ? planTarget(plan, options) : { kind: "working" as const };
  await using now = await pin(deps.git, snapshot.root, target, deps.signal);
  return { id: now.id, dirty: now.changes.length > 0 };
}

/** What has changed under the patch, if anything has. */
async function findChangeSince(finished: FinishedRound, deps: ProposalDeps): Promise<string | undefined> {
  const { mode, snapshot } = finished.reviewContext.subject;
  const { id, dirty } = await readWorkingTree(finished, deps);
  if (mode === "plan") {
    if (!(await planIsUnchanged(finished))) return "The plan's file has changed";
    return id === snapshot.id ? undefined : "The repository has changed";
  }
  const ref = finished.options.head_ref || "HEAD";
  if (snapshot.origin && (await findCommit(snapshot.origin, ref)) !== snapshot.head)
    return `${ref} has moved`;
  return dirty ? "The working tree has changed" : undefined;
}

async function planIsUnchanged({ options, reviewContext }: FinishedRound): Promise<boolean> {
  return (await readPlan(options).catch(ignoreInputError)) === reviewContext.subject.plan;
}

/** The plan with its own line ends and byte order mark, which a diff must have if it is to apply. */
async function readPlanSource(finished: FinishedRound): Promise<string> {
  const { plan_path, plan_text = "" } = finished.options;
  if (!plan_path) return plan_text;
  if (!(await planIsUnchanged(finished))) return `${finished.reviewContext.subject.plan}\n`;
  const bytes = await readFile(plan_path);
  if (!isUtf8(bytes)) throw new InputError("No patch applies to UTF-16 text. Save the plan as UTF-8.");
  return bytes.toString();
}

async function savePatch(audit: string, diff: string): Promise<string | undefined> {
  const path = audit.replace(/\.json$/, ".patch");
  try {
    await replaceFile(path, diff, 0o600);
    return path;
  } catch (error) {
    log.warn(`The patch is only in ${audit}: ${messageOf(error)}.`);
    return undefined;
  }
}
