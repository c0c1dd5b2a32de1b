export const OUTCOMES = ["CONVERGED", "UNRESOLVED", "BLOCKED", "REFRAME_REQUIRED"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const RISKS = ["NONE", "MINOR", "MAJOR", "FATAL"] as const;

export const AUTHORITIES = ["technical", "human-owner"] as const;

export const MOST_DECISION_CHARS = 2500;
export const MOST_STATEMENT_CHARS = 1200;
