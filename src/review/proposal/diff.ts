import { join } from "node:path";
import { type BoundGit, fieldsOf, lineOf, type Scratch } from "../source/scratch.ts";
import type { Rewrite } from "./edits.ts";

/**
 * The diff that makes these rewrites, proved by having git apply it and arrive at the same files. It all
 * happens in an index of the scratch repository. `tree` holds the files as they were; without one, they stand alone.
 */
export async function provenDiff(
  scratch: Scratch,
  tree: string | undefined,
  rewrites: readonly Rewrite[],
): Promise<{ diff: string } | { problem: string }> {
  const env = { GIT_INDEX_FILE: join(scratch.folder, "proposal-index"), GIT_LITERAL_PATHSPECS: "1" };
  const git: BoundGit = (args, options) => scratch.git(args, { ...options, env });

  await git(["read-tree", tree ?? "--empty"]);
  const before = tree ?? (await writeSide(git, rewrites, "before"));
  const after = await writeSide(git, rewrites, "after");
  const touched = fieldsOf(await git(["diff-tree", "-r", "-z", "--name-only", before, after]));
  const asked = new Set(rewrites.map(({ path }) => path));
  if (touched.length !== asked.size || !touched.every((path) => asked.has(path)))
    return { problem: "Git refuses one of these paths, or two of them clash." };

  const diff = (await git(["diff-tree", "-r", "--patch", "--text", before, after])).stdout.toString();
  await git(["read-tree", before]);
  await git(["apply", "--cached", "--whitespace=nowarn", "-"], { input: diff, allow: [1, 128] });
  return lineOf(await git(["write-tree"])) === after
    ? { diff }
    : { problem: "The patch does not apply to the pinned source." };
}

/** Puts one side of each rewrite in the index, keeping files' modes, and gives the tree. */
async function writeSide(
  git: BoundGit,
  rewrites: readonly Rewrite[],
  side: "before" | "after",
): Promise<string> {
  const staged = fieldsOf(
    await git(["ls-files", "--stage", "-z", "--", ...rewrites.map(({ path }) => path)]),
  );
  const modes = new Map(staged.map((line) => [line.slice(line.indexOf("\t") + 1), line.slice(0, 6)]));
  let entries = "";
  for (const { path, [side]: text } of rewrites) {
    const id = lineOf(await git(["hash-object", "-w", "--no-filters", "--stdin"], { input: text ?? "" }));
    entries += `${text === null ? "0" : (modes.get(path) ?? "100644")} ${id}\t${path}\0`;
  }
  await git(["update-index", "-z", "--index-info"], { input: entries });
  return lineOf(await git(["write-tree"]));
}
