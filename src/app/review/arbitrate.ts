import { asFailure, describeFailure, Failure } from "../../errors.ts";
import { type ArbitrateInput, arbitrate } from "../../review/arbitration/arbitrate.ts";
import type { VoteResult } from "../../review/arbitration/outcome.ts";
import { repositoryOnly } from "../../review/arbitration/research.ts";
import type { Arbitration } from "../../review/arbitration/result.ts";
import type { ArbitrationState } from "../../review/arbitration/steps.ts";
import { auditRecord, summarise } from "../../review/arbitration/summary.ts";
import { resolveProject } from "../../review/project.ts";
import { inline } from "../../review/safe-text.ts";
import { clip } from "../../text.ts";
import { gitOf } from "../git.ts";
import type { Call } from "../tool.ts";
import { readReviewConfig } from "./config.ts";
import { auditOf, listAvailableReviewers, reviewerClientFor, webFor } from "./services.ts";
import { renderTrailer, type Trailer, trailerFields } from "./trailer.ts";

/** However the run ends, it writes one audit file and gives the whole trailer. */
export async function runArbitration(
  input: ArbitrateInput,
  call: Call,
): Promise<Arbitration & { trailer: Record<string, string> }> {
  const { runtime, progress, signal } = call;
  const [offline, online] = [reviewerClientFor(call, false), reviewerClientFor(call, true)];
  const deps = {
    decisionDeps: { offline, online, web: await webFor(call), progress },
    available: await listAvailableReviewers(call),
    git: gitOf(runtime),
    signal,
  };
  const state: ArbitrationState = {
    seed: input.order_seed ?? crypto.randomUUID().slice(0, 8),
    rounds: [],
    notes: [],
  };
  if (!input.clean) state.cleaning = "skipped";
  if (input.research === false) state.research = repositoryOnly();
  const audit = (ending: object): Promise<string | undefined> =>
    auditOf(runtime)("arbitrate", {
      input,
      ...ending,
      ...auditRecord(state),
      passes: [...offline.passes, ...online.passes],
      replies: [...offline.transcript, ...online.transcript],
    });
  try {
    const { config, notes } = await readReviewConfig(resolveProject(input.repo_path).root);
    state.notes.push(...notes);
    const { effort = config.effort, web_search = config.web_search } = input;
    const ruling = await arbitrate({ ...input, effort, web_search }, deps, state);
    return {
      ...summarise(state, ruling, input),
      subject: input.subject && clip(input.subject, 200),
      trailer: trailerOf(state, ruling, await audit({ ruling })),
    };
  } catch (error) {
    const failure = asFailure(error);
    const trailer = trailerOf(state, undefined, await audit({ failure: describeFailure(failure) }));
    const text = renderFailure(failure.message, state.retained, trailer);
    // A bug is logged by its stack, which must stay that of the first error.
    throw Object.assign(
      new Failure(failure.kind, text, { cause: error }),
      error instanceof Error && { stack: error.stack },
    );
  }
}

/** Every field, however far the run got. Without a ruling it failed, and so did any step that it never finished. */
function trailerOf(
  state: ArbitrationState,
  ruling: VoteResult | undefined,
  audit: string | undefined,
): Record<string, string> {
  const { rounds, refsMoved, research } = state;
  const owners = rounds
    .flat()
    .flatMap(({ authority, decider }) => (authority === "human-owner" ? decider.spec.name : []));
  return trailerFields({
    ARBITRATION: ruling?.outcome ?? "FAILED",
    SELECTED: ruling?.selected ?? "none",
    ADVISORY: owners.length > 0 ? `human-owner (${[...new Set(owners)].join(", ")})` : "none",
    "AUTHORITY-POLICY": "advisory",
    CLEANING: state.cleaning ?? "failed",
    SNAPSHOT: state.snapshot ?? "none",
    "ORDER-SEED": state.seed,
    "REFS-MOVED": refsMoved === undefined ? "unavailable" : refsMoved ? "yes" : "no",
    AUDIT: audit ?? "none",
    ROUNDS: String(rounds.length),
    RESEARCH: research?.status ?? "failed",
    "RESEARCH-DIGEST": research?.digest ?? "none",
  });
}

/** It shows no vote, so that half of an arbitration cannot be taken for a whole one. */
function renderFailure(cause: string, retained: string | undefined, trailer: Trailer): string {
  return [
    inline(cause, 4000),
    "# Arbitration: FAILED",
    `Nothing was decided. Deal with the cause and call again.${retained ? ` The snapshot is kept at ${retained}.` : ""}`,
    renderTrailer(trailer),
  ].join("\n\n");
}
