import type { ChangeDeps } from "./turn-changes.ts";

const LOOKED_AT = 30;
/** A rebase, a merge or a checkout also moves HEAD, and makes no new work. */
const MADE = /^(\w+) HEAD@\{(\d+)\} commit(?: \((?:initial|amend)\))?: /;

/** The commits that git logged while one of the session's commands ran in `root`, earliest first. */
export async function findOwnCommits(
  { snapshots, git, signal }: ChangeDeps,
  root: string,
  { session, since }: { session: string; since: number },
): Promise<string[]> {
  const commands = snapshots
    .logOf(root)
    .read()
    .filter((action) => action.session === session && action.time >= since && !action.only)
    .filter(({ held, end }) => !held || end);
  if (commands.length === 0) return [];
  const format = ["--no-show-signature", "--date=unix", "--format=%H %gd %gs"];
  const { stdout } = await git(root, ["log", "--walk-reflogs", `-${LOOKED_AT}`, ...format, "HEAD", "--"], {
    signal,
    unfiltered: true,
    // As in a repository with no commit.
    allow: [128],
  });
  return stdout
    .toString()
    .split("\n")
    .flatMap((line) => {
      const [, commit, seconds] = MADE.exec(line) ?? [];
      const isDuring = commands.some(
        ({ time, end }) =>
          Math.floor(time / 1000) <= Number(seconds) && Number(seconds) * 1000 <= (end?.time ?? Infinity),
      );
      return commit && isDuring ? commit : [];
    })
    .toReversed();
}
