// The changes under review, each built into a scratch repository of two commits.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/hash.ts";
import { installedPath } from "../../src/installation.ts";
import { readRows } from "../../testbed/jsonl.ts";
import { tempDir } from "../../testbed/temp.ts";

export interface Bug {
  path: string;
  place: string;
  fixedIn: string;
  description: string;
}

export interface Change {
  name: string;
  source: "history" | "npm" | "pypi";
  package?: string;
  /** Versions of the package, or commits of this repository. */
  from: string;
  to: string;
  /** The part that is under review. The rest of `to` is there as its surroundings. */
  paths?: string[];
  purpose: string;
  bug?: Bug;
  /** For a sound change: a later version in which its lines still stand. */
  standsIn?: string;
}

const CACHE = installedPath(".cache/reviews");

/** Fixed authors and dates give the same commit ids, and so the same requests, on every machine. */
const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  ...Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, "Author"],
      [`GIT_${role}_EMAIL`, "author@example.com"],
      [`GIT_${role}_DATE`, "2020-01-01T00:00:00Z"],
    ]),
  ),
};

export function readChanges(limit?: number): Change[] {
  return readRows<Change>(installedPath("bench/reviews"), "changes.jsonl", limit);
}

/** The change as the branch `change` on top of `main`, with no other history. It is built on first use. */
export function repositoryOf(change: Change): { path: string; diff: string } {
  const { source, from, to, paths, bug } = change;
  const path = join(CACHE, sha256(JSON.stringify([source, change.package, from, to, paths])).slice(0, 12));
  if (!existsSync(path)) build(change, path);
  const diff = git(path, "diff", "main", "change");
  if (bug && !diff.includes(`\n+++ b/${bug.path}\n`))
    throw new Error(`The diff of ${change.name} does not touch ${bug.path}, where its bug is said to be.`);
  return { path, diff };
}

function build(change: Change, path: string): void {
  using before = tempDir();
  using after = tempDir();
  unpack(change, change.from, before.path);
  unpack(change, change.to, after.path);

  const draft = `${path}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  git(draft, "init", "-q", "-b", "main");
  const [oldTree, newTree] = [before, after].map((folder) => {
    git(draft, "read-tree", "--empty");
    git(draft, `--work-tree=${folder.path}`, "add", "--all", "--force");
    return git(draft, "write-tree").trim();
  });
  git(draft, "reset", "-q", oldTree, "--", ...(change.paths ?? ["."]));
  git(draft, "commit", "-qm", "Start");
  git(draft, "checkout", "-qb", "change");
  git(draft, "read-tree", newTree);
  git(draft, "commit", "-qm", "Change");
  git(draft, "reset", "-q", "--hard");
  renameSync(draft, path);
}

/** Packages are only unpacked. Nothing in them is installed or run, which is why PyPI's must be wheels. */
function unpack({ source, package: name }: Change, version: string, folder: string): void {
  using downloads = tempDir();
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: downloads.path, stdio: "pipe" });
  const archive = () => readdirSync(downloads.path)[0];
  if (source === "history") {
    git(installedPath("."), "archive", "-o", downloads.join("tree.tar"), version, ".", ":!bench/sealed");
    run("tar", "-xf", archive(), "-C", folder);
  } else if (source === "npm") {
    run("npm", "pack", "--ignore-scripts", `${name}@${version}`);
    run("tar", "-xf", archive(), "-C", folder, "--strip-components=1");
  } else {
    run("python3", "-m", "pip", "download", "--no-deps", "--only-binary=:all:", `${name}==${version}`);
    run("python3", "-m", "zipfile", "-e", archive(), folder);
    for (const entry of readdirSync(folder))
      if (entry.endsWith(".dist-info")) rmSync(join(folder, entry), { recursive: true });
  }
}

function git(cwd: string, ...args: string[]): string {
  return execFileSync("git", args, { cwd, env: GIT_ENV, encoding: "utf8", stdio: "pipe" });
}
