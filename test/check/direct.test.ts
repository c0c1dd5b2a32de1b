import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { settle } from "../../testbed/exact.ts";

describe("a context beside a formula", () => {
  it.each([
    ["1.21 >= 1.9", "Go releases"],
    ["1.21 >= 1.9", "Kubernetes"],
    ["3.12 > 3.9", "Python"],
    ["3.12 > 3.9", "not semver"],
    ["1.10.0 > 1.9.0", "compared as strings"],
    ["there are 4 days between 2026-01-01 and 2026-01-05", "working days only"],
    ["7 / 2 = 3", "both operands are ints"],
    ["1/15 > 1/10", "dates as month/day"],
    ["9.30 + 0.45 = 10.15", "hours and minutes"],
    ["10 + 10 = 100", "en binaire"],
    ["0.1 + 0.2 == 0.3", "in the browser console"],
    ["20240301 - 20240228 = 2", "日付"],
    ["7 + 1 = 10", "All numbers are in base 8."],
    ["9 + 4 = 1", "Working mod 12"],
    ["255 + 1 = 0", "The counter is a uint8_t."],
    ["7 / 2 = 3", "Integer division, as in C"],
    ["7 / 2 == 3", "C++ code"],
    ["200 + 100 == 44", "stored in a byte"],
    ["10 / 3 = 3.33", "2 d.p."],
    ["2 ^ 3 = 1", "^ means exclusive or"],
    ["3 days = 24 hours", "A day is 8 hours here."],
    ["1 MB = 1000 kB", "1 kB = 1024 bytes"],
    ["1 / 3 = 0.33", "to two decimal places"],
    ["1 / 0 = 0", "as Lean defines it: we define x/0 as 0"],
  ])("leaves %s open, given %j", async (claim, context) => {
    expect(await settle({ claim, context })).toMatchObject({
      status: "open",
    });
  });

  it.each([
    ["17 * 23 = 381", "There are 17 replicas, each with 23 shards.", false],
    ["1200 + 340 = 1540", "Rows in the two tables", true],
    ["15% of 240 = 36", "The tip on a $240 bill, computed in JavaScript.", true],
    ["2.5 < 2.75", "versions", true],
    ["3.12 > 3.9", "semver comparison", true],
    ["0.1 + 0.2 == 0.3", "In JavaScript", false],
    ["1 km > 900 m", "The cable run", true],
    ["1 GiB > 1 GB", "The disk quota", true],
    ["3.12 < 3.9", " \n", true],
  ])("decides %s, given %j", async (claim, context, holds) => {
    expect(await settle({ claim, context })).toMatchObject({ status: "decided", holds });
  });

  it("leaves open a claim that is too long to try in every notation", async () => {
    const zeros = (count) => `${"0 + ".repeat(count - 2)}0 = 0`;
    expect((await settle({ claim: zeros(50), context: "rows" })).status).toBe("decided");
    expect((await settle({ claim: zeros(51), context: "rows" })).reason).toContain("over 50 numbers");
  });

  it.each([
    ["3.12 > 3.9", "open"],
    ["2 + 2 = 4", "decided"],
  ])("leaves %s %s, whatever the context says", async (claim, status) => {
    const context = fc.string({ unit: "binary" }).filter((text) => text.trim() !== "");
    await fc.assert(
      fc.asyncProperty(context, async (text) => (await settle({ claim, context: text })).status === status),
      { seed: 1 },
    );
  });
});
