// Runs the suites in speed/ or evals/: all of them, or the ones named.
import { existsSync, readdirSync } from "node:fs";
import { cpus } from "node:os";
import { resolve } from "node:path";
import { Argument, Option, program } from "commander";
import { describe, meets, type Suite } from "./report.ts";

const [folder, ...argv] = process.argv.slice(2);
const known = readdirSync(new URL(folder, import.meta.url))
  .filter((file) => file.endsWith(".ts"))
  .map((file) => file.slice(0, -3));

program
  .name(folder === "evals" ? "npm run eval --" : "npm run bench --")
  .addArgument(new Argument("[suites...]", "the suites to run").choices(known))
  .addOption(
    new Option("--data <folder>", "the data sets (see docs/measurements.md)").makeOptionMandatory(
      // The review set is fetched from its manifest.
      folder === "evals" && !argv.includes("review"),
    ),
  )
  .option("--limit <rows>", "use only this many rows of each set that costs model calls", Number)
  .option("--answers <folder>", "save model requests here and replay their answers, in place of a model")
  .parse(argv, { from: "user" });

const { data = ".", limit, answers } = program.opts();
if (!existsSync(data)) program.error(`There is no folder ${data}.`);

console.log(
  `Node ${process.versions.node}, ${process.platform} ${process.arch}, ${cpus().length} × ${cpus()[0].model}`,
);
for (const name of program.args.length > 0 ? program.args : known) {
  console.log(`\n## ${name}`);
  const suite: Suite = (await import(`./${folder}/${name}.ts`)).default;
  for await (const line of suite({ data: resolve(data), limit, answers: answers && resolve(answers) })) {
    console.log(typeof line === "string" ? `     ${line}` : describe(line));
    if (typeof line !== "string" && !meets(line)) process.exitCode = 1;
  }
}
