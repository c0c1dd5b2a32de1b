import { randomBytes } from "node:crypto";
import type { FinishedCall, HookCall } from "../../harnesses/harness.ts";
import type { Action } from "../../harnesses/steps.ts";
import { sha256 } from "../../hash.ts";
import { groupBy } from "../../lists.ts";
import { realPath } from "../../paths.ts";
import type { Ending, LoggedAction } from "../../snapshots/action-log.ts";
import type { Snapshot } from "../../snapshots/describe.ts";
import type { Snapshots } from "../../snapshots/snapshots.ts";
import type { OpenAction, OpenActions } from "./open-actions.ts";
import type { Reach } from "./reach.ts";

/** The most that one snapshot spends on what git or a build could bring back. The next goes on from there. */
const BACKLOG_MS = 1000;
const MAX_WATCHED_UNKEPT = 50;

/** An action with the snapshots on both sides of it. */
export interface Ended extends OpenAction {
  end: Ending;
}

export function newActionId(): string {
  return randomBytes(4).toString("hex");
}

/** Puts one agent's actions between snapshots. */
export class Recorder {
  constructor(
    private readonly snapshots: Snapshots,
    private readonly open: OpenActions,
    private readonly signal: AbortSignal,
  ) {}

  /** A snapshot of each root. Each may serve as the one after the calls that are still open. */
  keep({ roots, named }: Reach, ms: number): Promise<Snapshot[]> {
    const open = this.open.list();
    return Promise.all(
      roots.map((root, at) => {
        const earlier = open.flatMap((one) => (one.root === root ? one.named : []));
        return this.take(root, [...(at === 0 ? named : []), ...earlier], ms);
      }),
    );
  }

  /** Logs a call in each root that `keep` gave a snapshot of. Gives its id in each. */
  start(
    kept: readonly Snapshot[],
    { named, targets, exact }: Reach,
    { id: call, action: asked }: HookCall,
    facts: Pick<LoggedAction, "label" | "began" | "session" | "agent" | "turn" | "held">,
  ): string[] {
    const isFileTool = asked.command === undefined && asked.changes.length > 0;
    const only = isFileTool ? [...new Set(named.flatMap((path) => [path, realPath(path)]))] : undefined;
    const isEdit = isFileTool && asked.changes.every(({ action, movedTo }) => action === "edit" && !movedTo);
    return kept.map(({ root, key, unkept }, at) => {
      const action: LoggedAction = { id: newActionId(), time: Date.now(), before: key, only, ...facts };
      if (!only && (exact || targets.length > 0)) Object.assign(action, { targets, exact });
      const lasting = unkept.filter(({ reason }) => reason !== "no time").slice(0, MAX_WATCHED_UNKEPT);
      this.snapshots.logOf(root).start(action);
      this.open.add({
        action,
        root,
        call,
        likeness: likenessOf(asked),
        named: at === 0 ? named : [],
        unkept: lasting.map(({ path }) => path),
        isEdit,
      });
      return action.id;
    });
  }

  /** Calls that ended together ran one after another, so each ends where the next starts. */
  async finish(calls: readonly FinishedCall[], ms: number): Promise<Ended[]> {
    const open = this.open.list();
    const ran: OpenAction[] = [];
    for (const call of calls) {
      const likeness = likenessOf(call.action);
      const matches = open.filter((one) => {
        if (ran.includes(one)) return false;
        const isAlike = one.likeness === likeness;
        // A refused call stays open, and some providers give its id to the next.
        return one.call && call.id ? one.call === call.id && (isAlike || !one.action.held) : isAlike;
      });
      for (const same of groupBy(matches, ({ root }) => root).values()) {
        // An earlier one was held, and this is its retry. Or it is a twin in the same batch, which the next call takes.
        const one = same.findLast((each) => this.open.close(each));
        if (!one) continue;
        const { id, time, before } = one.action;
        if (call.result.status === "denied") this.snapshots.logOf(one.root).end(id, { time, after: before });
        else ran.push(one);
      }
    }
    return this.end(
      open.filter((one) => ran.includes(one)),
      ms,
      undefined,
    );
  }

  /** At the end of a turn, ends those whose own end no hook saw. */
  async finishLate(ms: number): Promise<void> {
    const open = this.open.list().filter((one) => this.open.close(one));
    await this.end(open, ms, true);
  }

  private async end(open: readonly OpenAction[], ms: number, late: true | undefined): Promise<Ended[]> {
    const ended = [...groupBy(open, ({ root }) => root)].map(async ([root, actions]) => {
      const log = this.snapshots.logOf(root);
      const all: Ended[] = [];
      for (const [at, one] of actions.entries()) {
        const next = actions[at + 1]?.action;
        const after = next?.before ?? (await this.take(root, one.named, ms)).key;
        const end = { time: next?.time ?? Date.now(), after, late };
        log.end(one.action.id, end);
        all.push({ ...one, end });
      }
      return all;
    });
    return (await Promise.all(ended)).flat();
  }

  private take(root: string, named: readonly string[], ms: number): Promise<Snapshot> {
    return this.snapshots.take(root, { named, ms, backlogMs: Math.min(ms, BACKLOG_MS), signal: this.signal });
  }
}

function likenessOf({ tool, command, input }: Action): string {
  return sha256(JSON.stringify([tool, command, input]));
}
