import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { pin } from "../../../src/review/source/snapshot.ts";
import { productGit, tempRepo } from "../../../testbed/repo.ts";
import { tempDir } from "../../../testbed/temp.ts";
import { png } from "../../support/encodings.ts";

const signal = new AbortController().signal;
const take = (repo, target = { kind: "working" }, git = productGit) => pin(git, repo.path, target, signal);
const summary = ({ changes }) =>
  changes.map(({ status, path, from }) => [status, from, path].filter(Boolean).join(" "));
const LONG = "a line that is long enough to be recognised\n".repeat(10);

/** Every file under a folder with its content, `.git` included. */
function contentsOf(folder) {
  const files = fs
    .readdirSync(folder, { recursive: true })
    .filter((path) => fs.lstatSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, fs.readFileSync(join(folder, path), "latin1")]));
}

describe("the working tree", () => {
  it("holds staged, unstaged, untracked, deleted and renamed files, and changes nothing", async () => {
    using repo = tempRepo({ a: "1\n", b: "2\n", gone: "3\n", old: LONG, ".gitignore": "*.log\n" });
    repo.write({ a: "staged\n" });
    repo.git("add", "a");
    repo.write({ b: "edited\n", "new/file": "4\n", "x.log": "ignored" });
    fs.rmSync(join(repo.path, "gone"));
    fs.renameSync(join(repo.path, "old"), join(repo.path, "moved"));
    const before = contentsOf(repo.path);
    let folder;
    {
      await using snapshot = await take(repo);
      folder = await snapshot.checkout();
      expect(summary(snapshot)).toEqual([
        "modified a",
        "modified b",
        "deleted gone",
        "renamed old moved",
        "added new/file",
      ]);
    }
    expect(contentsOf(repo.path)).toEqual(before);
    expect(fs.existsSync(folder)).toBe(false);
  });

  it("has the id of the commit that is later made of it, and another after any edit", async () => {
    using repo = tempRepo({ a: "1\n" });
    repo.write({ a: "2\n" });
    await using dirty = await take(repo);
    repo.commit();
    await using committed = await take(repo, { kind: "last-commit" });
    repo.write({ a: "3\n" });
    await using edited = await take(repo);
    expect(committed.id).toBe(dirty.id);
    expect(edited.id).not.toBe(dirty.id);
    expect([...(await dirty.read(["a", "absent"]))]).toMatchObject([["a", { lines: ["2"], regular: true }]]);
  });

  it("is the same moment for whoever opens the folder that it was kept in", async () => {
    using repo = tempRepo({ a: "1\n" });
    using kept = tempDir();
    const open = () => pin(productGit, repo.path, { kind: "working" }, signal, kept.path);
    repo.write({ a: "2\n", b: "new\n" });
    const first = await open();
    await first[Symbol.asyncDispose]();
    repo.git("switch", "-qc", "other");
    repo.commit({ a: "3\n" });
    await using again = await open();
    expect(again).toMatchObject({ id: first.id, head: first.head, branch: "main" });
    expect(summary(again)).toEqual(["modified a", "added b"]);
    expect((await again.read(["a"])).get("a").lines).toEqual(["2"]);
  });

  it("stores no ignored file, so that not even its id can reach one", async () => {
    using repo = tempRepo({ ".gitignore": "local.cfg\n" });
    repo.write({ "local.cfg": "private\n", a: "1\n" });
    await using snapshot = await take(repo);
    const has = async (file) =>
      (await snapshot.scratch.git(["cat-file", "-e", repo.git("hash-object", file).trim()], { allow: [1] }))
        .code;
    expect([await has("a"), await has("local.cfg")]).toEqual([0, 1]);
  });

  it("converts line endings as a commit would, and reads a repository with SHA-256 ids", async () => {
    using repo = tempRepo();
    fs.rmSync(repo.join(".git"), { recursive: true });
    repo.git("init", "-q", "--object-format=sha256");
    repo.commit({ ".gitattributes": "* text\n", a: "1\r\n", b: "1\r\n" });
    repo.write({ a: "1\r\n", b: "1\r\n2\r\n" });
    await using dirty = await take(repo);
    repo.commit();
    expect([summary(dirty), dirty.id]).toEqual([["modified b"], repo.git("rev-parse", "HEAD^{tree}").trim()]);
  });

  it("sees through assume-unchanged and hidden untracked files", async () => {
    using repo = tempRepo({ a: "1\n" });
    repo.git("update-index", "--assume-unchanged", "a");
    repo.git("config", "status.showUntrackedFiles", "no");
    repo.write({ a: "22\n", b: "3\n" });
    await using snapshot = await take(repo);
    expect(summary(snapshot)).toEqual(["modified a", "added b"]);
  });

  it("takes odd names", async () => {
    const names = ["-rf", ":(top)x", "a b.ts", 'q"uote', "new\nline", "tab\there", "é/日本.py", "*"];
    using repo = tempRepo({ a: "1\n" });
    repo.write(Object.fromEntries(names.map((name) => [name, `${JSON.stringify(name)}\n`])));
    fs.writeFileSync(Buffer.from(`${repo.path}/caf\xe9`, "latin1"), "latin\n");
    await using snapshot = await take(repo);
    expect(snapshot.changes.map(({ path }) => path).sort()).toEqual([...names, "caf\ufffd"].sort());
    const copy = contentsOf(await snapshot.checkout());
    for (const name of names)
      expect(copy[name]).toBe(Buffer.from(`${JSON.stringify(name)}\n`).toString("latin1"));
  });

  it("follows a file that became a folder, and a folder that became a link", async () => {
    using outside = tempDir({ inner: "private\n" });
    using repo = tempRepo({ file: "1\n", "folder/inner": "2\n" });
    fs.rmSync(join(repo.path, "file"));
    fs.rmSync(join(repo.path, "folder"), { recursive: true });
    fs.symlinkSync(outside.path, join(repo.path, "folder"));
    repo.write({ "file/child": "3\n" });
    await using snapshot = await take(repo);
    expect([...snapshot.files.keys()]).toEqual(["file/child", "folder"]);
  });

  it("passes over a repository within, and a touched LFS file that matches its pointer", async () => {
    const pointer = (text) =>
      `version 1\noid sha256:${createHash("sha256").update(text).digest("hex")}\nsize 4\n`;
    using repo = tempRepo({
      ".gitattributes": "*.bin filter=lfs\n",
      "a.bin": pointer("same"),
      "b.bin": pointer("past"),
    });
    repo.write({ "a.bin": "same", "b.bin": "next", "vendor/x": "1" });
    repo.git("-C", "vendor", "init", "-q");
    await using snapshot = await take(repo);
    expect(summary(snapshot)).toEqual(["modified b.bin"]);
    expect(snapshot.passedOver).toEqual([{ path: "vendor/", why: "not taken" }]);
  });

  it("works before the first commit, and outside git", async () => {
    using repo = tempRepo();
    repo.write({ a: "1\n" });
    using plain = tempDir({ a: "1\n", "node_modules/x/index.js": "2\n" });
    await using first = await take(repo, { kind: "branch" });
    await using second = await take(plain);
    expect([summary(first), first.branch, first.head]).toEqual([["added a"], "main", undefined]);
    expect([summary(second), second.repository]).toEqual([["added a"], undefined]);
    await expect(take(plain, { kind: "branch" })).rejects.toThrow("is not in a git repository");
  });

  it("resolves named files and folders, ignored and deleted ones too", async () => {
    using repo = tempRepo({ "src/a": "1\n", "src/b": "2\n", "srcs/c": "3\n", ".gitignore": "local\n" });
    repo.write({ local: "4\n" });
    fs.rmSync(join(repo.path, "src/b"));
    await using snapshot = await pin(
      productGit,
      join(repo.path, "src"),
      { kind: "working", paths: ["./", "../local"] },
      signal,
    );
    expect(snapshot.named).toEqual(["src/a", "src/b", "local"]);
    fs.symlinkSync("/etc/hostname", join(repo.path, "link"));
    for (const [path, problem] of [
      ["../x", "outside"],
      ["link", "outside"],
      ["nope", "not a file"],
      [".git/config", "git's own"],
    ]) {
      await expect(take(repo, { kind: "working", paths: [path] })).rejects.toThrow(problem);
    }
  });
});

describe("a branch", () => {
  it.each(["main", "master", "trunk"])("is what it added since it left %s", async (branch) => {
    using repo = tempRepo({ a: "1\n" }, { branch });
    repo.git("switch", "-qc", "topic");
    repo.commit({ b: "2\n" }, "Add b");
    repo.git("switch", "-q", branch);
    repo.commit({ c: "3\n" });
    repo.write({ a: "dirty\n" });
    await using snapshot = await take(repo, { kind: "branch", head: "topic" });
    expect([summary(snapshot), snapshot.branch, snapshot.base.ref]).toEqual([["added b"], "topic", branch]);
    expect(await snapshot.history()).toEqual(["Add b", "Start"]);
  });

  it("may be a detached HEAD", async () => {
    using repo = tempRepo({ a: "1\n" });
    repo.git("switch", "-q", "--detach");
    repo.commit({ b: "2\n" });
    await using snapshot = await take(repo, { kind: "branch" });
    expect([summary(snapshot), snapshot.branch]).toEqual([["added b"], undefined]);
  });

  it.each([
    [{ base: "--output=x" }, "is not the name of a commit"],
    [{ head: "--all" }, "is not the name of a commit"],
    [{ base: "main" }, "The default branch here is master"],
    [{ head: "nope" }, "The head nope is not"],
  ])("refuses %j", async (refs, problem) => {
    using repo = tempRepo({ a: "1\n" }, { branch: "master" });
    await expect(take(repo, { kind: "branch", ...refs })).rejects.toThrow(problem);
  });
});

it("runs nothing that the repository configures, and leaves nothing in the copy that could run", async () => {
  const key = `-----BEGIN PRIVATE KEY-----\n${"A".repeat(64)}\n-----END PRIVATE KEY-----\n`;
  using repo = tempRepo({
    ".gitattributes": "* filter=x diff=x ident\n",
    "run.sh": "$Id$\n",
    ".env": "A=1\n",
    notes: key,
  });
  const planted = `touch ${repo.path}/ran; cat`;
  for (const name of ["filter.x.clean", "filter.x.smudge", "diff.x.textconv", "core.fsmonitor"])
    repo.git("config", name, planted);
  fs.writeFileSync(join(repo.path, ".git/hooks/post-index-change"), `#!/bin/sh\n${planted}\n`, {
    mode: 0o755,
  });
  fs.chmodSync(join(repo.path, "run.sh"), 0o755);
  fs.symlinkSync("/etc/passwd", join(repo.path, "link"));
  await using snapshot = await take(repo);
  await snapshot.diffs(snapshot.changes);
  const folder = await snapshot.checkout();
  expect(contentsOf(folder)).toEqual({
    ".gitattributes": "* filter=x diff=x ident\n",
    link: 'Symbolic link to "/etc/passwd"\n',
    notes: expect.not.stringContaining("AAAA"),
    "run.sh": "$Id$\n",
  });
  expect(fs.statSync(join(folder, "run.sh")).mode & 0o777).toBe(0o444);
  expect(fs.existsSync(join(repo.path, "ran"))).toBe(false);
});

it("sees an edit to a skip-worktree file, and does not take an absent one for deleted", async () => {
  using repo = tempRepo({ a: "1\n", sparse: "2\n" });
  repo.git("update-index", "--skip-worktree", "a", "sparse");
  fs.rmSync(repo.join("sparse"));
  await using before = await take(repo);
  repo.write({ a: "22\n" });
  await using after = await take(repo);
  expect([summary(before), summary(after)]).toEqual([[], ["modified a"]]);
  expect(after.id).not.toBe(before.id);
});

it("gives git a real file for its global configuration, as Windows cannot open the null device", async () => {
  using repo = tempRepo({ a: "1\n" });
  const named = new Set();
  await using _ = await take(repo, { kind: "working" }, (cwd, args, options) => {
    if (options.env?.GIT_CONFIG_GLOBAL) named.add(options.env.GIT_CONFIG_GLOBAL);
    return productGit(cwd, args, options);
  });
  expect([...named].map((path) => fs.statSync(path).isFile())).toEqual([true]);
});

it("counts a huge untracked file as unread, unless it is a picture", async () => {
  using repo = tempRepo({ a: "1\n" });
  repo.write({ "dump.sql": "DROP TABLE users;\n", poster: png() });
  for (const name of ["dump.sql", "poster"]) fs.truncateSync(repo.join(name), 2 ** 27);
  await using snapshot = await take(repo);
  expect(snapshot.passedOver.map(({ why }) => why)).toEqual(["too large", "binary"]);
});

it("does not take the end of a shallow clone for the first commit", async () => {
  using repo = tempRepo({ a: "1\n" });
  repo.write({ ".git/shallow": `${repo.commit({ b: "2\n" })}\n` });
  await expect(take(repo, { kind: "last-commit" })).rejects.toThrow("git fetch --deepen=1");
});

it("takes as many git processes for 200 files as for 2", async () => {
  const counts = [];
  for (const size of [2, 200]) {
    const files = (text) =>
      Object.fromEntries(Array.from({ length: size }, (_, at) => [`d${at}/f`, text + at]));
    using repo = tempRepo(files("old"));
    repo.write(files("newer"));
    let count = 0;
    await using snapshot = await take(repo, { kind: "working" }, (...args) => (count++, productGit(...args)));
    await Promise.all([
      snapshot.checkout(),
      snapshot.diffs(snapshot.changes),
      snapshot.read([...snapshot.files.keys()]),
    ]);
    counts.push(count);
  }
  expect(counts[1]).toBe(counts[0]);
});
