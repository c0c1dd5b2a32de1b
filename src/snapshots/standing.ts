import { withDeadline } from "../deadline.ts";
import { asFailure } from "../errors.ts";
import type { Git } from "../git/git.ts";
import type { Clock } from "./clock.ts";
import { childOf, fieldsOf, isUnder, type Key, onDisk, parentOf, pathOf } from "./keys.ts";
import { look } from "./stat-cache.ts";

/** What the user's git makes of a path. A folder that holds tracked files is `committed`. */
export type Standing = "committed" | "changed" | "untracked" | "ignored";

/**
 * Asks each repository once, and only if needed. The answers decide what is read first and which folders are left
 * out, never what a file holds. Where there is no repository, or it does not answer in time, all is `untracked`.
 */
export class Standings {
  /** Some repository did not answer in time. */
  wasLate = false;
  private readonly folders = new Map<Key, Promise<Folder>>();

  constructor(
    private readonly git: Git,
    private readonly root: string,
    private readonly clock: Clock,
  ) {}

  async ofFolder(key: Key): Promise<Standing> {
    return (await this.folder(key)).standing;
  }

  /** The standing of any file that is directly in this folder. */
  async ofFilesIn(key: Key): Promise<(file: Key) => Standing> {
    const { standing, listed } = await this.folder(key);
    return (file) => listed.get(file) ?? standing;
  }

  /** All that its repository does not have as committed, in this folder or elsewhere, and its submodules. */
  async exceptionsAt(key: Key): Promise<ReadonlyMap<Key, Standing>> {
    return (await this.folder(key)).listed;
  }

  /** Those of them that lie in this folder. */
  async exceptionsIn(key: Key): Promise<Key[]> {
    return [...(await this.exceptionsAt(key)).keys()].filter((one) => one !== key && isUnder(one, key));
  }

  private folder(key: Key): Promise<Folder> {
    const known = this.folders.get(key) ?? this.examine(key);
    this.folders.set(key, known);
    return known;
  }

  private async examine(key: Key): Promise<Folder> {
    const listed = hasRepository(this.root, key) ? await this.ask(key) : undefined;
    if (listed) return { standing: "committed", listed };
    // The parent of a named path at the top of the file system is not the root.
    if (key === "" || key.lastIndexOf("/") === 0) return { standing: "untracked", listed: new Map() };
    const parent = await this.folder(parentOf(key));
    return { standing: parent.listed.get(key) ?? parent.standing, listed: parent.listed };
  }

  private async ask(key: Key): Promise<Map<Key, Standing> | undefined> {
    const list = (signal: AbortSignal): Promise<Buffer[]> =>
      Promise.all(
        [
          [
            "status",
            "-z",
            "--porcelain=v1",
            "--no-renames",
            "--untracked-files=normal",
            "--ignored=matching",
          ],
          ["ls-files", "-z", "-v", "--stage"],
        ].map(async (args) => (await this.git(pathOf(this.root, key), args, { signal })).stdout),
      );
    const [status, index] = await withDeadline(this.clock.msLeft * 0.6, this.clock.signal, list).catch(
      (error: unknown) => {
        this.wasLate ||= asFailure(error).kind === "timeout";
        return [];
      },
    );
    if (!status || !index) return undefined;
    const listed = new Map<Key, Standing>();
    // `git status` passes over files that are marked skip-worktree or assume-unchanged, and over what is in submodules.
    for (const [, path = ""] of index
      .toString("latin1")
      .matchAll(/(?:^|\0)(?:[a-zS] |H 16)[^\t]+\t([^\0]+)/g))
      listed.set(childOf(key, path), "changed");
    for (const line of fieldsOf(status)) {
      const standing = line.startsWith("!") ? "ignored" : line.startsWith("?") ? "untracked" : "changed";
      listed.set(childOf(key, line.slice(3).replace(/\/$/, "")), standing);
    }
    return listed;
  }
}

interface Folder {
  standing: Standing;
  /** The exceptions in the repository that holds it. */
  listed: Map<Key, Standing>;
}

export function hasRepository(root: string, folder: Key): boolean {
  try {
    return look(onDisk(root, childOf(folder, ".git"))) !== undefined;
  } catch {
    return false;
  }
}
