import { join } from "node:path";
import { InputError } from "../../errors.ts";
import type { Git } from "../../git/git.ts";
import { labOf } from "../../models/labs.ts";
import type { ModelSpec } from "../../models/spec.ts";
import type { Effort } from "../../settings/sections/models.ts";
import type { Store } from "../../store/store.ts";
import type { Mode, Phase } from "../findings.ts";
import { backgroundTarget, type ReviewProject, resolveProject } from "../project.ts";
import type { ReviewerClient } from "../reviewer-client.ts";
import {
  type AvailableReviewers,
  chooseReviewer,
  engineOf,
  type Reviewer,
  type ReviewerPreferences,
  routeFor,
} from "../reviewers.ts";
import { pin, type SnapshotTarget } from "../source/snapshot.ts";
import { findFinding, type Lineage } from "../tracking/lineage.ts";
import { openLineageStore } from "../tracking/lineage-store.ts";
import { followMove } from "../tracking/moves.ts";
import {
  type AnswerSource,
  findSession,
  type ReviewSession,
  refOf,
  trySaveSession,
} from "../tracking/sessions.ts";
import { type Binding, concede, refuseUnconcedable } from "../tracking/transitions.ts";
import { type RebuttalAnswer, sendRebuttal } from "./send-rebuttal.ts";

export interface RebutInput extends Pick<ReviewerPreferences, "engine" | "model"> {
  repo_path: string;
  session_ref: string;
  rebuttal: string;
  lineage?: string | undefined;
  lineage_mode?: Mode | undefined;
  class_id?: string | undefined;
  debt_id?: string | undefined;
  effort?: Effort | undefined;
}

export interface RebutDeps {
  available: AvailableReviewers;
  /** Reads the name under which a session's model was saved. */
  parseSpecs(name: string): ModelSpec[];
  client: ReviewerClient;
  store: Store;
  home: string;
  git: Git;
  signal: AbortSignal;
}

export interface RebutResult extends RebuttalAnswer, AnswerSource {
  next_step: string;
  closed: string | undefined;
  next_phase: Phase | undefined;
}

/** Puts a rebuttal to the session's reviewer. Only a concession that is bound to a finding changes the lineage. */
export async function rebut(input: RebutInput, deps: RebutDeps): Promise<RebutResult> {
  const { rebuttal } = input;
  const { client, store, home, git, signal } = deps;
  const project = resolveProject(input.repo_path);
  const binding = bindingOf(input);
  await followMove(store, project.id);
  const session = (await findSession(store, input.session_ref)) ?? foreignSession(input);
  if ((session.project ?? project.id) !== project.id) {
    throw new InputError(`The session ${session.ref} reviewed another repository than ${project.root}.`);
  }
  if (binding && session.lineage !== binding.key) {
    const its = session.lineage ? `belongs to the lineage "${session.lineage}"` : "belongs to no lineage";
    throw new InputError(
      `The session ${session.ref} ${its}. Give the session_ref of a round of "${binding.key}".`,
    );
  }
  const reviewer = await sameReviewer(session, input, deps);
  const route = routeFor(reviewer, { effort: input.effort });

  using lineageStore = binding && openLineageStore(store, home, { project: project.id, key: binding.key });
  const before = binding && (await lineageStore?.load(binding.mode));
  if (binding && !before)
    throw new InputError(`This repository has no review with the lineage "${binding.key}".`);
  if (binding && before) refuseUnconcedable(before, binding);
  await using snapshot = await pin(git, project.root, targetOf(session, rebuttal, project), signal);
  const tracked = before && findFinding(before, binding?.debt_id);
  const response = await sendRebuttal({ session, rebuttal, snapshot, tracked }, route, client);

  const { verdict, reason, citations } = response.value;
  const concession = { reason, citations, lab: reviewer.lab };
  const after = binding && before && verdict === "CONCEDE" ? concede(before, binding, concession) : undefined;
  if (after) await lineageStore?.save(after);
  const exchanges = [
    ...session.exchanges,
    { rebuttal, verdict, reason, citations, bound: binding !== undefined },
  ];
  const rebuilt =
    session.native && !response.resumed
      ? ["The reviewer's own session was gone, so it was rebuilt from the saved review."]
      : [];
  return {
    verdict,
    reason,
    citations,
    next_step: nextStep(response.value, session, after),
    closed: after && tracked?.id,
    next_phase: (after ?? before)?.phase,
    notes: rebuilt,
    engine: engineOf(reviewer.models[0]),
    model: response.model,
    session_ref: await trySaveSession(store, { ...session, exchanges }),
  };
}

function targetOf(
  { branch, ofChanges, asked, plan, cited }: ReviewSession,
  rebuttal: string,
  project: ReviewProject,
): SnapshotTarget {
  if (branch) return { kind: "branch", ...branch };
  if (ofChanges) return { kind: "working" };
  const hints = cited.map((path) => ({ path: join(project.root, path) }));
  return backgroundTarget([asked, plan, rebuttal].join("\n"), hints, project);
}

function bindingOf({
  lineage,
  lineage_mode,
  class_id,
  debt_id,
}: RebutInput): (Binding & { key: string; mode: Mode }) | undefined {
  if (lineage && lineage_mode && class_id && debt_id)
    return { key: lineage, mode: lineage_mode, class_id, debt_id };
  const missing = Object.entries({ lineage, lineage_mode, class_id, debt_id }).flatMap(([name, value]) =>
    value ? [] : name,
  );
  if (missing.length === 4) return undefined;
  throw new InputError(
    `Give all of lineage, lineage_mode, class_id and debt_id, or none; ${missing.join(", ")} is missing. For a finding with no class, give none.`,
  );
}

/** A CLI's session that this database knows nothing of. */
function foreignSession({ session_ref: ref, engine }: RebutInput): ReviewSession {
  if (!engine || ref.startsWith("api-")) {
    const named = JSON.stringify(ref.slice(0, 100));
    throw new InputError(
      `The session ${named} is unknown. Check session_ref or, if it is a CLI's own session, give engine.`,
    );
  }
  return {
    ...refOf({ session: ref }),
    model: `cli:${engine}`,
    ofChanges: false,
    asked: "",
    said: "",
    cited: [],
    exchanges: [],
  };
}

/** The session's reviewer, at its strongest unless a model is named. No other lab or engine may answer for it. */
async function sameReviewer(
  session: ReviewSession,
  { engine, model }: RebutInput,
  deps: RebutDeps,
): Promise<Reviewer> {
  const [own] = deps.parseSpecs(session.model);
  const conflict = new InputError(
    `The session ${session.ref} is with ${session.model}. Leave out engine and model.`,
  );
  if (!own || (engine && engine !== engineOf(own))) throw conflict;
  const cli = own.provider === "cli" && own.cli !== "opencode" ? own.cli : undefined;
  const specs = !model && (session.pinned || !cli) ? [own] : undefined;
  const reviewer = await chooseReviewer({ engine: cli, model, specs }, deps.available);
  if (engineOf(reviewer.models[0]) !== engineOf(own) || reviewer.lab !== labOf(own)) throw conflict;
  return reviewer;
}

function nextStep(
  { verdict }: RebuttalAnswer,
  { lineage }: ReviewSession,
  after: Lineage | undefined,
): string {
  if (verdict === "HOLD") return "The point stands. Fix it, or rebut again only if you have new evidence.";
  if (after) {
    const rest =
      after.phase === "final"
        ? "Nothing else blocks, but the final review is still to come:"
        : "Fix what else blocks, then";
    return `The finding and its class are closed. ${rest} call the critique again, for round ${after.round + 1}.`;
  }
  return lineage
    ? "The point is withdrawn, but the finding is still recorded. The next round is shown this concession, and can close it."
    : "The point is withdrawn.";
}
