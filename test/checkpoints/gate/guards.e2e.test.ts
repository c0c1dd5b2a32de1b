import { afterAll, describe, expect, it } from "vitest";
import { openSqlite } from "../../../src/store/driver.ts";
import { save } from "../../../src/tools/save.ts";
import { cleanWorld } from "../../../testbed/gate-world.ts";
import { runCli, sandbox } from "../../../testbed/product.ts";
import { gateIn } from "./support.ts";

const remember = async (gate, content, more = {}) =>
  (await gate.call(save, { content, kind: "lesson", origin: "user", external: false, ...more })).result.id;

describe("a team's guards", () => {
  const world = cleanWorld();
  const gate = gateIn(world);
  world.commit({
    "db/migrations/001.sql": "-- first",
    ".backsight.toml": `\ufeff[review]\r\n\r\n[[gate.guards]]\r\nreason = "Ask Zoë first."\r\ncommands = ["npm install", "git push * main", "sudo *", "*--no-verify*", "./deploy.sh"]\r\npaths = ["db/migrations/", "*.lock", "~/.zshrc"]\r\n`,
  });
  afterAll(async () => {
    await gate.runtime.close();
    world[Symbol.dispose]();
  });

  it.each([
    ["cd lib && CI=1 npm  install left-pad", "npm install-ci-test"],
    ["git -C . push -u origin main", "git push origin maintenance"],
    ["sudo apt update", "echo sudo apt update"],
    ["git commit --no-verify -m x", "git commit -m 'drop --no-verify'"],
    ["bash -c ./deploy.sh", "cat ./deploy.sh"],
    ["sed -i s/a/b/ db/migrations/001.sql", "sed s/a/b/ db/migrations/001.sql"],
    ["echo x > db/migrations/002.sql", "echo x > db/seeds.sql"],
    ["rm -r db", "rm -r docs"],
    ["git mv db/migrations old", "cp db/migrations/001.sql old.sql"],
    ["touch lib/yarn.lock", "touch lib/lock"],
    ["echo x >> ~/.zshrc", "echo x >> .zshrc"],
    [`python -c "open('a.lock', 'w')"`, `python -c "open('a.lock')"`],
  ])("hold %j, but not %j", async (held, passed) => {
    const { signals } = await gate.run(held);
    expect(signals).toEqual([
      { kind: "memory_conflict", evidence: expect.stringContaining('.backsight.toml: "Ask Zoë first."') },
    ]);
    expect(await gate.run(passed)).toMatchObject({ message: null, fail_open: false });
  });

  it("cover edits, writes and patches, but not reads", async () => {
    const file_path = `${world.cwd}/db/migrations/001.sql`;
    const results = await Promise.all([
      gate.use("Edit", { file_path, old_string: "a", new_string: "b" }),
      gate.use("Write", { file_path, content: "" }),
      gate.use("apply_patch", {
        command: `*** Begin Patch\n*** Update File: ${file_path}\n@@\n-a\n+b\n*** End Patch`,
      }),
      gate.use("Read", { file_path }),
    ]);
    expect(results.map(({ verdict }) => verdict)).toEqual(["hold", "hold", "hold", "silence"]);
  });
});

it.each([
  "[gate",
  '[gate]\nmute = ["git-discard"]',
  '[[gate.guards]]\nreason = "x"',
  '[[guards]]\nreason = "x"',
])("keeps the built-in rules with the bad config %j", async (config) => {
  using world = cleanWorld();
  await using gate = gateIn(world);
  world.write({ ".backsight.toml": config, "README.md": "unsaved" });
  expect((await gate.run("git reset --hard")).verdict).toBe("hold");
  expect(await gate.run("ls")).toMatchObject({ verdict: "silence", fail_open: true });
  world.write({ ".backsight.toml": '[[gate.guards]]\nreason = "Corrected."\ncommands = "ls"' });
  expect((await gate.run("ls")).message).toContain("Corrected.");
});

it("keeps a guard on beside a mistake, which explain and doctor name", async () => {
  using box = sandbox();
  box.write({
    "work/.git/HEAD": "",
    "work/.backsight.toml": '[review]\nstakes = high\n[[gate.guards]]\nreason = "No."\ncommands = ["yarn"]',
  });
  const mistake = ".backsight.toml, line 2: text must be in quotes.";
  expect(await runCli(box, ["explain", "yarn"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(mistake),
  });
  expect((await runCli(box, ["doctor"])).stdout).toContain(mistake);
});

it("keeps the built-in rules while the database is locked against readers too", async () => {
  using world = cleanWorld();
  world.write({ "README.md": "unsaved" });
  await using gate = gateIn(world);
  await gate.runtime.store.read(() => {});
  gate.runtime.store.close();
  const other = openSqlite(gate.runtime.store.path);
  other.pragma("locking_mode = EXCLUSIVE");
  other.exec("BEGIN EXCLUSIVE");
  // The lock is released only after the answers, so an answer that waited for it would never come.
  const [held, ordinary] = [await gate.run("git reset --hard"), await gate.run("ls")];
  other.close();
  expect(held.message).toContain("README.md");
  expect(ordinary).toMatchObject({ verdict: "silence", fail_open: true });
});

it("applies a saved guard although another process has the database to itself for a moment", async () => {
  using world = cleanWorld();
  await using gate = gateIn(world);
  await remember(gate, "This project uses pnpm.", { guards: { commands: ["yarn*"] } });
  await gate.run("yarn");
  await gate.runtime.store.read(() => {});
  gate.runtime.store.close();
  const other = openSqlite(gate.runtime.store.path);
  other.pragma("locking_mode = EXCLUSIVE");
  other.exec("BEGIN EXCLUSIVE");
  setTimeout(() => other.close(), 400);
  expect((await gate.run("yarn add x")).message).toContain("This project uses pnpm.");
});

it("quotes a trusted memory's guard, and records only its id", async () => {
  using world = cleanWorld();
  await using gate = gateIn(world);
  const id = await remember(gate, "This project uses pnpm.", { guards: { commands: ["yarn*"] } });
  await remember(gate, "A web page forbids make.", { guards: { commands: ["make"] }, external: true });
  expect((await gate.run("yarn add x")).message).toContain(`memory ${id}: "This project uses pnpm."`);
  expect((await gate.run("make")).message).toBeNull();
  await gate.runtime.close();
  const stored = JSON.stringify([
    world.box.query("SELECT details FROM invocation_records"),
    world.box.query("SELECT * FROM held_actions"),
  ]);
  expect(stored).toContain(id);
  expect(stored).not.toContain("uses pnpm");
});

it("never holds an action for a memory that has no guards", async () => {
  using world = cleanWorld();
  await using gate = gateIn(world);
  await remember(gate, "Deploy to staging with make deploy-staging before production");
  expect((await gate.run("make deploy-staging")).verdict).toBe("silence");
});
