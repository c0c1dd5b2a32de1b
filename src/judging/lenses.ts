/** The ways of reading a claim. Each finds a kind of error that the others pass over. */
export const LENSES = {
  literal: "Take the words as written. Is what they state, figures and names included, actually so?",
  counterexample: "Look for one concrete case, within what the claim covers, in which it fails.",
  definitional:
    "Check that each term keeps its usual meaning in this field, and the same meaning throughout.",
  evidential:
    "Separate what is established from what is merely assumed. Does the conclusion rest on something false?",
  scope: "Check the breadth: do words such as all, always, never and only reach further than the facts do?",
} as const;

export type Lens = keyof typeof LENSES;

export const LENS_NAMES = [
  "literal",
  "counterexample",
  "definitional",
  "evidential",
  "scope",
] as const satisfies Lens[];

/** The kinds of work that `verify` gives its passes, in the order of their seats. */
export const METHODS = ["whole", "parts", "counter_case"] as const;

export type Method = (typeof METHODS)[number];

export const METHOD_LENSES: Record<Method, Lens[]> = {
  whole: [...LENS_NAMES],
  parts: ["literal", "evidential"],
  counter_case: ["counterexample", "definitional", "scope"],
};
