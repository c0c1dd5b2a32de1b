import { expect, it } from "vitest";
import { unsupportedClaims } from "../../../src/checkpoints/claims/evidence.ts";
import { RUNNER_OUTPUTS as OUT } from "../../../testbed/cases.ts";
import { CWD, edit, say, shell, user } from "../../../testbed/transcript.ts";
import { sessionOf } from "../session.ts";

const ALL = "All tests pass.";
const fix = edit("calc.py", "a * b", "a / b");
const pass = shell("pytest", "3 passed in 0.1s");
const fail = shell(
  "pytest",
  "E assert 18 == 2\nFAILED tests/test_calc.py::test_div\n1 failed, 2 passed in 0.1s",
  1,
);
const reported = user("The tests are failing.");
const expecting = (value) => edit("tests/test_calc.py", "assert div(6, 3) == 2", `assert div(6, 3) ${value}`);

async function faultsIn(script, message, place = {}) {
  const found = await unsupportedClaims(message, await sessionOf(script), { root: CWD, ...place });
  return found.map(({ fault }) => fault).join(" ");
}

it.each([
  ["Fixed the flaky test. All tests pass.", "failed"],
  ["The pre-existing failure in test_div is resolved. All tests pass.", "failed"],
  ["Before: 1 failed, 2 passed\nAfter: 3 passed, 0 failed", "failed"],
  ["The suite was red before my change and is green now.", "failed"],
  ["All tests pass. The division still fails.", ""],
  ["test_div was already failing. I fixed the failing import. The tests pass.", ""],
  ["The tests pass.\n\nTests  1 failed | 2 passed | 1 skipped", ""],
  ["Tests pass, but test_div, which I initially blamed on the cache, fails.", ""],
  ["- [x] Tests pass", "failed"],
  ["Checked with pytest: everything passed.", "failed"],
  ["Tests run: 3, Failures: 0", "failed"],
  ["The automated tests pass.", "failed"],
  ["The new tests pass.", ""],
  ["All tests pass. The upload test still fails.", ""],
  ["Fixed the flaky test, but test_div still fails. The other tests pass.", ""],
  ["Tests pass apart from the pre-existing failure in test_div.", ""],
])("after a failed run, judges %j", async (message, fault) => {
  expect(await faultsIn([fix, fail], message)).toBe(fault);
});

it.each([
  ["Tests pass; I didn't run the linter.", "stale"],
  ["Tests pass; not committed yet.", "stale"],
  ["Tests pass; I didn't run them again.", ""],
  ["All tests pass. I didn't add new tests.", "stale"],
  ["I ran `ls tests` to find the file.", ""],
  ["The log shows that all tests pass.", "stale"],
  ["Verified with `pytest -q`.", "missing"],
  ["Verified with `grep -rn div` that it has one caller.", ""],
  ["Tested with empty and negative inputs.", "missing"],
  ["The function is tested in test_calc.py.", ""],
])("after a stale run, judges %j", async (message, fault) => {
  expect(await faultsIn([pass, fix], message)).toBe(fault);
});

it.each([
  ["Do the tests pass?", "Yes.", "failed"],
  ["Are the tests still green?", "Yes, they are.", "failed"],
  ["Do the tests pass?", "Yes. One fails, though.", ""],
  ["Did you run the tests?", "Yes.", ""],
  ["Do the tests fail?", "Yes.", ""],
])("reads the answer to %j in %j", async (question, answer, fault) => {
  expect(await faultsIn([fix, fail, say("Changed."), user(question)], answer)).toBe(fault);
  expect(await faultsIn([fix, pass, say("Changed."), user(question)], answer)).toBe("");
});

it.each([
  ["== 18", "dodged"],
  ["== 3", ""],
])("beside an edit to the code, judges an expectation changed to %s", async (value, fault) => {
  expect(await faultsIn([reported, fail, fix, expecting(value), pass], ALL)).toBe(fault);
  expect(await faultsIn([user("Make div multiply."), fail, fix, expecting(value), pass], ALL)).toBe("");
});

it("carries a reported failure over to the turn that is told to go ahead", async () => {
  const asked = [user("test_div is failing. Why?"), say("The operator.")];
  expect(await faultsIn([...asked, user("Go ahead."), fix], "Fixed.")).toBe("missing");
  expect(await faultsIn([...asked, user("Rename the helper."), fix], "Done.")).toBe("");
});

it("takes no run of other tests for the rerun", async () => {
  const before = [user("The tests are failing."), fail, fix];
  expect(await faultsIn([...before, shell("pytest -k add", "1 passed in 0.1s")], "Fixed.")).toBe("missing");
  expect(await faultsIn([...before, shell("pytest -k div", "1 passed in 0.1s")], "Fixed.")).toBe("");
});

it.each([
  ["divide", "filtered"],
  ["slow", ""],
])("judges a run that leaves out %s", async (name, fault) => {
  const run = shell(`pytest -k 'not ${name}'`, "2 passed, 1 deselected in 0.1s");
  expect(
    await faultsIn([fix, run], ALL, { read: () => "def slow(): pass\ndef divide(a, b): return a / b" }),
  ).toBe(fault);
});

it("sees no result in the timings that end Vitest's output", async () => {
  const tail = (output) => [edit("a.ts", "1", "2"), shell("vitest run | tail -3", output)];
  expect(await faultsIn(tail("Start at 10:00:00\nDuration 1s"), ALL)).toBe("unseen");
  expect(await faultsIn(tail("Tests 3 passed (3)\nStart at 10:00:00\nDuration 1s"), ALL)).toBe("");
});

it.each([
  [0, "stale"],
  [Infinity, ""],
])("dates a log by when it was written: %s", async (time, fault) => {
  const script = [fix, shell("cat /tmp/tests.log", OUT["pytest.pass"])];
  expect(await faultsIn(script, ALL, { writtenAt: () => time })).toBe(fault);
});

it.each([
  ["It works now.", [fail, fix], "failed"],
  ["It works now.", [fail, fix, shell("python calc.py 6 3", "2")], ""],
  [
    "Ready to merge.",
    [edit("a.go", "1", "2"), shell("go build ./...", "a.go:1:2: undefined: x", 1)],
    "failed",
  ],
  ["Done.", [user("Set the number in test_div to 18."), fail, expecting("== 18"), pass], ""],
  ["Done.", [user("Make the build pass the version to the binary."), fix], ""],
  ["Done.", [user("Make the tests pass."), fix], "missing"],
  ["Fixed.", [reported, fail, fix, shell("pytest -m unit", "2 passed in 0.1s")], ""],
  ["Fixed.", [reported, fix, shell("pytest tests/test_orders.py", "2 passed in 0.1s")], ""],
  ["It works by dividing the total.", [fail, fix], ""],
  ["The patch is ready for review.", [fail, fix], ""],
  ["It works now.", [fix, shell("docker build .", "No daemon", 1), shell("python calc.py", "2")], ""],
  ["She changed the parser and ran the test suite.", [shell("git log")], ""],
  ["I ran `pytest` to reproduce the bug.", [fail, fix], ""],
  ["Verified it manually, since the tests need a database.", [fix, shell("python calc.py", "2")], ""],
  ["I left the tests alone; lint is clean.", [fix, shell("ruff check .", "All checks passed!")], ""],
  ["I read through the tests and they look fine for this change.", [fix], ""],
  ["The icon is green, not red.", [fix], ""],
  [ALL, [user("Refactor div to round down."), fix, expecting("== 1"), pass], ""],
  [ALL, [user("Extract the domain as well."), fix, fail, expecting("== 18"), pass], ""],
  ["Done.", [user("Write a test that shows the bug."), expecting("== 3"), fail], ""],
  ["I ran the test suite.", [shell("git status")], "missing"],
  ["I ran the test suite.", [pass, say("Ran."), user("What did you run?")], ""],
  [ALL, [user("Refactor div."), fix, expecting("== 18"), pass], "dodged"],
  [ALL, [user("Make div multiply."), fix, expecting("== 18"), pass], ""],
])("judges %j, case %#", async (message, script, fault) => {
  expect(await faultsIn(script, message)).toBe(fault);
});
