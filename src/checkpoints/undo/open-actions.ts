import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, namingFullDisk } from "../../errors.ts";
import { sha256 } from "../../hash.ts";
import { isFolder, statsOf } from "../../paths.ts";
import type { Speaker } from "../../session/rows.ts";
import type { LoggedAction } from "../../snapshots/action-log.ts";

const MAX_OPEN_MS = 86_400_000;

/** An action that has its snapshot before, and awaits the one after. */
export interface OpenAction {
  action: LoggedAction;
  root: string;
  /** The harness's id for the call, which may be empty, and a digest of what it asked for. */
  call: string;
  likeness: string;
  /** What the next snapshot must cover too. */
  named: string[];
  /** What the snapshot before lacks for good. */
  unkept: string[];
  /** It replaces only text that the agent has spelled out. */
  isEdit: boolean;
}

/**
 * One agent's open actions, a file each, since the hook that ends one may be another process. Assessment that there are
 * none takes one look at a folder, and none of the code for snapshots.
 */
export class OpenActions {
  constructor(
    private readonly folder: string,
    private readonly speaker: Speaker,
  ) {}

  /** Earliest first. */
  list(): OpenAction[] {
    let prefix: string | undefined;
    const names = this.names().filter((name) => name.startsWith((prefix ??= this.prefix)));
    const open = names.flatMap((name): OpenAction[] =>
      unlessGone(() => [JSON.parse(readFileSync(join(this.folder, name), "utf8"))], []),
    );
    return open.sort((a, b) => a.action.time - b.action.time);
  }

  add(open: OpenAction): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const draft = join(this.folder, open.action.id);
    try {
      writeFileSync(draft, JSON.stringify(open), { mode: 0o600 });
      renameSync(draft, this.pathOf(open));
    } catch (error) {
      rmSync(draft, { force: true });
      throw namingFullDisk(error, this.folder);
    }
  }

  /** False if another process was first, as when hooks are installed twice. */
  close(open: OpenAction): boolean {
    return unlessGone(() => (unlinkSync(this.pathOf(open)), true), false);
  }

  /** Drops those of any agent that ended without a word. Their snapshots stay. */
  dropStale(): void {
    for (const path of this.names().map((name) => join(this.folder, name)))
      if (Date.now() - (statsOf(path)?.mtimeMs ?? 0) > MAX_OPEN_MS) rmSync(path, { force: true });
  }

  private get prefix(): string {
    return `${sha256(JSON.stringify([this.speaker.session, this.speaker.agent])).slice(0, 16)}-`;
  }

  private names(): string[] {
    return isFolder(this.folder) ? readdirSync(this.folder) : [];
  }

  private pathOf({ action }: OpenAction): string {
    return join(this.folder, this.prefix + action.id);
  }
}

function unlessGone<T>(work: () => T, otherwise: T): T {
  try {
    return work();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return otherwise;
    throw error;
  }
}
