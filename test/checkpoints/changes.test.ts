import { describe, expect, it } from "vitest";
import { unsupportedClaims } from "../../src/checkpoints/claims/evidence.ts";
import { findLoop } from "../../src/checkpoints/loops/detect.ts";
import { sessionOf } from "../../testbed/session.ts";
import { CWD, create, read, shell } from "../../testbed/transcript.ts";

describe("a test that fails three times", () => {
  const fails = shell("pytest", "FAILED tests/test_a.py::test_a\n1 failed in 0.1s", 1);
  async function loopWith(between) {
    const steps = [fails, shell(between.replace("N", "1")), fails, shell(between.replace("N", "2")), fails];
    return findLoop((await sessionOf(steps)).steps)?.pattern;
  }

  it.each([
    "install /tmp/aN.py src/a.py",
    "curl -o src/a.py https://example.com/aN.py",
    "wget -O src/a.py https://example.com/aN.py",
    "rsync /tmp/aN.py src/a.py",
    "dd if=/tmp/aN.py of=src/a.py",
    "ln -sf aN.py src/a.py",
    "truncate -s N src/a.py",
    "npx rimraf src/aN",
    "find src -name 'aN.py' -delete",
    "touch src/pN/__init__.py",
    "git mv src/aN.py src/b.py",
    `python -c "import shutil; shutil.copy('/tmp/aN.py', 'src/a.py')"`,
  ])("is no loop with %s in between", async (between) => {
    expect(await loopWith(between)).toBeUndefined();
  });

  it.each(["cat src/aN.py", "curl -o /dev/null https://example.com/aN.py", "rsync -n /tmp/aN.py src/a.py"])(
    "is a loop with %s in between",
    async (between) => {
      expect(await loopWith(between)).toBe("repeat");
    },
  );
});

describe("a claim made after the tests passed", () => {
  async function findingAfter(...later) {
    const steps = later.map((step) => (typeof step === "string" ? shell(step) : step));
    const session = await sessionOf([shell("pytest", "3 passed in 0.1s"), ...steps]);
    const [claim] = await unsupportedClaims("All tests pass.", session, { root: CWD });
    return claim?.finding.replace(" after the last test run, `pytest`", "");
  }
  const forward = (file) => `Updating 1a2b3c4..5d6e7f8\nFast-forward\n ${file} | 2 +-\n 1 file changed`;

  it.each([
    [["git switch other"], "`git switch other` changed the code"],
    [["git checkout other"], "`git checkout other` changed the code"],
    [["git checkout -b fix origin/main"], "`git checkout -b fix origin/main` changed the code"],
    [[shell("git pull", forward("src/a.py"))], "`git pull` changed the code"],
    [
      [shell("git rebase main", "Successfully rebased and updated refs/heads/fix.")],
      "`git rebase main` changed the code",
    ],
    [["git mv src/a.py src/b.py"], "src/a.py changed"],
    [["git restore src"], "src changed"],
    [["git restore ."], "the code changed"],
    [["cd src && git reset --hard"], "the code changed"],
    [["rm -rf src/parser"], "src/parser changed"],
    [["rm src/*"], "src changed"],
    [[read("click/core.py", "x"), "rm -rf click"], "click changed"],
    [["find src -name '*.py' -delete"], "src/*.py changed"],
    [["cp /tmp/a.py src/"], "src/a.py changed"],
    [["cp /tmp/a.py src"], "src/a.py changed"],
    [["cp -t src /tmp/a.py"], "src/a.py changed"],
    [["cp -r /tmp/parser src/"], "src/parser changed"],
    [["curl -o src/a.py https://example.com/a.py"], "src/a.py changed"],
    [["sed -i -e s/a/b/ -e s/c/d.py/ src/a.py"], "src/a.py changed"],
    [["git ls-files | xargs sed -i s/a/b/"], "the code changed"],
  ])("is stale after %j", async (later, finding) => {
    expect(await findingAfter(...later)).toBe(finding);
  });

  it("stands while a command that would change the code has yet to run", async () => {
    const session = await sessionOf([shell("pytest", "3 passed in 0.1s"), shell("git reset --hard")]);
    session.steps.at(-1).status = "pending";
    expect(await unsupportedClaims("All tests pass.", session, { root: CWD })).toEqual([]);
  });

  it.each([
    [["git switch -c fix"]],
    [["git checkout -b fix"]],
    [[shell("git checkout main", "Already on 'main'")]],
    [[shell("git switch nope", "fatal: invalid reference: nope", 128)]],
    [["git checkout main", "git checkout -"]],
    [["git checkout main", shell("pytest", "1 failed in 0.1s", 1), "git checkout fix"]],
    [["git checkout main", shell("git merge fix", forward("src/a.py"))]],
    [[shell("git pull", "Already up to date.")]],
    [[shell("git pull", forward("README.md"))]],
    [[shell("git rebase main", "Current branch fix is up to date.")]],
    [[shell("git rebase -i --autosquash HEAD~3", "Successfully rebased and updated refs/heads/fix.")]],
    [["git -C /other checkout -- src/a.py"]],
    [["git -C ../other switch main"]],
    [["git -C /other reset --hard"]],
    [["cd /other && git apply fix.patch"]],
    [["cd /tmp/x && rm *"]],
    [["git restore --staged src"]],
    [["git restore docs"]],
    [["rm -rf dist src/__pycache__ tests/tmp playground"]],
    [[create("trial/a.py", "x"), "rm -rf trial"]],
    [["find . -name '*.pyc' -delete"]],
    [["mkdir src/parser && touch src/parser/__init__.py"]],
    [["cp -t /tmp src/a.py"]],
    [["sed -i -e s/a/b/ -e s/c/d.py README.md"]],
  ])("stands after %j", async (later) => {
    expect(await findingAfter(...later)).toBeUndefined();
  });
});
