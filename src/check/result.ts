export type Verdict = "supported" | "refuted" | "computed" | "not_checkable";

export const ENGINE_NAMES = [
  "arithmetic",
  "constraints",
  "dates",
  "versions",
  "patterns",
  "schedules",
  "networks",
  "machine",
] as const;

export type EngineName = (typeof ENGINE_NAMES)[number];

/** What `check` answers. The names are those on the wire. */
export interface CheckResult {
  verdict: Verdict;
  explanation: string;
  engine: EngineName | null;
  /** The answer to a question. */
  value?: string;
  formal_form: string | null;
  engine_result: "true" | "false" | "sat" | "unsat" | null;
  witness: string | null;
  unsat_core: string[] | null;
  reason: string | null;
  translation_attempts: number;
  translations?: { model: string; verdict: Verdict; formal_form: string | null }[];
}

/** The formal form is at fault, not the claim, so whoever wrote the form can put it right. */
export class RejectedForm extends Error {}

const BLANK = {
  engine: null,
  formal_form: null,
  engine_result: null,
  witness: null,
  unsat_core: null,
  reason: null,
  translation_attempts: 0,
};

export function decided(holds: boolean, explanation: string, more: Partial<CheckResult>): CheckResult {
  return { ...BLANK, verdict: holds ? "supported" : "refuted", explanation, ...more };
}

export function computed(value: string, explanation: string, more: Partial<CheckResult>): CheckResult {
  return { ...BLANK, verdict: "computed", value, explanation, ...more };
}

export function notCheckable(reason: string, more: Partial<CheckResult> = {}): CheckResult {
  const explanation = "There is no verdict, which is neither a yes nor a no. See the reason.";
  return { ...BLANK, verdict: "not_checkable", explanation, reason, ...more };
}

export function shorten(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most)}… (${text.length - most} more characters)`;
}

/** As many whole entries as fit in `most` characters, and then a note of how many did not. */
export function firstOf(entries: readonly string[], most: number, advice: string): string[] {
  let used = 0;
  const kept = entries.filter((entry) => (used += entry.length + 4) <= most);
  const left = entries.length - kept.length;
  return left > 0 ? [...kept, `… and ${left} more. ${advice}`] : kept;
}
