import fc from "fast-check";
import { expect, it } from "vitest";
import { parseJsonc, patchJsonc } from "../../../src/commands/init/json-patch.ts";

it.each([
  '{\n  "a": 1 // about a\n}\n',
  '{\r\n\t// above\r\n\t"a": [1, 2], /* after, */\r\n\t"url": "http://x",\r\n}',
  "{ // only a comment\n}",
  '{"a":1,"big":12345678901234567890123}',
  '{\n    "a": {\n        "b": 1.50\n    }\n    // last words\n}',
])("adds a key to %j and takes it out again, to the byte", (text) => {
  const value = parseJsonc(text);
  const added = patchJsonc(text, { ...value, ours: { list: [1] } });
  expect(parseJsonc(added)).toEqual({ ...value, ours: { list: [1] } });
  expect(patchJsonc(added, value)).toBe(text);
});

it("keeps the comments on both sides of what it removes", () => {
  expect(patchJsonc("[\n  1, // one\n  2,\n  // three\n  3, // last\n  4]", [1, 3])).toBe(
    "[\n  1, // one\n  // three\n  3 // last\n  ]",
  );
});

it.each([
  [
    '{\n  "servers": {\n    // "old": {}\n    "ours": {}\n  }\n}',
    '{\n  "servers": {\n    // "old": {}\n  }\n}',
  ],
  ['{"hooks": {"Stop": [/* "say" */ 1], "Start": [1]}}', '{"hooks": {"Stop": [/* "say" */]}}'],
  ['{"servers": {"ours": { /* of ours */ "url": "http://x"}}}', "{}"],
])("keeps what the user commented out in a table that it empties: %j", (text, left) => {
  expect(patchJsonc(text, {})).toBe(left);
});

it("turns any document into any other", () => {
  const json = fc.jsonValue({ maxDepth: 3 }).map((value) => JSON.parse(JSON.stringify(value)));
  fc.assert(
    fc.property(json, json, fc.boolean(), (from, to, commented) => {
      const text = commented
        ? JSON.stringify({ a: [from] }, null, 1).replaceAll("\n", " // c\n")
        : JSON.stringify({ a: [from] });
      const patched = patchJsonc(text, { a: [to] });
      expect(parseJsonc(patched)).toEqual({ a: [to] });
    }),
    { seed: 1, numRuns: 500 },
  );
});

it("parses or refuses any junk", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'{}[]",:/*\n1a\\'.split("")) }), (text) => {
      try {
        parseJsonc(text);
      } catch (error) {
        expect(error.message).toMatch(/on line \d+$/);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
