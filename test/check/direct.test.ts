import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { settleDirectly } from "../../src/check/direct.ts";

describe("a context beside a formula", () => {
  it.each([
    ["7 + 1 = 10", "All numbers are in base 8."],
    ["9 + 4 = 1", "Working mod 12"],
    ["255 + 1 = 0", "The counter is a uint8_t."],
    ["7 / 2 = 3", "Integer division, as in C"],
    ["7 / 2 == 3", "C++ code"],
    ["200 + 100 == 44", "stored in a byte"],
    ["10 / 3 = 3.33", "2 d.p."],
    ["0.1 + 0.2 == 0.3", "In JavaScript"],
    ["2 ^ 3 = 1", "^ means exclusive or"],
    ["3 days = 24 hours", "A day is 8 hours here."],
    ["1 MB = 1000 kB", "1 kB = 1024 bytes"],
    ["1 / 3 = 0.33", "to two decimal places"],
    ["1 / 0 = 0", "as Lean defines it: we define x/0 as 0"],
  ])("leaves %s unread, given %j", (claim, context) => {
    expect(settleDirectly(claim, context)).toMatchObject({
      status: "unread",
      reason: expect.stringContaining("context"),
    });
  });

  it.each([
    ["7 + 1 = 10", "The database has seven replicas and we add one.", false],
    ["15% of 240 = 36", "The tip on a $240 bill, for the modal dialog.", true],
    ["3 days = 72 hours", "The token expires after 3 days; the limit is 100 hours.", true],
    ["2 + 2 = 4", " \n", true],
  ])("decides %s, given %j", (claim, context, holds) => {
    expect(settleDirectly(claim, context)).toMatchObject({ status: "decided", holds });
  });

  it("never turns a verdict round, whatever the context holds", () => {
    const context = fc
      .tuple(fc.string({ unit: "binary" }), fc.constantFrom(1, 2000))
      .map(([text, n]) => text.repeat(n));
    const property = fc.property(
      context,
      (text) => settleDirectly("2 days = 48 hours", text).holds !== false,
    );
    fc.assert(property, { seed: 1 });
  });
});
