// What a scripted model reads its prompts and writes its answers with.

/** The texts fenced under a label, which may be a pattern. */
export function fenced(prompt, label) {
  const fences = prompt.matchAll(new RegExp(`<(${label}-[0-9a-f]{12})>\\n([^]*?)\\n</\\1>`, "g"));
  return [...fences].map((match) => match[2]);
}

/** A reviewer's answer, empty but for `parts`. */
export const reply = (parts = {}) => ({
  strengths: [],
  findings: [],
  new_classes: [],
  closed_findings: [],
  satisfied_classes: [],
  files_read: [],
  ...parts,
});

/** An answer that gives this verdict in any of the passes of `verify`. */
export function judgement(verdict, finding = "It is so.") {
  const [status, outcome] = {
    supported: ["shown", "answered"],
    refuted: ["false", "stands"],
    inconclusive: ["unchecked", "open"],
  }[verdict];
  return {
    verdict,
    findings: [finding],
    parts: [{ part: "", quote: null, reason: finding, status }],
    objections: outcome === "answered" ? [] : [{ objection: finding, reply: "None.", outcome }],
  };
}
