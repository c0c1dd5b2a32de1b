// What the watchdog does at each of a session's events.
import { notePass, readUnsettled, type WatchPass } from "../../checkpoints/watch/rows.ts";
import { tellAgent } from "../../checkpoints/watch/wording.ts";
import { messageOf } from "../../errors.ts";
import type { AfterEvent, PromptEvent } from "../../harnesses/harness.ts";
import { TIMEOUT_SECONDS } from "../../harnesses/hook-entries.ts";
import { log } from "../../log.ts";
import { findMemory } from "../../memory/rows.ts";
import type { LiveSession } from "../../session/session.ts";
import { whyUnwatched } from "../../settings/sections/hooks.ts";
import { type Assessment, joined } from "../hooks/assessment.ts";
import { noticeOf } from "../hooks/notices.ts";
import type { Call } from "../tool.ts";
import { guarded, NOTHING, noteRaised } from "./assessment.ts";
import { foldersToCheck, reviewCommits } from "./commits.ts";
import { awaitPasses, LOCK_WAIT, takeDue } from "./passes.ts";
import type { EndedTurn } from "./turn.ts";

const NOT_READ = "The watchdog could not read some of this session's work. backsight log says why.";
/** Each event's work, apart from waiting for a model. */
const WORK_MS = { prompt: 2500, after: 2500, stop: 8000 };
/** For the hook's process to start, and for a last wait on a lock. */
const SPARE_MS = 1500;

/** An answer that comes after the hook's timeout is thrown away, with all else that the event found. */
function msLeft(type: keyof typeof WORK_MS, arrived: number): number {
  return TIMEOUT_SECONDS[type] * 1000 - SPARE_MS - (performance.now() - arrived);
}

/** Starts the review of any commit that was just made, and brings what has come in since the last event. */
export function atEvent(
  event: PromptEvent | AfterEvent,
  session: LiveSession,
  outer: Call,
  arrived: number,
): Promise<Assessment> {
  return guarded(Math.min(WORK_MS[event.type], msLeft(event.type, arrived)), outer, async (call) => {
    if (event.type === "after") await reviewCommits(foldersToCheck(event, call), session, call);
    return event.agentId ? NOTHING : bringNews(session, call, { moment: "later" });
  });
}

/** `mayContinue` is false once the turn has been continued, and any objection then waits for the next event. */
export async function atStop(
  turn: EndedTurn,
  mayContinue: boolean,
  session: LiveSession,
  outer: Call,
  arrived: number,
): Promise<Assessment> {
  const why = whyUnwatched(outer.settings);
  if (why) return { signals: [], notice: await noticeOf([why], session) };
  const { BACKSIGHT_OBSERVE: observing, BACKSIGHT_WATCH_WAIT_SECONDS: seconds } = outer.settings;
  const ms = Math.min(
    WORK_MS.stop + (mayContinue && !observing ? seconds * 1000 : 0),
    msLeft("stop", arrived),
  );
  const waitMs = Math.max(0, ms - WORK_MS.stop);
  return guarded(ms, outer, async (call) => {
    const { noteChanges, watchTurn } = await import("./turn.ts");
    await noteChanges(turn, call);
    await watchTurn(turn, call);
    await reviewCommits([turn.cwd], session, call);
    return bringNews(session, call, { waitMs, since: turn.since, moment: mayContinue ? "stop" : undefined });
  });
}

interface Occasion {
  /** With none, the agent is told nothing now. */
  moment: "stop" | "later" | undefined;
  /** How long to wait for the passes that began `since`. An older one has had its wait. */
  waitMs?: number;
  since?: number;
}

async function bringNews(
  session: LiveSession,
  call: Call,
  { moment, waitMs = 0, since = 0 }: Occasion,
): Promise<Assessment> {
  const { store } = call.runtime;
  const read = (): Promise<WatchPass[]> =>
    store.read((db) => readUnsettled(db, session.speaker.session), LOCK_WAIT);
  const open = await read();
  if (open.length === 0) return NOTHING;
  const failed = await awaitPasses(open, ({ time }) => (time >= since ? waitMs : 0), call);
  const passes = await read();
  const raised = moment ? await takeDue(passes, call) : [];
  // What has been taken is lost unless it is answered, so nothing after this may throw.
  const notice = call.settings.BACKSIGHT_OBSERVE
    ? undefined
    : await takeNotices(passes, failed, session, call).catch((error: unknown) => {
        log.warn(messageOf(error));
        return undefined;
      });
  const alarm = moment && raised.length > 0 ? { tell: tellAgent(raised, moment) } : undefined;
  return { signals: noteRaised(raised, call), alarm, notice, failOpen: failed };
}

async function takeNotices(
  passes: readonly WatchPass[],
  failed: boolean,
  session: LiveSession,
  { runtime }: Call,
): Promise<string | undefined> {
  const outage = await noticeOf(failed ? [NOT_READ] : [], session);
  if (!passes.some(({ proposal }) => proposal)) return outage;
  const { describeProposal } = await import("../proposals.ts");
  const proposals = await runtime.store.write(
    (db) =>
      passes.flatMap(({ id, proposal }) => {
        const memory = proposal && notePass(db, id, "proposal", null) && findMemory(db, proposal);
        return memory ? describeProposal(memory) : [];
      }),
    LOCK_WAIT,
  );
  return joined(outage, ...proposals);
}
