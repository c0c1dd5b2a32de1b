// The watchdog's part of `backsight log`.
import { join } from "node:path";
import type { Runtime } from "../../app/runtime.ts";
import { isWithin } from "../../checkpoints/gate/files/known-folders.ts";
import { isAmong } from "../../checkpoints/undo/history.ts";
import { readPassesSince, type StoredObjection, type WatchPass } from "../../checkpoints/watch/rows.ts";
import { evidenceOf, subjectOf } from "../../checkpoints/watch/wording.ts";
import { DAY_MS } from "../../time.ts";
import { ago } from "../when.ts";

const INDENT = "\n          ";

const UNREAD: Record<WatchPass["state"], string | undefined> = {
  read: undefined,
  running: "is being read",
  failed: "was not read",
  capped: "was not read: the day's cap was spent",
  "too large": "was not read: its diff is too large",
};

const FATES: Record<StoredObjection["state"], string> = {
  kept: "not raised",
  due: "the agent has yet to hear it",
  told: "raised with the agent",
  observed: "would have been raised",
  outdated: "not raised, as the work had moved on",
};

/** The latest passes that objected or left something unread, latest first. With no `root`, every project's. */
export async function listPasses(
  runtime: Runtime,
  { root, paths, limit }: { root: string | undefined; paths: readonly string[]; limit: number },
  signal: AbortSignal,
): Promise<WatchPass[]> {
  const since = new Date(Date.now() - runtime.settings.BACKSIGHT_UNDO_DAYS * DAY_MS);
  const read = (): Promise<WatchPass[]> => runtime.store.read((db) => readPassesSince(db, since), { signal });
  const running = (await read()).filter(({ state }) => state === "running");
  if (running.length > 0) await (await import("../../app/watch/passes.ts")).noteFailures(running, runtime);
  return (await read())
    .filter((pass) => !root || isWithin(pass.root, root))
    .map((pass) => ({
      ...pass,
      objections: pass.objections.filter(
        ({ file }) => paths.length === 0 || (file && isAmong(join(pass.root, file), paths)),
      ),
    }))
    .filter(
      ({ objections, state, note }) =>
        objections.length > 0 || (paths.length === 0 && (state !== "read" || note)),
    )
    .slice(-limit)
    .toReversed();
}

export function describePass(pass: WatchPass): string {
  const { time, state, note, objections } = pass;
  const points = objections.flatMap((one) => [
    `${one.kind}, ${FATES[one.state]}${one.changed ? ", who changed the work" : ""}: ${evidenceOf(one)}`,
    `Next step: ${one.next_step}`,
  ]);
  const heading = [`watchdog  ${ago(time)}  ${subjectOf(pass)}`, UNREAD[state]].filter(Boolean).join(" ");
  return [heading, ...(note ? [note] : []), ...points].join(INDENT);
}

export function passAsJson({
  time,
  root,
  session,
  kind,
  subject,
  state,
  note,
  objections,
}: WatchPass): object {
  return {
    time: new Date(time).toISOString(),
    project: root,
    session,
    commit: kind === "commit" ? subject : null,
    state,
    note,
    objections: objections.map(({ id: _id, told_at: _at, interrupts: _interrupts, changed, ...rest }) => ({
      ...rest,
      led_to_change: changed === null ? null : Boolean(changed),
    })),
  };
}
