import { InputError } from "../../errors.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { flatten } from "../../text.ts";
import { type ClaimRegister, claimsBlock } from "../claims/register.ts";
import type { Citation, Phase } from "../findings.ts";
import { withReply } from "./apply-reply.ts";
import {
  blockingFindings,
  classesBlockingAlone,
  findClass,
  findFinding,
  findingOfClass,
  hasBlockers,
  type Lineage,
} from "./lineage.ts";
import { type ExemptionChanges, rescanned, type ScanOf } from "./matches.ts";
import type { Reply } from "./reply.ts";

/** What the caller brings to a round. Stakes and a contract that are left out stay as they were. */
export interface RoundOptions extends ExemptionChanges {
  /** By default, the next. */
  round: number | undefined;
  artifact: string;
  marks: string[];
  tally: number[];
  briefing: string;
  /** The work differs only a little from what was accepted. */
  smallEdit: boolean;
  stakes: string | undefined;
  contract: string | undefined;
  /** Whether the final's model or effort is the caller's own choice. */
  custom: boolean;
}

/** A round under way. Nothing in it is saved unless it settles, so a failed round changes nothing. */
export interface Round {
  before: Lineage;
  /** With the terms and the scans applied. Its `phase` is the work to do now. */
  state: Lineage;
  terms: RoundOptions;
  /** How much a reviewer has to read. With `nothing`, none is asked, and `state` is the outcome. */
  reads: "everything" | "the edit" | "nothing";
  /** The stakes have changed, so what is recorded is weighed again, and may be downgraded. */
  reweighing: boolean;
}

export interface ReviewerVerdict {
  reply: Reply;
  model: string;
  lab: string;
  /** Whether any of the work under review went unread. */
  partial: boolean;
}

export function beginRound(before: Lineage, terms: RoundOptions, scanOf: ScanOf): Round {
  refuseBadTerms(before, terms);
  const round = terms.round ?? before.round + 1;
  const stakes = terms.stakes ?? before.stakes;
  const reweighing = before.round > 0 && wording(stakes) !== wording(before.stakes);
  const classes = before.classes.map((entry) => {
    if (entry.rule.kind === "mechanized") return rescanned(entry, scanOf(entry.rule), round, terms);
    const conceded = findingOfClass(before, entry.id)?.status === "conceded";
    const reopens = reweighing && entry.status === "closed" && !conceded;
    return reopens ? { ...entry, status: "open" as const, since: round } : entry;
  });
  const state = { ...before, round, stakes, contract: terms.contract ?? before.contract, classes };
  const restart = reweighing || state.contract !== before.contract;
  const phase = restart ? "census" : phaseFor(state, terms);
  const opened = { ...state, phase, acceptance: phase === "clear" ? state.acceptance : null };
  const unchanged = !restart && isUnchanged(before, opened, terms);
  if (round < before.round || (round === before.round && !unchanged)) {
    throw new InputError(
      `Round ${before.round} of this review has settled. Call again with round ${before.round + 1} or with no round, or pass a new lineage for unrelated work.`,
    );
  }
  if (round === before.round || phase === "clear" || (unchanged && awaitsFixes(before))) {
    const idle = withoutReview(opened, before, terms.round ?? before.round);
    return { before, state: idle, terms, reads: "nothing", reweighing };
  }
  const builds = before.acceptance && phase === "final" && !outgrows(before.acceptance, terms);
  return { before, state: opened, terms, reads: builds ? "the edit" : "everything", reweighing };
}

/** Whether a reviewer would be asked just what the last one was. */
function isUnchanged(before: Lineage, now: Lineage, { artifact, briefing }: RoundOptions): boolean {
  const facts = ({ phase, classes }: Lineage): string =>
    JSON.stringify([phase, classes.map(({ status, exemptions }) => [status, exemptions])]);
  return before.artifact === artifact && before.briefing === briefing && facts(before) === facts(now);
}

/** Whether the last round confirmed each blocker. One that it passed over may be fixed already, and needs a look. */
function awaitsFixes(lineage: Lineage): boolean {
  return (
    lineage.phase === "correction" &&
    blockingFindings(lineage).every(({ statedIn }) => statedIn === lineage.round) &&
    classesBlockingAlone(lineage).every(({ rule, status }) => rule.kind === "mechanized" && status === "open")
  );
}

/** What the last round said holds for this one, which counts as a round only if the caller gave it a new number. */
function withoutReview(state: Lineage, before: Lineage, round: number): Lineage {
  if (state.phase === "clear" || round === before.round) return { ...state, round };
  const debt = state.debt.map((tracked) =>
    tracked.statedIn === before.round ? { ...tracked, statedIn: round } : tracked,
  );
  return { ...state, round, debt, blockedRounds: before.blockedRounds + 1 };
}

/** An acceptance by a model of the caller's choosing does not stand for one by the default. */
function outgrows(acceptance: Lineage["acceptance"], { custom }: RoundOptions): boolean {
  return Boolean(acceptance?.custom) && !custom;
}

/** The round with its plan's claims checked. */
export function withClaims(round: Round, claims: ClaimRegister): Round {
  const { before, state } = round;
  const blockedRounds = state.phase === "clear" ? blockedOnceClear(before, claims) : state.blockedRounds;
  return { ...round, state: { ...state, claims, blockedRounds } };
}

function blockedOnceClear(before: Lineage, claims: ClaimRegister): number {
  return claimsBlock(claims) ? before.blockedRounds + 1 : 0;
}

/** The lineage after a reviewer's usable reply. */
export function finishRound(round: Round, verdict: ReviewerVerdict, scanOf: ScanOf): Lineage {
  const { before, state, terms } = round;
  const { artifact, marks, tally, briefing, custom } = terms;
  const filed = { ...withReply(round, verdict.reply, scanOf), artifact, marks, tally, briefing };
  const blocked = { ...filed, acceptance: null, blockedRounds: before.blockedRounds + 1 };
  if (hasBlockers(filed)) return { ...blocked, phase: "correction" };
  const owner = hasBlockers(before) || hasBlockers(state) ? verdict.lab : state.owner;
  const accepts = state.phase === "final" && !verdict.partial && (owner ?? verdict.lab) === verdict.lab;
  if (!accepts) return { ...blocked, phase: "final", owner };
  const acceptance = { artifact, round: state.round, model: verdict.model, custom };
  return {
    ...filed,
    phase: "clear",
    owner: null,
    blockedRounds: blockedOnceClear(before, state.claims),
    acceptance,
    // Small edits add up, so each is measured from the work that was last read whole.
    tally: round.reads === "the edit" ? before.tally : tally,
  };
}

export interface Binding {
  class_id: string;
  debt_id: string;
}

/** Refuses, before anything is spent, a rebuttal that could not close what it names. */
export function refuseUnconcedable(lineage: Lineage, { class_id, debt_id }: Binding): void {
  const tracked = findFinding(lineage, debt_id);
  const unbound = "Leave out lineage, class_id, debt_id and lineage_mode";
  if (tracked?.status !== "open") {
    const open = lineage.debt.flatMap(({ id, status }) => (status === "open" ? [id] : []));
    throw new InputError(
      `${debt_id} is ${tracked?.status ?? "unknown"}. Open: ${open.join(", ") || "none"}.`,
    );
  }
  if (tracked.classId === null) {
    throw new InputError(`${debt_id} is a one-off. ${unbound}; the next round then weighs the outcome.`);
  }
  if (tracked.classId !== class_id) throw new InputError(`${debt_id} belongs to class ${tracked.classId}.`);
  if (findClass(lineage, class_id)?.rule.kind === "mechanized") {
    throw new InputError(
      `Class ${class_id} is mechanized, so only its matches decide it. Fix them, or excuse them with exempt. To argue the finding itself, give none of the four binding arguments.`,
    );
  }
}

export interface Concession {
  reason: string;
  citations: Citation[];
  lab: string;
}

/** Closes a finding and its class. The final is still to come. */
export function concede(lineage: Lineage, binding: Binding, { lab, ...grounds }: Concession): Lineage {
  refuseUnconcedable(lineage, binding);
  const closure = { round: lineage.round, ...grounds };
  const next: Lineage = {
    ...lineage,
    debt: lineage.debt.map((tracked) =>
      tracked.id === binding.debt_id ? { ...tracked, status: "conceded", closure } : tracked,
    ),
    classes: lineage.classes.map((entry) =>
      entry.id === binding.class_id ? { ...entry, status: "closed" } : entry,
    ),
  };
  return next.phase === "correction" && !hasBlockers(next) ? { ...next, phase: "final", owner: lab } : next;
}

function phaseFor(state: Lineage, terms: RoundOptions): Phase {
  const { phase, acceptance } = state;
  const edited = phase === "clear" && acceptance?.artifact !== terms.artifact;
  if (phase === "census" || (edited && !terms.smallEdit)) return "census";
  if (hasBlockers(state)) return "correction";
  return phase === "clear" && (edited || outgrows(acceptance, terms)) ? "final" : phase;
}

function refuseBadTerms(before: Lineage, terms: RoundOptions): void {
  if (before.contract !== null && (terms.contract ?? before.contract) !== before.contract) {
    throw new InputError(
      "This review is held to the plan that it was first given, and this plan differs. " +
        "Leave the plan out to keep the first, or pass a new lineage to review against this one.",
    );
  }
  for (const { class_id } of [...terms.exempt, ...terms.unexempt]) {
    if (findClass(before, class_id)?.rule.kind === "mechanized") continue;
    const known = before.classes.flatMap(({ id, rule }) => (rule.kind === "mechanized" ? [id] : []));
    throw new InputError(
      `${class_id} is not a mechanized class of this review, which has: ${known.join(", ") || "none"}. ` +
        "To dispute any other finding, use rebut.",
    );
  }
}

function wording(stakes: string | null): string {
  return flatten(maskSecrets(stakes ?? "unstated"));
}
