export const TURN_KINDS = [
  "undone",
  "misread",
  "unwanted",
  "defect",
  "stale",
  "untried",
  "contradiction",
  "rule",
] as const;

export const LESSONS_PER_SESSION = 2;

/** Something that the user would raise, with the words that show it. Every text is masked. */
export interface Objection {
  kind: (typeof TURN_KINDS)[number];
  /** Where code found the quote. */
  source: "request" | "rules" | "diff" | "activity" | "message";
  quote: string;
  /** From the project's root. */
  file?: string | undefined;
  /** The id of the memory that it rests on. */
  memory?: string | undefined;
  problem: string;
  next_step: string;
  /** It is likely or grave enough to go to the agent. */
  interrupts: boolean;
}
