import { expect, it } from "vitest";
import { deal, LENS_NAMES } from "../../src/judging/lenses.ts";
import { tally } from "../../src/judging/vote.ts";

it.each([1, 2, 3, 4, 5, 6, 11, 255])("deals every lens to %i passes, and some lens to each", (passes) => {
  const hands = deal(LENS_NAMES, passes);
  expect(hands.filter((hand) => hand.length > 0)).toHaveLength(passes);
  expect(new Set(hands.flat())).toEqual(new Set(LENS_NAMES));
});

it("merges findings that differ in form, and keeps those that differ in meaning", () => {
  const { findings } = tally([
    { verdict: "refuted", findings: ["It is  -5.", " "] },
    { verdict: "refuted", findings: ["it is -5", "It is 5."] },
  ]);
  expect(findings).toEqual(["It is  -5.", "It is 5."]);
});
