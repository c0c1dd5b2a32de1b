export { reply } from "../../testbed/model-script.ts";

export const cite = (path, line, quote) => ({ path, start_line: line, end_line: line, quote });

export const finding = (citations, more = {}) => ({
  severity: "MAJOR",
  kind: "defect",
  title: "The first item is skipped",
  detail: "total([5]) is 0.",
  remedy: "Start at 0.",
  citations,
  id: null,
  class: null,
  challenges: null,
  ...more,
});

const CLASS = { pattern: null, pathspec: null, procedure: null, members: [], replaces: null };

export const procedural = (key, members, more = {}) => ({
  ...CLASS,
  key,
  invariant: "Every item is counted.",
  procedure: "Read each loop.",
  members,
  ...more,
});

export const mechanized = (key, pattern, more = {}) => ({
  ...CLASS,
  key,
  invariant: "Nothing is evaluated.",
  pattern,
  pathspec: ".",
  ...more,
});

/** A finding as Judge B gives it. */
export const judgeFinding = (citations, more = {}) =>
  finding(citations, { topic: "boundary", earlier: null, ...more });

export const closing = (id, ...citations) => ({ id, reason: "It is fixed.", citations });

const cart = (start) => `export function total(prices) {
  let sum = 0;
  for (let index = ${start}; index < prices.length; index++) sum += prices[index];
  return sum;
}
`;

/** A file with a planted bug, the file mended, and a citation of the line in each. */
export const CART = {
  broken: cart(1),
  mended: cart(0),
  bug: cite("repository/cart.js", 3, "for (let index = 1; index < prices.length; index++)"),
  fix: cite("repository/cart.js", 3, "for (let index = 0; index < prices.length; index++)"),
  start: cite("repository/cart.js", 1, "export function total(prices) {"),
};

const TASKS = {
  retry: /answer could not be used/,
  listing: /List the external claims/,
  passages: /Pick the passages that settle/,
  cold: /Each statement restates a claim in a plan/,
  proposal: /Draft the patch for these blockers/,
  rebut: /its author disputes/,
  merge: /Group those of their findings/,
  query: /wants a second opinion/,
  correction: /This is a correction round/,
  edit: /has since had a small edit/,
  final: /This is the final review/,
  judge: /You are Judge B/,
  grounded: /whether some files bear out a claim/,
  once: /This is the only review/,
};

/** Which question a request asks: a lane's name, or a key of `TASKS`. */
export function taskOf(text) {
  return (
    Object.keys(TASKS).find((task) => TASKS[task].test(text)) ?? /yours is the (\w+) lane/.exec(text)?.[1]
  );
}
