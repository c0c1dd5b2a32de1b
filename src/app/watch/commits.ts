// The agent's commits are reviewed as it makes them, and its push waits for what is found.
import { resolve } from "node:path";
import { findDeliveries } from "../../checkpoints/checks/deliveries.ts";
import { findOwnCommits } from "../../checkpoints/watch/commits.ts";
import { countToday, hasPass, readUnsettledCommits, type WatchPass } from "../../checkpoints/watch/rows.ts";
import { COMMIT_FIRST, stillReviewing, tellAgent } from "../../checkpoints/watch/wording.ts";
import { findProject } from "../../git/project.ts";
import type { AfterEvent } from "../../harnesses/harness.ts";
import { uniqueBy } from "../../lists.ts";
import type { LiveSession } from "../../session/session.ts";
import { type Plan, planOf } from "../../shell/action.ts";
import { isReadOnly } from "../../shell/read-only.ts";
import type { Assessment } from "../hooks/assessment.ts";
import type { Call } from "../tool.ts";
import { guarded, NOTHING, noteRaised } from "./assessment.ts";
import { awaitPasses, changeDeps, LOCK_WAIT, startPass, takeDue } from "./passes.ts";

/** A review that has taken longer than this no longer holds a push. */
const HOLDS_PUSH_MS = 120_000;

/** The folders in which these calls ran something that may have made a commit. */
export function foldersToCheck({ calls, cwd }: AfterEvent, { runtime }: Call): string[] {
  const folder = resolve(runtime.cwd, cwd ?? "");
  return calls.flatMap(({ action, result }) => {
    const plan = planOf(action);
    if (action.command === undefined || result.status === "denied" || isReadOnly(action, plan)) return [];
    return [folder, ...findDeliveries([...plan.commands.keys()], folder).map(({ root }) => root)];
  });
}

export async function reviewCommits(
  folders: readonly string[],
  { journal, speaker }: LiveSession,
  call: Call,
): Promise<void> {
  if (folders.length === 0 || !call.settings.BACKSIGHT_WATCH?.includes("commit")) return;
  const { session } = speaker;
  const since = (await journal.turnOf(session)) ?? 0;
  const projects = folders.flatMap((folder) => findProject(folder) ?? []);
  for (const { root, id: repository } of uniqueBy(projects, ({ root }) => root)) {
    for (const commit of await findOwnCommits(changeDeps(call), root, { session, since })) {
      if (!(await call.runtime.store.read((db) => hasPass(db, session, commit), LOCK_WAIT)))
        await startPass({ session, kind: "commit", subject: commit, root, repository }, call);
    }
  }
}

/** Holds a push for the reviews of its commits, and once for what they found. `ms` is the time that the hook has left. */
export function beforePush(
  { plan, cwd, ms }: { plan: Plan; cwd: string; ms: number },
  session: LiveSession,
  outer: Call,
): Promise<Assessment> {
  const deliveries = findDeliveries([...plan.commands.keys()], cwd);
  const push = deliveries.findLast(({ milestone }) => milestone === "push");
  const project = push && findProject(push.root);
  if (!project) return Promise.resolve(NOTHING);
  const { root } = project;
  const hold = (reason: string): Assessment => ({
    signals: [{ kind: "unchecked_work", evidence: reason }],
    alarm: { hold: { reason } },
  });
  const earlier = deliveries.slice(0, deliveries.indexOf(push));
  return guarded(ms + 1500, outer, async (call) => {
    const { store } = call.runtime;
    const observing = call.settings.BACKSIGHT_OBSERVE;
    if (earlier.some((one) => one.milestone === "commit" && one.root === root) && !observing)
      return (await hasAllowance(call)) ? hold(COMMIT_FIRST) : NOTHING;
    await reviewCommits([root], session, call);
    const read = (): Promise<WatchPass[]> =>
      store.read((db) => readUnsettledCommits(db, project, session.speaker.session), LOCK_WAIT);
    const recent = (pass: WatchPass): boolean =>
      pass.state === "running" && Date.now() - pass.time < HOLDS_PUSH_MS;
    await awaitPasses((await read()).filter(recent), () => (observing ? 0 : ms), call);
    const passes = await read();
    const raised = await takeDue(passes, call);
    if (raised.length > 0)
      return { signals: noteRaised(raised, call), alarm: { hold: { reason: tellAgent(raised, "push") } } };
    return passes.some(recent) && !observing ? hold(stillReviewing(passes.filter(recent))) : NOTHING;
  });
}

function hasAllowance({ runtime, settings }: Call): Promise<boolean> {
  return runtime.store.read((db) => countToday(db, "commit") < settings.BACKSIGHT_WATCH_PER_DAY, LOCK_WAIT);
}
