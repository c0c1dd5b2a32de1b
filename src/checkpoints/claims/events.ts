import type { FileChange } from "../../harnesses/steps.ts";
import type { Outcome } from "./outcome.ts";
import type { Runner } from "./runners.ts";
import type { Kind } from "./phrases.ts";

export interface Run extends Pick<Runner, "language" | "filter"> {
  type: "run";
  kind: Kind;
  command: string;
  cwd: string | undefined;
  outcome: Outcome;
  lines: string[];
}

/** `path` is from the project's root. */
export interface Edit extends FileChange {
  type: "edit";
}

/** Something that we cannot read, and that may have been a check of these kinds. */
export interface Doubt {
  type: "doubt";
  kinds: readonly Kind[];
  /** It looks like a check, where otherwise it is merely unknown. */
  likely: boolean;
}

export type Event = Run | Edit | Doubt;

/** Work being set aside with `git stash`, or brought back. */
export interface Stash {
  type: "stash" | "unstash";
}
