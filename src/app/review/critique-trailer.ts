import { basename } from "node:path";
import { Failure } from "../../errors.ts";
import type { Route } from "../../models/routing.ts";
import { activeClaims, blockingClaims, type ClaimRegister } from "../../review/claims/register.ts";
import { UnfinishedReview } from "../../review/critique/failure.ts";
import type { FinishedReview } from "../../review/critique/request.ts";
import type { Critique } from "../../review/critique/result.ts";
import {
  blockersOf,
  knownOwner,
  needsPerson,
  pathsOf,
  type RoundOutcome,
} from "../../review/critique/status.ts";
import { inline } from "../../review/safe-text.ts";
import {
  blockingClasses,
  blockingFindings,
  type DefectClass,
  findClass,
  findFinding,
  isAccepted,
  type Lineage,
  longOpenClasses,
  PERSISTENT_ROUNDS,
} from "../../review/tracking/lineage.ts";
import { StateUnavailable } from "../../review/tracking/lineage-store.ts";
import { counted, someOf } from "../../text.ts";
import type { CritiqueInput } from "../../tools/review-arguments.ts";
import { renderTrailer, type Trailer, trailerFields } from "./trailer.ts";

/** What the trailer says of the call itself. */
export interface CallFacts {
  tracked: boolean;
  stakes: string | undefined;
  /** The model policy, and where it was set. */
  policy: string;
  prior: CritiqueInput["prior_proposal_disposition"];
  attempts: number;
}

/** A review in Paranoia's terms. */
export function critiqueTrailer(
  { result, route, claims, outcome }: FinishedReview,
  { stakes, policy, prior, attempts }: CallFacts,
): Record<string, string> {
  const { phase, proposal } = result;
  const departures = Object.entries(prior?.departed_targets ?? {}).map(([id, reason]) => `${id}: ${reason}`);
  return trailerFields({
    "REVIEW-ROUTING": routingOf(phase, route, policy),
    STAKES: (outcome ? outcome.after.stakes : stakes?.trim()) ? undefined : "unstated",
    ...(outcome && stateTrailer(outcome)),
    ...(claims && claimTrailer(claims)),
    "PATCH-PROPOSAL": proposal && `${proposal.status} — ${proposal.reason}`,
    "PROPOSAL-AUDIT-JSON": proposal?.audit,
    "PROPOSAL-DISPOSITION": prior
      ? [`${prior.status} (${basename(prior.proposal_audit)})`, ...departures].join("; ")
      : "none-recorded",
    "REVIEW-ATTEMPTS": `${attempts}${outcome?.reusedLanes ? ` (saved lanes reused: ${outcome.reusedLanes})` : ""}`,
    CONVERGENCE: outcome && convergenceOf(outcome),
  });
}

/**
 * The error for a review that broke off. Its text has none of a review's sections, so that neither a model nor
 * a script can take it for one that found nothing. Any other error stays as it is.
 */
export function withFailureTrailer(error: unknown, { tracked, policy, attempts }: CallFacts): unknown {
  if (!(error instanceof UnfinishedReview || error instanceof StateUnavailable)) return error;
  const advice = tracked
    ? "No finding has changed. Deal with the cause and call again with the same round; census lanes that finished are kept."
    : "Deal with the cause and call again.";
  const unavailable = [error, error.cause].find((one) => one instanceof StateUnavailable);
  const trailer = renderTrailer({
    ...(error instanceof UnfinishedReview && {
      "REVIEW-ROUTING": routingOf(error.phase, error.route, policy),
      "STRUCTURAL-PENDING": tracked ? error.phase : undefined,
    }),
    "REVIEW-ATTEMPTS": String(attempts),
    "STATE-UNAVAILABLE": unavailable?.path,
    "STRUCTURAL-ERROR": error.kind,
    CONVERGENCE: tracked ? "BLOCKED — the round did not settle" : undefined,
  });
  const text = [
    "The review did not finish, so there is no verdict.",
    "# STAGED REVIEW FAILED",
    `**Cause:** ${inline(error.message, 4000)}`,
    `**Next:** ${advice}`,
    trailer,
  ];
  return new Failure(error.kind, text.join("\n\n"), { cause: error });
}

function routingOf(phase: Critique["phase"], { models, effort }: Route, policy: string): string {
  const who =
    phase === "clear" || phase === "unchanged"
      ? "nothing to review again"
      : `${models.map(({ name }) => name).join("+")}, effort ${effort ?? "unset"}`;
  return `${phase}; ${who}; policy ${policy}; tiered-review-beta-1`;
}

function claimTrailer(register: ClaimRegister): Trailer {
  const retired = register.claims.filter((claim) => claim.retired).length;
  const tally = (["supported", "refuted", "unverified"] as const).map(
    (status) =>
      `${activeClaims(register).filter(({ verdict }) => verdict.status === status).length} ${status}`,
  );
  const closures = {
    done: tally.join(", "),
    failed: "AUDIT-FAILED",
    "no-search": "UNCHECKED (no way to search)",
    off: "UNCHECKED (turned off)",
  };
  return {
    "CLAIM-REGISTER": `${register.claims.length - retired} active, ${retired} retired`,
    "CLAIM-CLOSURE": closures[register.audit],
  };
}

function stateTrailer({ round, after, unread, discarded }: RoundOutcome): Trailer {
  const { before } = round;
  const closed = after.classes.filter(({ status }) => status === "closed").length;
  const reopened = after.classes.filter(
    ({ id, status }) => status !== "closed" && findClass(before, id)?.status === "closed",
  );
  const persistent = longOpenClasses(after, PERSISTENT_ROUNDS).map(
    ({ id, since }) => `${id} since round ${since}`,
  );
  const { acceptance } = after;
  const owner = knownOwner(after);
  return {
    "CLASS-REGISTER": [
      operations(before, after).join(", ") || "NONE",
      discarded > 0 && counted(discarded, "discarded reply", "discarded replies"),
    ]
      .filter(Boolean)
      .join("; "),
    "CLASS-CLOSURE": [
      `${after.classes.length - closed} open, ${closed} closed`,
      ...blockingClasses(after).map(blockerOf),
    ].join("; "),
    "STRUCTURAL-PHASE": after.phase,
    "STRUCTURAL-DEBT": `${blockingFindings(after).length} blocking open`,
    "FINAL-REGRESSION": after.phase === "final" ? `required${owner ? ` (owner: ${owner})` : ""}` : undefined,
    PERSISTENCE:
      persistent.length > 0
        ? `${someOf(persistent, 10)}; if the reviewer is mistaken, use rebut (or exempt, for a match)`
        : undefined,
    "REOPEN-WAVE": reopened.map(({ id }) => id).join(", "),
    UNREAD: unread.length > 0 ? pathsOf(unread) : undefined,
    ESCALATION: needsPerson(after)
      ? `${after.blockedRounds} blocked rounds in a row; bring in a person`
      : undefined,
    "BETA-ACCEPTANCE": acceptance
      ? acceptance.custom
        ? "custom-override"
        : `final of round ${acceptance.round} by ${acceptance.model}`
      : undefined,
  };
}

function convergenceOf({ round, after, unread, withheld, uncommittedOnly }: RoundOutcome): string {
  const { mode, claims } = after;
  if (isAccepted(after, round.terms.artifact)) {
    return [
      "NOT-BLOCKED — a clean final accepted this exact snapshot",
      uncommittedOnly && "it covers only uncommitted work",
      withheld && "some files were not reviewed",
      mode === "plan" && claims.audit !== "done" && "external claims were not checked",
    ]
      .filter(Boolean)
      .join("; ");
  }
  if (claims.audit === "failed") return "BLOCKED — the check of external claims failed";
  const open = [...blockersOf(after), ...blockingClaims(claims).map(({ id }) => id)];
  if (open.length > 0) return `BLOCKED — open: ${someOf(open, 20)}`;
  if (unread.length > 0) return "BLOCKED — part of the change has not been read";
  const owner = knownOwner(after);
  return `BLOCKED — a final review${owner ? ` by ${owner}` : ""} is required`;
}

function operations(before: Lineage, after: Lineage): string[] {
  const successorOf = (id: string): string | null | undefined =>
    findFinding(after, before.debt.find(({ classId }) => classId === id)?.id)?.classId;
  const replaced = before.classes.filter(({ id }) => !findClass(after, id));
  return after.classes.flatMap(({ id, status, severity }) => {
    const old = findClass(before, id);
    const predecessor = replaced.find((entry) => successorOf(entry.id) === id);
    if (!old) return predecessor ? `REPLACE ${predecessor.id} with ${id}` : `NEW ${id}`;
    const moved = (status === "closed") !== (old.status === "closed");
    return [
      ...(moved ? [`${status === "closed" ? "CLOSE" : "REOPEN"} ${id}`] : []),
      ...(severity === old.severity ? [] : [`RECLASSIFY ${id} ${severity}`]),
    ];
  });
}

function blockerOf({ id, severity, status, matches }: DefectClass): string {
  const places = someOf(
    matches.map(({ path, line }) => (line === 0 ? `${path} (binary)` : `${path}:${line}`)),
    5,
  );
  return `${id} [${severity}] ${status}${places && ` at ${places}`}`;
}
