import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { replaceFile } from "../replace-file.ts";
import { alternatesFor, type History, listObjects } from "./history.ts";
import { asLines } from "./keys.ts";
import { look } from "./stat-cache.ts";
import type { Store } from "./store.ts";

/**
 * Gives a work tree its `.git` back, unless it has one. History that a remote had is left to `git fetch --unshallow`.
 * A submodule or a linked worktree whose git folder has gone comes back as a repository of its own.
 */
export async function rebuildRepository(
  store: Store,
  history: History,
  workTree: string,
  { standalone, signal }: { standalone: boolean; signal: AbortSignal },
): Promise<boolean> {
  const marker = join(workTree, ".git");
  if (look(marker)) return false;
  await mkdir(workTree, { recursive: true });
  const { pointer } = history;
  if (
    pointer &&
    !standalone &&
    existsSync(resolve(workTree, pointer.slice("gitdir:".length).trim(), "HEAD"))
  ) {
    await replaceFile(marker, pointer);
    return true;
  }
  const draft = join(workTree, ".backsight-repository");
  try {
    // A try that was killed may have left one.
    await rm(draft, { recursive: true, force: true });
    await fill(store, history, join(draft, ".git"), signal);
    await rename(join(draft, ".git"), marker);
    return true;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

async function fill(store: Store, history: History, folder: string, signal: AbortSignal): Promise<void> {
  const { files, refs, shallow, head, staged } = history;
  for (const name of ["objects/pack", "refs/heads", "refs/tags"])
    await mkdir(join(folder, name), { recursive: true });
  for (const [name, { content, mode }] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content, { encoding: "latin1", mode });
  }
  await writeFile(
    join(folder, "packed-refs"),
    asLines(Object.entries(refs).map(([name, id]) => `${id} ${name}`)),
  );
  if (shallow.length > 0) await writeFile(join(folder, "shallow"), asLines(shallow));
  if (history.pointer) {
    for (const name of ["core.worktree", "core.bare"])
      await store.git(["config", "--file", join(folder, "config"), "--unset-all", name], {
        signal,
        allow: [5],
      });
  }

  const here = await store.measure(await listObjects(store, history, { signal }), { signal });
  // Git drafts a pack in its object folder, which must be on the same disk as the finished one.
  await store.git(
    ["pack-objects", "--quiet", "--non-empty", "--window=0", join(folder, "objects/pack/pack")],
    {
      signal,
      input: asLines(here.keys()),
      env: { GIT_OBJECT_DIRECTORY: join(folder, "objects"), ...alternatesFor(store.path("objects")) },
    },
  );
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  await store.git(["read-tree", head ?? "--empty"], { signal, env });
  const input = Buffer.from(staged.map((line) => `${line}\0`).join(""), "latin1");
  await store.git(["update-index", "-z", "--index-info"], { signal, env, input });
}
