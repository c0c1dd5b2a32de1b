import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { isAssetFile } from "../../files/decode.ts";
import type { Git } from "../../git/git.ts";
import { findProject } from "../../git/project.ts";
import { keepOnce } from "../../keep-once.ts";
import { isFolder, realPath } from "../../paths.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { type Key, onDisk, toText } from "../../snapshots/keys.ts";
import { type Selection, SourceStore } from "../../snapshots/source.ts";
import { makeTempFolder, type TempFolder } from "../../temp-folder.ts";
import { writeReadOnlyCopy } from "./checkout.ts";
import { holdsDialogue } from "./dialogue-file.ts";
import { diffReader, type ReadDiffs } from "./diffs.ts";
import { filesSingledOut } from "./mentions.ts";
import { covers, expandNamed, type NamedPath, resolveNamed } from "./named-paths.ts";
import { type FileChange, listChanges, listTree, type TreeEntry } from "./objects.ts";
import { type Content, readContents } from "./read.ts";
import { type Base, findBranch, findCommit, findMergeBase } from "./refs.ts";
import {
  type BoundGit,
  bindGit,
  lineOf,
  MAX_FILE_BYTES,
  type ScratchRepo,
  scratchRepoOf,
} from "./scratch.ts";
import type { SkippedFile } from "./skipped.ts";

export type SnapshotTarget =
  /** `head` [HEAD] since its merge base with `base` [the default branch]. Before any commit, the working tree. */
  | { kind: "branch"; base?: string | undefined; head?: string | undefined }
  /** `head` [HEAD] against its first parent. */
  | { kind: "last-commit"; head?: string | undefined }
  /**
   * The files as they are now, against HEAD or its merge base with `base`. It works outside git too. Untracked
   * files are included: all of them, or only those that `paths` cover, which start at the folder given to `pin`.
   */
  | { kind: "working"; base?: string | undefined; paths?: readonly string[] | undefined }
  /**
   * The files as they are now, for a question or a plan. An untracked file is included only if `text` singles it
   * out or it is among `files`, which start at the root, and an ignored one only if it is among `files`.
   */
  | { kind: "background"; text: string; files?: readonly string[] | undefined };

/** A repository at one moment. Later edits do not reach it, and nothing done with it reaches the repository. */
export interface Snapshot extends AsyncDisposable {
  root: string;
  /** The same for all worktrees of one repository. Absent outside git. */
  repository: string | undefined;
  /** The id of the tree: equal exactly when every file is. */
  id: string;
  /** The commit reviewed, or the one that the working tree rests on. Absent before the first commit. */
  head: string | undefined;
  /** Absent for a detached HEAD or a bare commit. */
  branch: string | undefined;
  /** What `changes` are against. Absent if that is nothing at all. */
  base: Base | undefined;
  /** Its commit, or else the empty tree. */
  before: string;
  files: ReadonlyMap<string, TreeEntry>;
  changes: readonly FileChange[];
  /** The files that the target's `paths` name, from the root. */
  named: readonly string[];
  /** Untracked things that could not be taken: other repositories, and huge files. */
  passedOver: SkippedFile[];
  /** Untracked files that were not chosen. */
  unchosen: string[];
  /** The text of each path that is a file here, or why it is withheld. */
  read(paths: readonly string[]): Promise<Map<string, Content>>;
  diffs: ReadDiffs;
  /** A read-only, masked copy on disk, for a reviewer that reads further. It is made once. */
  checkout(): Promise<string>;
  /** The last 100 commit subjects, newest first. */
  history(): Promise<string[]>;
  /** A scratch repository that has the tree, as in `git(["grep", "-e", pattern, id])`. */
  scratch: ScratchRepo;
  /** The user's repository, if there is one. */
  origin: BoundGit | undefined;
}

/** All that was read from the repository at that moment, besides the objects. */
interface Sides extends Pick<Snapshot, "head" | "base" | "branch" | "passedOver" | "unchosen"> {
  tree: string;
}

type WrittenTree = Pick<Sides, "tree" | "passedOver" | "unchosen">;

/**
 * Pins `target` in the project around `folder`, with a number of git processes that does not grow with it.
 * With `keptIn`, it outlasts the process in that folder, and whoever names the folder again gets the same moment.
 */
export async function pin(
  git: Git,
  folder: string,
  target: SnapshotTarget,
  signal: AbortSignal,
  keptIn?: string,
): Promise<Snapshot> {
  if (!isFolder(folder)) throw new InputError(`There is no folder ${folder}.`);
  const project = findProject(folder);
  if (!project && !isOnDisk(target)) throw new InputError(`${folder} is not in a git repository.`);
  const root = project?.root ?? realPath(folder);
  const named = (target.kind === "working" ? (target.paths ?? []) : []).map((path) =>
    resolveNamed(path, folder, root),
  );
  const origin = project && bindGit(git, root, { signal });

  const temp = await makeTempFolder("snapshot");
  try {
    const source = await SourceStore.open(
      join(keptIn ?? temp.path, "source"),
      { root, isRepository: project !== undefined, git, maxDiffedBytes: MAX_FILE_BYTES },
      signal,
    );
    const scratch = scratchRepoOf(source, temp.path, signal);
    const working = async (): Promise<WrittenTree> => {
      const isWork = (path: string): boolean => !holdsDialogue(root, path);
      const { tree, passedOver, unchosen } = await source.take(wantedBy(target, named, isWork));
      return {
        tree,
        passedOver: await Promise.all(passedOver.map((key) => explainSkipped(root, key))),
        unchosen: unchosen.filter(isWork),
      };
    };
    const headRef = ("head" in target && target.head) || "HEAD";
    const { tree, head, base, branch, ...left } = await keepOnce(
      keptIn && join(keptIn, "sides.json"),
      async (): Promise<Sides> => {
        if (!origin) return { ...(await working()), head: undefined, base: undefined, branch: undefined };
        const sides = await resolveSides(origin, target, headRef, working);
        return { ...sides, branch: await findBranch(origin, headRef) };
      },
    );
    const before = base?.commit ?? lineOf(await scratch.git(["mktree"], { input: "" }));
    const [files, changes] = await Promise.all([listTree(scratch, tree), listChanges(scratch, before, tree)]);
    let copy: TempFolder | undefined;
    let checkout: Promise<string> | undefined;
    // Apart from the scratch repository, through which git would give the unmasked files and their history.
    const makeCopy = async (): Promise<string> =>
      writeReadOnlyCopy(scratch, files, (copy = await makeTempFolder("copy")).path);
    return {
      root,
      repository: project?.id,
      id: tree,
      head,
      branch,
      base,
      before,
      files,
      changes,
      named: expandNamed(named, [...files.keys(), ...changes.map(({ path }) => path)]),
      ...left,
      read: (paths) => readContents(scratch, files, paths),
      diffs: diffReader(scratch, { before, after: tree }, files),
      checkout: () => (checkout ??= makeCopy()),
      history: async () =>
        origin && head
          ? maskSecrets(lineOf(await origin(["log", "-100", "--format=%s", head, "--"]))).split("\n")
          : [],
      scratch,
      origin,
      async [Symbol.asyncDispose]() {
        await checkout?.catch(() => undefined);
        await Promise.all([temp[Symbol.asyncDispose](), copy?.[Symbol.asyncDispose]()]);
      },
    };
  } catch (error) {
    await temp[Symbol.asyncDispose]();
    throw error;
  }
}

function isOnDisk({ kind }: SnapshotTarget): boolean {
  return kind === "working" || kind === "background";
}

/** Which of the files that git does not track belong in the snapshot. */
function wantedBy(
  target: SnapshotTarget,
  named: readonly NamedPath[],
  isWork: (path: string) => boolean,
): Selection {
  if (target.kind === "background") {
    const { text, files = [] } = target;
    return {
      named: files,
      choose: (untracked, tracked) => filesSingledOut(text, [...untracked, ...tracked]),
    };
  }
  const isCovered = (path: string): boolean => named.length === 0 || named.some((one) => covers(one, path));
  return {
    named: named.flatMap(({ path, isFile }) => (isFile ? [path] : [])),
    choose: (untracked) => untracked.filter(isCovered).filter(isWork),
  };
}

async function explainSkipped(root: string, key: Key): Promise<SkippedFile> {
  const path = toText(key);
  if (key.endsWith("/")) return { path, why: "not taken" };
  return { path, why: (await isAssetFile(onDisk(root, key))) ? "binary" : "too large" };
}

async function resolveSides(
  git: BoundGit,
  target: SnapshotTarget,
  headRef: string,
  working: () => Promise<WrittenTree>,
): Promise<Omit<Sides, "branch">> {
  const head = await findCommit(git, headRef);
  if (!head) {
    if (headRef !== "HEAD")
      throw new InputError(`The head ${headRef} is not a branch, tag or commit of this repository.`);
    return { ...(await working()), head, base: undefined };
  }
  if (isOnDisk(target)) {
    const asked = target.kind === "working" && target.base;
    const base = asked ? await findMergeBase(git, head, asked) : { ref: "HEAD", commit: head };
    return { ...(await working()), head, base };
  }
  const tree = lineOf(await git(["rev-parse", `${head}^{tree}`]));
  const committed = { tree, head, passedOver: [], unchosen: [] };
  if (target.kind === "branch") return { ...committed, base: await findMergeBase(git, head, target.base) };
  const parent = await findCommit(git, `${head}^`);
  // Where a shallow clone ends, a commit would seem to have added every file.
  if (!parent && /^tree \w+\nparent /.test(lineOf(await git(["cat-file", "commit", head])))) {
    throw new InputError(
      "This clone is too shallow to show what the last commit changed. Run: git fetch --deepen=1",
    );
  }
  return { ...committed, base: parent ? { ref: "HEAD^", commit: parent } : undefined };
}
