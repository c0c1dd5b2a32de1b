// Each exact engine against independent answers to seeded claims. Needs python3 with `packaging`, a JDK, go, gcc and rustc.
// With --answers, a sample of the answers is saved there as oracles.jsonl, which is how the tests got theirs.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createSolver } from "../../src/check/smt/solver.ts";
import { type ExactCase, grade, settle } from "../../testbed/exact.ts";
import { type Suite, share } from "../report.ts";

const ORACLES = fileURLToPath(new URL("../oracles/cases.py", import.meta.url));
const ENGINES = ["machine", "dates", "versions", "patterns", "schedules", "networks", "sums", "algebra"];
const SAMPLE = 60;

const suite: Suite = async function* ({ limit = 10_000, answers }) {
  const solver = createSolver({ timeoutMs: 10_000, memoryMb: 1024 });
  const sample: string[] = [];
  try {
    for (const engine of ENGINES) {
      const lines = execFileSync("python3", [ORACLES, engine, String(limit)], {
        encoding: "utf8",
        maxBuffer: 2 ** 28,
      })
        .trim()
        .split("\n");
      const marks = { right: [] as string[], wrong: [] as string[], undecided: [] as string[] };
      for (const line of lines) {
        const row: ExactCase = JSON.parse(line);
        marks[grade(row, await settle(row, solver))].push(line);
      }
      yield { name: `${engine}, wrong verdicts`, value: marks.wrong.length, atMost: 0 };
      yield* marks.wrong.slice(0, 20);
      yield share(`${engine}, decided or rightly declined`, marks.right.length, lines.length, {
        atLeast: 80,
      });
      const step = Math.ceil(marks.right.length / SAMPLE) | 1;
      if (engine !== "algebra") sample.push(...marks.right.filter((_, at) => at % step === 0));
    }
  } finally {
    await solver.close();
  }
  if (answers) writeFileSync(join(answers, "oracles.jsonl"), `${sample.join("\n")}\n`);
};

export default suite;
