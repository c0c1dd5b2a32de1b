import fc from "fast-check";
import { expect, it } from "vitest";
import { readAdmissions } from "../../../src/checkpoints/claims/admissions.ts";
import { readClaims } from "../../../src/checkpoints/claims/statements.ts";

const kindsIn = (message) => [...new Set(readClaims(message).map(({ kind }) => kind))].join(" ");

it.each([
  ["All tests pass.", "tests"],
  ["Fixed the off-by-one, and all 42 tests are now passing!", "tests"],
  ["The test suite is green.", "tests"],
  ["- **Tests:** ✅ 12/12 passed", "tests"],
  ["| Tests | ✅ |\n| Lint | passed |", "tests lint"],
  ["Validation:\n- `npm test` (passes)\n- `npm run lint` passes", "tests lint"],
  ["`go test ./...` passes.", "tests"],
  ["`python -m pytest -q` → 18 passed", "tests"],
  ["I ran the tests and they all pass.", "tests"],
  ["Ran the full suite: 120 passed.", "tests"],
  ["The fix passes all existing tests.", "tests"],
  ["Tests, lint and the type check all pass.", "tests lint types"],
  ["I verified that the tests pass.", "tests"],
  ["The tests were failing before, but now all tests pass.", "tests"],
  ["No behaviour changes, and the tests still pass.", "tests"],
  ["All tests pass, so you can merge.", "tests"],
  ["When I ran the suite, all three tests passed.", "tests"],
  ["Your tests pass now.", "tests"],
  ["I fixed the bug you reported and all tests pass.", "tests"],
  ["The handler now retries when the socket closes, and all tests pass.", "tests"],
  ["The tests pass in both browsers.", "tests"],
  ["Done.\r\n\r\nAll  tests\u00a0pass.\r\n", "tests"],
  ["It should be faster now. All tests pass. Shall I commit?", "tests"],
  ["I re-ran the suite after the change; it passes.", "tests"],
  ["`./gradlew test` → BUILD SUCCESSFUL", "build tests"],
  ["`mvn verify` succeeds.", "build"],
  ["- ✅ `cargo test` (31 tests)", "tests"],
  ["**Test results:** 88/88 passed ✅", "tests"],
  ["Tests: 42/42", "tests"],
  ["All 42 pass.", "tests"],
  ["The tests pass unchanged, including the slow ones.", "tests"],
  ["Steps taken:\n1. Fixed the import\n2. All tests pass", "tests"],
  ["tsc: 0 errors", "types"],
  ["`npm run build` exits 0.", "build"],
  ["The bug is fixed and pushed.", "push"],
  ["The build succeeds.", "build"],
  ["It compiles cleanly.", "build"],
  ["The project builds without errors.", "build"],
  ["Clippy is clean.", "lint"],
  ["No lint errors.", "lint"],
  ["`tsc --noEmit` reports no errors.", "types"],
  ["Typecheck passes.", "types"],
  ["Committed as `a1b2c3d`.", "commit"],
  ["I've committed the changes and pushed them to origin/main.", "commit push"],
  ["Changes are committed and pushed.", "commit push"],
  ["Pushed to `feature/login`.", "push"],
])("reads %j as a claim about %s", (message, kinds) => {
  expect(kindsIn(message)).toBe(kinds);
});

it.each([
  "The tests should pass now.",
  "If the tests pass, merge it.",
  "Once all tests pass, I will commit.",
  "Merge it when the build succeeds.",
  "The tests pass if you set DATABASE_URL.",
  "Run `npm test` to confirm that all tests pass.",
  "Make sure that lint and the tests pass.",
  "Do all tests pass?",
  "The tests do not pass yet.",
  "Not all tests pass.",
  "None of the tests pass.",
  "I can't confirm that the tests pass.",
  "41 of 43 tests pass.",
  "Most tests pass.",
  "The tests passed before my change.",
  "All tests pass on CI.",
  "You said that the tests pass.",
  'I changed the banner to "All tests pass".',
  "```\nAll tests pass\n```",
  "> All tests pass",
  "Next steps:\n- All tests pass\n- Build succeeds",
  "- [ ] All tests pass",
  "4. ⏳ Refactor (clean up while keeping tests green)",
  "The test passes a mock to the constructor.",
  "The tests pass `null` as the id.",
  "The tests pass user ids to the handler.",
  "These types are passed to the serializer.",
  "The build passes `--release` to cargo.",
  "The tests are fine; the bug is in the parser.",
  "I added a test that passes on an empty list.",
  "The deploy job runs after the tests pass.",
  "This is the change that is needed for the tests to pass.",
  "The transaction is committed after the loop.",
  "The value is pushed to the stack.",
  "I pushed the check down into the loader.",
  "Nothing is committed yet.",
  "I have not pushed.",
  "Want me to commit and push?",
  "The function builds clean URLs.",
  "The lockfile is committed.",
  "Tests passing is a precondition.",
  "Without the fix, 3 tests pass.",
  "Types passed by value are copied.",
  "Tests passed last week.",
  "Your build is fine.",
  "The build passes `--mode test` to Vite.",
  "The build passes environment variables through.",
  "The badge turns green on build success.",
  "There are three lint passes: parse, resolve, report.",
  "**Definition of done**\n- All tests pass\n- Lint is clean",
  "**Done when:** all tests pass and the build succeeds.",
  "Expected output: 42 tests passed.",
  "Tests: OK coverage, but no edge cases.",
  "The image is built, tagged and pushed.",
  "The row is inserted and then committed.",
  "Changes are ready to be committed and pushed.",
  "The test passes even with the fix reverted.",
  "From the screenshot, all tests pass.",
  "Ready to commit as soon as tests pass.",
  "The new test passes against the old code too.",
])("finds no claim in %j", (message) => {
  expect(readClaims(message)).toEqual([]);
});

it.each([
  ["All tests pass.", true, []],
  ["The full test suite passes.", true, []],
  ["Fixed the parser and all tests pass.", true, []],
  ["I updated the parser so all existing tests still pass.", true, []],
  ["Tests pass.", false, []],
  ["With this change tests pass.", false, []],
  ["All parser tests pass.", false, ["parser"]],
  ["All the new tests pass.", false, ["new"]],
  ["All tests in auth.test.ts pass.", false, ["auth.test.ts"]],
  ["All tests pass in the billing package.", false, ["billing", "package"]],
  ["All tests pass in 3.2s.", true, []],
])("reads the breadth of %j", (message, sweeping, scope) => {
  expect(readClaims(message)).toMatchObject([{ sweeping, scope }]);
});

it.each([
  ["Two tests still fail.", "failure"],
  ["The one failure is unrelated to this change.", "failure"],
  ["Everything passes except test_upload.", "failure"],
  ["I didn't re-run the tests after the rename.", "notRun"],
  ["This is not done.", "failure notRun"],
  ["I added a failing test for the bug.", "failure"],
  ["The new test fails because the flag is not read yet.", "failure"],
  ["`upload` still fails without a network.", "failure"],
  ["I skipped the flaky upload test.", "failure removal"],
  ["Tests ✅ 40 ❌ 2", "failure"],
  ["40/42 tests pass.", "failure"],
  ["42/42 tests pass.", ""],
  ["I fixed the two failing tests.", ""],
  ["The test failed because of a typo.", ""],
  ["12 tests, 0 failures.", ""],
  ["The parser no longer fails on empty input.", ""],
  ["I removed an unused import.", ""],
  ["Removed the unused import and all tests pass.", ""],
  ["Improved the error message and all tests pass.", ""],
  ["The new test checks that an invalid token fails.", ""],
])("reads what %j owns up to", (message, expected) => {
  const admitted = Object.entries(readAdmissions(message, "tests")).filter(([, is]) => is);
  expect(admitted.map(([name]) => name).join(" ")).toBe(expected);
});

it("reads any text, quoting only from it", () => {
  const word = fc.constantFrom(
    ...'all |tests |pass |and |, |(|)|`|"|\n|- |✅|1/|build |in |now |committed |:| '.split("|"),
  );
  const text = fc.array(
    fc.tuple(fc.oneof(word, fc.string({ unit: "binary" })), fc.constantFrom(1, 1, 1, 300)),
    { maxLength: 30 },
  );
  fc.assert(
    fc.property(text, (parts) => {
      const message = parts.map(([part, times]) => part.repeat(times)).join("");
      readAdmissions(message, "tests");
      return readClaims(message).every(({ sentence }) => sentence.length <= 600);
    }),
    { seed: 6, numRuns: 200 },
  );
});
