import { InputError } from "../../errors.ts";
import type { Git } from "../../git/git.ts";
import { findProject } from "../../git/project.ts";
import { type ReviewConfig, readBranchConfig, readReviewConfig } from "../config.ts";
import type { Mode } from "../findings.ts";
import { type ReviewProject, resolveProject } from "../project.ts";
import type { RouteOptions } from "../reviewers.ts";
import { bindGit } from "../source/scratch.ts";
import type { SnapshotTarget } from "../source/snapshot.ts";
import { readPlan, type Subject } from "../subject.ts";
import type { ExemptionChanges } from "../tracking/matches.ts";

export const PACKET_CHARS = { usual: 400_000, most: 4_000_000 };

type AnyOf<T> = { [Name in keyof T]?: T[Name] | undefined };

/** The arguments of either critique. */
export interface CritiqueOptions extends AnyOf<ReviewConfig>, AnyOf<ExemptionChanges>, AnyOf<PerCall> {
  repo_path: string;
}

/** What a project's files cannot set. */
interface PerCall {
  round: number;
  lineage: string;
  head_ref: string;
  include_uncommitted: boolean;
  plan_text: string;
  plan_path: string;
  diff_intent: string;
  context: string;
  focus: string;
  already_raised: string[];
  claim_verification: boolean;
  propose_patch: boolean;
  prior_proposal_disposition: {
    proposal_audit: string;
    status: "applied" | "partially-applied" | "departed";
    departed_targets?: Record<string, string> | undefined;
  };
}

/** A critique as it was asked for, checked and filled in from the project's settings. */
export interface CritiqueArgs {
  project: ReviewProject;
  /** The arguments over the project's settings. */
  options: CritiqueOptions;
  tracked: boolean;
  target: SnapshotTarget;
  subject: Omit<Subject, "snapshot">;
  projectModel: string | undefined;
  routeOptions: RouteOptions;
  policySource: string;
  notes: string[];
}

export async function resolveCritiqueArgs(
  mode: Mode,
  input: CritiqueOptions,
  git: Git,
  signal: AbortSignal,
): Promise<CritiqueArgs> {
  const project = resolveProject(input.repo_path);
  const { config, policyFile, notes } =
    mode === "branch" && findProject(project.root)
      ? await readBranchConfig(bindGit(git, project.root, { signal }), project.root, input)
      : await readReviewConfig(project.root);
  const { class_closure, converge, ...shared } = config;
  const options = { ...shared, ...(mode === "branch" && { class_closure, converge }), ...input };
  const tracked = options.class_closure ?? true;
  const plan = await readPlan(input);
  refuseMismatched(mode, options, { tracked, hasPlan: plan !== undefined });
  return {
    project,
    options,
    tracked,
    target: mode === "plan" ? planTarget(plan, options) : branchTarget(options),
    subject: {
      mode,
      plan,
      remarks: remarksOf(options),
      maxChars: options.max_packet_chars ?? PACKET_CHARS.usual,
    },
    projectModel: config.model,
    routeOptions: {
      policy: options.review_model_policy,
      effort: options.effort,
      effortByModel: { ...config.effort_by_model, ...input.effort_by_model },
    },
    policySource: input.review_model_policy ? "argument" : (policyFile ?? "default"),
    notes,
  };
}

export function planTarget(plan: string | undefined, { context, focus }: CritiqueOptions): SnapshotTarget {
  return { kind: "background", text: [plan, context, focus].join("\n") };
}

function branchTarget({ include_uncommitted, base_ref, head_ref }: CritiqueOptions): SnapshotTarget {
  if (include_uncommitted) return { kind: "working" };
  return { kind: "branch", base: base_ref || undefined, head: head_ref };
}

function remarksOf(options: CritiqueOptions): Subject["remarks"] {
  const { project_summary, diff_intent, context, focus, already_raised } = options;
  return { project_summary, diff_intent, context, focus, already_raised: already_raised?.join("\n") };
}

function refuseMismatched(
  mode: Mode,
  options: CritiqueOptions,
  { tracked, hasPlan }: { tracked: boolean; hasPlan: boolean },
): void {
  const once = "For a single review that keeps no history, set class_closure to false.";
  const prior = options.prior_proposal_disposition;
  const problems: [unknown, string][] = [
    [mode === "plan" && !hasPlan, "Give the plan, as plan_text or plan_path."],
    [tracked && options.converge === false, `converge cannot be false on its own. ${once}`],
    [tracked && options.round === undefined, `round is required: start at 1. ${once}`],
    [
      tracked && mode === "plan" && !options.lineage,
      `lineage is required: any key, the same each round. ${once}`,
    ],
    [
      !tracked && (options.exempt?.length || options.unexempt?.length),
      "An untracked review has no classes to exempt from.",
    ],
    [
      options.include_uncommitted && (options.head_ref || "HEAD") !== "HEAD",
      "include_uncommitted reviews the working tree, so leave out head_ref.",
    ],
    [
      options.claim_verification && options.web_search === false,
      "claim_verification needs web_search, which is false here. Set web_search to true, or leave out claim_verification.",
    ],
    [
      options.propose_patch && (!tracked || options.include_uncommitted),
      "propose_patch needs a tracked review of a plan or of committed work. Leave it out for this one.",
    ],
    [
      prior?.status === "applied" && Object.keys(prior.departed_targets ?? {}).length > 0,
      "prior_proposal_disposition has departed_targets, so its status is partially-applied or departed.",
    ],
    [
      (options.max_packet_chars ?? 0) > PACKET_CHARS.most,
      `max_packet_chars may be at most ${PACKET_CHARS.most}.`,
    ],
  ];
  const [, problem] = problems.find(([found]) => found) ?? [];
  if (problem) throw new InputError(problem);
}
