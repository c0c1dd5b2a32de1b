import type { Git } from "../../git/git.ts";
import type { Operation } from "../../shell/operation.ts";
import { clip } from "../../text.ts";
import type { Authorship } from "./authorship.ts";
import type { KnownFolders } from "./files/known-folders.ts";
import type { WorkTrees } from "./files/work-trees.ts";

export interface Rule {
  /** The name that `backsight mute` takes. */
  id: string;
  /** What it holds. */
  about: string;
  safer: string;
  /** The agent can meet it alone, so the user is not asked. */
  waits?: true;
  /** Replaces `safer` while the project has a conflict, if that advice would then fail. */
  saferInConflict?: string;
}

/** What a rule recognises in an operation. Whether it would lose anything may take a look at the machine. */
export interface Risk {
  rule: Rule;
  /** It is an everyday write, which is not held merely because its stakes cannot be learned. */
  routine?: boolean;
  /** The assessment itself, if the words settle it. Otherwise a function, which only reads. */
  assess: Assessment | ((context: RuleContext) => Assessment | Promise<Assessment>);
  /** For one that takes a look: the hold that it is sure to end in, whatever it finds. */
  sureHold?: (places: KnownFolders) => Assessment | undefined;
}

/** The text of a file that a command names, if it can be had. */
export type ReadFile = (path: string | undefined) => string | undefined;

/** What a risk may look at. */
export interface RuleContext {
  git: Git;
  trees: WorkTrees;
  signal: AbortSignal;
  places: KnownFolders;
  /** What the same action does before this. */
  earlier: readonly Operation[];
  /** Reads the transcript on first use. */
  authorship(): Promise<Authorship>;
}

/** `takes` are the files and folders that it would destroy, of which git has no copy. A snapshot must have them. */
export type Assessment = Verdict & { takes?: string[] };

/** `stake` and `why` finish a sentence that starts with the command. `rule` replaces the risk's own. */
type Verdict = { hold: true; stake: string; rule?: Rule | undefined } | { hold: false; why: string };

export function holdFor(stake: string, rule?: Rule): Assessment {
  return { hold: true, stake, rule };
}

export function harmless(why: string): Assessment {
  return { hold: false, why };
}

/** The first few names, and how many more there are. */
export function listed(names: readonly string[], most = 4): string {
  const shown = names.slice(0, most).map((name) => oneLine(name, 100));
  return (
    shown.join(", ") + (names.length > most ? ` and ${(names.length - most).toLocaleString("en")} more` : "")
  );
}

/** Outside text on one line of limited length. */
export function oneLine(text: string, most: number): string {
  return clip(text.slice(0, most * 4).replaceAll(/[\s\p{Cc}]+/gu, " "), most);
}
