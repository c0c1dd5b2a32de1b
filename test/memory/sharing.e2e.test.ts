import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { runCli, sandbox } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";

const RULE = ["Use pnpm", "--guard-command", "npm install*"];
const memory = (box, cwd, args, stdin) => runCli(box, ["memory", ...args], { cwd, stdin });

async function listed(box, cwd, ...flags) {
  const { stdout } = await memory(box, cwd, ["list", "--json", ...flags]);
  return stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

async function bringAlong(box, from, cwd) {
  const { stdout } = await memory(box, cwd, ["export", "--project", from]);
  return (await memory(box, cwd, ["import", "-", "--scope", "project"], stdout)).stdout;
}

const explain = async (box, cwd) => (await runCli(box, ["explain", "npm install zod"], { cwd })).stdout;

it("copies memories to another project, once, and leaves the original its own", async () => {
  using box = sandbox();
  using original = tempRepo();
  using clone = tempRepo();
  await memory(box, original.path, ["add", ...RULE]);
  const before = await listed(box, original.path);
  expect(await bringAlong(box, original.path, clone.path)).toBe("Imported 1 memory.\n");
  expect(await bringAlong(box, original.path, clone.path)).toContain("Already here: 1 memory.");
  expect(await listed(box, original.path, "--all")).toHaveLength(2);
  for (const { path } of [original, clone]) expect(await explain(box, path)).toContain("Use pnpm");
  await memory(box, clone.path, ["forget", (await listed(box, clone.path))[0].id]);
  expect(await listed(box, original.path)).toEqual(before);
});

it("links a copy of a superseded memory to the copy of its successor", async () => {
  using box = sandbox();
  using repo = tempRepo();
  const file = [
    { id: "old", content: "Port 80", status: "superseded", replaced_by: "new" },
    { id: "new", content: "Port 81" },
  ].map((entry) => JSON.stringify({ ...entry, kind: "fact", origin: "me", external: false }));
  for (const scope of ["global", "project"])
    await memory(box, repo.path, ["import", "-", "--scope", scope], file.join("\n"));
  const all = await listed(box, repo.path, "--all");
  expect(all.map(({ replaced_by }) => replaced_by)).toEqual(["new", null, all[3].id, null]);
  expect(all[3].id).not.toBe("new");
});

it("gives a teammate's clone what a plain export holds, which is this project's active memories alone", async () => {
  using mine = sandbox();
  using theirs = sandbox();
  using repo = tempRepo({ a: "" });
  using other = tempRepo();
  repo.git("clone", "-q", ".", theirs.cwd);
  repo.git("remote", "add", "origin", "git@example.com:acme/shop.git");
  repo.git("-C", theirs.cwd, "remote", "set-url", "origin", "https://example.com/acme/shop");
  repo.git("config", "user.name", "Ada");
  await memory(mine, repo.path, ["add", "Use pnpm", "--external"]);
  await memory(mine, repo.path, ["add", ...RULE]);
  await memory(mine, other.path, ["add", "A client's"]);
  await memory(mine, mine.cwd, ["add", "Personal"]);
  const { stdout, stderr } = await memory(mine, repo.path, ["export"]);
  expect(stderr).toContain("with 3 more, add --all");
  expect((await memory(theirs, theirs.cwd, ["import", "-"], stdout)).stdout).toBe("Imported 1 memory.\n");
  expect(await listed(theirs, theirs.cwd)).toMatchObject([{ content: "Use pnpm", author: "Ada" }]);
  expect(await explain(theirs, theirs.cwd)).toContain("Use pnpm");
});

it("says why an import into another project shows nothing, and what to run", async () => {
  using mine = sandbox();
  using theirs = sandbox();
  using repo = tempRepo({ "src/a": "" });
  using other = tempRepo();
  const file = mine.join("team.jsonl");
  await memory(mine, repo.path, ["add", ...RULE]);
  await memory(mine, repo.join("src"), ["export", "--project", ".", file]);
  expect((await memory(theirs, other.path, ["import", file])).stdout).toMatch(
    /nothing here sees these:\n {2}1 memory of .*\n.*again with --scope project/,
  );
  await memory(theirs, other.path, ["import", file, "--scope", "project"]);
  expect(await listed(theirs, other.path)).toMatchObject([{ content: "Use pnpm" }]);
});

it("backs up everything outside a repository, and never replaces that with one project's unasked", async () => {
  using box = sandbox();
  using repo = tempRepo();
  const file = box.join("backup.jsonl");
  await memory(box, repo.path, ["add", "Ours"]);
  await memory(box, box.cwd, ["add", "Personal"]);
  expect((await memory(box, box.cwd, ["export", file])).stderr).toContain("1 memory in the global scope");
  expect((await memory(box, repo.path, ["export", file, "--force"])).stderr).toContain("so it was kept");
  expect(readFileSync(file, "utf8")).toContain("Personal");
  expect((await memory(box, repo.path, ["export", file, "--force", "--all"])).stdout).toContain("2 memories");
});

it.each([
  [{ paths: ["db/"] }, { added_text: ["DROP"] }],
  [{ paths: ["!docs/"] }, { paths: ["src/", "!docs/"] }],
  [{ commands: ["git push"] }, { commands: ["git commit"], branches: ["main"] }],
])("lets no import narrow the guards %j with %j, on a team's memory or one's own", async (first, second) => {
  using box = sandbox();
  const rule = { content: "A rule", kind: "fact", origin: "me", external: false, project: "p" };
  const lines = [{ team_id: "t" }, {}].flatMap((scope) =>
    [first, second].map((guards) => JSON.stringify({ ...rule, ...scope, guards })),
  );
  await memory(box, box.cwd, ["import", "-"], lines.join("\n"));
  expect((await listed(box, box.cwd, "--all")).map(({ guards }) => guards)).toEqual([first, first, second]);
});

it("says how to have a rule enforced, when it comes as plain text or as a file of instructions", async () => {
  using box = sandbox();
  using repo = tempRepo({ "CLAUDE.md": "- Use pnpm, never npm" });
  const add = async (...args) => (await memory(box, repo.path, ["add", ...args])).stdout;
  expect(await add("Use pnpm, never npm or yarn, in this repository")).toContain("--guard-command");
  expect(await add("Use pnpm, never npm", "--guard-command", "npm")).not.toContain("--guard-command");
  expect(await add("Prices are integer cents")).not.toContain("--guard-command");
  expect((await memory(box, repo.path, ["import", "CLAUDE.md"])).stderr).toContain("backsight rules import");
});
