import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { namingFullDisk } from "../errors.ts";
import { DAY_MS } from "../time.ts";
import type { Store } from "./store.ts";

export interface LoggedAction {
  id: string;
  /** The command, or the tool and its files, masked. */
  label: string;
  time: number;
  /** When the snapshot before it was begun. What changed from then on may be missing from that. */
  began?: number | undefined;
  /** The key of the snapshot before it. */
  before: string;
  session?: string;
  /** Absent outside a subagent. */
  agent?: string | undefined;
  /** When the user's latest prompt in that session came. */
  turn?: number | undefined;
  /** The gate held it, so it may never have run. */
  held?: boolean | undefined;
  /** It can have changed no other files than these. */
  only?: string[] | undefined;
  /** The files and folders that a command names to change. */
  targets?: string[] | undefined;
  /** As far as its text shows, it writes to nothing but its `targets`. */
  exact?: boolean | undefined;
  /** What it was known to take, and no snapshot has. */
  unkept?: string[] | undefined;
  isUndo?: boolean | undefined;
  /** An earlier release kept only the files that it was about to take, and never saw what came of them. */
  isCopy?: boolean;
  /** Its agent was given a new prompt then, so it had been refused or stopped, unless it has an `end`. */
  overBy?: number;
  end?: Ending;
}

export interface Ending {
  time: number;
  /** The key of the snapshot after it. */
  after: string;
  /** No hook saw it end, so it was over some while before that snapshot. */
  late?: boolean | undefined;
}

/**
 * A file for each day, beside the snapshots that it names. Lines are only ever added, each in one write, so it needs
 * no lock and a kill can spoil no line but its own.
 */
export class ActionLog {
  private readonly folder: string;

  constructor(store: string) {
    this.folder = join(store, "actions");
  }

  start(action: LoggedAction): void {
    this.add(action);
  }

  end(id: string, end: Ending): void {
    this.add({ id, end });
  }

  markOver(id: string): void {
    this.add({ id, overBy: Date.now() });
  }

  /** Earliest first. */
  read(): LoggedAction[] {
    const actions = new Map<string, LoggedAction>();
    for (const day of existsSync(this.folder) ? readdirSync(this.folder).sort() : []) {
      for (const line of readFileSync(join(this.folder, day), "utf8").split("\n")) {
        const entry = line && parseEntry(line);
        if (!entry) continue;
        const known = actions.get(entry.id);
        if (known) Object.assign(known, entry);
        else if (entry.before) actions.set(entry.id, entry);
      }
    }
    return [...actions.values()].sort((a, b) => a.time - b.time);
  }

  private add(entry: Partial<LoggedAction>): void {
    try {
      appendFileSync(join(this.folder, dayOf(Date.now())), `\n${JSON.stringify(entry)}`, { mode: 0o600 });
    } catch (error) {
      throw namingFullDisk(error, this.folder);
    }
  }
}

/** Undefined for a line that a kill or a full disk cut short. */
function parseEntry(line: string): LoggedAction | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

export function pruneActions(store: Store, days: number): void {
  const first = dayOf(Date.now() - days * DAY_MS);
  for (const day of store.list("actions"))
    if (day < first) rmSync(store.path("actions", day), { force: true });
}

function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}
