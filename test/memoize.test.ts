import { expect, it, vi } from "vitest";
import { memoize } from "../src/memoize.ts";

it("computes once for each object, even if the result is undefined", () => {
  const compute = vi.fn((list) => list[0]);
  const firstOf = memoize(compute);
  const [full, empty] = [[1], []];
  expect([full, empty, full, empty, [1]].map(firstOf)).toEqual([1, undefined, 1, undefined, 1]);
  expect(compute).toHaveBeenCalledTimes(3);
});
