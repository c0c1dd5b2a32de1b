// What the watchdog does at each of a session's events.
import { resolve } from "node:path";
import { findDeliveries } from "../../checkpoints/checks/deliveries.ts";
import { findOwnCommits } from "../../checkpoints/watch/commits.ts";
import {
  countToday,
  hasPass,
  notePass,
  readUnsettled,
  readUnsettledCommits,
  type WatchPass,
} from "../../checkpoints/watch/rows.ts";
import {
  COMMIT_FIRST,
  evidenceOf,
  type Raised,
  stillReviewing,
  tellAgent,
} from "../../checkpoints/watch/wording.ts";
import { withDeadline } from "../../deadline.ts";
import { messageOf } from "../../errors.ts";
import { findProject } from "../../git/project.ts";
import type { AfterEvent, PromptEvent } from "../../harnesses/harness.ts";
import { log } from "../../log.ts";
import { findMemory } from "../../memory/rows.ts";
import type { LiveSession } from "../../session/session.ts";
import { type Plan, planOf } from "../../shell/action.ts";
import { isReadOnly } from "../../shell/read-only.ts";
import { type Assessment, joined, type Signal } from "../hooks/assessment.ts";
import { noticeOf } from "../hooks/notices.ts";
import type { Call } from "../tool.ts";
import { awaitPasses, changeDeps, LOCK_WAIT, startPass, takeDue } from "./passes.ts";
import type { EndedTurn } from "./turn.ts";

const NOTHING: Assessment = { signals: [] };
const NOT_READ = "The watchdog could not read some of this session's work. backsight log says why.";
/** Each event's work, apart from waiting for a model. */
const WORK_MS = { prompt: 2500, after: 2500, stop: 8000 };
/** A review that has taken longer than this no longer holds a push. */
const PUSH_WAIT_MS = 120_000;

/** Starts the review of any commit that was just made, and brings what has come in since the last event. */
export function atEvent(
  event: PromptEvent | AfterEvent,
  session: LiveSession,
  outer: Call,
): Promise<Assessment> {
  return guarded(WORK_MS[event.type], outer, async (call) => {
    if (event.type === "after") await reviewCommits(rootsOf(event, call), session, call);
    return event.agentId ? NOTHING : bringNews(session, call, { waitMs: 0, moment: "later" });
  });
}

/** `mayContinue` is false once the turn has been continued, and any objection then waits for the next event. */
export function atStop(
  turn: EndedTurn,
  mayContinue: boolean,
  session: LiveSession,
  outer: Call,
): Promise<Assessment> {
  const { BACKSIGHT_OBSERVE: observing, BACKSIGHT_WATCH_WAIT_SECONDS: seconds } = outer.settings;
  const waitMs = mayContinue && !observing ? seconds * 1000 : 0;
  return guarded(WORK_MS.stop + waitMs, outer, async (call) => {
    const { noteChanges, watchTurn } = await import("./turn.ts");
    await noteChanges(turn, call);
    await watchTurn(turn, call);
    await reviewCommits([turn.cwd], session, call);
    return bringNews(session, call, { waitMs, moment: mayContinue ? "stop" : undefined });
  });
}

/** Holds a push for the reviews of its commits, and once for what they found. `ms` is the time that the hook has left. */
export function beforePush(
  { plan, cwd, ms }: { plan: Plan; cwd: string; ms: number },
  session: LiveSession,
  outer: Call,
): Promise<Assessment> {
  const deliveries = findDeliveries([...plan.commands.keys()], cwd);
  const push = deliveries.findLast(({ milestone }) => milestone === "push");
  if (!push) return Promise.resolve(NOTHING);
  const { root } = push;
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
    const read = (): Promise<WatchPass[]> => store.read((db) => readUnsettledCommits(db, root), LOCK_WAIT);
    const recent = (pass: WatchPass): boolean =>
      pass.state === "running" && Date.now() - pass.time < PUSH_WAIT_MS;
    await awaitPasses((await read()).filter(recent), observing ? 0 : ms, call);
    const passes = await read();
    const raised = await takeDue(passes, call);
    if (raised.length > 0)
      return { signals: noted(raised, call), alarm: { hold: { reason: tellAgent(raised, "push") } } };
    return passes.some(recent) && !observing ? hold(stillReviewing(passes.filter(recent))) : NOTHING;
  });
}

function hasAllowance({ runtime, settings }: Call): Promise<boolean> {
  return runtime.store.read((db) => countToday(db, "commit") < settings.BACKSIGHT_WATCH_PER_DAY, LOCK_WAIT);
}

/** Whatever goes wrong here must not cost the event its other advice. */
async function guarded(
  ms: number,
  call: Call,
  work: (call: Call) => Promise<Assessment>,
): Promise<Assessment> {
  try {
    return await withDeadline(ms, call.signal, (signal) => work({ ...call, signal }));
  } catch (error) {
    call.signal.throwIfAborted();
    log.warn(`The watchdog could not run. ${messageOf(error)}`);
    return { signals: [], failOpen: true };
  }
}

/** The folders in which these calls ran something that may have made a commit. */
function rootsOf({ calls, cwd }: AfterEvent, { runtime }: Call): string[] {
  const folder = resolve(runtime.cwd, cwd ?? "");
  return calls.flatMap(({ action, result }) => {
    const plan = planOf(action);
    if (action.command === undefined || result.status === "denied" || isReadOnly(action, plan)) return [];
    return [folder, ...findDeliveries([...plan.commands.keys()], folder).map(({ root }) => root)];
  });
}

async function reviewCommits(
  folders: readonly string[],
  { journal, speaker }: LiveSession,
  call: Call,
): Promise<void> {
  if (folders.length === 0 || !call.settings.BACKSIGHT_WATCH?.includes("commit")) return;
  const { session } = speaker;
  const since = (await journal.turnOf(session)) ?? 0;
  for (const root of new Set(folders.flatMap((folder) => findProject(folder)?.root ?? []))) {
    for (const commit of await findOwnCommits(changeDeps(call), root, { session, since })) {
      if (!(await call.runtime.store.read((db) => hasPass(db, session, commit), LOCK_WAIT)))
        await startPass({ session, kind: "commit", subject: commit, root }, call);
    }
  }
}

/** With no `moment`, the agent is told nothing now. */
async function bringNews(
  session: LiveSession,
  call: Call,
  { waitMs, moment }: { waitMs: number; moment: "stop" | "later" | undefined },
): Promise<Assessment> {
  const { store } = call.runtime;
  const read = (): Promise<WatchPass[]> =>
    store.read((db) => readUnsettled(db, session.speaker.session), LOCK_WAIT);
  const open = await read();
  if (open.length === 0) return NOTHING;
  const failed = await awaitPasses(open, waitMs, call);
  const passes = await read();
  const notice = call.settings.BACKSIGHT_OBSERVE
    ? undefined
    : joined(await noticeOf(failed ? [NOT_READ] : [], session), ...(await takeProposals(passes, call)));
  const raised = moment ? await takeDue(passes, call) : [];
  const alarm = moment && raised.length > 0 ? { tell: tellAgent(raised, moment) } : undefined;
  return { signals: noted(raised, call), alarm, notice, failOpen: failed };
}

async function takeProposals(passes: readonly WatchPass[], { runtime }: Call): Promise<string[]> {
  if (!passes.some(({ proposal }) => proposal)) return [];
  const { describeProposal } = await import("../proposals.ts");
  return runtime.store.write(
    (db) =>
      passes.flatMap(({ id, proposal }) => {
        const memory = proposal && notePass(db, id, "proposal", null) && findMemory(db, proposal);
        return memory ? describeProposal(memory) : [];
      }),
    LOCK_WAIT,
  );
}

/** Their signals. The call's record gets their evidence too. */
function noted(raised: readonly Raised[], call: Call): Signal[] {
  if (raised.length > 0)
    call.note({ reason: raised.map(({ objection }) => evidenceOf(objection)).join(" ") });
  return raised.map(({ objection, memory }) => ({
    kind: memory
      ? "preference_violation"
      : objection.kind === "contradiction"
        ? "self_contradiction"
        : "objection",
    evidence: evidenceOf(objection, memory),
  }));
}
