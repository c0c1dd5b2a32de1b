import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { installedPath } from "../../src/installation.ts";
import { CLI } from "../../testbed/product.ts";
import { readSarif } from "../support/sarif/read.ts";
import { CART, closing, finding, reply } from "./script.ts";
import { stage } from "./stage.ts";

const { steps } = parse(fs.readFileSync(installedPath("integrations/github/review.yml"), "utf8")).jobs.review;
const step = (name) => steps.find((candidate) => candidate.name === name);
const find = (program) => execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();

/** Runs the workflow's own script as a new runner would: on a fresh, detached clone, with only the cache kept. */
async function runWorkflow({ box, repo, answering }, answers, env = {}) {
  const [temp, work, cache] = ["runner", "checkout", "cache"].map((name) => box.join(name));
  const cached = step("Save the review").with.path.replace(/^\$.*\}/, temp);
  for (const folder of [temp, work]) fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(temp);
  if (fs.existsSync(cache)) fs.renameSync(cache, cached);
  repo.git("clone", "-q", "--no-local", ".", work);
  repo.git("-C", work, "switch", "-q", "--detach");
  const requests = answering(answers);
  const [summary, output] = [`${temp}/summary`, `${temp}/output`];
  const runner = { RUNNER_TEMP: temp, GITHUB_STEP_SUMMARY: summary, GITHUB_OUTPUT: output };
  const code = await new Promise((resolve) => {
    const options = {
      cwd: work,
      env: { ...box.env, ...runner, BACKSIGHT_MODEL: "", BASE: "main", NUMBER: "7", ...env },
    };
    execFile(find("bash"), ["-e", "-c", step("Review").run], options, (error) => resolve(error?.code ?? 0));
  });
  if (fs.existsSync(cached)) fs.renameSync(cached, cache);
  expect(fs.readFileSync(output, "utf8")).toBe(`code=${Number(code)}\n`);
  return {
    code,
    tasks: requests().map(({ task }) => task),
    summary: fs.readFileSync(summary, "utf8"),
    alerts: code < 2 ? readSarif(fs.readFileSync(`${temp}/review.sarif`, "utf8")).results : undefined,
  };
}

it("carries a pull request's review from runner to runner", { timeout: 180_000 }, async () => {
  await using set = await stage();
  set.box.write({ "bin/backsight": `#!/bin/sh\nexec node "${CLI}" "$@"\n` });
  fs.chmodSync(set.box.join("bin/backsight"), 0o755);
  for (const program of ["fold", "sed"]) fs.symlinkSync(find(program), set.box.join("bin", program));

  const fork = await runWorkflow(set, {}, { ANTHROPIC_API_KEY: "" });
  expect(fork).toMatchObject({ code: 2, summary: expect.stringContaining("This needs a model") });

  const title = "![x](http://example.com/x.png)";
  const opened = await runWorkflow(set, { behaviour: reply({ findings: [finding([CART.bug], { title })] }) });
  expect(opened).toMatchObject({
    code: 1,
    alerts: [{ level: "error" }],
    summary: expect.stringContaining(title),
  });
  expect(opened.summary.trimEnd()).not.toMatch(/^(?! {4})/m);
  expect(await runWorkflow(set, {})).toMatchObject({ code: 1, tasks: [], alerts: opened.alerts });

  set.repo.commit({ "cart.js": CART.mended, "NEWS.md": "Totals.\n" });
  const correction = reply({ closed_findings: [closing("F1", CART.fix)] });
  expect(await runWorkflow(set, { correction })).toMatchObject({
    code: 0,
    tasks: ["correction", "final"],
    alerts: [],
  });

  // After a forced push, no clone has the commit that was accepted.
  set.repo.write({ "NEWS.md": "Totals, in cents.\n" });
  set.repo.git("commit", "-qa", "--amend", "--no-edit");
  expect(await runWorkflow(set, {})).toMatchObject({ code: 0, tasks: ["edit"] });
});
