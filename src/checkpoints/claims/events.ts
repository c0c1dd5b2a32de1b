import type { Change } from "../changes.ts";
import type { ClaimKind } from "./phrases.ts";
import type { RunStatus } from "./run-status.ts";
import type { Runner } from "./runners.ts";

export interface CheckRun extends Pick<Runner, "language" | "filter"> {
  type: "run";
  kind: ClaimKind;
  command: string;
  /** The id of the call that made it, if one did. */
  call?: string;
  /** It is known only by a summary in a message, a log or the like, so it may be old, or of other code. */
  secondhand?: boolean;
  /** The command, such as `head -5`, that may have dropped some of its output. */
  cut?: string | undefined;
  /** Neither its exit status nor its result reached the agent. */
  unseen?: boolean;
  /** How the tree differs now from the one that it ran on, where snapshots tell. These edits hold whole files. */
  changedSince?: Edit[];
  cwd: string | undefined;
  /** The one package of a larger project that it was run in or for. */
  package?: string | undefined;
  outcome: RunStatus;
  lines: string[];
}

/** Stands for files that a command changes without naming, as `git apply` does. */
export const SOME_FILES = "*";

/** `path` is from the project's root. */
export interface Edit extends Change {
  type: "edit";
  /** The project's code names this file, so it is data whatever it looks like. */
  named?: boolean;
  /** The file's text as it is now, where that can be had. */
  readFile?: () => string | undefined;
}

/** Something that we cannot read, and that shows signs of being a check of these kinds, which may be none. */
export interface PossibleCheck {
  type: "possible-check";
  kinds: readonly ClaimKind[];
  /** The id of the shell call, if it was one. */
  call?: string;
  /** It may stand in for a run that is missing, but does not outweigh one that failed. */
  faint?: boolean;
  /** It failed, and so bears out nothing. */
  failed?: boolean;
  /** The first words of the command, or the name of the tool, if something was run. */
  command?: string;
}

/** The start of a turn. */
export interface Prompt {
  type: "prompt";
  text: string;
}

/** Git put other commits' code in the work tree, by going to another branch or by bringing one in. */
export interface Checkout {
  type: "switch" | "merge";
  command: string;
}

export type TimelineEvent = CheckRun | Edit | Checkout | PossibleCheck | Prompt;

/** The events from the user's last message on. */
export function thisTurn(events: readonly TimelineEvent[]): TimelineEvent[] {
  return events.slice(
    Math.max(
      0,
      events.findLastIndex(({ type }) => type === "prompt"),
    ),
  );
}

/** Work being set aside, by `git stash` or as a copy, or being brought back. */
export interface Stash {
  type: "stash" | "unstash";
  /** For a copy: the file's name, and where the copy is kept. */
  copy?: { file: string; place: string };
}
