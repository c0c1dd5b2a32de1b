import { expect } from "vitest";

export const FILES = { "limits.txt": "retries = 3\n" };

/** One call of each tool that uses a model, a good answer to it, and what the tool must make of that. */
export const JUDGED = [
  {
    tool: "verify",
    input: { claim: "Every HTTP method is idempotent.", passes: 1 },
    answer: { findings: ["POST is not – café ☕."], verdict: "refuted" },
    result: { verdict: "refuted", findings: ["POST is not – café ☕."] },
  },
  {
    tool: "unstick",
    input: { goal: "Build it", blocked: "The linker fails" },
    answer: { next_step: "Print the link line.", rationale: "It shows the order.", watch_for: null },
    result: { next_step: "Print the link line." },
  },
  {
    tool: "diverge",
    input: { problem: "Builds are slow", passes: 1 },
    answer: {
      perspectives: ["invert", "actor", "horizon", "assumption", "class"].map((lens) => ({
        lens,
        framing: `By ${lens}`,
        implication: "Measure it.",
      })),
    },
    result: { perspectives: expect.arrayContaining([expect.objectContaining({ framing: "By class" })]) },
  },
  {
    tool: "decide",
    input: { decision: "Which store?", options: ["SQLite", "Files"] },
    answer: {
      methodology: "weigh",
      deciding_factors: ["Locking"],
      assessments: [90, 30].map((score, index) => ({ option: index + 1, rationale: "Locks.", score })),
    },
    result: { recommended: "SQLite" },
  },
  {
    tool: "elicit",
    input: { task: "Tidy the parser" },
    answer: {
      assumed_objective: "A clearer parser",
      governing_preferences: [],
      divergence_points: [],
      signal_level: "low",
    },
    result: { assumed_objective: "A clearer parser" },
  },
  {
    tool: "grounded_verify",
    input: { claim: "It retries.", locators: [{ path: "limits.txt" }], passes: 1 },
    answer: {
      count: null,
      findings: [
        { path: "limits.txt", start_line: 1, end_line: 1, quote: "retries = 3", finding: "It does." },
      ],
      missing_evidence: [],
      verdict: "supported",
    },
    result: { verdict: "supported" },
  },
  {
    tool: "check",
    input: { claim: "A dozen boxes of a dozen eggs hold 150 eggs." },
    answer: { kind: "arithmetic", form: "12 * 12 == 150", goal: null, note: "Twelve twelves." },
    result: { verdict: "refuted", engine: "arithmetic" },
    passes: 2,
  },
];

export const [VERIFY] = JUDGED;
