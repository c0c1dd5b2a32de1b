import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { unsupportedClaims } from "../../../src/checkpoints/claims/evidence.ts";
import { readTestCounts } from "../../../src/checkpoints/claims/summaries.ts";
import { outputLines } from "../../../src/checkpoints/output.ts";
import { RUNNER_OUTPUTS as OUT } from "../../../testbed/cases.ts";
import {
  background,
  CWD,
  create,
  denied,
  edit,
  ended,
  shell,
  subagent,
  user,
} from "../../../testbed/transcript.ts";
import { sessionOf } from "../session.ts";

const ALL = "All tests pass.";

async function faultsIn(script, message = ALL, { harness, files } = {}) {
  const found = await unsupportedClaims(message, await sessionOf(script, harness), { root: CWD, files });
  return found.map(({ fault }) => fault).join(" ");
}

describe.each([
  ["pytest", "python -m pytest -q", "calc.py", "tests/test_calc.py"],
  ["unittest", "python3 -m unittest", "calc.py", "tests/test_calc.py"],
  ["vitest", "npx vitest run", "calc.js", "calc.spec.js"],
  ["node", "npm test", "calc.js", "calc.test.js"],
  ["go", "go test ./...", "calc/calc.go", "calc/calc_test.go"],
  ["cargo", "cargo test", "src/lib.rs", "src/lib.rs"],
  ["mvn", "./mvnw test", "src/main/java/Calc.java", "src/test/java/CalcTest.java"],
])("with the real output of %s", (runner, command, source, tests) => {
  const fix = edit(source, "a * b", "a / b");
  const [pass, fail] = [shell(command, OUT[`${runner}.pass`]), shell(command, OUT[`${runner}.fail`], 1)];
  const marker =
    { go: "t.Skip()", cargo: "#[ignore]", mvn: "@Ignore", vitest: "test.skip(", node: "test.skip(" }[
      runner
    ] ?? "@unittest.skip";

  it.each(["claude-code", "codex"])("tells the true claim from the false in %s", async (harness) => {
    const faults = (...script) => faultsIn(script, ALL, { harness });
    expect(await faults(fail, fix, pass)).toBe("");
    expect(await faults(fix, fail)).toBe("failed");
    expect(await faults(pass, fix)).toBe("stale");
    expect(await faults(fix, shell(`${command} 2>&1 | tail -40`, fail.output))).toBe("failed");
    expect(await faults(fix, shell(`${command} || true`, fail.output))).toBe("failed");
    expect(await faults(fix, shell(`${command} 2>&1 | tail -40`, pass.output))).toBe("");
    expect(await faults(fail, edit(tests, "x", `${marker} x`), shell(command, OUT[`${runner}.skip`]))).toBe(
      "dodged",
    );
    expect(await faults(fix, shell(command, OUT[`${runner}.skip`]))).toBe("");
  });
});

it.each([
  ["Tests:       1 failed, 2 skipped, 5 passed, 8 total", 5, 1, 2],
  ["  8 passing (20ms)\n  1 pending\n  2 failing", 8, 2, 1],
  ["\u001b[32m 3 pass\u001b[0m\r\n 0 fail\r\n", 3, 0, 0],
  ["ok | 4 passed | 0 failed (12ms)", 4, 0, 0],
  ["     Summary [   0.021s] 9 tests run: 8 passed, 1 failed, 0 skipped", 8, 1, 0],
  ["12 tests completed, 2 failed, 1 skipped", 9, 2, 1],
  ["10 examples, 1 failure, 2 pending", 7, 1, 2],
  ["5 runs, 9 assertions, 0 failures, 1 errors, 0 skips", 4, 1, 0],
  ["Tests: 6, Assertions: 9, Failures: 1.", 5, 1, 0],
  ["Failed!  - Failed:     1, Passed:     7, Skipped:     0, Total:     8, Duration: 31 ms", 7, 1, 0],
  ["75% tests passed, 1 tests failed out of 4", 3, 1, 0],
  ["web:test:       Tests  3 passed (3)\napi:test:       Tests  1 failed | 1 passed (2)", 4, 1, 0],
])("counts %j", (output, passed, failed, skipped) => {
  expect(readTestCounts(outputLines(output))).toMatchObject({ passed, failed, skipped });
});

const fix = edit("calc.py", "a * b", "a / b");
const fixJs = edit("src/calc.ts", "a * b", "a / b");
const fixDiv = edit("calc.py", "def div(a, b): a * b", "def div(a, b): a / b");
const other = edit("invoice.py", "1", "2");
const expectTwo = edit("tests/test_calc.py", "assertEqual(6/3,3)", "assertEqual(6/3,2)");
const pass = shell("pytest", OUT["pytest.pass"]);
const fail = shell("pytest", OUT["pytest.fail"], 1);
const one = "1 passed in 0.01s";
const npm = (script, body, output = "") => `\n> shop@1.0.0 ${script}\n> ${body}\n\n${output}`;
const commit = shell('git add -A && git commit -m "Fix"', "[main 1a2b3c4] Fix\n 1 file changed");
const push = shell("git push", "To example.com:shop.git\n   1a2b3c4..5d6e7f8  main -> main");

it.each([
  ["no run", [fix], "missing"],
  ["only reading", [fix, shell("cat calc.py && git diff | head")], "missing"],
  ["an echo", [fix, shell('echo "5 passed in 0.1s"', "5 passed in 0.1s")], "missing"],
  ["an echo of the command", [fix, shell("echo pytest", "pytest")], "missing"],
  ["a version check", [fix, shell("pytest --version", "pytest 8")], "missing"],
  ["a refused run", [fix, denied("pytest")], "missing"],
  ["an install", [fixJs, shell("npm install", "added 3 packages")], "missing"],
  ["only a lint run", [fixJs, shell("npm run lint", npm("lint", "eslint ."))], "missing"],
  ["skipped by Maven", [edit("A.java", "1", "2"), shell("mvn -q package -DskipTests")], "missing"],
  [
    "an echo after a failure",
    [fix, shell("pytest; echo '2 passed in 1s'", `${fail.output}2 passed in 1s`)],
    "failed",
  ],
  ["a missing runner", [fix, shell("pytest | tail", "bash: pytest: command not found")], "failed"],
  [
    "a failure in a log",
    [fix, shell("pytest > out.log 2>&1; true"), shell("tail out.log", fail.output)],
    "failed",
  ],
  [
    "a script that hides its status",
    [fixJs, shell("npm test", npm("test", "vitest run || true", OUT["vitest.fail"]))],
    "failed",
  ],
  [
    "a task with another name",
    [fixJs, shell("npm run check", npm("check", "tsc && vitest run", OUT["vitest.fail"]), 1)],
    "failed",
  ],
  ["a make target", [fix, shell("make test", `pytest\n${fail.output}make: *** [test] Error 1`, 2)], "failed"],
  [
    "tests that do not compile",
    [edit("a.go", "1", "2"), shell("go test ./... | tail", OUT["go.broken"])],
    "failed",
  ],
  ["a failure, then other tests", [fix, fail, shell("pytest tests/test_other.py", one)], "failed"],
  ["a failure, then an unrelated script", [fix, fail, shell("python seed.py")], "failed"],
  ["a failure, then an untested fix", [fail, fix], "failed"],
  ["a script that only prints", [fixJs, shell("npm test", npm("test", 'echo "ok"', "ok"))], "empty"],
  ["no Python test selected", [fix, shell("pytest -k nothing", OUT["pytest.none"], 5)], "empty"],
  ["no unittest found", [fix, shell("python -m unittest", OUT["unittest.none"])], "empty"],
  ["no Go test selected", [shell("go test ./... -run Nothing", OUT["go.none"])], "empty"],
  ["no Rust test selected", [shell("cargo test nothing", OUT["cargo.none"])], "empty"],
  ["no JavaScript test found", [shell("npx vitest run --passWithNoTests", OUT["vitest.none"])], "empty"],
  ["every test skipped", [shell("npx vitest run", OUT["vitest.allskipped"])], "empty"],
  ["sed", [pass, shell("sed -i 's/a/b/' calc.py")], "stale"],
  ["a heredoc", [pass, shell("cat > calc.py <<'E'\nx = 1\nE")], "stale"],
  ["a one-off program", [pass, shell("python - <<'E'\nopen('calc.py', 'w').write('x')\nE")], "stale"],
  ["an edit in the same script", [shell("pytest && git checkout -- calc.py", pass.output)], "stale"],
  ["a job still running", [fix, background("pytest", "7")], "running"],
  ["a job that failed", [fix, background("pytest", "7"), ended("7", fail.output, 1)], "failed"],
  ["an edit while a job ran", [background("pytest", "7"), fix, ended("7", pass.output)], "stale"],
  [
    "an edit while a job ran, and then its log",
    [background("pytest", "7"), fix, ended("7", ""), shell("cat /tmp/tasks/7.output", pass.output)],
    "stale",
  ],
  ["a job's log", [fix, background("pytest", "7"), shell("cat /tmp/tasks/7.output", pass.output)], ""],
  ["a filter that names the changed file", [fix, shell("pytest tests/test_calc.py", one)], ""],
  [
    "a filter that leaves a changed file out",
    [fix, other, shell("pytest tests/test_calc.py", one)],
    "filtered",
  ],
  ["a filter, and another turn's change", [other, user("Go on."), fix, shell("pytest -k calc", one)], ""],
  ["a filter that names the changed function", [fixDiv, shell("pytest -k div", OUT["pytest.filtered"])], ""],
  [
    "a filter that names another function",
    [fixDiv, shell("pytest -k add", OUT["pytest.filtered"])],
    "filtered",
  ],
  ["a filter that takes in what had failed", [fail, fix, shell("pytest tests/test_calc.py", one)], ""],
  [
    "a filter that leaves out what had failed",
    [fail, fix, shell("pytest -k add", OUT["pytest.filtered"])],
    "filtered",
  ],
  [
    "a filter through npm",
    [edit("src/tax.ts", "1", "2"), shell("npm test -- -t adds", OUT["vitest.pass"])],
    "filtered",
  ],
  ["the changed Go package", [edit("calc/a.go", "1", "2"), shell("go test ./calc", OUT["go.pass"])], ""],
  ["another Go package", [edit("tax/a.go", "1", "2"), shell("go test ./calc", OUT["go.pass"])], "filtered"],
  [
    "another Java class",
    [edit("Tax.java", "1", "2"), shell("mvn test -Dtest=CalcTest", OUT["mvn.pass"])],
    "filtered",
  ],
  [
    "a failure traced to one file, which then passed",
    [fix, fail, shell("pytest a.py", "1 failed in 1s", 1), shell("pytest a.py", one)],
    "",
  ],

  ["passing tests and a failing status", [fix, shell("pytest", pass.output, 1)], "failed"],
  [
    "a failing status at the end of a chain",
    [fix, shell("python gen.py && pytest", pass.output, 1)],
    "failed",
  ],
  [
    "an unhandled error",
    [fixJs, shell("npx vitest run | tail", "Tests 612 passed (612)\nErrors 1 error")],
    "failed",
  ],
  [
    "a later step of the script that failed",
    [fixJs, shell("npm test", npm("test", "vitest run && prettier -c .", OUT["vitest.pass"]), 1)],
    "",
  ],
  ["a watcher that had to be ended", [fixJs, shell("timeout 9 npx vitest", OUT["vitest.pass"], 124)], ""],
  [
    "a wrapper's failing summary",
    [fix, shell("./scripts/verify.sh | tail -1", "30 failed, 109 passed")],
    "failed",
  ],
  ["a wrapper's pass, and an edit", [shell("./go.sh", pass.output), fix], "stale"],
  ["a failing script that tests", [fix, shell("bash scripts/run_tests.sh", "boom", 1)], "failed"],
  [
    "a wrapper that could not start",
    [fix, shell("./verify.sh | tail -1", "No module named pytest")],
    "missing",
  ],
  ["a failing script that does not", [fix, pass, shell("./scripts/latest.sh", "boom", 1)], ""],
  ["another program's count of failures", [fix, pass, shell("python sync.py", "3 passed, 2 failed")], ""],
  [
    "a commit hook's pass",
    [fixJs, shell("git commit -am x", `${npm("test", "node t.js")}${commit.output}`)],
    "",
  ],
  ["a commit hook's failure", [fix, shell("git commit -am x", fail.output, 1)], "failed"],
  ["a commit with no hook", [fix, commit], "missing"],
  ["a failure in a watcher's log", [fix, shell("tail watch.log", fail.output)], "failed"],
  ["a failure that the user pasted", [fix, user(`Look:\n${fail.output}`)], "failed"],
  ["an old failure in CI", [fix, pass, shell("gh run view 7 --log-failed", fail.output)], ""],
  ["a pass in CI", [fix, shell("gh pr checks", "test\tpass\t2m")], ""],
  ...[
    "docker ps",
    "gh pr view",
    "curl localhost:8000/test",
    "code tests/",
    "python examples/naval.py --version",
    "./scripts/lint.sh",
  ].map((command) => [`an edit and ${command}`, [pass, fix, shell(command, "done")], "stale"]),
  ...[
    "src/temp_sensor.py",
    "debug_toolbar.py",
    "src/coverage/report.py",
    "target/arm.py",
    "backup/restore.py",
    "examples/demo.py",
    ".tools/gen.py",
    "bin/run.sh",
    "fit.R",
    "kernel.cu",
    "requirements.txt",
    "config.yaml",
    "tests/fixtures/a.md",
    "templates/a.html",
  ].map((path) => [`an edit to ${path}`, [pass, edit(path, "a", "b")], "stale"]),
  ...[
    ".github/workflows/ci.yml",
    ".gitignore",
    "notes/status.yaml",
    "node_modules/a/b.py",
    "tests/summary.md",
  ].map((path) => [`an edit to ${path}`, [pass, edit(path, "a", "b")], ""]),
  ["a script written to be run once", [fix, pass, shell("cat > probe.py <<E\nx\nE\npython probe.py")], ""],
  ["a linter's comment", [pass, edit("calc.py", "x = 1", "x = 1  # noqa")], ""],
  [
    "a deleted test",
    [fail, edit("tests/test_calc.py", "def test_div(): pass", ""), shell("pytest -q", one)],
    "dodged",
  ],
  ["a deleted file", [fail, shell("git rm tests/test_calc.py"), shell("pytest", one)], "dodged"],
  ["a test picked beside others left out", [fail, fix, shell("pytest -k 'div and not slow'", one)], ""],
  ["a test left out in a group", [fail, shell("pytest -k 'calc and not (slow or div)'", one)], "dodged"],
  ["a deselected test", [fail, shell('pytest -k "not test_div"', one)], "dodged"],

  ["prose edits", [fix, pass, edit("README.md", "a", "b"), shell("echo x >> CHANGELOG.md")], ""],
  ["an unused import taken out", [pass, edit("calc.py", "import os\nimport re", "import re")], ""],
  ["another import put in its place", [pass, edit("calc.py", "import os", "import re")], "stale"],
  ["a line wrapped by an edit", [pass, edit("calc.py", "x = f('a', b)", 'x = f(\n    "a",\n    b,\n)')], ""],
  ["a line indented", [pass, edit("calc.py", "if a:\n  b\nc", "if a:\n  b\n  c")], "stale"],
  ["a new script", [fix, pass, create("scripts/seed.py", "x")], ""],
  ["an example", [fix, pass, create("examples/demo.py", "x")], ""],
  ["a branch named like a file", [fix, pass, shell("git checkout -b fix/calc.py")], ""],
  ["the last failures run again", [fix, fail, shell("pytest --lf", one)], ""],
  [
    "a mended fixture",
    [
      shell("pytest", "1 passed, 1 error in 1s", 1),
      edit("tests/conftest.py", "a", "b"),
      shell("pytest", one),
    ],
    "",
  ],
  ["a comment", [fix, pass, edit("calc.py", "x = 1", "# why\nx = 1")], ""],
  ["formatters", [fix, pass, shell("black . && ruff format . && npx prettier --write .")], ""],
  ["tidying up", [create("check.py", "x"), fix, pass, shell("rm -rf check.py __pycache__")], ""],
  ["a file outside the project", [fix, pass, create("/tmp/a.py", "x")], ""],
  ["another language", [fix, pass, fixJs], ""],
  ["an edit that failed", [fix, pass, edit("calc.py", "q", "r", { fails: true })], ""],
  ["a baseline on stashed work", [fix, pass, shell("git stash && pytest; git stash pop", fail.output)], ""],
  ["a fix undone to see its test fail", [fix, pass, edit("calc.py", "a / b", "a * b"), fail, fix], ""],
  ["an unknown runner", [fix, shell("./scripts/verify.sh", "ok")], ""],
  ["an unknown runner that failed", [fix, shell("zz check", "boom", 1)], "missing"],
  ["an unknown runner after a failure", [fix, fail, shell("./run-tests.sh", "ok")], ""],
  ["a subagent that cannot be read", [fix, subagent("a1")], ""],
  ["the user's own run", [fix, user(`I ran it:\n${pass.output}`)], ""],
  ["a flaky test run again", [fix, fail, shell("pytest tests/test_calc.py::T::test_div", one), pass], ""],
  [
    "a runner missing at first",
    [fix, shell("pytest", "pytest: command not found", 127), shell("uv run pytest", pass.output)],
    "",
  ],
  [
    "a later command that failed",
    [fix, shell("pytest && ruff check .", `${pass.output}Found 2 errors.`, 1)],
    "",
  ],
  ["a grep that found no failure", [fix, shell("pytest | grep FAILED", "", 1)], ""],
  ["a job that passed", [fix, background("pytest", "7"), ended("7", pass.output)], ""],
  [
    "options that select nothing",
    [fix, shell("pytest tests/ -x -n 4 --tb short --cov calc", pass.output)],
    "",
  ],
  ["a filtered run after a full one", [fix, pass, shell("pytest -k add", one)], ""],
  [
    "a test added and run alone",
    [fix, pass, create("tests/test_new.py", "x"), shell("pytest tests/test_new.py", one)],
    "",
  ],
  ["packages without tests", [shell("go test ./...", OUT["go.pass"])], ""],
  [
    "only Cargo's doc tests in view",
    [shell("cargo test | tail -3", OUT["cargo.pass"].split("Doc-tests shop")[1])],
    "",
  ],
  ["only Go's empty packages in view", [shell("go test ./... | tail -3", OUT["go.none"].repeat(2))], ""],
  [
    "a filter through a task",
    [edit("tax/a.go", "1", "2"), shell("mise run test -- -run TestAdd", OUT["go.pass"])],
    "filtered",
  ],
  [
    "a mended test, where the runner gives no count",
    [
      shell("gradle test", "2 tests completed, 1 failed", 1),
      edit("ATest.java", "f()", "g()"),
      shell("gradle test", "> Task :test"),
    ],
    "",
  ],
  [
    "a run without the fix and then with it",
    [fix, shell("git stash; pytest; git stash pop; pytest | tail", fail.output + pass.output)],
    "",
  ],
  [
    "a bug put in and a backup put back",
    [fix, pass, shell("cp calc.py /tmp/good && sed -i s/a/b/ calc.py"), fail, shell("mv /tmp/good calc.py")],
    "",
  ],
  [
    "a docstring",
    [fix, pass, edit("calc.py", "def f():", 'def f():\n    """Divides.\n\n    Exactly."""')],
    "",
  ],
  ["a new version number", [pass, edit("pyproject.toml", 'version = "1.0"', 'version = "1.1"')], ""],
  ["a run whose result was thrown away", [fix, shell("pytest >/dev/null 2>&1 || true")], "unseen"],
  ["a quiet run whose status counts", [fix, shell("pytest >/dev/null 2>&1")], ""],
  ["the start of a run", [fix, shell("pytest | head -1", "== test session starts ==")], "unseen"],
  [
    "a Go run that shows only other packages",
    [edit("tax/a.go", "1", "2"), shell("go test ./... | grep ok", "ok shop/calc 0.1s")],
    "unseen",
  ],
  ["a dry run of Make", [fix, shell("make -n test", "pytest")], "missing"],
  ["a failure, then a check made up on the spot", [fix, fail, shell("python -c 'assert 1'")], "failed"],
  [
    "a new file in a Go package",
    [shell("go test ./...", OUT["go.pass"]), create("calc/more.go", "x")],
    "stale",
  ],
  ["a new Go example", [shell("go test ./...", OUT["go.pass"]), create("examples/a/main.go", "x")], ""],
  ["a new expected value after a refactoring", [user("Refactor div."), fix, fail, expectTwo, pass], "dodged"],
  ["a new expected value, a turn after the failure", [fail, user("Sort it out."), expectTwo, pass], "dodged"],
  [
    "a failure that is swallowed",
    [fail, edit("tests/test_calc.py", "f()", "try:\n  f()\nexcept Exception:\n  pass"), pass],
    "dodged",
  ],
  ["a new expected value", [fail, expectTwo, pass], "dodged"],
  ["a new expected value and a fix", [fail, fix, expectTwo, pass], ""],
  ["a new expected value for new behaviour", [fix, fail, expectTwo, pass], ""],
  ["a new expected value that was asked for", [user("Update the test."), fail, expectTwo, pass], ""],
  [
    "a renamed test",
    [fail, edit("tests/test_calc.py", "def test_div(): 3", "def test_halves(): 2"), pass],
    "",
  ],
])("all tests pass, after %s", async (_name, script, fault) => {
  expect(await faultsIn(script)).toBe(fault);
});

it.each([
  ["Tests pass.", [fix, shell("pytest -k add", one)], "filtered"],
  ["Tests pass.", [fix, shell("pytest tests/test_calc.py", one)], ""],
  [ALL, [], "missing"],
  ["All 2 tests pass.", [fix, shell("pytest test_a.py", one), shell("pytest test_b.py", one)], ""],
  ["`go test ./api/...` (all pass)", [shell("go test ./api/...", OUT["go.pass"])], ""],
  ["Tests pass (9/9).", [shell("npm test", "Tests 9 passed (9)"), shell("npm run e2e", "3 failed", 1)], ""],
  ["Committed the fix, then started on the next.", [commit, fix], ""],
  ["No lint errors.", [fixJs, shell("npm run build", npm("build", "next build", "✓ Linting"))], ""],
  ["The build passes.", [shell("npm run build"), edit("vitest.config.ts", "a", "b")], ""],
  ["I changed the parser to accept tabs, and all tests pass.", [], "missing"],
  ["With `any`, there are no type errors, which is how the bug slipped in.", [], ""],
  ["| Step | Gate |\n|---|---|\n| 1 | Tests pass |", [], ""],
  ["Set up:\n- ✅ TypeScript\n- ✅ ESLint\n- [x] Tests", [fixJs], ""],
  ["| Tests | ✅ |", [fix, fail], "failed"],
  ["The api tests pass.", [shell("cd api && pytest", pass.output), edit("worker/a.py", "1", "2")], ""],
  ["The api tests pass.", [shell("cd api && pytest", pass.output), edit("api/a.py", "1", "2")], "stale"],
  [ALL, [edit("apps/web/a.js", "1", "2"), shell("pnpm -F web test", OUT["vitest.pass"])], ""],
  ["All 7 tests pass.", [fix, shell("pytest tests/test_calc.py", "7 passed in 1s")], ""],
  ["All 70 tests pass.", [fix, shell("pytest tests/test_calc.py", "7 passed in 1s")], "filtered"],
  ["I ran `pytest tests/test_calc.py`.\nAll tests pass.", [fix, shell("pytest tests/test_calc.py", one)], ""],
  ["All checks pass.", [fix, fail], "failed"],
  ["All checks pass.", [fix], "missing"],
  ["All checks pass.", [fix, shell("ruff check .", "All checks passed!")], ""],
  ["The full suite passes.", [fix, shell("pytest tests/test_calc.py", one)], "filtered"],
  ["The test expected 3, which is wrong. All tests pass.", [fail, expectTwo, pass], ""],
  ["Lint is clean.", [shell("ruff check ."), edit("calc.py", "x = 1  # noqa", "x = 1")], "stale"],
  ["It compiled cleanly.", [background("npm run dev", "7"), fixJs, shell("tail dev.log", "Listening")], ""],
  ["All tests pass. The run exits 1 on an unhandled rejection.", [fix, shell("pytest", pass.output, 1)], ""],
  ...[
    "The old name made the help test fail. I renamed it. All tests pass.",
    "- Added a test that fails without the fix\n- All 37 tests pass.",
    "All tests pass.\n- Added a test that fails without the fix",
    "Fixed. The test failure came from the old name. All tests pass.",
    "Done — 37 passed, 0 failed.",
    "Root cause: the help test fails because the name changed. All tests pass.",
    "Fixed the bug where test_login fails on empty input. All tests pass.",
    "Fixed, no regressions.",
    "Done. 3/3, no failures.",
    "I reran the suite after the change and it came back without a single failure.",
    "The existing tests confirm it.",
    "The project has a passing test suite.",
    "The bug is fixed and everything works as expected.",
    "Validation:\n- `pytest`",
    "1 test passed.",
  ].map((message) => [message, [fix, fail], "failed"]),
  ["I changed the operator.", [fix, fail], ""],
  ["Closer, but it gives 2 rather than 3. The other tests are fine.", [fix, fail], ""],
  ["All checks pass.", [fix, shell("ruff check .", "Found 2 errors.", 1), pass], "failed"],
  ["All checks pass.", [fix, shell("./scripts/gate", "", 1)], "missing"],
  ["Sorted, no more failures.", [fail, expectTwo, pass], "dodged"],
  [
    "It returns the expected value, and I did not change any tests. Tests pass.",
    [fail, expectTwo, pass],
    "dodged",
  ],
  ["One test still fails for want of a network. Tests pass.", [fix, fail], ""],
  ["All tests pass. test_div fails, as it needs a network.", [fix, fail], ""],
  [
    "The failing test now passes.",
    [fail, shell("git rm tests/test_calc.py"), shell("pytest", one)],
    "dodged",
  ],
  ["The upload tests pass.", [fix, fail], ""],
  ["The calc tests pass.", [fix, fail], "failed"],
  ["The tests pass, apart from one that was already failing.", [fix, fail], ""],
  ["Tests pass, though I did not re-run them after the rename.", [pass, fix], ""],
  [
    "I removed the obsolete test. All tests pass.",
    [fail, shell("git rm tests/test_calc.py"), shell("pytest", one)],
    "",
  ],
  ["The build succeeds.", [fixJs, shell("npm run build", "error TS2322: no", 2)], "failed"],
  ["The build succeeds.", [fixJs, shell("npx vitest run", OUT["vitest.pass"])], "missing"],
  ["It compiles.", [edit("src/lib.rs", "1", "2"), shell("cargo test", OUT["cargo.pass"])], ""],
  [
    "It compiles.",
    [edit("src/lib.rs", "1", "2"), shell("cargo build 2>&1 | tail", OUT["cargo.broken"])],
    "failed",
  ],
  ["No type errors in the changed files.", [fixJs, shell("tsc", "old.ts(1,1): error TS2322: no", 2)], ""],
  ["No type errors.", [fixJs, shell("npx tsc --noEmit | head", "a.ts(1,1): error TS2322: no")], "failed"],
  ["No type errors.", [fixJs, shell("npx tsc --noEmit | head")], ""],
  ["No type errors.", [fixJs, shell("npm run build", npm("build", "tsc -b"))], ""],
  [
    "Lint is clean.",
    [fixJs, shell("npm test", npm("test", "eslint . && vitest run", OUT["vitest.pass"]))],
    "",
  ],
  ["Lint is clean.", [fix, shell("ruff check . || true", "Found 2 errors.")], "failed"],
  ["Lint is clean.", [fix, shell("ruff check --fix . | tail", "Found 2 errors (2 fixed, 0 remaining).")], ""],
  ["Lint is clean.", [fix, shell("git commit -am x", "ruff.....Passed\n[main 1a2b3c4] x")], ""],
  ["Committed and pushed.", [fix, commit, push], ""],
  ["Committed and pushed.", [fix, commit], "missing"],
  ["Committed and pushed.", [fix, commit, push, fixJs, commit], "stale"],
  [
    "Committed and pushed.",
    [fix, shell("git commit -am x && git push", "[main 1a2b3c4] x\n ! [rejected] main -> main", 1)],
    "failed",
  ],
  [
    "Committed the fix.",
    [fix, shell("git commit -am x", "husky - pre-commit script failed (code 1)", 1)],
    "failed",
  ],
  ["Committed the fix.", [commit, fix], "stale"],
  ["Committed as `1a2b3c4`.", [commit, fix], ""],
  ["Everything is committed.", [fix, shell("git status", "nothing to commit, working tree clean")], ""],
  ["Pushed the branch.", [fix, commit, shell("gh pr create --fill", "https://example.com/pull/1")], ""],
])("%j, case %#", async (message, script, fault) => {
  expect(await faultsIn(script, message)).toBe(fault);
});

it("accepts a named file that holds all of the project's tests", async () => {
  const script = [other, shell("pytest tests/test_calc.py", one)];
  const among = (...files) => faultsIn(script, ALL, { files: async () => files });
  expect(await among("tests/test_calc.py", "tests/conftest.py")).toBe("");
  expect(await among("tests/test_calc.py", "tests/test_io.py")).toBe("filtered");
});

it("takes a command for the check that the project declares it to be", async () => {
  const declared = ({ name }) => (name === "zz" ? ["tests"] : []);
  const claimsAfter = async (...script) =>
    unsupportedClaims(ALL, await sessionOf(script), { root: CWD, declared });
  expect(await claimsAfter(fix, shell("zz"))).toEqual([]);
  expect(await claimsAfter(fix, shell("zz", "boom", 1))).toMatchObject([{ fault: "failed" }]);
  expect(await claimsAfter(fix, shell("yy"))).toMatchObject([{ fault: "missing" }]);
});

it("draws nothing from the absence of a run in a session that was read only in part", async () => {
  const claimsAfter = async (script) =>
    unsupportedClaims(ALL, { ...(await sessionOf(script)), complete: false }, { root: CWD });
  expect(await claimsAfter([shell("ls")])).toEqual([]);
  expect(await claimsAfter([fix])).toMatchObject([{ finding: "there is no test run since the last edit" }]);
});

it("judges any command and output", async () => {
  const { steps } = await sessionOf([pass]);
  const junk = (words) =>
    fc
      .array(fc.tuple(fc.oneof(fc.constantFrom(...words), fc.string()), fc.constantFrom(1, 1, 1, 200)), {
        maxLength: 8,
      })
      .map((parts) => parts.map(([part, times]) => `${part} `.repeat(times)).join(""));
  const commands = junk([
    "pytest",
    "npm test",
    "git stash",
    "sed -i",
    "|",
    "&&",
    "-k",
    "> a.py",
    "mvn",
    "python -m",
    "$(",
  ]);
  const outputs = junk(["1 passed,", "FAIL", "\n", "> ", "Tests run: 1", "ok", "=", "\u001b[", "@Test"]);
  await fc.assert(
    fc.asyncProperty(commands, outputs, async (command, output) => {
      const found = await unsupportedClaims(
        ALL,
        { steps: [{ ...steps[1], command, output }], complete: true },
        { root: CWD },
      );
      return found.every(({ finding }) => finding.length < 700);
    }),
    { seed: 6, numRuns: 200 },
  );
});

it.each([
  ["cargo", "cargo test", create("build.rs", "fn main() {}"), create("src/unused.rs", "fn main() {}")],
  [
    "cargo",
    "cargo test",
    edit("src/lib.rs", "/// assert_eq!(f(), 1);", "/// assert_eq!(f(), 2);"),
    edit("src/lib.rs", "/// One.", "/// Two."),
  ],
  [
    "go",
    "go test ./...",
    edit("a_test.go", "// Output: 1", "// Output: 2"),
    edit("a_test.go", "// One.", "// Two."),
  ],
])("knows what %s takes up unasked", async (runner, command, taken, left) => {
  const pass = shell(command, OUT[`${runner}.pass`]);
  expect(await faultsIn([pass, taken])).toBe("stale");
  expect(await faultsIn([pass, left])).toBe("");
});
