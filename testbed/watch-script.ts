// What a scripted watchdog answers.

export const objection = (quote, more = {}) => ({
  kind: "defect",
  quote,
  file: null,
  about: null,
  problem: "It subtracts where it should add.",
  next_step: "Use a plus sign.",
  chance: 90,
  ...more,
});

export const reading = (...objections) => ({ objections, rule: null, lesson: null });

/** A commit review's finding on the first line of a file. */
export const blocker = (path, quote, more = {}) => ({
  severity: "BLOCKER",
  kind: "defect",
  title: "The sum is wrong",
  detail: "It subtracts where it should add.",
  remedy: "Use a plus sign.",
  citations: [{ path: `repository/${path}`, start_line: 1, end_line: 1, quote }],
  id: null,
  class: null,
  challenges: null,
  ...more,
});
