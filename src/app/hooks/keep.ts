import { displayPath, isWithin } from "../../checkpoints/gate/files/known-folders.ts";
import type { GateReport, Keeper } from "../../checkpoints/gate/gate.ts";
import { listed, oneLine } from "../../checkpoints/gate/risk.ts";
import { findReach, type Reach } from "../../checkpoints/undo/reach.ts";
import { Recorder } from "../../checkpoints/undo/recorder.ts";
import { WHY_UNKEPT } from "../../checkpoints/undo/wording.ts";
import { withDeadline } from "../../deadline.ts";
import { messageOf, namingFullDisk } from "../../errors.ts";
import type { HookCall } from "../../harnesses/harness.ts";
import { log } from "../../log.ts";
import { recordedAction } from "../../session/recorded.ts";
import type { LiveSession } from "../../session/session.ts";
import type { Snapshot } from "../../snapshots/describe.ts";
import { snapshotsOf } from "../snapshots.ts";
import type { Call } from "../tool.ts";
import { openActionsOf } from "./open-actions.ts";

/** From the call's arrival. The hook has 10 seconds, and a saved rule may still have to be looked up. */
const DEADLINE_MS = 7000;
const MAX_SNAPSHOT_MS = 5000;

/** Takes the snapshots before one action, and logs it. */
export class ActionKeeper implements Keeper {
  /** For the user, once a session. */
  readonly problems: string[] = [];
  /** The ids that `start` logged it under. */
  actions: string[] = [];
  /** Why `start` could not log it. Nothing then leads to its snapshots, so they no longer count as kept. */
  unlogged: unknown;
  private readonly recorder: Recorder;
  private readonly began = Date.now();
  private kept: Snapshot[] = [];
  private reach: Reach | undefined;

  constructor(
    private readonly session: LiveSession,
    private readonly call: Call,
    private readonly since: number,
  ) {
    this.recorder = new Recorder(snapshotsOf(call.runtime), openActionsOf(session, call), call.signal);
  }

  async keep({ plan, places }: GateReport, doomed: readonly string[]): Promise<Snapshot[]> {
    const { runtime, signal } = this.call;
    if (this.unlogged) throw this.unlogged;
    try {
      const root = snapshotsOf(runtime).findRoot(places.cwd);
      const reach = await withDeadline(this.msLeft, signal, (inTime) =>
        findReach(root, plan, doomed, places, inTime),
      );
      this.reach = reach;
      return (this.kept = await this.recorder.keep(reach, this.msLeft));
    } catch (error) {
      this.complain(error);
      throw error;
    }
  }

  async isOneCommandsDoing(paths: readonly string[]): Promise<boolean> {
    const { runtime, signal } = this.call;
    const [present] = this.kept;
    if (!present) return false;
    const { isOneCommandsDoing } = await import("../../checkpoints/undo/own-changes.ts");
    return withDeadline(this.msLeft, signal, (inTime) =>
      isOneCommandsDoing(snapshotsOf(runtime), present, this.session.speaker.session, paths, inTime),
    ).catch(() => false);
  }

  /** Gives a notice of what is newly left out of the project's snapshots. */
  async start(hookCall: HookCall, { places }: GateReport, held: boolean): Promise<string | undefined> {
    const { journal, speaker } = this.session;
    const [first] = this.kept;
    if (!first || !this.reach) return undefined;
    const { tool, command, paths } = recordedAction(hookCall.action, held);
    const label = oneLine(
      command ?? `${tool} ${listed(paths.map((path) => displayPath(path, places)))}`,
      400,
    );
    const facts = {
      label,
      began: this.began,
      session: speaker.session,
      agent: speaker.agent || undefined,
      turn: await journal.turnOf(speaker.session),
      held: held || undefined,
    };
    try {
      this.actions = this.recorder.start(this.kept, this.reach, hookCall, facts);
      this.call.note({ action: this.actions[0] ?? null });
    } catch (error) {
      this.unlogged = error;
      this.kept = [];
      this.complain(error);
    }

    if (held || this.call.settings.BACKSIGHT_OBSERVE) return undefined;
    const lasting = first.unkept.filter(
      ({ path, reason }) => reason !== "no time" && isWithin(path, first.root),
    );
    const fresh: string[] = [];
    for (const { path, reason } of lasting.slice(0, 3)) {
      // Told once for the project, however many sessions it has.
      if ((await journal.noteFlag({ session: first.root, agent: "" }, "notice", [path], Infinity)) !== false)
        fresh.push(`${path === first.root ? path : displayPath(path, places)}, which ${WHY_UNKEPT[reason]}`);
    }
    return fresh.length > 0
      ? `Backsight cannot undo changes to ${fresh.join("; ")}. backsight log lists all that is not kept.`
      : undefined;
  }

  private get msLeft(): number {
    return Math.round(Math.min(MAX_SNAPSHOT_MS, DEADLINE_MS - (performance.now() - this.since)));
  }

  private complain(error: unknown): void {
    this.call.signal.throwIfAborted();
    const problem = `No snapshot could be taken, so this action cannot be undone. ${oneLine(messageOf(namingFullDisk(error, this.call.runtime.home)), 300)}`;
    log.warn(problem);
    this.problems.push(problem);
  }
}
