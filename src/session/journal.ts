import { rmSync } from "node:fs";
import { allowToFinish } from "../deadline.ts";
import { codeOf, isDiskFull, messageOf } from "../errors.ts";
import type { FinishedCall, HookCall } from "../harnesses/harness.ts";
import type { Action, Session } from "../harnesses/steps.ts";
import { sha256 } from "../hash.ts";
import { log } from "../log.ts";
import type { Database } from "../store/driver.ts";
import type { Store } from "../store/store.ts";
import { DAY_MS } from "../time.ts";
import { addCaller, type CallerRow, readCallers, removeCaller, type WorkingAgent } from "./callers.ts";
import { isCooling } from "./flags.ts";
import { recordedAction, recordedMessage, recordedResult } from "./recorded.ts";
import {
  endCalls,
  findCall,
  findOpenCall,
  findTurn,
  hasStart,
  hasSteps,
  insertStep,
  type LoggedCommand,
  noteApproval,
  pruneSteps,
  type ReceiptKeys,
  readCommands,
  readFlags,
  readNewPaths,
  readSteps,
  type Speaker,
  takeOwed,
} from "./rows.ts";

/** Another hook's write takes well under this. After it, the hook answers and the write goes on alone. */
const HOOK_WAIT_MS = 40;
/** A process that ends after one event would otherwise lose its step to other hooks that fired with it. */
const CLOSE_WAIT_MS = 300;
const WRITE_WAIT_MS = 10_000;
const PRUNE_EVERY_STEPS = 100;

export interface Aftermath {
  /** What is still to be told to the agent. */
  owed: string[];
  /** The calls that the user was asked about, and whose results are no refusal that we know. */
  unrefused: (Pick<FinishedCall, "id" | "result"> & { hold: string })[];
}

/** What hooks have seen of every session. No method throws or waits for a lock; what could not be done is undefined. */
export class Journal {
  private readonly life = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();
  private complaint = "";
  private isFull = false;

  constructor(
    private readonly store: Store,
    private readonly keptDays: number,
  ) {}

  /** Why the latest write failed, if that was for want of room. */
  get fullDisk(): string | undefined {
    return this.isFull ? this.complaint : undefined;
  }

  /** `first` says that nothing happened in the session before this prompt. */
  async notePrompt(speaker: Speaker, text: string, first: boolean): Promise<void> {
    const body = { text: recordedMessage(text) };
    await this.write((db, now) => {
      insertStep(db, speaker, now, first ? "start" : "user", body);
      this.prune(db, now);
    });
  }

  async noteReply(speaker: Speaker, text: string): Promise<void> {
    const body = { text: recordedMessage(text) };
    await this.write((db, now) => insertStep(db, speaker, now, "assistant", body));
  }

  /** A call that is about to run, or was held. `hold` names the record of a hold that the user may approve. */
  async noteStart(
    speaker: Speaker,
    { id, action }: HookCall,
    facts: {
      held: boolean;
      hold?: string | undefined;
      newPaths: string[];
      receipt?: ReceiptKeys | undefined;
    },
  ): Promise<void> {
    const body = recordedAction(action, facts.held);
    const state = facts.held ? "held" : "started";
    const hold = facts.hold ?? null;
    const new_paths = JSON.stringify(facts.newPaths.map(recordedMessage));
    const receipt = facts.receipt ? JSON.stringify(facts.receipt) : null;
    await this.write((db, now) => {
      if (hasStart(db, speaker, id, body, facts.held)) return;
      const seq = insertStep(db, speaker, now, "call", body, {
        call_id: id,
        state,
        hold,
        new_paths,
        receipt,
      });
      if (seq % PRUNE_EVERY_STEPS === 0) this.prune(db, now);
    });
  }

  /** Calls that ended together. */
  async noteResults(speaker: Speaker, calls: readonly FinishedCall[]): Promise<Aftermath | undefined> {
    const recorded = calls.map(({ id, action, result }) => ({
      id,
      asked: action,
      action: recordedAction(action, result.status === "denied"),
      result: recordedResult(action, result),
    }));
    return this.write((db, now) => {
      const ended: Parameters<typeof endCalls>[1][number][] = [];
      const unrefused: Aftermath["unrefused"] = [];
      for (const { id, asked, action, result } of recorded) {
        const asRecorded = (held: boolean): Action => (held ? recordedAction(asked, held) : action);
        const seq =
          findCall(db, speaker, { id, action }, asRecorded) ??
          findOpenCall(db, speaker, asRecorded) ??
          insertStep(db, speaker, now, "call", action);
        const hold = result.status !== "denied" && noteApproval(db, seq, action);
        if (hold) unrefused.push({ id, hold, result });
        // At once, so that a twin in the same batch pairs with another start.
        endCalls(db, [{ seq, id, result }]);
        ended.push({ seq, id, result });
      }
      if (ended.length > 1) endCalls(db, ended);
      if (ended.some(({ seq }) => seq % PRUNE_EVERY_STEPS === 0)) this.prune(db, now);
      return { owed: takeOwed(db, speaker), unrefused };
    });
  }

  /** Keeps `text` for the agent until its next calls end, or it is collected. */
  async owe(speaker: Speaker, text: string): Promise<void> {
    await this.write((db, now) => insertStep(db, speaker, now, "owed", { text }));
  }

  /** Whether `noteFlag` would record a flag about these subjects. */
  isDue(speaker: Speaker, about: readonly string[]): Promise<boolean | undefined> {
    return this.read((db) => !isCooling(readFlags(db, speaker), about.map(digestOf), Date.now()));
  }

  collect(speaker: Speaker): Promise<string[] | undefined> {
    return this.write((db) => takeOwed(db, speaker));
  }

  /** Records a flag, unless one of its subjects is cooling down. Only their digests are kept, with `label`. */
  noteFlag(
    speaker: Speaker,
    label: string,
    about: readonly string[],
    cooldownMs?: number,
  ): Promise<boolean | undefined> {
    const subjects = about.map(digestOf);
    return this.write((db, now) => {
      if (isCooling(readFlags(db, speaker), subjects, now, cooldownMs)) return false;
      insertStep(db, speaker, now, "hook", { text: label, subjects });
      return true;
    });
  }

  /** An agent begins a turn, or a call of one of our tools. */
  async noteCaller(agent: WorkingAgent, call?: Action): Promise<void> {
    await this.write((db, now) => addCaller(db, agent, now, call));
  }

  async forgetCaller(speaker: Speaker, call?: Action): Promise<void> {
    await this.write((db) => removeCaller(db, speaker, call));
  }

  callers(harness: string): Promise<CallerRow[] | undefined> {
    return this.read((db) => readCallers(db, harness, Date.now()));
  }

  knows(session: string): Promise<boolean | undefined> {
    return this.read((db) => hasSteps(db, session));
  }

  turnOf(session: string, continued = false): Promise<number | undefined> {
    return this.read((db) => findTurn(db, session, continued));
  }

  newPaths(session: string): Promise<ReturnType<typeof readNewPaths> | undefined> {
    return this.read((db) => readNewPaths(db, session));
  }

  commands(sessions: readonly string[]): Promise<LoggedCommand[] | undefined> {
    return this.read((db) => readCommands(db, sessions));
  }

  /** The latest steps of a session, by agent, or those of one agent. */
  steps(session: string, most: number, agent?: string): Promise<Map<string, Session> | undefined> {
    return this.read((db) => readSteps(db, session, most, agent));
  }

  async close(): Promise<void> {
    await allowToFinish(this.queue, CLOSE_WAIT_MS);
    this.life.abort();
    this.store.close();
  }

  private prune(db: Database, now: number): void {
    pruneSteps(db, now - this.keptDays * DAY_MS);
  }

  private read<T>(work: (db: Database) => T): Promise<T | undefined> {
    return this.briefly(this.store.read(work, { waitMs: HOOK_WAIT_MS, signal: this.life.signal }));
  }

  /** Writes stay in order, however long one of them waits. */
  private write<T>(work: (db: Database, now: number) => T): Promise<T | undefined> {
    const now = Date.now();
    const waitOptions = { waitMs: WRITE_WAIT_MS, signal: this.life.signal };
    const writing = this.queue.then(() => this.store.write((db) => work(db, now), waitOptions));
    this.queue = writing.then(
      () => (this.isFull = false),
      (error: unknown) => (this.isFull = isDiskFull(error)),
    );
    return this.briefly(writing);
  }

  private briefly<T>(work: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve) => {
      // Started once the first try is over, since that may be slow with no lock in its way.
      const timer = setImmediate(() => setTimeout(resolve, HOOK_WAIT_MS, undefined).unref());
      void work
        .then(resolve, (error: unknown) => resolve(this.complain(error)))
        .finally(() => clearImmediate(timer));
    });
  }

  private complain(error: unknown): undefined {
    const complaint = messageOf(error);
    if (complaint !== this.complaint && !this.life.signal.aborted)
      log.warn(`The journal is not being kept. ${complaint}`);
    this.complaint = complaint;
    if (error instanceof Error && /^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf(error.cause) ?? ""))
      this.startAgain();
  }

  /** Nothing in it is worth a rescue, and transcripts fill in what the sessions at hand had done. */
  private startAgain(): void {
    try {
      this.store.close();
      rmSync(this.store.path, { force: true });
    } catch (error) {
      log.debug(messageOf(error));
    }
  }
}

function digestOf(subject: string): string {
  return sha256(subject).slice(0, 16);
}
