import { untilAborted } from "../../deadline.ts";
import { asFailure, Failure, messageOf } from "../../errors.ts";
import type { JobEnding } from "../../jobs/job.ts";
import type { Claim } from "../../jobs/jobs.ts";
import { log } from "../../log.ts";
import type { Origin } from "../call.ts";
import type { Runtime } from "../runtime.ts";
import { snapshotsOf } from "../snapshots.ts";

const POLL_MS = 200;
/** How long work that was told to stop may take over it. */
const GRACE_MS = 5000;

/** What a job's work came to. */
export type Outcome = { ok: true; result: unknown } | { ok: false; failure: Failure };

/**
 * Does a claimed job's work under its deadline, stores its spend and progress as they come, and ends it.
 * If `origin.signal` aborts, it is left unended, which makes it interrupted.
 */
export async function runJob<T extends Outcome>(
  claim: Claim,
  runtime: Runtime,
  origin: Origin,
  work: (origin: Origin) => Promise<T>,
): Promise<T | (Outcome & { ok: false })> {
  const { job } = claim;
  const stop = new AbortController();
  const giveUp = new AbortController();
  let grace: NodeJS.Timeout | undefined;
  stop.signal.addEventListener("abort", () => {
    grace = setTimeout(() => giveUp.abort(stop.signal.reason), GRACE_MS);
  });
  const leave = (): void => stop.abort(origin.signal.reason);
  if (origin.signal.aborted) leave();
  origin.signal.addEventListener("abort", leave);
  const late = new Failure("timeout", `The job did not end in ${Math.round(job.timeoutMs / 1000)} s.`);
  const deadline = setTimeout(() => stop.abort(late), job.timeoutMs);

  let writes: Promise<unknown> = Promise.resolve();
  const inTurn = (write: () => Promise<unknown>): void => {
    writes = writes.then(write).catch((error: unknown) => log.warn(`Job ${job.id}: ${messageOf(error)}`));
  };
  const poll = setInterval(inTurn, POLL_MS, async () => (await claim.isCancelled()) && stop.abort());

  let outcome: T | (Outcome & { ok: false });
  try {
    using _ = job.snapshot ? snapshotsOf(runtime).hold(job.snapshot, job.timeoutMs + GRACE_MS) : undefined;
    const working = work({
      ...origin,
      signal: stop.signal,
      keptIn: claim.folder,
      onSend: () => inTurn(() => claim.markUnderWay()),
      progress(message) {
        origin.progress?.(message);
        inTurn(() => claim.report(message));
      },
      onPass(pass, record) {
        runtime.recordSoFar(record);
        inTurn(() => claim.charge(pass));
      },
    });
    outcome = await untilAborted(working, giveUp.signal);
  } catch (error) {
    outcome = { ok: false, failure: asFailure(error) };
  } finally {
    clearInterval(poll);
    for (const timer of [deadline, grace]) clearTimeout(timer);
    origin.signal.removeEventListener("abort", leave);
  }
  if (outcome.ok || !origin.signal.aborted) inTurn(() => claim.end(endingOf(outcome)));
  await writes;
  return outcome;
}

function endingOf(outcome: Outcome): JobEnding {
  if (outcome.ok) return { state: "done", result: outcome.result };
  const { kind, message } = outcome.failure;
  return kind === "cancelled" ? { state: "cancelled" } : { state: "failed", failure: { kind, message } };
}
