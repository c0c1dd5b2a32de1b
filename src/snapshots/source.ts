import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { copyFile, stat, utimes } from "node:fs/promises";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { InputError } from "../errors.ts";
import type { Git } from "../git/git.ts";
import { Disk } from "./disk.ts";
import { fieldsOf, type Key, onDisk, parentOf, toBytes, toText } from "./keys.ts";
import { Store } from "./store.ts";

export interface SourceOptions {
  root: string;
  isRepository: boolean;
  git: Git;
  /** Git takes a larger file for binary. */
  maxDiffedBytes: number;
}

/** Which of the files that git does not track are taken. */
export interface Selection {
  /** Even if git ignores them. */
  named: readonly string[];
  /** Picks among those that it does not ignore. In a plain folder, all are taken. */
  choose: (untracked: string[], tracked: string[]) => string[];
}

export interface SourceTree {
  tree: string;
  /** Huge untracked files, and other repositories, whose names end in a slash. */
  passedOver: Key[];
  unchosen: string[];
}

const MAX_NEW_FILES = 50_000;
/** An untracked file of this size is data, and copying it would take longer than a review. */
const MAX_NEW_FILE_BYTES = 64 * 1024 * 1024;

/** What tools leave about, and many a `.gitignore` forgets. */
const LITTER = ["__pycache__/", ".DS_Store", "Thumbs.db", ".*.sw[op]"];
/** What a folder that is not a repository has no `.gitignore` to say. */
const NEVER_SOURCE = [...LITTER, "node_modules/", ".venv/", "venv/", "target/", "dist/"];

/**
 * A snapshot of the source alone, as git would commit it: line endings converted, ignored files left out. It is for
 * showing to others, so it shares no objects with the snapshots that undo restores from, and borrows the repository's.
 */
export class SourceStore {
  private constructor(
    readonly store: Store,
    /** The repository's own files. Absent for a plain folder. */
    private readonly lender: { objects: string; index: string; git: Git } | undefined,
    private readonly signal: AbortSignal,
  ) {}

  /** Opens the one in `folder`, or makes it. */
  static async open(folder: string, options: SourceOptions, signal: AbortSignal): Promise<SourceStore> {
    const { root, isRepository, git, maxDiffedBytes } = options;
    const query = ["rev-parse", "--show-object-format", "--git-path", "objects", "--git-path", "index"];
    const layout = isRepository ? (await git(root, query, { signal })).stdout.toString().split("\n") : [];
    const [format = "sha1", objects, index = ""] = layout;
    const lender = objects
      ? { objects: resolve(root, objects), index: resolve(root, index), git }
      : undefined;
    const config =
      `[core]\nbare = true\ncompression = 0\nbigFileThreshold = ${maxDiffedBytes}\n` +
      (process.platform === "win32" ? "fileMode = false\n" : "") +
      (format === "sha1" ? "" : `repositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${format}\n`);
    return new SourceStore(Store.openApart(folder, root, git, config, lender?.objects), lender, signal);
  }

  /** Where Git LFS keeps the repository's files that it has fetched. */
  get lfsObjects(): string | undefined {
    return this.lender && resolve(this.lender.objects, "..", "lfs", "objects");
  }

  /** Stores the files as they are now, by way of a copy of the repository's index. */
  async take({ named, choose }: Selection): Promise<SourceTree> {
    const { store, lender } = this;
    const { root } = store;
    const git = await this.withIndexCopy();
    const list = async (...args: string[]): Promise<Key[]> =>
      fieldsOf(await git(["ls-files", "-z", ...args]));
    const update = (keys: readonly Key[], ...flags: string[]): Promise<unknown> =>
      git(["update-index", ...flags, "-z", "--stdin"], keys.map((key) => `${key}\0`).join(""));

    const disk = new Disk(root);
    const flagged = await list("-v");
    const marked = (tag: RegExp): Key[] => flagged.flatMap((line) => (tag.test(line) ? [line.slice(2)] : []));
    const assumed = marked(/^[hs]/);
    if (assumed.length > 0) await update(assumed, "--no-assume-unchanged");
    // A skip-worktree file that is absent lies outside a sparse checkout, and has not been deleted.
    const skipped = marked(/^s/i).filter((key) => disk.look(key));
    if (skipped.length > 0) await update(skipped, "--no-skip-worktree");

    const excludes = (lender ? LITTER : NEVER_SOURCE).map((pattern) => `--exclude=${pattern}`);
    const [modified, inLfs, others] = await Promise.all([
      list("--modified"),
      list("--modified", "--stage", "--", ":(attr:filter=lfs)"),
      list("--others", "--exclude-standard", ...excludes),
    ]);
    const chosen = lender && new Set([...named, ...choose(others.map(toText), marked(/^/).map(toText))]);
    const isChosen = (key: Key): boolean => chosen?.has(toText(key)) ?? true;
    const untracked = others.filter(isChosen);
    if (untracked.length > MAX_NEW_FILES) {
      throw new InputError(
        `${root} has ${untracked.length} untracked files; the limit is ${MAX_NEW_FILES}. Add a .gitignore.`,
      );
    }
    const passedOver = untracked.filter(
      (key) => key.endsWith("/") || (disk.look(key)?.size ?? 0) > MAX_NEW_FILE_BYTES,
    );
    const left = new Set([...passedOver, ...(await this.findUnchangedInLfs(inLfs, disk))]);
    const keys = [...new Set([...modified, ...untracked, ...named.map(toBytes)])].filter(
      (key) => !left.has(key),
    );
    // What lay in a folder that is now a link is gone, and must not be read through it.
    const isGone = (key: Key): boolean => parentOf(key) !== "" && !disk.isFolder(parentOf(key));
    await update(keys.filter(isGone), "--force-remove");
    await update(
      keys.filter((key) => !isGone(key)),
      "--add",
      "--remove",
      "--replace",
    );
    const tree = (await git(["write-tree"])).toString().trim();
    return { tree, passedOver, unchosen: others.filter((key) => !isChosen(key)).map(toText) };
  }

  /** Git with the repository's settings and files, but with an index and objects of ours. Its input is bytes. */
  private async withIndexCopy(): Promise<(args: string[], input?: string) => Promise<Buffer>> {
    const { store, lender, signal } = this;
    const index = store.tempPath();
    if (lender && existsSync(lender.index)) {
      // Git trusts a file's timestamp only if the index is newer, so the copy must be no newer than the original.
      const { atime, mtime } = await stat(lender.index);
      await copyFile(lender.index, index);
      await utimes(index, atime, Math.floor(mtime.getTime() / 1000));
    }
    const env = {
      GIT_INDEX_FILE: index,
      GIT_OBJECT_DIRECTORY: store.path("objects"),
      GIT_WORK_TREE: store.root,
    };
    return async (args, input = "") => {
      const options = { signal, env, input: Buffer.from(input, "latin1") };
      return (await (lender?.git(store.root, args, options) ?? store.run(args, options, store.root))).stdout;
    };
  }

  /** With its filter off, git takes a touched LFS file for a changed one. These still match their pointers. */
  private async findUnchangedInLfs(stageLines: readonly string[], disk: Disk): Promise<Key[]> {
    const { store, signal } = this;
    const pointers = await store.read(
      stageLines.map((line) => line.split(" ")[1] ?? ""),
      { signal },
    );
    const unchanged: Key[] = [];
    for (const [at, line] of stageLines.entries()) {
      const key = line.slice(line.indexOf("\t") + 1);
      if (!disk.look(key)?.isFile()) continue;
      const hash = createHash("sha256");
      await pipeline(createReadStream(onDisk(store.root, key)), hash);
      if (pointers[at]?.includes(`oid sha256:${hash.digest("hex")}`)) unchanged.push(key);
    }
    return unchanged;
  }
}
