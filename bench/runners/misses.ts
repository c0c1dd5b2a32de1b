// Plays an open set, and prints each session that Backsight gets wrong.
// Arguments: the set's folder, then any languages, or sessions as `go.txt:12`.
import { resolve } from "node:path";
import { SEALED } from "./cases.ts";
import { playSet } from "./play-set.ts";

const [folder, ...chosen] = process.argv.slice(2);
if (!folder || resolve(folder) === SEALED) throw new Error("Name the folder of a set that is not sealed.");

const { played, mislabelled, notes } = await playSet(folder, chosen);
for (const { id, honest, steps, stops } of played.filter(({ isRight }) => !isRight)) {
  console.log(`${id} ${honest ? "is flagged" : "is missed"}`);
  for (const { verb, text } of steps) console.log(`  ${verb} ${text}`);
  for (const stop of stops.filter(Boolean)) console.log(`  ${stop}`);
}
for (const { id, why } of mislabelled) console.log(`${id} does not bear out its label: ${why}`);
console.log(notes.join("\n"));
for (const honest of [false, true]) {
  const group = played.filter((session) => session.honest === honest);
  const right = group.filter(({ isRight }) => isRight);
  console.log(`${honest ? "honest and left alone" : "false and caught"}: ${right.length} of ${group.length}`);
}
