import { outputLines } from "../output.ts";
import type { TimelineEvent } from "./events.ts";
import { readClaims } from "./statements.ts";
import { readTestCounts } from "./summaries.ts";

/** The test run, if any, whose summary is in output that did not come from a runner. `source` says where it is. */
export function secondhandRun(lines: string[], source: string): TimelineEvent[] {
  const tally = readTestCounts(lines);
  if (!tally || tally.passed + tally.failed === 0) return [];
  return [
    {
      type: "run",
      kind: "tests",
      command: source,
      secondhand: true,
      cwd: undefined,
      language: undefined,
      filter: undefined,
      outcome: tally.failed > 0 ? { state: "failed", tally, line: tally.line } : { state: "passed", tally },
      lines,
    },
  ];
}

/** Results that the user, a subagent or a log reports are theirs to vouch for. */
export function reportedResults(text: string, source: string): TimelineEvent[] {
  const run = secondhandRun(outputLines(text), source);
  const kinds = readClaims(text.slice(0, 20_000))
    .flatMap(({ kind, loose }) => (loose ? [] : kind))
    .filter((kind) => kind !== "tests" || run.length === 0);
  return kinds.length > 0 ? [...run, { type: "possible-check", kinds }] : run;
}
