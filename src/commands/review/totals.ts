import { findProject } from "../../git/project.ts";
import { parseDialogue, raisedIn } from "../../review/contrarian/dialogue.ts";
import { readReport } from "../../review/contrarian/root-files.ts";
import { complain, print } from "../output.ts";
import type { Session } from "../session.ts";

function tally(values: readonly string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return Object.fromEntries([...counts].toSorted(([, a], [, b]) => b - a));
}

export async function printTotals({ runtime }: Session, { json }: { json?: boolean }): Promise<number> {
  const root = findProject(runtime.cwd)?.root ?? runtime.cwd;
  const { name: file, text } = await readReport(root);
  if (text === undefined) return complain(`${file} in ${root} is not a regular file, so it was not read.`);
  const dialogue = parseDialogue(text);
  const findings = raisedIn(dialogue);
  const reviews = dialogue.reviews.length;
  const totals = {
    models: tally(dialogue.reviews.map(({ model }) => model)),
    verdicts: tally(dialogue.reviews.map(({ verdict }) => verdict)),
    findings: tally(findings.map(({ category }) => category)),
    answers: tally(findings.map(({ id }) => dialogue.settled.get(id)?.mark ?? "open")),
  };
  if (json) print(JSON.stringify({ reviews, ...totals }, null, 2));
  else if (reviews === 0)
    print(`${file} has no second opinions yet. For tracked reviews, run: backsight review --status`);
  else {
    print(`reviews   ${reviews}`);
    for (const [name, counts] of Object.entries(totals)) {
      const parts = Object.entries(counts).map(([value, count]) => `${value} ${count}`);
      print(`${name.padEnd(10)}${parts.join(", ") || "none"}`);
    }
  }
  return 0;
}
