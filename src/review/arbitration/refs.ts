import { InputError, ignoreInputError } from "../../errors.ts";
import { lineOf } from "../source/scratch.ts";
import type { Snapshot } from "../source/snapshot.ts";

const RETAINED = "refs/paranoia/arbitrate/";

const IDENTITY = {
  GIT_AUTHOR_NAME: "Backsight",
  GIT_AUTHOR_EMAIL: "backsight@localhost",
  GIT_COMMITTER_NAME: "Backsight",
  GIT_COMMITTER_EMAIL: "backsight@localhost",
};

/** Keeps the snapshot as a commit under a new ref, and names the ref. No other review writes to the user's repository. */
export async function retainSnapshot({ origin, scratch, id, head, root }: Snapshot): Promise<string> {
  if (!origin) throw new InputError(`retain_snapshot needs a git repository, and ${root} is not in one.`);
  // `--local` leaves out all that the scratch repository only borrows.
  const pack = await scratch.git(["pack-objects", "--quiet", "--revs", "--local", "--stdout"], {
    input: `${id}\n`,
  });
  await origin(["unpack-objects", "-q"], { input: pack.stdout });
  const parent = head ? ["-p", head] : [];
  const commit = lineOf(
    await origin(["commit-tree", "--no-gpg-sign", ...parent, "-m", "Snapshot for arbitration", id], {
      env: IDENTITY,
    }),
  );
  const ref = `${RETAINED}${new Date().toISOString().replaceAll(/[-:.]/g, "")}-${crypto.randomUUID().slice(0, 8)}`;
  await origin(["update-ref", ref, commit, ""], { env: IDENTITY });
  return ref;
}

/** Where HEAD and every ref but our own point. Nothing outside git, or if the repository has become unreadable. */
export async function listRefs({ origin }: Snapshot): Promise<string | undefined> {
  const listing = await origin?.(["show-ref", "--head"], { allow: [1] }).catch(ignoreInputError);
  const isOthers = (line: string): boolean => !line.includes(` ${RETAINED}`);
  return listing && lineOf(listing).split("\n").filter(isOthers).join("\n");
}
