import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { Snapshots } from "../../src/snapshots/snapshots.ts";
import { productGit, tempRepo } from "../../testbed/repo.ts";
import { tempDir } from "../../testbed/temp.ts";
import { readTree } from "../../testbed/tree.ts";

export const { signal } = new AbortController();

export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

export function sh(cwd, script) {
  return execFileSync("sh", ["-ec", script], { cwd, env: GIT_ENV, encoding: "utf8", stdio: "pipe" }).trim();
}

/** A scratch project with `files` committed, and a scratch store for its snapshots. */
export function project(
  files = {},
  { git = true, megabytes = 256, days = 7, broad = [], runGit = productGit } = {},
) {
  const repo = git ? tempRepo(files) : tempDir(files);
  const outside = tempDir();
  const folder = outside.join("snapshots");
  const limits = { days, bytes: megabytes * 2 ** 20 };
  const snapshots = new Snapshots({ folder, git: runGit, limits, broad, ours: [folder] });
  const take = (options = {}) => snapshots.take(repo.path, { ms: 50_000, signal, ...options });
  let copies = 0;
  const writeOut = async ({ key }) => {
    const copy = outside.join(`copy-${copies++}`);
    await snapshots.writeOut(key, copy, signal);
    return copy;
  };
  return {
    ...repo,
    outside,
    folder,
    snapshots,
    take,
    writeOut,
    sh: (script) => sh(repo.path, script),
    read: () => readTree(repo.path),
    /** The files that a snapshot gives back. */
    held: async (snapshot) => readTree(await writeOut(snapshot)),
    /** Runs a shell script, or a function, between two snapshots. */
    async act(action, options) {
      const before = await take(options);
      await (typeof action === "string" ? sh(repo.path, action) : action());
      const after = await take(options);
      const span = { from: before.key, to: after.key };
      const changes = async () => (await snapshots.findChanges([span], signal))[0];
      return {
        before,
        after,
        changes,
        changed: async () => (await changes()).files.map(({ path }) => relative(repo.path, path)),
        span,
        undo: ({ only, ...more } = {}) => snapshots.revert([{ ...span, only }], { signal, ...more }),
      };
    },
    storedBytes: () =>
      readdirSync(folder, { recursive: true }).reduce((sum, name) => {
        const stats = statSync(join(folder, name));
        return sum + (stats.isFile() ? stats.size : 0);
      }, 0),
    [Symbol.dispose]() {
      repo[Symbol.dispose]();
      outside[Symbol.dispose]();
    },
  };
}

export function manyFiles(folder, count) {
  return Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`${folder}/${at % 10}/f${at}.txt`, `${folder} ${at}\n`]),
  );
}
