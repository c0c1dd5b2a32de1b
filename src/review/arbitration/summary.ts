import { clip, clipAll } from "../../text.ts";
import { trailerFields } from "../trailer.ts";
import type { Framing } from "./framing.ts";
import { placeOfGround } from "./grounds.ts";
import type { Ruling } from "./outcome.ts";
import type { Minutes } from "./proceedings.ts";
import type { Arbitration, ShownVote } from "./result.ts";
import { MOST_DECISION_CHARS, MOST_STATEMENT_CHARS } from "./terms.ts";
import type { Vote } from "./vote.ts";

type Wording = Pick<Framing, "decision" | "options">;

/** Every field, however far the run got. Without a ruling it failed, and so did any step that it never finished. */
export function trailerOf(
  minutes: Minutes,
  ruling: Ruling | undefined,
  audit: string | undefined,
): Record<string, string> {
  const { rounds, refsMoved, research } = minutes;
  const owners = rounds
    .flat()
    .flatMap(({ authority, decider }) => (authority === "human-owner" ? decider.spec.name : []));
  return trailerFields({
    ARBITRATION: ruling?.outcome ?? "FAILED",
    SELECTED: ruling?.selected ?? "none",
    ADVISORY: owners.length > 0 ? `human-owner (${[...new Set(owners)].join(", ")})` : "none",
    "AUTHORITY-POLICY": "advisory",
    CLEANING: minutes.cleaning ?? "failed",
    SNAPSHOT: minutes.snapshot ?? "none",
    "ORDER-SEED": minutes.seed,
    "REFS-MOVED": refsMoved === undefined ? "unavailable" : refsMoved ? "yes" : "no",
    AUDIT: audit ?? "none",
    ROUNDS: String(rounds.length),
    RESEARCH: research?.status ?? "failed",
    "RESEARCH-DIGEST": research?.digest ?? "none",
  });
}

/** The minutes at a size that a caller can read. The audit file has them whole. */
export function summarise(minutes: Minutes, ruling: Ruling, asked: Wording): Omit<Arbitration, "trailer"> {
  const [first = [], second] = minutes.rounds;
  const moved = minutes.refsMoved
    ? ["A ref moved during the run. The outcome is for the files as they were at its start."]
    : [];
  return {
    ...ruling,
    selected: ruling.selected ?? null,
    votes: (second ?? first).map((vote, seat) => ({
      ...showVote(vote),
      first_choice: second && first[seat]?.choice,
    })),
    reworded: reworded(asked, minutes.framing ?? asked),
    retained_ref: minutes.retained,
    notes: clipAll([...moved, ...minutes.notes, ...(minutes.research?.notes ?? [])], 8, 500),
  };
}

function showVote(vote: Vote): ShownVote {
  const { decider, choice, risk, authority, better_option, doubt } = vote;
  return {
    model: decider.spec.name,
    choice,
    rationale: clip(vote.rationale, 1500),
    risk,
    risk_reason: clip(vote.risk_reason, 600),
    authority,
    better_option: better_option && clip(better_option, MOST_STATEMENT_CHARS),
    substantiated: doubt === undefined,
    problems: clipAll([doubt ?? "", ...vote.miscited], 4, 200),
    citations: vote.grounds.map((ground) => ({
      place: clip(placeOfGround(ground), 200),
      url: "source" in ground ? clip(ground.source.url, 250) : undefined,
      quote: clip(ground.quote, 300),
      decisive: ground === vote.decisive,
    })),
  };
}

function reworded(asked: Wording, put: Wording): Arbitration["reworded"] {
  const options = put.options.filter(
    ({ statement }) => !asked.options.some((option) => option.statement === statement),
  );
  return [
    ...(put.decision === asked.decision
      ? []
      : [{ field: "decision", text: clip(put.decision, MOST_DECISION_CHARS) }]),
    ...options.map(({ id, statement }) => ({ field: id, text: clip(statement, MOST_STATEMENT_CHARS) })),
  ];
}

/** For the audit file: whole votes and passages, but not whole pages, nor a spec's endpoint. */
export function recordOf({ research, rounds, ...minutes }: Minutes): object {
  return {
    ...minutes,
    research: research && {
      ...research,
      sources: research.sources.map(({ text: _page, ...source }) => source),
    },
    rounds: rounds.map((votes) =>
      votes.map(({ decider, decisive, grounds, ...vote }) => ({
        model: decider.spec.name,
        ballot: decider.ballot.map(({ label, id }) => ({ label, id })),
        ...vote,
        decisive: decisive && placeOfGround(decisive),
        citations: grounds.map((ground) => ({ place: placeOfGround(ground), quote: ground.quote })),
      })),
    ),
  };
}
