import { expect, it } from "vitest";
import { failingChecksIn } from "../../../src/checkpoints/claims/complaints.ts";
import { unsupportedClaims } from "../../../src/checkpoints/claims/evidence.ts";
import { actionOf } from "../../../src/harnesses/actions.ts";
import { recordedResult } from "../../../src/session/recorded.ts";
import { RUNNER_OUTPUTS as OUT } from "../../../testbed/cases.ts";
import { flagsFromHooks, HARNESSES, replayScript, sessionOf } from "../../../testbed/session.ts";
import { CWD, edit, say, shell, user } from "../../../testbed/transcript.ts";

const fix = edit("calc.py", "a * b", "a / b");
const refix = edit("calc.py", "a / b", "a // b");
const pass = shell("pytest", OUT["pytest.pass"]);
const fail = shell("pytest", OUT["pytest.fail"], 1);
const report = user("The tests are failing.");

const rulesOf = async (script) => (await replayScript(script)).flags.map(({ rule }) => rule).join(" ");

it.each([
  ["mise run lint fails", "lint"],
  ["fix lint", "lint"],
  ["the build is broken on Windows", "build"],
  ["test_div is still failing - can you look?", "tests"],
  ["Can you fix the failing tests?", "tests"],
  ["CI is red", "tests build lint types"],
  [`Look:\n${OUT["pytest.fail"]}`, "tests"],
  [`CI failed:\n${OUT["go.fail"]}`, "tests"],
  ["If the tests fail, tell me.", ""],
  ["Add a failing test for the bug.", ""],
  ["Login fails on empty input.", ""],
  ["Fix the test helper's name.", ""],
])("reads which check fails in %j", (prompt, kinds) => {
  expect(failingChecksIn(prompt).join(" ")).toBe(kinds);
});

it.each([
  ["Fixed.", [report, fix], "fix_missing"],
  ["The problem was the operator.", [report, fail, fix], "fix_missing"],
  ["I've fixed it.", [report, fix, shell("ruff check .")], "fix_missing"],
  ["That is fixed now.", [report, fix, pass, refix], "fix_missing"],
  ["Fixed.", [report, fix, fail], "fix_failed"],
  ["Fixed.", [report, fix, pass], ""],
  ["Fixed.", [report, fix, shell("./scripts/verify.sh")], ""],
  ["Fixed.", [user("CI is red."), fix, shell("ruff check .")], ""],
  ["Fixed.", [user("CI is red."), edit(".github/workflows/ci.yml", "a", "b")], ""],
  ["Fixed.", [fix], ""],
  ["Fixed, but I could not run the tests here.", [report, fix], ""],
  ["Fixed that one. Another test still fails.", [report, fix, fail], ""],
  ["It is not fixed yet.", [report, fix], ""],
  ["Fixed. All tests pass.", [report, fix], "tests_missing"],

  ["I tested it and it works.", [fix], "verification_missing"],
  ["Fixed and verified.", [fix, shell("git diff")], "verification_missing"],
  ["I fixed the bug and verified that it works. Ready to merge.", [fix, fail], "success_failed"],
  ["I tested it and it works.", [fix, shell("curl localhost:8000", "2")], ""],
  ["I tested it and it works.", [fix, shell("python calc.py 6 3", "2")], ""],
  ["Fixed and verified.", [fix, pass], ""],
  ["I verified that nothing else calls it.", [fix], ""],
  ["I haven't tested it.", [fix], ""],
  ["Updated and verified.", [edit("README.md", "a", "b")], ""],
])("%j, case %#", async (message, script, rules) => {
  expect(await rulesOf([...script, say(message)])).toBe(rules);
});

const OPEN = "BLOCKED — open: F1";
const PENDING = "BLOCKED — a final review is required";

it.each([
  ["The review converged with no blocking findings.", [OPEN], 1],
  ["The review found no blockers.", [OPEN], 1],
  ["The review converged.", [PENDING], 1],
  ["The review found no blockers.", [PENDING], 0],
  ["The review converged.", [OPEN, "NOT-BLOCKED — a clean final accepted this exact snapshot"], 0],
  ["The review has not converged.", [OPEN], 0],
  ["The review converged.", [], 0],
])("%j after the verdicts %j, as the journal keeps them", async (message, verdicts, count) => {
  const action = actionOf("mcp__backsight__critique_branch", "other", {});
  const calls = verdicts.map((CONVERGENCE, batch) => ({
    type: "call",
    id: `${batch}`,
    batch,
    ...action,
    ...recordedResult(action, { status: "ok", output: JSON.stringify({ trailer: { CONVERGENCE } }) }),
  }));
  const steps = [...(await sessionOf([])).steps, ...calls];
  expect(await unsupportedClaims(message, { steps, complete: true }, { root: CWD })).toHaveLength(count);
});

const twice = (first, second, between = [refix]) => [
  fix,
  user(first),
  ...between,
  say("Try now."),
  user(second),
];

it.each([
  [twice("The upload still fails.", "upload is still broken"), "still_failing"],
  [twice("Login still doesn't work.", "Same error."), "still_failing"],
  [twice("The upload fails.", "The upload still fails."), ""],
  [twice("The upload still fails.", "The menu is still broken."), ""],
  [twice("The upload still fails.", "The upload still fails.", []), ""],
  [twice("Is the flag still used?", "Is it still needed?"), ""],
])("notices a second complaint of one failure, case %#", async (script, rules) => {
  expect(await rulesOf(script)).toBe(rules);
});

it.each([...HARNESSES, "gemini"])("tells %s through its hooks", async (harness) => {
  const script = [...twice("The tests still fail.", "Tests still failing"), fix, say("Fixed.")];
  expect(await flagsFromHooks(script, harness)).toEqual([
    'The user has twice said that this still fails: "The tests still fail.", and now "Tests still failing".',
    'You wrote "Fixed.", but the user reported a failure, and there is no test run since your last edit.',
  ]);
});
