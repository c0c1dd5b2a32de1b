import type { Solver } from "../smt/solver.ts";
import type { Dialect, Language } from "./dialects.ts";
import type { Matcher } from "./patterns/matcher.ts";

/** What an engine made of a claim. `formalForm` shows how it was read. */
export type Finding = { formalForm: string | null } & (
  | { status: "decided"; holds: boolean; explanation: string; witness?: string | null }
  /** The claim was a question. */
  | { status: "computed"; value: string; explanation: string }
  | { status: "declined"; reason: string }
);

export interface Claim {
  /** One statement, in the affirmative unless the engine reads negations itself. A value asked for is `?`. */
  text: string;
  language: Language | undefined;
  dialects: ReadonlySet<Dialect>;
  /** Picks one of several readings, by name. The engine is run once for each, and they must all agree. */
  choose: <Reading>(readings: Record<string, Reading>) => Reading;
  /** Offers a rarer reading, which is tried only if the usual one refutes the claim. If it holds, there is no verdict. */
  perhaps: (reading: string) => boolean;
}

/** The work that may not end, and so runs in other processes. Each is started only if a claim needs it. */
export interface Workers {
  /** Absent where a claim with unknowns is not to be taken for algebra. */
  solver?: () => Promise<Solver>;
  matcher: () => Promise<Matcher>;
  signal: AbortSignal;
}

/** Gives undefined unless it understood every word. It may throw `DeclinedClaim`. */
export type Engine = (claim: Claim, workers: Workers) => Finding | undefined | Promise<Finding | undefined>;

/** A wording, and what to do with its groups. A group that took no part is empty. */
export type Rule<Result = Finding> = [RegExp, (groups: string[], claim: Claim) => Result | undefined];

/** A wording that must match a whole text, in any case. Backslashes are taken as written. */
export function wording(parts: TemplateStringsArray, ...pieces: string[]): RegExp {
  return new RegExp(`^(?:${String.raw(parts, ...pieces)})$`, "i");
}

export function firstRule<Result>(rules: Rule<Result>[], text: string, claim: Claim): Result | undefined {
  for (const [shape, read] of rules) {
    const groups = shape.exec(text)?.slice(1);
    const result =
      groups &&
      read(
        groups.map((group: string | undefined) => group ?? ""),
        claim,
      );
    if (result !== undefined) return result;
  }
  return undefined;
}

export function verdict(holds: boolean, formalForm: string, explanation: string): Finding {
  return { status: "decided", holds, formalForm, explanation };
}

/** Finds that `subject` is `what`, or that it is not. */
export function property(holds: boolean, subject: string, what: string, why = ""): Finding {
  const explanation = `${subject} is ${holds ? "" : "not "}${what}${why && `: ${why}`}.`;
  return verdict(holds, `${subject} is ${what}`, explanation);
}

export function answer(subject: string, value: string, note = ""): Finding {
  const explanation = `${subject} is ${value}. ${note}`.trim();
  return { status: "computed", value, formalForm: `${subject} = ?`, explanation };
}

export function opposite(finding: Finding): Finding {
  if (finding.status !== "decided") return finding;
  return { ...finding, holds: !finding.holds, formalForm: `not (${finding.formalForm})` };
}
