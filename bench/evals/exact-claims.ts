// Programmers' claims, with no model: the held-out ones, which no test or fix uses, or the JSON Lines file that --data names.
import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { createSolver } from "../../src/check/smt/solver.ts";
import { CASES } from "../../testbed/cases.ts";
import { type ExactCase, grade, settle } from "../../testbed/exact.ts";
import { readRows } from "../../testbed/jsonl.ts";
import { type Suite, share } from "../report.ts";

const suite: Suite = async function* ({ data }) {
  const file = statSync(data).isFile() ? data : join(CASES, "exact/held-out.jsonl");
  const rows = readRows<ExactCase>(dirname(file), basename(file));
  const solver = createSolver({ timeoutMs: 10_000, memoryMb: 1024 });
  const misses = { wrong: [] as string[], undecided: [] as string[] };
  try {
    for (const row of rows) {
      const result = await settle(row, solver);
      const mark = grade(row, result);
      const said = "reason" in result ? result.reason : result.explanation;
      if (mark !== "right") misses[mark].push(`${JSON.stringify(row)}\n       ${result.status}: ${said}`);
    }
  } finally {
    await solver.close();
  }
  yield { name: "wrong verdicts", value: misses.wrong.length, atMost: 0 };
  yield* misses.wrong;
  yield share("decided", rows.length - misses.undecided.length, rows.length, { atLeast: 90 });
  yield* misses.undecided;
};

export default suite;
