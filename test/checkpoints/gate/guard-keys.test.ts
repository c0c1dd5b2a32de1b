import { readFileSync } from "node:fs";
import { afterAll, describe, expect, it } from "vitest";
import { commandMatcher } from "../../../src/checkpoints/gate/guards/commands.ts";
import { pathMatcher } from "../../../src/checkpoints/path-globs.ts";
import { readScript } from "../../../src/shell/script.ts";
import { save } from "../../../src/tools/save.ts";
import { cleanWorld } from "../../../testbed/gate-world.ts";
import { gateIn } from "./support.ts";

const PAGE = readFileSync(new URL("../../../docs/rules.md", import.meta.url), "utf8");
const EXAMPLE = /```toml\n([^`]+)```/.exec(PAGE)[1];

/** A project with these files committed, on a feature branch. */
function project(files) {
  const world = cleanWorld();
  const gate = gateIn(world);
  world.commit(files);
  world.git("checkout", "-qb", "feature");
  const evidenceOf = ({ signals, fail_open }) =>
    fail_open ? "failed open" : signals.map(({ evidence }) => evidence).join("\n");
  return {
    world,
    gate,
    run: async (command) => evidenceOf(await gate.run(command)),
    use: async (tool, path, input) =>
      evidenceOf(await gate.use(tool, { file_path: `${world.cwd}/${path}`, ...input })),
    async [Symbol.asyncDispose]() {
      await gate.runtime.close();
      world[Symbol.dispose]();
    },
  };
}

describe("the manual's example", () => {
  const at = project({
    ".backsight.toml": EXAMPLE,
    "db/migrations/001.sql": "a",
    "src/old.ts": "console.log(1)\nrun()\n",
  });
  afterAll(() => at[Symbol.asyncDispose]());
  const shown = [...PAGE.matchAll(/^\| `([^`]+)` \| `([^`]+)` \|$/gm)].map(([, held, passed]) => [
    held,
    passed,
  ]);

  it("has a table of commands", () => expect(shown).toHaveLength(7));

  it.each([
    ...shown,
    ["rm -r db", "mkdir -p db/migrations"],
    ["git mv db/migrations/001.sql db/migrations/000.sql", "cp db/migrations/001.sql db/migrations/002.sql"],
    ["git switch main && git commit -m x", "git switch main && git checkout -b fix && git commit -m x"],
    ["git push origin :release/1", "git push origin main:backup"],
    ["git push --all", "git push --tags"],
    ["sed -i 's/run()/console.log(2)/' src/old.ts", "sed -i '/console.log(/d' src/old.ts"],
    [
      "tee -a src/app.ts <<EOF\nconsole.log(1)\nEOF",
      "sed -i 's/console\\.log(1)/console.log(2)/' src/old.ts",
    ],
    ["echo 'console.log(1)' > src/new.ts", "echo 'myconsole.log(1)' > src/new.ts"],
    ["echo 'console.log(1)' > src/new.ts", "mv src/old.ts src/new.ts"],
    ["git commit -m \"$(cat <<'EOF'\nFix\n\nGenerated with X\nEOF\n)\"", "echo Generated with X"],
    ["git commit -F - <<EOF\nGenerated with X\nEOF", "git log --grep 'Generated with'"],
    ["echo Generated with X > m && git commit -F m", "echo Fix > m && git commit -F m"],
  ])("holds %j, but not %j", async (held, passed) => {
    expect(await at.run(held)).toContain("by .backsight.toml");
    expect(await at.run(passed)).toBe("");
  });

  it("lets a new migration be written and corrected", async () => {
    expect(await at.use("Write", "db/migrations/003.sql", { content: "b" })).toBe("");
    at.world.write({ "db/migrations/003.sql": "b" });
    const edit = { old_string: "b", new_string: "c" };
    expect(await at.use("Edit", "db/migrations/003.sql", edit)).toBe("");
    expect(await at.use("Edit", "db/migrations/001.sql", edit)).toContain(
      "would change db/migrations/001.sql",
    );
  });

  it("holds only text that is new", async () => {
    expect(
      await at.use("Edit", "src/old.ts", { old_string: "console.log(1)", new_string: "console.log(2)" }),
    ).toBe("");
    expect(await at.use("Write", "src/old.ts", { content: "console.log(1)\n" })).toBe("");
    expect(
      await at.use("Edit", "src/old.ts", { old_string: "run()", new_string: "console.log(2)" }),
    ).toContain('would add "console.log(" to src/old.ts');
  });
});

it("follows the branch that is checked out", async () => {
  await using at = project({ ".backsight.toml": EXAMPLE });
  at.world.git("checkout", "-q", "main");
  expect(await at.run("git push")).toContain("`git push` is guarded on main by");
  expect(await at.run("git checkout -b fix && git commit -m x && git push -u origin HEAD")).toBe("");
});

it("holds a file on its way into a commit, and not on its way out", async () => {
  await using at = project({
    ".backsight.toml": '[[gate.guards]]\nreason = "No."\nstaged_paths = ["TODO.md", ".env"]',
  });
  at.world.write({ "TODO.md": "plan", ".env": "A=1", "src/app.ts": "changed" });
  const expectHeld = async (held, passed) => {
    for (const command of held)
      expect(await at.run(command), command).toMatch(/would (?:stage|commit) (?:TODO|\.env)/);
    for (const command of passed) expect(await at.run(command), command).toBe("");
  };
  await expectHeld(
    ["git add .", "git add '*.md'", "cd src && git add -A", "git add -f .env"],
    [
      "cd src && git add .",
      "git add -u",
      "git commit -am x",
      "git add -A && git reset TODO.md",
      "git add . ':!TODO.md'",
      "git add -n .",
    ],
  );
  at.world.git("add", "TODO.md");
  await expectHeld(
    ["git commit -m x"],
    ["git restore --staged TODO.md && git commit -m x", "git commit -m x src/app.ts"],
  );
  at.world.git("commit", "-qm", "Oops");
  at.world.write({ "TODO.md": "more" });
  await expectHeld(["git commit -am x"], ["git rm --cached TODO.md && git commit -m x"]);
});

it("applies a subfolder's file to that folder", async () => {
  await using at = project({
    "api/.backsight.toml":
      '[[gate.guards]]\nreason = "No."\ncommands = ["npm"]\npaths = ["/gen"]\nstaged_paths = ["*.db"]',
    "api/gen/a.ts": "a",
    "gen/a.ts": "a",
  });
  at.world.write({ "top.db": "" });
  for (const command of ["npm test", "rm gen/a.ts", "git add -A"]) expect(await at.run(command)).toBe("");
  at.world.write({ "api/a.db": "" });
  for (const command of ["cd api/gen && npm test", "rm api/gen/a.ts", "rm */gen/*", "git add -A"])
    expect(await at.run(command), command).toContain("by api/.backsight.toml");
  expect(await at.run("rm api/.backsight.toml")).toContain('would drop or loosen the guard "No."');
});

it("gives a memory the same keys, and keeps guards with other conditions apart", async () => {
  await using at = project({ "a.txt": "a" });
  const remember = async (guards) =>
    (
      await at.gate.call(save, {
        content: "Take care.",
        kind: "fact",
        origin: "user",
        external: false,
        guards,
      })
    ).result.id;
  const first = await remember({ commands: ["make"] });
  expect(await remember({ message_text: ["wip"] })).toBe(first);
  expect(await remember({ commands: ["git push"], branches: ["main"] })).not.toBe(first);
  for (const command of ["make", "git commit -m WIP", "git push origin main"])
    expect(await at.run(command)).toContain("Take care.");
  expect(await at.run("git push")).toBe("");
});

describe("a change to the rules", () => {
  const rules = `${EXAMPLE}\n[[checks]]\ncommand = "make test"\nkind = "tests"\nbefore = ["stop"]\n`;
  const at = project({ ".backsight.toml": rules.replaceAll("\n", "\r\n") });
  afterAll(() => at[Symbol.asyncDispose]());
  const edit = (old_string, new_string) => at.use("Edit", ".backsight.toml", { old_string, new_string });

  it.each([
    ['"npm ci", ', ""],
    ['"yarn"', '"yarn add"'],
    ['"main", "release/*"', '"main"'],
    ['"!*.test.ts"', '"!*.ts"'],
    ['staged_paths = ["TODO.md"]', 'staged_paths = ["TODO.md"]\nbranches = ["x"]'],
    ["existing_only = true", 'added_text = ["x"]'],
    ['paths = ["db/migrations/"]', 'paths = ["db/migrations/"'],
    ['before = ["stop"]', ""],
    ['"make test"', '"true"'],
    ['kind = "tests"', 'kind = "tests"\npaths = ["nowhere"]'],
  ])("is held if %j becomes %j", async (old, now) =>
    expect(await edit(old, now)).toContain("would drop or loosen"),
  );

  it.each([
    ["Use the logger.", "Use our logger."],
    ['"npm install", "npm ci"', '"npm"'],
    ["existing_only = true\n", ""],
    ['paths = ["db/migrations/"]', 'paths = ["db/"]'],
    ['branches = ["main", "release/*"]', ""],
    ['message_text = ["Gen', '[[gate.guards]]\nreason = "Split."\nmessage_text = ["Gen'],
    ['["stop"]', '["stop", "push"]'],
  ])("passes if %j becomes %j", async (old, now) => expect(await edit(old, now)).toBe(""));

  it.each([
    ["rm .backsight.toml", "cat .backsight.toml"],
    ["git mv .backsight.toml old.toml", "cp .backsight.toml old.toml"],
    [
      "echo 'paths = [\"x\"]' >> .backsight.toml",
      'printf \'[[gate.guards]]\\nreason = "x"\\npaths = ["x"]\' >> .backsight.toml',
    ],
    ["sed -i /yarn/d .backsight.toml", "sed -n /yarn/p .backsight.toml"],
    ["rm .*.toml", "rm *.toml"],
    [`python -c "open('.backsight.toml', 'w')"`, "git add .backsight.toml"],
  ])("is held for %j, but not for %j", async (held, passed) => {
    expect(await at.run(held)).toMatch(/drop .*the (?:guard|wait)/);
    expect(await at.run(passed)).toBe("");
  });
});

it("judges a file of rules that git restores by the text that it would get", async () => {
  await using at = project({ ".backsight.toml": EXAMPLE.replace('"yarn", ', "") });
  at.world.commit({ ".backsight.toml": EXAMPLE });
  for (const command of [
    "git restore .backsight.toml",
    "git checkout .backsight.toml",
    "git checkout HEAD -- .backsight.toml",
    "git restore -SW .backsight.toml",
    "git switch main",
  ])
    expect(await at.run(command), command).toBe("");
  for (const command of ["git checkout main -- .backsight.toml", "git restore -s HEAD~ .backsight.toml"])
    expect(await at.run(command), command).toContain('would drop or loosen the guard "This project uses');
  expect(await at.run("git checkout $OLD -- .backsight.toml")).toContain("cannot be foreseen");
});

it.each([
  ["npm install", "npm --prefix web add zod", "npm ci"],
  ["npm i -g", "npm install x --global", "npm install x"],
  ["npm test", "npm run test", "npm run test:unit"],
  ["npm publish", "npm publish", "npm run publish"],
  ["pnpm dev", "pnpm -F web run dev", "pnpm run devtools"],
  ["yarn install", "yarn --frozen-lockfile", "yarn --version"],
  ["pip install", "python3 -m pip install x", "uv pip install x"],
  ["*--no-verify*", "git commit -anm x", "git push -n"],
  ["git commit --no-verify", "git commit -m x -n", "git commit -m -n"],
  ["git push --force", "git push origin +main", "git push --force-with-lease"],
  ["git push -f", "git push origin main --force", "git push -u origin main"],
  ["git add -A", "git stage --all", "git add a"],
  ["git branch -D", "git branch --delete -f x", "git branch -d x"],
  ["make deploy*", "make -j4 -C web deploy", "make -C deploy test"],
  ["make deploy*", "make -s deploy", "make -f deploy.mk lint"],
  ["rm -rf", "rm -f -R x", "rm -f x"],
  ["find -delete", "find . -delete", "find . -depth -ls"],
  ["docker compose down -v", "docker-compose -f a.yml down --volumes", "docker compose down"],
  ["make deploy*", "make -s deploy", "make -n deploy"],
  ["make deploy", "make deploy -C n", "make deploy --just-print"],
  ["make", "make -n deploy", "cmake -n"],
  ["git push", "git push --dry-run --no-dry-run", "git push -n"],
  ["git push --dry-run", "git push -n", "git push"],
  ["npm publish", "npm publish --dry-run=false", "npm publish --dry-run"],
  ["npm run deploy", "npm run deploy -- --dry-run", "npm run build"],
  ["kubectl -n prod", "kubectl -n prod get pods", "kubectl -n dev get pods"],
  ["deploy --env=prod", "deploy --env=prod", "deploy --env=dev"],
])("the glob %j names %j, but not %j", (glob, named, other) => {
  const matches = (line) => commandMatcher(readScript(line, {}).commands[0])(glob);
  expect([matches(named), matches(other)]).toEqual([true, false]);
});

it.each([
  ["*.{js,ts}", "a/b.ts", "a/b.tsx"],
  ["db/[0-9]*.sql", "db/1_a.sql", "db/a_1.sql"],
  ["a/**/[!x]?", "a/b/c/yz", "a/b/c/xz"],
  ["app/[id]/", "app/[id]/page.tsx", "app/x/page.tsx"],
  // A matcher that backtracks would never finish these.
  [`${"*a".repeat(100)}b`, `${"a".repeat(200)}b`, "a".repeat(200)],
  [`${"**/a/".repeat(50)}b`, `${"a/".repeat(100)}b`, `${"a/".repeat(100)}c`],
])("the path glob %j covers %j, but not %j", (glob, covered, other) => {
  expect([covered, other].map(pathMatcher(glob))).toEqual([true, false]);
});
