import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { projectOf } from "../../src/app/project.ts";
import { openSqlite } from "../../src/store/driver.ts";
import { runCli, runHook } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { bytesOnDisk, signal, toolsIn } from "./support.ts";

const SHOP = "https://example.com/acme/shop.git";
const OTHER = "https://example.com/ada/other.git";

/** One machine, whose repositories are named by their folders. */
function machine() {
  const tools = toolsIn();
  const seed = tempRepo({ a: "1" });
  seed.commit({ a: "2" });
  const at = (name) => tools.box.join(name);
  const git = (name, ...args) => seed.git("-C", at(name), ...args);
  const commit = (name, ...more) => git(name, "commit", "-q", "--allow-empty", "-m", `In ${name}`, ...more);
  return {
    ...tools,
    at,
    git,
    commit,
    /** A clone of one shared history, with `remote` as its origin, or with none. */
    clone(name, remote?, ...flags) {
      seed.git("clone", "-q", ...flags, `file://${seed.path}`, at(name));
      git(name, "remote", ...(remote ? ["set-url", "origin", remote] : ["remove", "origin"]));
    },
    init(name, remote?) {
      seed.git("init", "-q", at(name));
      if (remote) git(name, "remote", "add", "origin", remote);
    },
    note: (name, text = name, more = {}) => tools.save(`note ${text}`, { cwd: at(name), ...more }),
    sees: async (name) => (await tools.find("note", { cwd: at(name) })).map((text) => text.slice(5)).sort(),
    async [Symbol.asyncDispose]() {
      await tools[Symbol.asyncDispose]();
      seed[Symbol.dispose]();
    },
  };
}

describe("a project with a remote", () => {
  it("is known in a clone, a worktree and a new place, and its password is not stored", async () => {
    await using m = machine();
    m.clone("a", "https://ada:hunter2hunter2@example.com/acme/shop.git");
    await m.note("a");
    m.clone("b", "git@example.com:Acme/shop");
    m.git("b", "worktree", "add", "-q", m.at("tree"));
    renameSync(m.at("a"), m.at("moved"));
    m.git("moved", "clone", "-q", ".", m.at("local"));
    for (const name of ["local", "b", "tree", "moved"]) expect(await m.sees(name)).toEqual(["a"]);
    expect(bytesOnDisk(m.runtime.store.path).includes("hunter2")).toBe(false);
  });

  it("is apart from a fork, and from another project made from its template", async () => {
    await using m = machine();
    m.clone("a", SHOP);
    m.clone("fork", OTHER);
    m.git("fork", "remote", "add", "upstream", SHOP);
    await m.note("a");
    await m.note("fork");
    expect([await m.sees("a"), await m.sees("fork")]).toEqual([["a"], ["fork"]]);
  });

  it.each([
    ["has its own history", true],
    ["has no commit", false],
  ])("is apart from a repository that claims its remote and %s", async (_, committed) => {
    await using m = machine();
    m.init("claimant", SHOP);
    if (committed) m.commit("claimant");
    await m.note("claimant");
    m.clone("a", SHOP);
    await m.note("a");
    expect(await m.sees("claimant")).toEqual(["claimant"]);
    m.git("claimant", "remote", "set-url", "origin", OTHER);
    expect([await m.sees("claimant"), await m.sees("a")]).toEqual([["claimant"], ["a"]]);
  });

  it("keeps its memories, with their ids, when the remote is renamed", async () => {
    await using m = machine();
    m.clone("a", SHOP);
    const { id } = await m.note("a");
    m.git("a", "remote", "set-url", "origin", OTHER);
    m.git("a", "remote", "rename", "origin", "hub");
    expect((await m.call("recall", { query: "note", cwd: m.at("a") })).memories).toMatchObject([{ id }]);
    m.clone("new", OTHER);
    m.clone("template", SHOP);
    expect([await m.sees("new"), await m.sees("template")]).toEqual([["a"], []]);
  });

  it("loses nothing while only one of two clones has the new remote, and is whole when both do", async () => {
    await using m = machine();
    for (const name of ["a", "b"]) m.clone(name, SHOP);
    await m.note("a", "early");
    await m.sees("b");
    m.git("a", "remote", "set-url", "origin", OTHER);
    await m.note("a");
    await m.note("b");
    expect([await m.sees("a"), await m.sees("b")]).toEqual([
      ["a", "early"],
      ["b", "early"],
    ]);
    m.git("b", "remote", "set-url", "origin", OTHER);
    expect([await m.sees("b"), await m.sees("a")]).toEqual(Array(2).fill(["a", "b", "early"]));
  });

  it.each([
    ["full", "shallow"],
    ["shallow", "full"],
  ])("is one for a %s clone and a later %s one", async (first, second) => {
    await using m = machine();
    m.clone("full", SHOP);
    m.clone("shallow", SHOP, "--depth=1");
    m.init("claimant", SHOP);
    m.commit("claimant");
    await m.note(first);
    expect(await m.sees("claimant")).toEqual([]);
    await m.note(second);
    for (const name of [first, second]) expect(await m.sees(name)).toEqual(["full", "shallow"]);
  });

  it("stays itself on an orphan branch", async () => {
    await using m = machine();
    m.clone("a", SHOP);
    m.git("a", "checkout", "-q", "--orphan", "pages");
    await m.note("a", "unborn");
    m.commit("a");
    await m.note("a");
    m.clone("b", SHOP);
    expect(await m.sees("b")).toEqual(["a", "unborn"]);
  });
});

describe("a project with no remote", () => {
  it("is followed from before its first commit, through a move, a rewrite and its first push", async () => {
    await using m = machine();
    m.init("a");
    m.init("stranger");
    await m.note("a");
    renameSync(m.at("a"), m.at("b"));
    expect([await m.sees("b"), await m.sees("stranger")]).toEqual([["a"], []]);
    m.commit("b");
    m.git("b", "clone", "-q", ".", m.at("early"));
    expect(await m.sees("early")).toEqual(["a"]);
    m.commit("b", "--amend", "-m", "Reworded");
    m.git("b", "init", "-q", "--bare", m.at("hub.git"));
    m.git("b", "remote", "add", "origin", "../hub.git");
    m.git("b", "push", "-qu", "origin", "HEAD");
    expect(await m.sees("b")).toEqual(["a"]);
    m.git("b", "clone", "-q", `file://${m.at("hub")}`, m.at("late"));
    expect(await m.sees("late")).toEqual(["a"]);
  });

  it("is known in a copy, also once the original is gone", async () => {
    await using m = machine();
    m.clone("a");
    m.commit("a");
    await m.note("a");
    for (const name of ["copy", "restored"]) cpSync(m.at("a"), m.at(name), { recursive: true });
    expect(await m.sees("copy")).toEqual(["a"]);
    for (const name of ["a", "copy"]) rmSync(m.at(name), { recursive: true });
    expect(await m.sees("restored")).toEqual(["a"]);
  });

  it("is apart from others made from its template, and from a repository that takes its folder", async () => {
    await using m = machine();
    for (const name of ["a", "b", "later"]) m.clone(name);
    await m.sees("a");
    m.commit("a");
    await m.note("a");
    await m.note("b");
    m.commit("b");
    await m.note("b");
    expect([await m.sees("a"), await m.sees("b")]).toEqual([["a"], ["b"]]);
    rmSync(m.at("a"), { recursive: true });
    m.init("a");
    m.commit("a");
    expect([await m.sees("a"), await m.sees("later")]).toEqual([[], []]);
  });
});

it("finds a known project without git, and holds a moved one's guards in a hook", async () => {
  await using m = machine();
  m.clone("a", SHOP);
  await m.note("a", "Use pnpm", { guards: { commands: ["npm install*"] } });
  renameSync(m.at("a"), m.at("b"));
  const event = { hook_event_name: "PreToolUse", session_id: "s", cwd: m.at("b"), tool_name: "Bash" };
  const { stdout } = await runHook(m.box, "claude-code", {
    ...event,
    tool_input: { command: "npm install zod" },
  });
  expect(stdout).toContain("Use pnpm");
  const withoutGit = {
    ...m.runtime,
    get env() {
      throw new Error("git was asked");
    },
  };
  expect(await projectOf({ runtime: withoutGit, signal }, m.at("b"))).toMatch(
    /^example.com\/acme\/shop#\w{12}$/,
  );
});

it("holds a moved project's guards in a hook even while git does not answer", async () => {
  await using m = machine();
  m.clone("a", SHOP);
  await m.note("a", "Use pnpm", { guards: { commands: ["npm install*"] } });
  renameSync(m.at("a"), m.at("b"));
  mkdirSync(m.at("slow"));
  writeFileSync(m.at("slow/git"), '#!/bin/sh\n[ "$3" = rev-list ] && exec /bin/sleep 600\nexit 1', {
    mode: 0o755,
  });
  const event = { hook_event_name: "PreToolUse", session_id: "s", cwd: m.at("b"), tool_name: "Bash" };
  const payload = { ...event, tool_input: { command: "npm install zod" } };
  expect((await runHook(m.box, "claude-code", payload, { env: { PATH: m.at("slow") } })).stdout).toContain(
    "Use pnpm",
  );
});

describe("what format 5 wrote", () => {
  const fixture = (name) => readFileSync(new URL(`format-5/${name}`, import.meta.url));
  const exported = fixture("export.jsonl").toString();
  const [written] = /\/tmp\/\w+/.exec(exported);
  const parse = (lines) =>
    lines
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  async function openHome({ box }) {
    mkdirSync(box.env.BACKSIGHT_HOME);
    writeFileSync(box.join("state/backsight.db"), gunzipSync(fixture("backsight.db.gz")));
    const db = openSqlite(box.join("state/backsight.db"));
    for (const table of ["memories", "memory_shelves"])
      db.prepare(`UPDATE ${table} SET project = replace(project, ?, ?)`).run(written, box.path);
    db.close();
  }
  const openExport = ({ box }) =>
    runCli(box, ["memory", "import", "-"], { stdin: exported.replaceAll(written, box.path) });

  it.each([
    ["a home", openHome],
    ["an export", openExport],
  ])("opens whole as %s, and reaches a new clone", async (_, open) => {
    await using m = machine();
    for (const name of ["shop", "clone", "new"]) m.clone(name, SHOP);
    await open(m);
    const all = async () => parse((await runCli(m.box, ["memory", "export", "--all"])).stdout);
    expect(await all()).toMatchObject(parse(exported.replaceAll(written, m.box.path)));
    expect((await runCli(m.box, ["explain", "npm install zod"], { cwd: m.at("new") })).stdout).toContain(
      "Use pnpm",
    );
    for (const word of ["cents", "money", "autostash", "staging", "briefly"])
      expect(await m.find(word, { cwd: m.at("new") })).toHaveLength(1);
    expect((await all()).map(({ id }) => id)).toEqual(parse(exported).map(({ id }) => id));
  });
});

describe("a rule that is muted in one project", () => {
  const holds = async (m, name) =>
    (await runCli(m.box, ["explain", "npm publish"], { cwd: m.at(name) })).stdout.includes("would hold it");

  it("stays muted after a move and a new remote, and in a clone, but not in a fork", async () => {
    await using m = machine();
    m.clone("a");
    await runCli(m.box, ["mute", "--here", "publish"], { cwd: m.at("a") });
    renameSync(m.at("a"), m.at("moved"));
    m.git("moved", "remote", "add", "origin", SHOP);
    m.clone("b", SHOP);
    m.clone("fork", OTHER);
    for (const name of ["moved", "b"]) expect(await holds(m, name)).toBe(false);
    expect(await holds(m, "fork")).toBe(true);
    await runCli(m.box, ["mute", "--undo", "publish"], { cwd: m.at("b") });
    expect(await holds(m, "moved")).toBe(true);
  });

  it("is taken over from format 5, which named its git folder", async () => {
    await using m = machine();
    m.clone("a", SHOP);
    m.clone("b", SHOP);
    await m.runtime.store.write((db) =>
      db.prepare("INSERT INTO muted_rules VALUES ('publish', ?)").run(m.at("a/.git")),
    );
    for (const name of ["b", "a"]) expect(await holds(m, name)).toBe(false);
  });
});
