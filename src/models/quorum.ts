import { Failure } from "../errors.ts";
import type { Answer, Reply } from "./panel.ts";

/** The answers, with their seats. If fewer than `needed` passes finished, fails with the commonest class. */
export function quorum<T>(replies: readonly Reply<T>[], needed: number): (Answer<T> & { seat: number })[] {
  const answers = replies.flatMap((reply, seat) => (reply.ok ? [{ ...reply, seat }] : []));
  const failures = replies.flatMap((reply) => (reply.ok ? [] : [reply.failure]));
  const alike = ({ kind }: Failure): number => failures.filter((other) => other.kind === kind).length;
  const [commonest] = failures.toSorted((a, b) => alike(b) - alike(a));
  if (answers.length >= needed || !commonest) return answers;
  if (replies.length === 1) throw commonest;
  const tally = `${answers.length} of ${replies.length} passes finished; ${needed} must.`;
  throw new Failure(commonest.kind, `${commonest.message} (${tally})`, { cause: commonest });
}

/** A panel stands only if at least half of its passes finished. */
export function quorumOf(passes: number): number {
  return Math.ceil(passes / 2);
}

/** What a result must say of itself if `models`, one for each vote, are all the same. */
export function oneModelCaveat(models: readonly string[]): string | undefined {
  if (models.length < 2 || new Set(models).size > 1) return undefined;
  return `One model, ${models[0]}, cast every vote. They share its blind spots, so their agreement is not independent confirmation.`;
}
