// Runs the exact engines in this process, and scores what they say against known answers.
import { checkWithoutModel, type Question, type Settlement } from "../src/check/direct.ts";
import { match } from "../src/check/engines/patterns/match.ts";
import type { Solver } from "../src/check/smt/solver.ts";

/** A claim has `holds`, and a question has `value`. With neither, it must get no verdict. */
export interface ExactCase extends Question {
  holds?: boolean;
  value?: string | number;
}

export function settle(question: Question, solver?: Solver): Promise<Settlement> {
  return checkWithoutModel(question, {
    matcher: async () => ({ match: async (request) => match(request), close: async () => {} }),
    solver: solver && (async () => solver),
    signal: new AbortController().signal,
  });
}

/** The ways to write one value: with its unit or quotes or without, and with or without seconds and a zone. */
function plainly(value: string | number): string {
  const text = String(value)
    .toLowerCase()
    .replace(/^["'$]|["'%]$|(?<=\d),(?=\d{3})|(?<=^[-\d.,]+) [a-z/]+$/g, "")
    .replace(/(?<=\d)t(?=\d)/, " ")
    .replace(/(\d\d:\d\d)(?::00)?(?:z|[+-]\d\d:\d\d| [a-z].*)?(?:\[.*\])?$/, "$1")
    .replace(/(?<=:\d\d)(?:z| utc)$/, "");
  return /^-?\d+\.0$|^0[xob][\da-f]+$/.test(text) ? String(BigInt(text.replace(".0", ""))) : text;
}

export function grade({ holds, value }: ExactCase, result: Settlement): "right" | "wrong" | "undecided" {
  if (result.status === "decided") return result.holds === holds ? "right" : "wrong";
  if (result.status === "computed")
    return value !== undefined && plainly(result.value) === plainly(value) ? "right" : "wrong";
  return holds === undefined && value === undefined ? "right" : "undecided";
}
