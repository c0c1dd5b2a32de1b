import { InputError } from "../../errors.ts";
import { asLines } from "../../snapshots/keys.ts";
import { splitObjects } from "../../snapshots/store.ts";
import { fieldsOf, type ScratchRepo } from "./scratch.ts";

export interface TreeEntry {
  kind: "file" | "symlink" | "submodule";
  id: string;
  bytes: number;
}

export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted" | "renamed";
  /** The old path of a renamed file. */
  from?: string;
  /** The old and new object ids, as in a patch's `index` line. */
  ids: string;
}

const KINDS: Record<string, TreeEntry["kind"]> = { "120000": "symlink", "160000": "submodule" };
const STATUSES: Record<string, FileChange["status"]> = { A: "added", D: "deleted", R: "renamed" };

/** A partial clone may lack some contents, which is an error unless `partial` is set. */
export async function listTree(
  { git }: ScratchRepo,
  tree: string,
  partial = false,
): Promise<Map<string, TreeEntry>> {
  const files = new Map<string, TreeEntry>();
  for (const line of fieldsOf(await git(["ls-tree", "-r", "-z", "--long", tree]))) {
    const tab = line.indexOf("\t");
    const [mode = "", , id = "", size = ""] = line.slice(0, tab).split(/ +/);
    const path = line.slice(tab + 1);
    if (size === "BAD" && !partial)
      throw new InputError(`This clone lacks the content of ${path}. Fetch it, or check it out.`);
    files.set(path, { kind: KINDS[mode] ?? "file", id, bytes: Number(size) || 0 });
  }
  return files;
}

export async function listChanges({ git }: ScratchRepo, from: string, to: string): Promise<FileChange[]> {
  const fields = fieldsOf(await git(["diff-tree", "-r", "-z", "--raw", "--find-renames", from, to]));
  const changes: FileChange[] = [];
  for (let at = 0; at < fields.length; ) {
    const [, , before, after, code = ""] = (fields[at++] ?? "").split(" ");
    const status = STATUSES[code.charAt(0)] ?? "modified";
    const old = status === "renamed" ? { from: fields[at++] ?? "" } : {};
    changes.push({ path: fields[at++] ?? "", status, ...old, ids: `${before}..${after}` });
  }
  return changes;
}

export async function readBlobs({ git }: ScratchRepo, ids: readonly string[]): Promise<Map<string, Buffer>> {
  if (ids.length === 0) return new Map();
  const { stdout } = await git(["cat-file", "--batch"], { input: asLines(ids) });
  const blobs = splitObjects(stdout);
  return new Map(
    ids.map((id, at) => {
      const blob = blobs[at];
      if (!blob) throw new InputError(`This clone lacks the object ${id}. Fetch it.`);
      return [id, blob];
    }),
  );
}
