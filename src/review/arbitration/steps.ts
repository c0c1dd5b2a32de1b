import { fenceAll } from "../../models/fence.ts";
import type { Route } from "../../models/routing.ts";
import { canRead, type ModelSpec } from "../../models/spec.ts";
import { clip, paragraphs, someOf } from "../../text.ts";
import type { Web } from "../external/sources.ts";
import { packRelatedFiles } from "../related-files.ts";
import { askAll, type ReviewerClient } from "../reviewer-client.ts";
import { type RouteOptions, routeFor } from "../reviewers.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { type Cleaned, clean } from "./clean.ts";
import type { Roles } from "./deciders.ts";
import { ballotFor, type Framing } from "./framing.ts";
import { isSplit, tallyVotes, type VoteResult } from "./outcome.ts";
import { canReconcile, reconcile } from "./reconcile.ts";
import { type Research, research } from "./research.ts";
import { castVote, type Vote } from "./vote.ts";

const MAX_PACKET_CHARS = 150_000;

/** What has been established. It is filled in step by step, so a run that breaks off still has it to report. */
export interface ArbitrationState {
  seed: string;
  snapshot?: string;
  retained?: string;
  refsMoved?: boolean;
  /** As the deciders saw it. */
  framing?: Framing;
  cleaning?: Cleaned["status"] | "skipped";
  /** Set beforehand if there is to be none. */
  research?: Research;
  rounds: Vote[][];
  notes: string[];
}

export interface DecisionInput {
  framing: Framing;
  snapshot: Snapshot;
  roles: Roles;
  routeOptions: RouteOptions;
}

export interface DecisionDeps {
  /** With browsing off. */
  offline: ReviewerClient;
  /** For research alone. */
  online: ReviewerClient;
  web: Web;
  progress: (message: string) => void;
}

/** Cleans, researches, votes and, if that could help, reconciles. */
export async function runSteps(
  given: DecisionInput,
  { offline: client, online, web, progress }: DecisionDeps,
  state: ArbitrationState,
): Promise<VoteResult> {
  const { snapshot, roles, routeOptions } = given;
  const routeOf = (spec: ModelSpec): Route => routeFor({ models: [spec] }, routeOptions);
  // Done first, since it can fail and costs nothing.
  if (roles.deciders.some(canRead)) await snapshot.checkout();
  const code = await buildEvidence(given, state.notes);

  let { framing } = given;
  if (roles.cleaning) {
    progress("Cleaning the framing");
    const { cleaner, attester } = roles.cleaning;
    const cleaned = await clean(framing, { cleaner: routeOf(cleaner), attester: routeOf(attester) }, client);
    framing = cleaned.framing;
    state.cleaning = cleaned.status;
  }
  state.framing = framing;
  const deciders = roles.deciders.map((spec, seat) => {
    const route = routeOf(spec);
    return { spec: route.models[0] ?? spec, route, ballot: ballotFor(framing, state.seed, seat) };
  });

  if (!state.research) {
    progress("Researching");
    state.research = await research({ framing, snapshot, evidence: code, deciders }, online, web);
  }
  const { sources, text } = state.research;
  const voteInput = { framing, snapshot, sources, evidence: paragraphs(code, text) };

  progress("Voting");
  const first = await askAll(deciders, (decider) => castVote(decider, voteInput, client));
  state.rounds.push(first);
  if (!isSplit(first) || first.some(({ better_option }) => better_option) || !canReconcile(first))
    return tallyVotes(first, false);

  progress("Reconciling");
  const second = await reconcile(first, voteInput, client);
  state.rounds.push(second);
  return tallyVotes(second, true);
}

/** One packet for both. Unless both can search the repository, it has to hold whatever may matter. */
async function buildEvidence({ framing, snapshot, roles }: DecisionInput, notes: string[]): Promise<string> {
  const { decision, options, hints, context = "" } = framing;
  const packet = await packRelatedFiles(snapshot, {
    text: [decision, ...options.map(({ statement }) => statement), context].join("\n"),
    hints: hints.map(({ path }) => path),
    maxChars: MAX_PACKET_CHARS,
    explores: roles.deciders.every(canRead),
  });
  const blind = roles.deciders.filter((spec) => !canRead(spec)).map(({ name }) => name);
  if (blind.length > 0 && packet.omitted.length > 0)
    notes.push(
      `These files did not fit, so ${blind.join(" and ")} did not see them: ${someOf(packet.omitted, 10)}.`,
    );
  const subjects = (await snapshot.history()).map((subject) => clip(subject, 200));
  return paragraphs(packet.text, fenceAll({ "recent-commit-subjects": subjects.join("\n") }));
}
