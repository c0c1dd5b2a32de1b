import { InputError } from "../../errors.ts";
import type { Git } from "../../git/git.ts";
import type { Effort } from "../../settings/sections/models.ts";
import { backgroundTarget, type FileHint, resolveProject } from "../project.ts";
import { untrackedNotes } from "../related-files.ts";
import type { AvailableReviewers } from "../reviewers.ts";
import { pin } from "../source/snapshot.ts";
import { assignRoles, type DeciderOptions } from "./deciders.ts";
import { type Framing, frame, resolveHints } from "./framing.ts";
import type { VoteResult } from "./outcome.ts";
import { listRefs, retainSnapshot } from "./refs.ts";
import { repositoryOnly } from "./research.ts";
import { type ArbitrationState, type DecisionDeps, runSteps } from "./steps.ts";

export interface ArbitrateInput extends Omit<Framing, "hints"> {
  repo_path: string;
  files?: FileHint[] | undefined;
  subject?: string | undefined;
  clean: boolean;
  cleaner_model?: string | undefined;
  models?: DeciderOptions["models"] | undefined;
  order_seed?: string | undefined;
  retain_snapshot: boolean;
  research?: boolean | undefined;
  effort?: Effort | undefined;
  web_search?: boolean | undefined;
}

export interface ArbitrateDeps {
  decisionDeps: DecisionDeps;
  available: AvailableReviewers;
  git: Git;
  signal: AbortSignal;
}

/**
 * Fills in `state` as it goes, so that a failure leaves what was established. All that can be refused is refused
 * before the ref is written or a model is asked.
 */
export async function arbitrate(
  input: ArbitrateInput,
  { decisionDeps, available, git, signal }: ArbitrateDeps,
  state: ArbitrationState,
): Promise<VoteResult> {
  const project = resolveProject(input.repo_path);
  if (input.web_search === false && !state.research) {
    if (input.research)
      throw new InputError("research needs web_search. Pass web_search: true, or research: false.");
    state.research = repositoryOnly("Nothing outside the repository was checked, as web_search is off.");
  }
  const text = [input.decision, ...input.options.map(({ statement }) => statement), input.context].join("\n");
  await using snapshot = await pin(
    git,
    project.root,
    backgroundTarget(text, input.files ?? [], project),
    signal,
  );
  state.snapshot = snapshot.id;
  const refs = await listRefs(snapshot);
  const framing = frame({ ...input, hints: await resolveHints(input.files ?? [], project, snapshot) });
  const roles = await assignRoles(
    { models: input.models ?? {}, clean: input.clean, cleaner: input.cleaner_model || undefined },
    available,
  );
  state.notes.push(...roles.notes, ...untrackedNotes(snapshot));
  if (input.retain_snapshot) state.retained = await retainSnapshot(snapshot);

  const routeOptions = { effort: input.effort };
  try {
    return await runSteps({ framing, snapshot, roles, routeOptions }, decisionDeps, state);
  } finally {
    const now = signal.aborted ? undefined : await listRefs(snapshot);
    if (refs !== undefined && now !== undefined) state.refsMoved = now !== refs;
  }
}
