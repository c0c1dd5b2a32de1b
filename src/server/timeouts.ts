/** Time limits are set in whole minutes or half minutes. */
const ROUND_MS = 30_000;
const SLACK_MS = 750;

/**
 * The protocol has one notice for a timeout and for a user's cancellation. Most clients say which in its reason.
 * Codex does not, but a timer runs out after a round time, and a person seldom does.
 */
export function isTimeout(reason: unknown, elapsedMs: number): boolean {
  if (typeof reason !== "string") return false;
  const round = Math.max(1, Math.round(elapsedMs / ROUND_MS)) * ROUND_MS;
  return /time[ds]?[ _-]?out/i.test(reason) || Math.abs(elapsedMs - round) <= SLACK_MS;
}
