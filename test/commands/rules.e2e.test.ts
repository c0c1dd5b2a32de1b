import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { cleanWorld } from "../../testbed/gate-world.ts";
import { runCli } from "../../testbed/product.ts";
import { edit, shell, user, writeTranscript } from "../../testbed/transcript.ts";

const AGENTS =
  "# Rules\r\n\r\n- Use pnpm, never yarn.\r\n- Never push to main.\r\n- Run `pytest` before committing.\r\n";

function project(files) {
  const world = cleanWorld();
  world.write(files);
  return {
    ...world,
    cli: (args, options) => runCli(world.box, args.split(" "), { cwd: world.cwd, ...options }),
    read: (path = ".backsight.toml") => readFileSync(`${world.cwd}/${path}`, "latin1"),
  };
}

it("shows what each proposal would have held, and saves those that are accepted", async () => {
  using at = project({ "AGENTS.md": AGENTS, "CLAUDE.md": "Do not use yarn." });
  const steps = [
    user("Go"),
    shell("yarn add zod"),
    edit(`${at.cwd}/src/app.ts`, "a", "b"),
    shell("git commit -am x"),
    shell("pytest"),
    shell("git commit -am y"),
  ];
  const folder = `home/.claude/projects/${at.cwd.replaceAll(/[^a-zA-Z0-9]/g, "-")}`;
  at.box.write({ [`${folder}/a.jsonl`]: "" });
  writeTranscript(at.box.join(`${folder}/a.jsonl`), "claude-code", steps, { cwd: at.cwd });

  expect((await at.cli("rules import")).stdout).toContain("Nothing was saved.\nThere was nobody to ask.");
  expect((await at.cli("rules import", { stdin: "y\nn\ny\n" })).stdout).toMatchInlineSnapshot(`
    "Read AGENTS.md, CLAUDE.md.

    AGENTS.md:3: Use pnpm, never yarn.
      holds running yarn
      would have held 1 call in 1 of 1 past session:
        yarn add zod
    Add it? [y/N] 

    AGENTS.md:4: Never push to main.
      holds running git push, on main
      would have held nothing in 1 past session
    Add it? [y/N] 

    AGENTS.md:5: Run \`pytest\` before committing.
      makes commit wait for pytest
      would have held 1 call in 1 of 1 past session:
        git commit -am x
    Add it? [y/N] 

    Added 2 rules to .backsight.toml. Commit that to share them.
    "
  `);
  expect(at.read()).toMatchInlineSnapshot(`
    "[[gate.guards]]
    reason = "Use pnpm, never yarn."
    commands = ["yarn"]

    [[checks]]
    command = "pytest"
    kind = "tests"
    before = ["commit"]
    "
  `);
  expect((await at.cli("explain yarn")).code).toBe(1);
  const again = JSON.parse((await at.cli("rules import --json")).stdout);
  expect(again).toMatchObject({ proposals: [{ source: "AGENTS.md:4" }], saved: [] });
});

it("keeps the file's bytes, and gives a declared check its step", async () => {
  const mine =
    '# caf\xe9\r\n[[checks]] # ours\r\ncommand = "pytest"\r\nkind = "tests"\r\nbefore = ["push"] # slow\r\n';
  using at = project({ "AGENTS.md": AGENTS, ".backsight.toml": Buffer.from(mine, "latin1") });
  await at.cli("rules import --yes");
  expect(at.read()).toContain(`${mine.replace('["push"]', '["push", "commit"]')}\r\n[[gate.guards]]\r\n`);
  expect((await at.cli("rules import")).stdout).toContain("in force already");
});

it("puts a subfolder's rules in that folder, and lists every rule with its source", async () => {
  using at = project({
    "web/AGENTS.md": "Never use yarn.",
    ".cursor/rules/ui.mdc": "---\nglobs: ui/*.ts,*.{tsx,jsx}\nalwaysApply: false\n---\nNo `@ts-ignore`.",
    ".cursor/rules/release.mdc":
      "---\ndescription: Releases\nalwaysApply: false\n---\nNever run `make test`.",
  });
  await at.cli("rules import --yes");
  await at.cli("memory add Ask. --guard-staged TODO --guard-branch main");
  await at.cli("mute publish");
  expect((await at.cli("rules")).stdout.replace(/memory \S+/, "memory ID")).toMatchInlineSnapshot(`
    ".backsight.toml
      No \`@ts-ignore\`.
        holds adding "// @ts-ignore" to ui/*.ts, *.{tsx,jsx}

    web/.backsight.toml
      Never use yarn.
        holds running yarn

    memory ID
      Ask.
        holds staging TODO, on main

    Built in: the gate's rules, which backsight mute lists. Muted here: publish.
    "
  `);
});

it("asks a model only when told to, and keeps only what the rule's words bear out", async () => {
  using at = project({
    "AGENTS.md": "Do not reach for `lodash` here, it is slow.\n\nNever write clever code.",
  });
  const none = {
    commands: [],
    paths: [],
    staged_paths: [],
    added_text: [],
    message_text: [],
    branches: [],
    existing_only: false,
  };
  const guards = [
    { ...none, rule: 1, commands: ["npm install lodash"], added_text: ["lodash"] },
    { ...none, rule: 1, added_text: ["lodash"], paths: ["*.ts"] },
    { ...none, rule: 2, paths: ["*"] },
    { ...none, rule: 9, commands: ["clever"] },
  ];
  await using model = await fakeAnthropic(() => ({ text: JSON.stringify({ guards }) }));
  const env = { ...model.env, BACKSIGHT_MODEL: "anthropic:claude-stand-in" };
  expect((await at.cli("rules import", { env })).stdout).toMatch(
    /No common form fits 2 other rules \(\w+\.md:\d/,
  );
  expect(model.requests).toEqual([]);
  const { proposals } = JSON.parse((await at.cli("rules import --model --json", { env })).stdout);
  expect(proposals).toMatchObject([{ byModel: true, guards: { added_text: ["lodash"], paths: ["*.ts"] } }]);
});

it.each([
  [{}, "rules import", "There is no AGENTS.md"],
  [{}, "rules import missing.md", "missing.md is not a file in"],
  [{ "AGENTS.md": AGENTS, ".backsight.toml": "[gate" }, "rules import --yes", "Mend this first"],
  [
    { "AGENTS.md": AGENTS, ".backsight.toml": "[gate]\nguards = []" },
    "rules import --yes",
    "Start each with [[gate.guards]]",
  ],
  [{ "a/.backsight.toml": '[[checks]]\ncommand = "x"' }, "rules", "a/.backsight.toml, line 1: only guards"],
])("with %j, %s says why it cannot", async (files, args, cause) => {
  using at = project(files);
  expect(await at.cli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});
