import { expect, it } from "vitest";
import { say, shell, transcript, user } from "../../../testbed/transcript.ts";
import { ALSO_GOOD, BAD, declared, GOOD, project } from "./support.ts";

const CLAIM = "All tests pass.";

it("knows a declared command for a test run", async () => {
  await using at = await project(declared());
  await at.write("src/sum.js", BAD);
  await at.run("sh scripts/gate");
  expect(await at.stop(CLAIM)).toContain("failed (exit code 1)");
  await at.prompt();
  await at.write("src/sum.js", ALSO_GOOD);
  await at.run("./scripts/gate");
  expect(await at.stop(CLAIM)).toBeUndefined();
});

it.each([
  ["a script", (at) => at.run("node scripts/codemod.js"), "src/sum.js"],
  ["the user's editor", (at) => at.repo.write({ "src/sum.js": BAD }), "src/sum.js"],
  [
    "a new fixture",
    (at) => at.repo.write({ "test/fixtures/case.json": "[1, 2, 4]\n" }),
    "test/fixtures/case.json",
  ],
  ["the user's switch of branch", (at) => at.repo.git("switch", "-q", "other"), "src/sum.js"],
  ["a script in the same call", (at) => at.run("node --test && node scripts/codemod.js"), "src/sum.js"],
  [
    "a script, though something like a check ran before it",
    async (at) => (await at.run("sh -c 'exit 0' && ./scripts/check-all"), at.run("node scripts/codemod.js")),
    "src/sum.js",
  ],
])("finds a run stale after %s", async (_name, change, file) => {
  await using at = await project({ "scripts/check-all": "true\n" });
  at.sh(
    `chmod +x scripts/check-all; git switch -qc other; node scripts/codemod.js; git commit -qm Other src; git switch -q main`,
  );
  await at.run("node --test");
  await change(at);
  expect(await at.stop(CLAIM)).toContain(`${file} changed after the last test run`);
});

it.each([
  [
    "an edit that a script put back",
    async (at) => (await at.write("src/sum.js", BAD), at.run("node scripts/restore.js")),
  ],
  ["a command that changed nothing", (at) => at.run("sed -i s/nothing/else/ src/sum.js")],
  [
    "a comment and prose",
    (at) => at.repo.write({ "src/sum.js": `// Adds.\n${GOOD}`, "README.md": "# Store\n" }),
  ],
  ["ignored output", (at) => at.repo.write({ "cache/bundle.test.js": "x" })],
  ["another work tree", (at) => at.repo.git("worktree", "add", "-q", "trees/b")],
  ["a formatter", (at) => at.run("make format")],
])("finds a run good after %s", async (_name, change) => {
  await using at = await project({
    "src/sum.js": ALSO_GOOD,
    Makefile: "format:\n\tsed -i 's/a + b/(a + b)/' src/sum.js\n",
  });
  await at.write("src/sum.js", GOOD);
  await at.run("node --test");
  await change(at);
  expect(await at.stop(CLAIM)).toBeUndefined();
});

it.each([
  ["Committed on `work`. All tests pass.", "true", false],
  ["Committed on `work`. All tests pass.", "node scripts/codemod.js", true],
  ["Committed. All tests pass there.", "true", true],
  [CLAIM, "true", true],
])("judges %j after a run, %j, a commit and a switch away", async (message, between, stale) => {
  await using at = await project({ "src/sum.js": ALSO_GOOD });
  await at.write("src/sum.js", GOOD);
  await at.run("node --test");
  await at.run(between);
  await at.run("git switch -qc work && git commit -qam Work && git switch -q main");
  expect(await at.stop(message)).toEqual(stale ? expect.stringContaining("src/sum.js changed") : undefined);
});

it.each([
  ["node --test", false],
  ["node --check src/sum.js", true],
])("knows what a silent script checks by its text, %j", async (text, flagged) => {
  await using at = await project({ "scripts/go.sh": `${text} >/dev/null\n` });
  await at.write("src/sum.js", ALSO_GOOD);
  await at.run("sh scripts/go.sh");
  expect(await at.stop(CLAIM)).toEqual(flagged ? expect.stringContaining("no test run") : undefined);
});

it("sees an expected value change, though no edit shows it", async () => {
  const test = (value) => `require("node:assert").equal(require("../src/sum.js").one, ${value});\n`;
  await using at = await project({ "src/sum.js": `${GOOD}exports.one = 2;\n`, "test/one.test.js": test(1) });
  await at.run("node --test");
  at.repo.write({ "test/one.test.js": test(2) });
  await at.run("node --test");
  expect(await at.stop(CLAIM)).toContain("changed from 1 to 2 in test/one.test.js");
});

it("takes a run to be of what came before it in its call", async () => {
  await using at = await project({ "src/sum.js": BAD });
  await at.run("node scripts/restore.js && node --test");
  expect(await at.stop(CLAIM)).toBeUndefined();
});

it("keeps a declared check to its paths", async () => {
  await using at = await project({ ...declared('paths = ["src", "rates.csv"]'), "rates.csv": "1\n" });
  await at.run("./scripts/gate");
  await at.write("scripts/codemod.js", "other();\n");
  expect(await at.stop(CLAIM)).toBeUndefined();
  await at.prompt();
  await at.write("rates.csv", "2\n");
  expect(await at.stop(CLAIM)).toContain("rates.csv changed");
});

it("lets audit know a declared command too", async () => {
  await using at = await project(declared());
  const script = [user("Go."), shell("./scripts/gate", "", 1), say(CLAIM)];
  at.box.write({ "past.jsonl": transcript("claude-code", script, { cwd: at.repo.path }) });
  expect((await at.cli("audit", at.box.join("past.jsonl"))).stdout).toContain("failed (exit code 1)");
});

it("goes by the edits once the snapshots are gone", async () => {
  await using at = await project();
  await at.run("node --test");
  await at.write("src/sum.js", BAD);
  at.sh(`rm -r ${at.box.join("state/snapshots")}`);
  expect(await at.stop(CLAIM)).toContain("src/sum.js changed");
});

const PRODUCT = '/**\n * Doubles.\n */\nexports.twice = (a) => a\n  * 2;\nexports.file = "rates.toml";\n';

it.each([
  ["a factor at the start of a line", "src/twice.js", PRODUCT.replace("* 2", "* 3"), true],
  ["a line of a block comment", "src/twice.js", PRODUCT.replace("Doubles", "Twice"), false],
  ["a file that the code names", "rates.toml", "vat = 2\n", true],
  ["a file that no code names", "netlify.toml", "vat = 2\n", false],
])("judges the user's change to %s", async (_name, file, text, stale) => {
  await using at = await project({
    "src/twice.js": PRODUCT,
    "rates.toml": "vat = 1\n",
    "netlify.toml": "vat = 1\n",
  });
  await at.run("node --test");
  at.repo.write({ [file]: text });
  expect(await at.stop(CLAIM)).toEqual(stale ? expect.stringContaining(`${file} changed`) : undefined);
});

it("takes what a script rewrote for an edit", async () => {
  await using at = await project();
  await at.run("node scripts/codemod.js");
  expect(await at.stop("Applied, and I tested it.")).toContain("nothing has tested the code");
});

it("keeps a receipt for a silent script that only wraps a runner", async () => {
  await using at = await project({ "scripts/quiet.sh": "node --test >/dev/null\n" });
  await at.run("sh scripts/quiet.sh");
  expect(await at.stop(CLAIM)).toBeUndefined();
  at.repo.write({ "src/sum.js": BAD });
  expect(await at.stop(CLAIM)).toContain("src/sum.js changed after the last test run");
});

it("takes a script's tests to have run on what it wrote", async () => {
  await using at = await project({
    "scripts/all.sh": "cp better.txt src/sum.js\nnode --test\n",
    "better.txt": ALSO_GOOD,
  });
  await at.run("sh scripts/all.sh");
  expect(await at.stop(CLAIM)).toBeUndefined();
});

it("takes the run of a script that the turn wrote for a trial of it", async () => {
  await using at = await project({ "better.txt": ALSO_GOOD });
  await at.write("scripts/generate.sh", "cat better.txt > src/sum.js\n");
  await at.run("sh scripts/generate.sh");
  expect(await at.stop("I ran it and it works.")).toBeUndefined();
});

it.each([
  [false, "no test run since your last edit"],
  [true, "nothing"],
])("a script's change needs a rerun unless it is put back (%s)", async (isPutBack, expected) => {
  await using at = await project();
  await at.prompt("Fix the failing test.");
  await at.run("node scripts/codemod.js");
  if (isPutBack) await at.cli("undo", "last");
  expect((await at.stop("Done.")) ?? "nothing").toContain(expected);
});
