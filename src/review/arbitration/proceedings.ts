import { fenceAll } from "../../models/fence.ts";
import type { Route } from "../../models/routing.ts";
import { canRead, type ModelSpec } from "../../models/spec.ts";
import { clip, someOf } from "../../text.ts";
import { backgroundFor } from "../background.ts";
import type { Web } from "../external/sources.ts";
import type { Hearing } from "../hearing.ts";
import { routeFor, type Tuning } from "../reviewers.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { type Cleaned, clean } from "./clean.ts";
import type { Seating } from "./deciders.ts";
import { ballotFor, type Framing } from "./framing.ts";
import { isSplit, type Ruling, ruleOn } from "./outcome.ts";
import { canReconcile, reconcile } from "./reconcile.ts";
import { type Research, research } from "./research.ts";
import { forEach } from "./sitting.ts";
import { castVote, type Vote } from "./vote.ts";

const MOST_PACKET_CHARS = 150_000;

/** What has been established. It is filled in step by step, so a run that breaks off still has it to report. */
export interface Minutes {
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

export interface Case {
  framing: Framing;
  snapshot: Snapshot;
  seating: Seating;
  tuning: Tuning;
}

export interface Court {
  /** With browsing off. */
  offline: Hearing;
  /** For research alone. */
  online: Hearing;
  web: Web;
  progress: (message: string) => void;
}

/** Cleans, researches, votes and, if that could help, reconciles. */
export async function deliberate(
  given: Case,
  { offline: hearing, online, web, progress }: Court,
  minutes: Minutes,
): Promise<Ruling> {
  const { snapshot, seating, tuning } = given;
  const routeOf = (spec: ModelSpec): Route => routeFor({ models: [spec] }, tuning);
  // Done first, since it can fail and costs nothing.
  if (seating.deciders.some(canRead)) await snapshot.checkout();
  const code = await evidenceFor(given, minutes.notes);

  let { framing } = given;
  if (seating.cleaning) {
    progress("Cleaning the framing");
    const { cleaner, attester } = seating.cleaning;
    const cleaned = await clean(framing, { cleaner: routeOf(cleaner), attester: routeOf(attester) }, hearing);
    framing = cleaned.framing;
    minutes.cleaning = cleaned.status;
  }
  minutes.framing = framing;
  const deciders = seating.deciders.map((spec, seat) => {
    const route = routeOf(spec);
    return { spec: route.models[0] ?? spec, route, ballot: ballotFor(framing, minutes.seed, seat) };
  });

  if (!minutes.research) {
    progress("Researching");
    minutes.research = await research({ framing, snapshot, evidence: code, deciders }, online, web);
  }
  const { sources, text } = minutes.research;
  const matter = { framing, snapshot, sources, evidence: [code, text].filter(Boolean).join("\n\n") };

  progress("Voting");
  const first = await forEach(deciders, (decider) => castVote(decider, matter, hearing));
  minutes.rounds.push(first);
  if (!isSplit(first) || first.some(({ better_option }) => better_option) || !canReconcile(first))
    return ruleOn(first, false);

  progress("Reconciling");
  const second = await reconcile(first, matter, hearing);
  minutes.rounds.push(second);
  return ruleOn(second, true);
}

/** One packet for both. Unless both can search the repository, it has to hold whatever may matter. */
async function evidenceFor({ framing, snapshot, seating }: Case, notes: string[]): Promise<string> {
  const { decision, options, hints, context = "" } = framing;
  const packet = await backgroundFor(snapshot, {
    text: [decision, ...options.map(({ statement }) => statement), context].join("\n"),
    hints: hints.map(({ path }) => path),
    maxChars: MOST_PACKET_CHARS,
    explores: seating.deciders.every(canRead),
  });
  const blind = seating.deciders.filter((spec) => !canRead(spec)).map(({ name }) => name);
  if (blind.length > 0 && packet.omitted.length > 0)
    notes.push(
      `These files did not fit, so ${blind.join(" and ")} did not see them: ${someOf(packet.omitted, 10)}.`,
    );
  const subjects = (await snapshot.history()).map((subject) => clip(subject, 200));
  return [packet.text, fenceAll({ "recent-commit-subjects": subjects.join("\n") })]
    .filter(Boolean)
    .join("\n\n");
}
