import { InputError } from "../../errors.ts";
import type { Git } from "../../git/git.ts";
import { findBase, type WorkRange } from "../source/base-settings.ts";
import { buildPacket, type Packet } from "../source/packet.ts";
import { couldMatter, type SkippedFile } from "../source/skipped.ts";
import { pin, type Snapshot } from "../source/snapshot.ts";
import { RUBRIC } from "./root-files.ts";

export interface ScopeOptions {
  paths: readonly string[];
  base?: string | undefined;
  full?: boolean | undefined;
  audit?: boolean | undefined;
}

export interface OpinionScope {
  snapshot: Snapshot;
  what: string;
  subjects: string[];
  whole: boolean;
}

const MAX_PARTS = 12;

/** What was asked for; else uncommitted changes; else the last commit; else everything. The caller disposes of it. */
export async function pinScope(
  git: Git,
  folder: string,
  wanted: ScopeOptions,
  report: string,
  signal: AbortSignal,
): Promise<OpinionScope> {
  // The dialogue itself is never under review, or no tree would be clean after the first one.
  const reviewable = (paths: Iterable<string>): string[] =>
    [...paths].filter((path) => path !== report && path !== RUBRIC);
  const changed = ({ changes }: Snapshot): string[] => reviewable(changes.map(({ path }) => path));
  const { paths, base, full = false, audit = false } = wanted;
  if (audit && base) throw new InputError("An audit reads whole files, so it takes no base.");
  const snapshot = await pin(git, folder, { kind: "working", base, paths }, signal);
  if (paths.length > 0) {
    const named = new Set(reviewable(snapshot.named));
    const subjects = base && !full ? changed(snapshot).filter((path) => named.has(path)) : [...named];
    return { snapshot, what: "the named paths", subjects, whole: full || audit };
  }
  const everything = {
    snapshot,
    what: "the whole project",
    subjects: reviewable(snapshot.files.keys()),
    whole: true,
  };
  if (audit || !snapshot.repository) return everything;
  if (base || !snapshot.head || changed(snapshot).length > 0) {
    const what = base ? `changes since ${base}` : "uncommitted changes";
    return { snapshot, what, subjects: changed(snapshot), whole: full };
  }

  const last = await pin(git, folder, { kind: "last-commit" }, signal).catch(async (error: unknown) => {
    await snapshot[Symbol.asyncDispose]();
    throw error;
  });
  const subjects = changed(last);
  await (subjects.length > 0 ? snapshot : last)[Symbol.asyncDispose]();
  return subjects.length > 0
    ? { snapshot: last, what: "the last commit", subjects, whole: full }
    : everything;
}

/** The branch that the scope is part of. Where files are reviewed and not changes, uncommitted edits are the user's own. */
export async function findWorkRange(
  { origin: git, root, head, base }: Snapshot,
  wanted: ScopeOptions,
): Promise<WorkRange | undefined> {
  if (!git || !head || !base) return undefined;
  const fork = wanted.base ? base : await findBase(git, head, undefined);
  const ofChanges = wanted.base !== undefined || !(wanted.audit || wanted.paths.length > 0);
  return { git, root, base: fork && fork.commit !== head ? fork : base, head: ofChanges ? undefined : head };
}

/** Splits the subjects into as many packets as they need, up to a limit. What is left over is unread. */
export async function splitIntoPackets(
  { snapshot, subjects, whole }: OpinionScope,
  maxChars: number,
): Promise<{ parts: Packet[]; unread: SkippedFile[]; withheld: SkippedFile[] }> {
  const edited = new Set(
    snapshot.changes.flatMap(({ path, status }) => (status === "added" || whole ? [] : [path])),
  );
  const parts: Packet[] = [];
  const unread = snapshot.passedOver.filter(couldMatter);
  const withheld = snapshot.passedOver.filter((file) => !couldMatter(file));
  let waiting = subjects;
  while (waiting.length > 0 && parts.length < MAX_PARTS) {
    // An estimate, with room for line numbers. Whatever turns out not to fit goes back to wait.
    let room = maxChars;
    const over = waiting.findIndex(
      (path) => (room -= 200 + (edited.has(path) ? 0 : 1.2 * (snapshot.files.get(path)?.bytes ?? 0))) < 0,
    );
    const batch = over < 0 ? waiting : waiting.slice(0, Math.max(1, over));
    const packet = await buildPacket(snapshot, { maxChars, subjects: batch, whole });
    const again = packet.unread.filter(({ why }) => why === "did not fit" && packet.shown.length > 0);
    if (packet.shown.length > 0) parts.push(packet);
    unread.push(...packet.unread.filter((file) => !again.includes(file)));
    withheld.push(...packet.withheld);
    waiting = [...again.map(({ path }) => path), ...waiting.slice(batch.length)];
  }
  return {
    parts,
    unread: [...unread, ...waiting.map((path): SkippedFile => ({ path, why: "did not fit" }))],
    withheld,
  };
}
