// What git can tell of the project that a clone belongs to.
import { join } from "node:path";
import { type RemoteDeps, readRemote } from "../../git/remote.ts";
import { isFile } from "../../paths.ts";
import type { Checkout } from "./checkouts.ts";
import { parseName } from "./name.ts";

const ROOT_CHARS = 12;
const MOST_HOPS = 5;

export interface Evidence extends Pick<Checkout, "tip" | "roots"> {
  /** Empty if it has none. */
  remote: string;
  /** The git folder of the checkout on this machine that it was cloned from. */
  source: string | undefined;
}

/** `known` is what was learned the last time, which saves walking a long history again. */
export async function readEvidence(
  folder: string,
  known: Checkout | undefined,
  deps: RemoteDeps,
): Promise<Evidence> {
  const [own, tip] = await Promise.all([readRemote(folder, deps), readTip(folder, deps)]);
  let last = own;
  let source: string | undefined;
  for (let hop = 0; last?.kind === "checkout" && hop < MOST_HOPS; hop++) {
    source = last.folder;
    last = await readRemote(source, deps);
  }
  // A drive that is not mounted today changes nothing.
  const earlier = last?.kind === "missing" && known ? parseName(known.project).remote : "";
  const remote = last?.kind === "address" ? last.address : earlier;

  async function rootsOf(...revisions: string[]): Promise<string[]> {
    const query = ["rev-list", "--max-parents=0", "--ignore-missing", ...revisions, "--"];
    const { stdout } = await deps.git(folder, query, { signal: deps.signal });
    return (stdout.toString().match(/\w+/g) ?? []).map((id) => id.slice(0, ROOT_CHARS));
  }

  async function readRoots(): Promise<string[]> {
    if (remote && isFile(join(folder, "shallow"))) return known?.roots ?? [];
    const isSameRemote = known && parseName(known.project).remote === remote;
    if (isSameRemote && known.roots.length > 0 && (await rootsOf(tip, `^${known.tip}`)).length === 0)
      return known.roots;
    // What the remote has is what every other clone has.
    const fetched = own ? await rootsOf(`--remotes=${own.name}`) : [];
    return [
      ...new Set([...(await rootsOf(tip, "--branches")).filter((id) => !fetched.includes(id)), ...fetched]),
    ];
  }

  return { remote, source, tip, roots: tip ? await readRoots() : [] };
}

/** The commit that is checked out or, on a branch with none yet, any other. Empty if there is none at all. */
export async function readTip(folder: string, { git, signal }: RemoteDeps): Promise<string> {
  for (const revision of ["HEAD", "--all"]) {
    const { stdout } = await git(folder, ["rev-list", "-1", "--ignore-missing", revision, "--"], { signal });
    if (stdout.length > 0) return stdout.toString().trim();
  }
  return "";
}

export async function hasCommit(
  folder: string,
  commit: string,
  { git, signal }: RemoteDeps,
): Promise<boolean> {
  const query = ["rev-parse", "--quiet", "--verify", `${commit}^{commit}`];
  return (await git(folder, query, { signal, allow: [1, 128] })).code === 0;
}
