import { join } from "node:path";
import type { Git } from "../../git/git.ts";
import { pathWithin } from "../../paths.ts";
import type { Journal } from "../../session/journal.ts";
import { planOf } from "../../shell/action.ts";
import { type ShellCommand, wordsOf } from "../../shell/command.ts";
import type { LoggedAction } from "../../snapshots/action-log.ts";
import type { Span } from "../../snapshots/changes.ts";
import type { Snapshot } from "../../snapshots/describe.ts";
import type { Snapshots } from "../../snapshots/snapshots.ts";
import type { DeclaredCheck } from "./declared.ts";
import { findIgnored, findInOtherWorkTrees } from "./ignored.ts";
import { type Difference, isOutput, type PastCall, type Written } from "./outputs.ts";
import { actionOf, type Receipt } from "./receipts.ts";
import { Writes } from "./writes.ts";

/** How many of the latest runs are looked at for what checks write. */
const MAX_RUNS = 30;
const MAX_SESSIONS = 30;
const LOCAL_SETTINGS = /(?:^|\/)\.env(?:\.[\w.]+)?$/;

export interface TreeDeps {
  snapshots: Snapshots;
  journal: Journal;
  git: Git;
  signal: AbortSignal;
  /** The folder whose snapshots hold the project: its root, or one above if it is nested in another. */
  snapshotRoot: string;
  /** The most that the snapshot of the present may take. */
  snapshotMs: number;
  /** By snapshot root. Trees that are given the same map take one snapshot between them. */
  known?: Map<string, KnownRoot> | undefined;
}

/** What has been read of a root, whichever checks it is asked about. */
export interface KnownRoot {
  actions: ReadonlyMap<string, LoggedAction>;
  snapshot?: Promise<Snapshot>;
  calls?: Promise<PastCall[]>;
}

/** A project's files as they stand, and how they differ from those that each run saw. */
export class PresentTree {
  readonly writes: Writes;
  readonly actions: ReadonlyMap<string, LoggedAction>;
  private readonly known: KnownRoot;

  constructor(
    readonly deps: TreeDeps,
    readonly root: string,
    readonly checks: readonly DeclaredCheck[],
  ) {
    const { snapshots, snapshotRoot, known } = deps;
    this.writes = new Writes(root, checks);
    this.known = known?.get(snapshotRoot) ?? {
      actions: new Map(
        snapshots
          .logOf(snapshotRoot)
          .read()
          .map((action) => [action.id, action]),
      ),
    };
    known?.set(snapshotRoot, this.known);
    this.actions = this.known.actions;
  }

  /** Taken on first use. */
  take(): Promise<Snapshot> {
    const { snapshots, snapshotRoot, snapshotMs, signal } = this.deps;
    return (this.known.snapshot ??= snapshots.take(snapshotRoot, {
      ms: snapshotMs,
      backlogMs: snapshotMs / 4,
      signal,
    }));
  }

  /** The latest shell calls that ran here, latest first. */
  readCalls(): Promise<PastCall[]> {
    const sessions = new Set([...this.actions.values()].reverse().flatMap(({ session }) => session ?? []));
    return (this.known.calls ??= this.deps.journal
      .commands([...sessions].slice(0, MAX_SESSIONS))
      .then((rows) => {
        if (!rows) throw new Error("The journal could not be read.");
        return rows.flatMap((row) => {
          const logged = actionOf(row, this.actions);
          return logged ? { ...row, logged, script: [...planOf(row.action).commands.keys()] } : [];
        });
      }));
  }

  /**
   * What differs now from the tree that each run saw, less what checks write. A run whose tree is not wholly known is
   * left out, unless `orEdits` and no snapshot of this project is whole: then file tools' edits fill the gap.
   */
  async findChangesSince(
    receipts: readonly Receipt[],
    { orEdits = false } = {},
  ): Promise<Map<Receipt, Difference[]>> {
    const { snapshots, signal } = this.deps;
    const kept = receipts.flatMap((receipt) =>
      receipt.ranOn && snapshots.has(receipt.ranOn) ? { receipt, from: receipt.ranOn } : [],
    );
    const changes = new Map<Receipt, Difference[]>();
    if (kept.length === 0) return changes;
    const { key: to } = await this.take();
    const [all, partial] = await Promise.all([
      this.compare(kept.map(({ from, receipt }) => ({ from, to: receipt.until ?? to }))),
      snapshots.findPartial(
        [to, ...kept.flatMap(({ from, receipt }) => [from, receipt.until ?? to])],
        signal,
      ),
    ]);
    const differences = await this.withoutIgnored(all);
    const isCheck = (command: ShellCommand): boolean => this.writes.isCheck(command);
    const written = differences.some((files) => files.length > 0)
      ? await this.findWritten(isCheck, receipts)
      : [];
    for (const [at, { receipt, from }] of kept.entries()) {
      const edited = this.editedSince(receipt.action.time);
      const changed = (differences[at] ?? []).filter((one) => !isOutput(one, receipt, written, edited));
      if (!partial.has(from) && !partial.has(receipt.until ?? to)) changes.set(receipt, changed);
      else if (orEdits && partial.has(to))
        changes.set(receipt, [...changed, ...edited.map((file) => this.unknownChange(file))]);
    }
    return changes;
  }

  /** What the latest calls changed, of those in which only `isWanted` commands can have changed anything. */
  async findWritten(
    isWanted: (command: ShellCommand) => boolean,
    also: readonly Receipt[] = [],
  ): Promise<Written[]> {
    const { snapshots } = this.deps;
    const own = new Map(also.map(({ action, run }) => [action, run]));
    const spans = (await this.readCalls())
      .flatMap((call) => {
        const { before: from, end } = call.logged;
        const counts = (command: ShellCommand): boolean =>
          isWanted(command) || wordsOf(command).join(" ") === own.get(call.logged)?.command;
        const isPure =
          call.script.some(counts) &&
          call.script.every((one) => counts(one) || this.writes.by(one).length === 0);
        return isPure && end && !end.late && from !== end.after ? { call, from, to: end.after } : [];
      })
      .slice(0, MAX_RUNS)
      .filter(({ from, to }) => snapshots.has(from) && snapshots.has(to));
    const all = await this.compare(spans);
    return spans.map(({ call }, at) => ({ call, files: new Map(all[at]?.map((one) => [one.file, one])) }));
  }

  /** For each span, the files under the root that differ. */
  async compare(spans: readonly Span[]): Promise<Difference[][]> {
    const all = await this.deps.snapshots.findChanges(spans, this.deps.signal);
    return all.map(({ files }) =>
      files.flatMap((change) => {
        const file = pathWithin(this.root, change.path);
        const runs = (mode = 0): number => mode & 0o100;
        const differs =
          change.before?.blob !== change.after?.blob ||
          runs(change.before?.mode) !== runs(change.after?.mode);
        return file && differs ? { ...change, file } : [];
      }),
    );
  }

  /** An ignored file is output, unless it holds local settings or the agent has edited it. */
  async withoutIgnored(all: readonly Difference[][]): Promise<Difference[][]> {
    const files = [...new Set(all.flat().map(({ file }) => file))];
    const ignored = await findIgnored(this.deps.git, this.root, files, this.deps.signal);
    const edited = new Set(this.editedSince(0));
    const counts = ({ file, before }: Difference): boolean =>
      !ignored.has(file) || LOCAL_SETTINGS.test(file) || (before !== undefined && edited.has(file));
    const counted = all.map((differences) => differences.filter(counts));
    const apart = findInOtherWorkTrees(this.root, [...new Set(counted.flat().map(({ file }) => file))]);
    return counted.map((differences) => differences.filter(({ file }) => !apart.has(file)));
  }

  /** The files that agents have changed with their file tools. */
  private editedSince(time: number): string[] {
    return [...this.actions.values()]
      .flatMap((action) => (action.time > time && action.end && action.only) || [])
      .flatMap((path) => pathWithin(this.root, path) ?? []);
  }

  private unknownChange(file: string): Difference {
    return { file, key: file, path: join(this.root, file), before: undefined, after: undefined };
  }
}
