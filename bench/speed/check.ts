import { setTimeout as sleep } from "node:timers/promises";
import { connectWithIdleTool } from "../idle-tool.ts";
import { type Figure, race, ratio } from "../report.ts";

const CLAIMS = [
  "$1,500 * 10% = $150",
  "3^200 mod 7 == 2",
  "1 GiB > 1 GB",
  "2^64 + 1 == 2^64",
  "sqrt(2) < 1.5",
];
const EASY = "(declare-const x Int) (declare-const y Int) (assert (= (+ (* 3 x) (* 5 y)) 17))";
/** Z3 ignores its own time limit on this. */
const HARD = `(assert (let ((a 3)) ${"(let ((a (* a a))) ".repeat(26)}(= a 5)${")".repeat(28)}`;

export default async function* (): AsyncGenerator<Figure> {
  await using server = await connectWithIdleTool({ env: { BACKSIGHT_SOLVER_TIMEOUT_MS: "600000" } });
  async function decide(input: object): Promise<void> {
    const { verdict, reason } = await server.call("check", input);
    if (verdict === "not_checkable") throw new Error(reason);
  }
  let turn = 0;
  const sides = {
    nothing: () => server.call("nothing", {}),
    arithmetic: () => decide({ claim: CLAIMS[turn++ % CLAIMS.length] }),
  };
  const { nothing, arithmetic } = await race(sides, { rounds: 500, warmup: 200 });
  yield ratio("a warm arithmetic call, against a tool that does nothing", arithmetic, nothing, { atMost: 3 });

  const solve = { smt: () => decide({ smt: EASY }) };
  yield { name: "the first SMT call", value: (await race(solve, { rounds: 1 })).smt, unit: " ms" };
  const alone = await race(solve, { rounds: 50, warmup: 10 });
  const cancel = new AbortController();
  const hard = Promise.allSettled([server.call("check", { smt: HARD }, { signal: cancel.signal })]);
  await sleep(200);
  const beside = await race(solve, { rounds: 50, warmup: 10 });
  cancel.abort();
  if ((await hard)[0].status === "fulfilled")
    throw new Error("The hard problem ended before the measurement did.");
  yield ratio("a warm SMT call beside a hard problem, against one alone", beside.smt, alone.smt, {
    atMost: 3,
  });
}
