import { InputError } from "../../errors.ts";
import type { Git } from "../../git/git.ts";
import { findProject } from "../../git/project.ts";
import { type CritiqueArgs, PACKET_CHARS, planTarget } from "../../review/critique/args.ts";
import type { Mode } from "../../review/findings.ts";
import { resolveProject } from "../../review/project.ts";
import { bindGit } from "../../review/source/scratch.ts";
import type { SnapshotTarget } from "../../review/source/snapshot.ts";
import { readPlan, type Subject } from "../../review/subject.ts";
import type { CritiqueInput } from "../../tools/review-arguments.ts";
import { readBranchConfig, readReviewConfig } from "./config.ts";

/** From this round on, small points would only keep an untracked review going. */
const BLOCKERS_ONLY_FROM = 3;

/** Puts the arguments over the project's settings, and translates Paranoia's into the engine's terms. */
export async function resolveCritiqueArgs(
  mode: Mode,
  input: CritiqueInput,
  git: Git,
  signal: AbortSignal,
): Promise<CritiqueArgs & { projectModel: string | undefined; policySource: string }> {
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
    blockersOnly: (options.round ?? 1) >= BLOCKERS_ONLY_FROM,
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

function branchTarget({ include_uncommitted, base_ref, head_ref }: CritiqueInput): SnapshotTarget {
  if (include_uncommitted) return { kind: "working" };
  return { kind: "branch", base: base_ref || undefined, head: head_ref };
}

function remarksOf(options: CritiqueInput): Subject["remarks"] {
  const { project_summary, diff_intent, context, focus, already_raised } = options;
  return { project_summary, diff_intent, context, focus, already_raised: already_raised?.join("\n") };
}

function refuseMismatched(
  mode: Mode,
  options: CritiqueInput,
  { tracked, hasPlan }: { tracked: boolean; hasPlan: boolean },
): void {
  const once = "For a single review that keeps no history, set class_closure to false.";
  const prior = options.prior_proposal_disposition;
  const problems: [unknown, string][] = [
    [mode === "plan" && !hasPlan, "Give the plan, as plan_text or plan_path."],
    [tracked && options.converge === false, `converge cannot be false on its own. ${once}`],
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
