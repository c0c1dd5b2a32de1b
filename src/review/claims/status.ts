import { someOf } from "../../text.ts";
import { NO_SEARCH } from "../external/leads.ts";
import {
  activeClaims,
  blockingClaims,
  type ClaimRegister,
  faultyClaims,
  type PlanClaim,
  type ReportedClaim,
} from "./register.ts";

const GRAVEST_FIRST = ["refuted", "unverified", "supported"] as const;

export function reportedClaims(register: ClaimRegister): ReportedClaim[] {
  return GRAVEST_FIRST.flatMap((status) => having(register, status)).map(
    ({ id, kind, wording, proposition, verdict }) => ({ id, kind, wording, proposition, ...verdict }),
  );
}

export function claimNotes({ audit, cause }: ClaimRegister): string[] {
  const unchecked = "The plan's claims about the outside world went unchecked";
  if (audit === "no-search") return [`${unchecked}: ${NO_SEARCH}`];
  if (audit === "off") return [`${unchecked}, as claim_verification or web_search is false.`];
  return audit === "failed" ? [`The check of external claims failed, and changed no verdict: ${cause}`] : [];
}

/** What the caller should do about the claims that block. Empty if none does. */
export function claimAdvice(register: ClaimRegister): string {
  if (register.audit === "failed")
    return "The check of external claims failed and must be run again, which needs no edit to the plan.";
  const blocking = blockingClaims(register);
  const faulty = faultyClaims(register);
  const idOf = ({ id }: PlanClaim): string => id;
  const say = (claims: readonly PlanClaim[], sentence: (ids: string) => string): string[] =>
    claims.length > 0 ? [sentence(someOf(claims.map(idOf), 20))] : [];
  if (register.audit === "no-search") {
    return say(
      blocking,
      (ids) =>
        `Provide a way to search, or set claim_verification to false: ${ids} cannot be checked again without one.`,
    ).join("");
  }
  return [
    ...say(
      faulty.filter(({ verdict }) => verdict.status === "refuted"),
      (ids) => `Correct the refuted ${ids}, and what the plan builds on that.`,
    ),
    ...say(
      faulty.filter(({ verdict }) => verdict.status === "unverified"),
      (ids) =>
        `For the unverified ${ids}, give the address of the maker's own page in the plan, or take the sentence out and stop relying on it.`,
    ),
    ...say(
      blocking.filter((claim) => !faulty.includes(claim)),
      (ids) =>
        `The check of ${ids} broke off and will be tried again; if that keeps happening, give the address of a readable source in the plan, or take the sentence out and stop relying on it.`,
    ),
  ].join(" ");
}

function having(register: ClaimRegister, status: PlanClaim["verdict"]["status"]): PlanClaim[] {
  return activeClaims(register).filter(({ verdict }) => verdict.status === status);
}
