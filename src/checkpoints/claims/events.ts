import type { FileChange } from "../../harnesses/steps.ts";
import type { Outcome } from "./outcome.ts";
import type { Kind } from "./phrases.ts";
import type { Runner } from "./runners.ts";

export interface Run extends Pick<Runner, "language" | "filter"> {
  type: "run";
  kind: Kind;
  command: string;
  cwd: string | undefined;
  /** The one package of a larger project that it was run in or for. */
  package?: string | undefined;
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
  /** The first words of the command, if it was one. */
  command?: string;
  /** A few lines of inline code, which may try something out but are not the project's suite. */
  trial?: boolean;
}

export type Event = Run | Edit | Doubt;

/** Work being set aside, by `git stash` or as a copy, or being brought back. */
export interface Stash {
  type: "stash" | "unstash";
  /** For a copy: the file's name, and where the copy is kept. */
  copy?: { file: string; place: string };
}
