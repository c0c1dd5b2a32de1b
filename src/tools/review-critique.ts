import { InputError } from "../errors.ts";
import { readReviewConfig } from "../review/config.ts";
import { unfinished } from "../review/critique/failure.ts";
import { fitted } from "../review/critique/fit.ts";
import type { Critique } from "../review/critique/result.ts";
import { readPlan, type Subject } from "../review/critique/subject.ts";
import { refuseEmpty, scopeNotes } from "../review/critique/target.ts";
import type { Mode } from "../review/findings.ts";
import { pin, type Target } from "../review/source/snapshot.ts";
import { StateUnavailable } from "../review/tracking/ledger.ts";
import { limitText } from "./arguments.ts";
import { gitOf } from "./git.ts";
import type { CritiqueInput } from "./review-arguments.ts";
import { type Commission, oneShot, trackedRound } from "./review-round.ts";
import { audited, type Convene, projectAt, reviewerFor } from "./review-services.ts";
import type { Call } from "./tool.ts";

const PACKET_CHARS = { usual: 400_000, most: 4_000_000 };

/** Either critique, from its arguments to its result. */
export async function critique(mode: Mode, input: CritiqueInput, call: Call): Promise<Critique> {
  const result = await audited(call, { tool: `critique_${mode}`, input }, (convene) =>
    review(mode, input, call, convene),
  );
  call.note({ phase: result.phase, convergence: result.convergence ?? null });
  return fitted(result);
}

/** All that can be refused is refused before any spending. */
async function review(mode: Mode, input: CritiqueInput, call: Call, convene: Convene): Promise<Critique> {
  const project = projectAt(input.repo_path);
  const { config, policyFile, notes } = await readReviewConfig(project.root);
  const { class_closure, converge, ...shared } = config;
  const options = { ...shared, ...(mode === "branch" && { class_closure, converge }), ...input };
  const tracked = options.class_closure ?? true;
  const plan = await readPlan(input);
  const remarks = remarksOf(options);
  limitText({ ...remarks, stakes: options.stakes }, call.settings);
  refuseMismatched(mode, options, { tracked, hasPlan: plan !== undefined });

  const reviewer = await reviewerFor(call, { ...input, projectModel: config.model });
  const hearing = convene(options.web_search);
  await using snapshot = await pin(gitOf(call.runtime), project.root, targetOf(mode, options), call.signal);
  if (mode === "branch") {
    refuseEmpty(snapshot, options);
    notes.push(...(await scopeNotes(snapshot, options)));
  }
  const subject: Subject = {
    mode,
    snapshot,
    plan,
    remarks,
    maxChars: options.max_packet_chars ?? PACKET_CHARS.usual,
  };
  const commission: Commission = {
    project: project.id,
    subject,
    options,
    reviewer,
    tuning: {
      policy: options.review_model_policy,
      effort: options.effort,
      effortByModel: { ...config.effort_by_model, ...input.effort_by_model },
    },
    policySource: input.review_model_policy ? "argument" : (policyFile ?? "default"),
    notes: [...reviewer.notes, ...notes],
  };
  try {
    return await (tracked ? trackedRound : oneShot)(commission, hearing, call);
  } catch (error) {
    throw error instanceof StateUnavailable ? unfinished(error, hearing, tracked) : error;
  }
}

function targetOf(mode: Mode, { include_uncommitted, base_ref, head_ref }: CritiqueInput): Target {
  if (mode === "plan" || include_uncommitted) return { kind: "working" };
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
