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
  const entries = stdout.toString().split("\n");
  const own = new Set<string>();
  for (const { time, end, before: from } of commands) {
    const start = Math.floor(time / 1000);
    for (const [at, entry] of entries.entries()) {
      const [, commit, seconds] = MADE.exec(entry) ?? [];
      if (!commit || Number(seconds) < start || Number(seconds) * 1000 > (end?.time ?? Infinity)) continue;
      // Git logs whole seconds, so for the command's first one, its snapshots say where HEAD was when it began.
      if (Number(seconds) === start && snapshots.has(from)) {
        const to = end?.after ?? (await snapshots.retake(from, signal)).key;
        const [changes] = await snapshots.findChanges([{ from, to }], signal);
        const moved = changes?.repositories.find(({ path }) => path === root);
        const head = moved?.before?.head;
        if (!moved || (head && entries.slice(0, at + 1).some((later) => later.startsWith(head)))) continue;
      }
      own.add(entry);
    }
  }
  return entries.flatMap((entry) => (own.has(entry) ? (MADE.exec(entry)?.[1] ?? []) : [])).toReversed();
}
