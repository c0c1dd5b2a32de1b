import { clip, clipAll } from "../../text.ts";
import { placeOfCitation } from "./citations.ts";
import { MAX_DECISION_CHARS, MAX_STATEMENT_CHARS } from "./constants.ts";
import type { Framing } from "./framing.ts";
import type { VoteResult } from "./outcome.ts";
import type { Arbitration, ShownVote } from "./result.ts";
import type { ArbitrationState } from "./steps.ts";
import type { Vote } from "./vote.ts";

type Wording = Pick<Framing, "decision" | "options">;

/** The run at a size that a caller can read. The audit file has it whole. */
export function summarise(state: ArbitrationState, ruling: VoteResult, asked: Wording): Arbitration {
  const [first = [], second] = state.rounds;
  const moved = state.refsMoved
    ? ["A ref moved during the run. The outcome is for the files as they were at its start."]
    : [];
  return {
    ...ruling,
    selected: ruling.selected ?? null,
    votes: (second ?? first).map((vote, seat) => ({
      ...showVote(vote),
      first_choice: second && first[seat]?.choice,
    })),
    reworded: reworded(asked, state.framing ?? asked),
    retained_ref: state.retained,
    notes: clipAll([...moved, ...state.notes, ...(state.research?.notes ?? [])], 8, 500),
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
    better_option: better_option && clip(better_option, MAX_STATEMENT_CHARS),
    substantiated: doubt === undefined,
    problems: clipAll([doubt ?? "", ...vote.miscited], 4, 200),
    citations: vote.verified.map((citation) => ({
      place: clip(placeOfCitation(citation), 200),
      url: "source" in citation ? clip(citation.source.url, 250) : undefined,
      quote: clip(citation.quote, 300),
      decisive: citation === vote.decisive,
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
      : [{ field: "decision", text: clip(put.decision, MAX_DECISION_CHARS) }]),
    ...options.map(({ id, statement }) => ({ field: id, text: clip(statement, MAX_STATEMENT_CHARS) })),
  ];
}

/** For the audit file: whole votes and passages, but not whole pages, nor a spec's endpoint. */
export function auditRecord({ research, rounds, ...state }: ArbitrationState): object {
  return {
    ...state,
    research: research && {
      ...research,
      sources: research.sources.map(({ text: _page, ...source }) => source),
    },
    rounds: rounds.map((votes) =>
      votes.map(({ decider, decisive, verified, ...vote }) => ({
        model: decider.spec.name,
        ballot: decider.ballot.map(({ label, id }) => ({ label, id })),
        ...vote,
        decisive: decisive && placeOfCitation(decisive),
        citations: verified.map((citation) => ({ place: placeOfCitation(citation), quote: citation.quote })),
      })),
    ),
  };
}
