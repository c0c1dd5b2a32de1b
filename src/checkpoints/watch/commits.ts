import type { LoggedAction } from "../../snapshots/action-log.ts";
import type { Span } from "../../snapshots/changes.ts";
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
  const made = entries.flatMap((entry, at) => {
    const [, commit, seconds] = MADE.exec(entry) ?? [];
    return commit ? { commit, at, time: Number(seconds) * 1000 } : [];
  });
  const startOf = ({ time }: LoggedAction): number => time - (time % 1000);

  // Git logs whole seconds, so for a command's first one, its snapshots say where HEAD was when it began.
  const close = commands.filter(
    (command) => made.some(({ time }) => time === startOf(command)) && snapshots.has(command.before),
  );
  const spans: Span[] = [];
  for (const { before: from, end } of close)
    spans.push({ from, to: end?.after ?? (await snapshots.retake(from, signal)).key });
  const changes = await snapshots.findChanges(spans, signal);
  const wasThereBefore = (command: LoggedAction, at: number): boolean => {
    const found = changes[close.indexOf(command)];
    if (!found) return false;
    const moved = found.repositories.find(({ path }) => path === root);
    const head = moved?.before?.head;
    return !moved || (!!head && entries.slice(0, at + 1).some((later) => later.startsWith(head)));
  };

  const own = made.filter(({ time, at }) =>
    commands.some(
      (command) =>
        time <= (command.end?.time ?? Infinity) &&
        (time === startOf(command) ? !wasThereBefore(command, at) : time > startOf(command)),
    ),
  );
  return own.map(({ commit }) => commit).toReversed();
}
