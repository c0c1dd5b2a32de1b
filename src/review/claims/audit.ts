import { asFailure, describeFailure } from "../../errors.ts";
import { sha256 } from "../../hash.ts";
import { splitLines } from "../../lines.ts";
import { fence } from "../../models/fence.ts";
import type { Route } from "../../models/routing.ts";
import type { Quotable } from "../../quotes.ts";
import { paragraphs } from "../../text.ts";
import { type Finder, finderFor, UNSEARCHED } from "../external/leads.ts";
import { gatherSources, type Source, type Web } from "../external/sources.ts";
import { modelAt, type Question, type ReviewerClient } from "../reviewer-client.ts";
import { type Ask, type ClaimSources, judgeClaims } from "./judge.ts";
import { appearsIn, describeClaims, isSettled, Listing, validateListing, withListing } from "./listing.ts";
import { LISTING_TASK, listingInstructions } from "./prompts.ts";
import type { ClaimRegister, PlanClaim } from "./register.ts";
import { surroundingsOf } from "./surroundings.ts";

/** With three pages each, this keeps a request under about 100,000 characters. */
const CLAIMS_PER_CALL = 10;

export interface ClaimAuditInput {
  plan: string;
  route: Route;
  client: ReviewerClient;
  web: Web;
  /** A copy of the repository, where a reviewer that can read finds which versions are in use. */
  workspace: () => Promise<string>;
}

/** Brings a register up to date with the plan. If that fails, it says so and keeps every earlier verdict. */
export async function auditClaims(register: ClaimRegister, input: ClaimAuditInput): Promise<ClaimRegister> {
  const { route, web } = input;
  const plan = { lines: splitLines(input.plan) };
  const { listedFor } = register;
  const digest = sha256(input.plan);
  const recorded = register.claims.map((claim) => ({
    ...claim,
    retired: claim.retired && !appearsIn(plan, claim),
  }));
  if (listedFor === digest && recorded.every((claim) => claim.retired || isSettled(claim, plan))) {
    return { audit: "done", listedFor, claims: recorded };
  }
  const spec = modelAt(route, 0);
  const finder = spec && finderFor(spec, web);
  if (!finder) return { audit: "no-search", listedFor, claims: recorded };
  try {
    const listed = await list(recorded, plan, finder, input);
    return { audit: "done", listedFor: digest, claims: await check(listed, plan, input) };
  } catch (error) {
    web.signal.throwIfAborted();
    const failure = asFailure(error);
    if (failure.kind === "internal_error") throw error;
    return { audit: "failed", cause: describeFailure(failure), listedFor, claims: recorded };
  }
}

async function list(
  recorded: readonly PlanClaim[],
  plan: Quotable,
  finder: Finder,
  input: ClaimAuditInput,
): Promise<PlanClaim[]> {
  const listing = await askerOf(input)({
    label: "claim listing",
    instructions: listingInstructions(finder),
    evidence: paragraphs(fence("plan", input.plan), describeClaims(recorded, plan)),
    prompt: LISTING_TASK,
    schema: Listing,
    workspace: input.workspace,
    objections: (answer) => validateListing(answer, recorded, plan),
  });
  return withListing(recorded, listing, plan);
}

async function check(
  claims: readonly PlanClaim[],
  plan: Quotable,
  input: ClaimAuditInput,
): Promise<PlanClaim[]> {
  const due = claims.flatMap((claim) => {
    const surroundings = surroundingsOf(plan, claim.wording);
    return surroundings === undefined || isSettled(claim, plan) ? [] : { ...claim, surroundings };
  });
  const gathered = await gatherSources(
    due.map(({ proposition, urls, queries, verdict }) => {
      // The page that decided it before is read again, wherever else the reviewer now points.
      const decided =
        verdict.status === "unverified" ? [] : verdict.evidence.slice(0, 1).map(({ url }) => url);
      return { claim: proposition, urls: [...decided, ...urls], queries };
    }),
    input.web,
  );
  const isCopy = copyTestFor(plan);
  const cases = due.map((claim, index): ClaimSources => {
    const { sources = [], failures = [], unsearched } = gathered[index] ?? {};
    return {
      claim,
      failures: unsearched ? [...failures, UNSEARCHED] : failures,
      sources: sources.filter((source) => !isCopy(source)),
    };
  });
  const checked = new Map<string, PlanClaim>();
  for (let start = 0; start < cases.length; start += CLAIMS_PER_CALL) {
    for (const claim of await judgeClaims(cases.slice(start, start + CLAIMS_PER_CALL), askerOf(input)))
      checked.set(claim.id, claim);
  }
  return claims.map((claim) => checked.get(claim.id) ?? claim);
}

/** Objects to a first answer only. What is still wrong in the second costs one claim its verdict, and not all. */
function askerOf({ client, route }: ClaimAuditInput): Ask {
  return async <T>(question: Question<T>) => {
    const objections: Question<T>["objections"] = (answer, retried) =>
      retried ? [] : question.objections(answer, retried);
    return (await client.ask(route, { ...question, objections })).value;
  };
}

/** A published plan is no evidence for itself. A page that a plan merely quotes holds little of the rest of it. */
function copyTestFor(plan: Quotable): (source: Source) => boolean {
  const letters = (words: string): string => words.replaceAll(/\P{L}+/gu, "");
  const lines = plan.lines
    .map(letters)
    .filter((line) => line.length >= 20)
    .slice(0, 50);
  return ({ text }) => {
    const page = letters(text);
    return lines.length >= 3 && lines.filter((line) => page.includes(line)).length >= 0.8 * lines.length;
  };
}
