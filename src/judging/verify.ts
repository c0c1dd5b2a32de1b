import { groupBy } from "../lists.ts";
import type { Panel } from "../models/panel.ts";
import { oneModelCaveat, quorum, quorumOf } from "../models/quorum.ts";
import { clipAll } from "../text.ts";
import { type Lens, METHOD_LENSES, METHODS, type Method } from "./lenses.ts";
import { type Material, passFor } from "./methods.ts";
import { findingsOf, majorityOf, VERDICTS, type Vote } from "./vote.ts";

export interface Verification extends Vote {
  dissent: string[];
  missing_evidence: string[];
  /** The share of passes on the largest side: agreement, and not a probability. */
  confidence: number;
  passes: number;
  votes: { method: Method; lenses: Lens[]; model: string; verdict: Vote["verdict"] }[];
  caveat?: string | undefined;
}

type Ballot = Vote & { method: Method };

const OUTCOMES: Record<Method, Record<Vote["verdict"], string>> = {
  whole: {
    supported: "read whole, it holds",
    refuted: "read whole, it is false",
    inconclusive: "read whole, it could not be settled",
  },
  parts: {
    supported: "each part is borne out",
    refuted: "one part was found false",
    inconclusive: "one part could not be checked",
  },
  counter_case: {
    supported: "no objection stands",
    refuted: "an objection stands",
    inconclusive: "an objection is open",
  },
};

const methodAt = (seat: number): Method => METHODS[seat % METHODS.length] ?? "whole";

/** Judges a claim in parallel passes, each of which does different work. */
export async function judgeClaim(
  panel: Panel,
  { passes, ...material }: Material & { passes: number },
): Promise<Verification> {
  const replies = await panel.convene(
    Array.from({ length: passes }, (_, seat) => passFor(methodAt(seat), material)),
  );
  const ballots = quorum(replies, quorumOf(passes)).map(({ seat, model, value }) => ({
    ...value,
    method: methodAt(seat),
    model,
  }));
  const results = resultsByMethod(ballots);
  const verdict = combine(results);
  const siding = (...sides: Vote["verdict"][]): Ballot[] =>
    sides.flatMap((side) => ballots.filter((ballot) => ballot.verdict === side));
  const summary = `The claim is not verified: ${results.map((one) => OUTCOMES[one.method][one.verdict]).join("; ")}.`;
  const findings =
    verdict === "inconclusive"
      ? [summary, ...findingsOf(siding("refuted", "inconclusive"))]
      : findingsOf(siding(verdict));
  return {
    verdict,
    findings: clipAll(findings, 12, 900),
    dissent: clipAll(findingsOf(siding(verdict === "supported" ? "refuted" : "supported")), 6, 900),
    missing_evidence: clipAll(findingsOf(siding("inconclusive")), 6, 400),
    confidence: Math.max(...VERDICTS.map((side) => siding(side).length)) / ballots.length,
    passes: ballots.length,
    votes: ballots.map(({ method, model, verdict }) => ({
      method,
      lenses: METHOD_LENSES[method],
      model,
      verdict,
    })),
    caveat: oneModelCaveat(ballots.map(({ model }) => model)),
  };
}

type MethodResult = Pick<Ballot, "method" | "verdict">;

/** Only passes that did the same work are votes on one question. */
function resultsByMethod(ballots: readonly Ballot[]): MethodResult[] {
  return [...groupBy(ballots, ({ method }) => method).values()].flatMap((alike) =>
    alike.slice(0, 1).map(({ method }) => ({ method, verdict: majorityOf(alike) })),
  );
}

/**
 * Each method sees what the others miss, so none can be outvoted into support. An error refutes only if most
 * find one. The counter-case is told to look for doubts, so an open one blocks nothing, and it proves nothing alone.
 */
function combine(results: readonly MethodResult[]): Vote["verdict"] {
  const proofs = results.filter(({ method }) => method !== "counter_case");
  const errors = results.filter(({ verdict }) => verdict === "refuted").length;
  if (proofs.length === 0) return "inconclusive";
  if (errors * 2 > results.length) return "refuted";
  return errors === 0 && proofs.every(({ verdict }) => verdict === "supported")
    ? "supported"
    : "inconclusive";
}
